// Sorts instruction forms by how their register effects differ from what iced reports. iced says that
// `cvtsi2sd` reads its destination and that `addsd` reads 16 bytes; neither is true of the values that
// programs care about.
import type { Form } from "./form.ts";

export type Kind =
  | "plain"
  | "nothing"
  | "move"
  | "conditional-move"
  | "set-flag"
  | "lea"
  | "add"
  | "subtract"
  | "and-or"
  | "push"
  | "pop"
  | "leave"
  | "syscall"
  | "scalar-move"
  | "lanes"
  | "interleave"
  | "shuffle"
  | "x87";

export interface Behaviour {
  readonly kind: Kind;
  /** With the same register as both sources, the result does not depend on it. */
  readonly cancels: boolean;
  /** The bytes read of a vector source and written of a vector destination; 0 for all. */
  readonly sourceSize: number;
  readonly resultSize: number;
  /** The bytes of a vector destination's old value that matter, if it has another size than the source. */
  readonly keptSize: number | undefined;
}

const KINDS: readonly (readonly [RegExp, Kind])[] = [
  [/^(nop|endbr64|reservednop|prefetch.*|vzeroupper)$/, "nothing"],
  [/^(mov|v?mov(ap[sd]|up[sd]|dq[au]\d*))$/, "move"],
  [/^cmov/, "conditional-move"],
  [/^set/, "set-flag"],
  [/^lea$/, "lea"],
  [/^add$/, "add"],
  [/^sub$/, "subtract"],
  [/^(and|or)$/, "and-or"],
  [/^push(fq)?$/, "push"],
  [/^pop(fq)?$/, "pop"],
  [/^leave$/, "leave"],
  [/^syscall$/, "syscall"],
  [/^(mov(s[sd]|lp[sd]|hlps))$/, "scalar-move"],
  [
    /^v?((andn?|x?or|add|sub|mul|div|min|max|cmp|blendv?)p[sd]|p(andn?|x?or|add[bwd]|sub[bwd]|cmp(eq|gt)[bwd]))$/,
    "lanes",
  ],
  [/^v?(unpcklps|punpckl(bw|wd|dq))$/, "interleave"],
  [/^v?(pshufd|shufps|permilps)$/, "shuffle"],
  [/^f/, "x87"],
];

const CANCELS = /^(xor|sub|sbb|v?(xorp[sd]|pxor[dq]?|psub[bwdq]|pcmp(eq|gt)[bwdq]|pandn|andnp[sd]))$/;

/** Pattern, source size, result size, kept size. */
const VECTOR_SIZES: readonly (readonly [RegExp, number, number, number?])[] = [
  [/^v?cvtss2sd$/, 4, 8, 0],
  [/^v?cvtsd2ss$/, 8, 4, 0],
  [/^v?(cvtu?si2|sqrt|round|rndscale|rcp|rsqrt)ss$/, 4, 4, 0],
  [/^v?(cvtu?si2|sqrt|round|rndscale)sd$/, 8, 8, 0],
  [/^v?cvtt?ss2u?si$|^v?movd$/, 4, 4],
  [/^v?cvtt?sd2u?si$|^v?mov(q|lp[sd])$/, 8, 8],
  [/^v?p(broadcast[bwd]|mov[sz]x(bd|bq|wq))$|^vbroadcastss$/, 4, 0],
  [/^v?(movddup|unpcklpd|punpcklqdq|movlhps|cvtps2pd|cvtdq2pd|pbroadcastq|broadcastsd|pmov[sz]x.*)$/, 8, 0],
  [/^v?pshuflw$/, 8, 8],
  [/^v?movhp[sd]$/, 0, 0, 8],
  [/^(?!v?p|aes).*ss$/, 4, 4],
  [/^(?!v?p|aes).*sd$/, 8, 8],
];

const behaviours: Behaviour[] = [];

export function behaviourOf(form: Form): Behaviour {
  behaviours[form.id] ??= classify(form);
  return behaviours[form.id];
}

function classify({ mnemonic, isString }: Form): Behaviour {
  const sizes = VECTOR_SIZES.find(([pattern]) => pattern.test(mnemonic));
  return {
    kind: isString ? "plain" : (KINDS.find(([pattern]) => pattern.test(mnemonic))?.[1] ?? "plain"),
    cancels: CANCELS.test(mnemonic),
    sourceSize: sizes?.[1] ?? 0,
    resultSize: sizes?.[2] ?? 0,
    keptSize: sizes?.[3],
  };
}
