// Sorts instruction forms by how their register effects differ from what iced reports. iced says that
// `cvtsi2sd` reads its destination and that `addsd` reads 16 bytes; neither is true of the values that
// programs care about.
import type { Form } from "./form.ts";

const KINDS = {
  plain: "",
  nothing: "nop endbr64 reservednop prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw zeroupper",
  move: "mov movaps movapd movups movupd movdqa movdqu movdqa32 movdqa64 movdqu8 movdqu16 movdqu32 movdqu64",
  "conditional-move": "cmov",
  "set-flag": "set",
  lea: "lea",
  add: "add",
  subtract: "sub",
  "and-or": "and or",
  push: "push pushfq",
  pop: "pop popfq",
  leave: "leave",
  syscall: "syscall",
  "scalar-move": "movss movsd movlps movlpd movhlps",
  lanes: `andps andpd andnps andnpd orps orpd xorps xorpd blendps blendpd blendvps blendvpd pand pandn por pxor`,
  packed: `addps addpd subps subpd mulps mulpd divps divpd minps minpd maxps maxpd cmpps cmppd paddb paddw paddd psubb
    psubw psubd pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd`,
  interleave: "unpcklps punpcklbw punpcklwd punpckldq",
  insert: "pinsrb pinsrw pinsrd pinsrq",
  shuffle: "pshufd shufps permilps",
  "low-shuffle": "pshuflw",
  halves: "insertf128 inserti128 insertf64x4 inserti64x4 insertf32x8 inserti32x8",
  x87: "",
};

export type Kind = keyof typeof KINDS;

export interface Behaviour {
  readonly kind: Kind;
  /** With the same register as both sources, the result does not depend on it. */
  readonly cancels: boolean;
  /** The bytes read of a vector source and written of a vector destination; 0 for all. */
  readonly sourceSize: number;
  readonly resultSize: number;
  /** The bytes of a vector destination's old value that matter, if it has another size than the source. */
  readonly keptSize: number | undefined;
  /** Whether it computes the lowest lane from that of its first source, whose other lanes it passes on. */
  readonly keepsUpperLanes: boolean;
  /** Whether `sourceSize` holds for a destination of any width. Others read more to fill a wider one. */
  readonly broadcasts: boolean;
}

const CANCELLING = `xor sub sbb xorps xorpd pxor pxord pxorq psubb psubw psubd psubq pcmpeqb pcmpeqw pcmpeqd pcmpeqq
  pcmpgtb pcmpgtw pcmpgtd pcmpgtq pandn andnps andnpd`;

type Sizes = readonly [source: number, result: number, kept?: number];

const VECTOR_SIZES: readonly (readonly [string, Sizes])[] = [
  ["cvtss2sd", [4, 8, 0]],
  ["cvtsd2ss", [8, 4, 0]],
  ["cvtsi2ss cvtusi2ss sqrtss roundss rndscaless rcpss rsqrtss", [4, 4, 0]],
  ["cvtsi2sd cvtusi2sd sqrtsd roundsd rndscalesd", [8, 8, 0]],
  ["cvtss2si cvttss2si cvtss2usi cvttss2usi movd", [4, 4]],
  ["cvtsd2si cvttsd2si cvtsd2usi cvttsd2usi movq movlps movlpd", [8, 8]],
  ["pbroadcastb pbroadcastw pbroadcastd broadcastss", [4, 0]],
  ["movddup unpcklpd punpcklqdq movlhps pbroadcastq broadcastsd", [8, 0]],
  ["cvtps2pd cvtdq2pd pmovsxbw pmovzxbw pmovsxwd pmovzxwd pmovsxdq pmovzxdq", [8, 0]],
  ["movhps movhpd", [0, 0, 8]],
];

const words = (list: string) => list.split(/\s+/);
const kinds = new Map(
  Object.entries(KINDS).flatMap(([kind, list]) => words(list).map((name) => [name, kind as Kind])),
);
const vectorSizes = new Map(
  VECTOR_SIZES.flatMap(([list, sizes]) => words(list).map((name) => [name, sizes])),
);
const cancelling = new Set(words(CANCELLING));
const behaviours: (Behaviour | undefined)[] = [];

export function behaviourOf(form: Form): Behaviour {
  return behaviours[form.id] ?? classify(form);
}

function classify(form: Form): Behaviour {
  const { mnemonic, condition, encoding } = form;
  const hasPrefix = encoding !== "legacy" && mnemonic.startsWith("v");
  const name = mnemonic.slice(hasPrefix ? 1 : 0, mnemonic.length - condition.length);
  const isScalar = !name.startsWith("p") && (name.endsWith("ss") || name.endsWith("sd"));
  const scalarSize = !isScalar ? 0 : name.endsWith("ss") ? 4 : 8;
  const [sourceSize, resultSize, keptSize] = vectorSizes.get(name) ?? [scalarSize, scalarSize];
  let kind = kinds.get(name) ?? (mnemonic.startsWith("f") ? "x87" : "plain");
  // With three operands, a scalar move takes the upper bytes from the middle one.
  if (form.isString || (kind === "scalar-move" && form.accesses.length > 2)) kind = "plain";
  const behaviour = {
    kind,
    cancels: cancelling.has(name),
    sourceSize,
    resultSize,
    keptSize,
    keepsUpperLanes: isScalar && !vectorSizes.has(name),
    broadcasts: name.includes("broadcast"),
  };
  while (behaviours.length < form.id) behaviours.push(undefined);
  behaviours[form.id] = behaviour;
  return behaviour;
}
