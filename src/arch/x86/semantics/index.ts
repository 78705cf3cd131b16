// Which handler lifts an instruction. What has none becomes an intrinsic.
import { ZERO } from "../../../machine/registers/content.ts";
import type { Form } from "../flow/form.ts";
import { BROADCAST, type Instruction, LOCK, OWN_ROUNDING } from "../flow/instruction.ts";
import { K0, NO_REGISTER } from "../flow/registers.ts";
import type { Handler, Handlers } from "../machine.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { ATOMICS, liftLocked } from "./atomics.ts";
import { BITS } from "./bits.ts";
import { FLOAT_CONVERSIONS } from "./float-conversions.ts";
import { FLOATS } from "./floats.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { conditionalMove, conditionalSet, MOVES } from "./moves.ts";
import { PACKED_INTEGERS } from "./packed-integers.ts";
import { SHIFTS } from "./shifts.ts";
import { SHUFFLES } from "./shuffles.ts";
import { STRINGS } from "./strings.ts";
import { SYSTEM } from "./system.ts";
import { VECTOR_MOVES } from "./vector-moves.ts";
import { X87 } from "./x87.ts";

const GENERAL: Handlers = { ...MOVES, ...ARITHMETIC, ...SHIFTS, ...BITS, ...ATOMICS, ...X87, ...SYSTEM };
/** By the mnemonic of the oldest encoding: `addsd` serves `vaddsd` too. */
const VECTOR: Handlers = {
  ...VECTOR_MOVES,
  ...SHUFFLES,
  ...FLOATS,
  ...FLOAT_CONVERSIONS,
  ...PACKED_INTEGERS,
};

/** AVX-512 gives some names other meanings. These only grow wider. */
const SAME_IN_AVX512 = new RegExp(
  [
    "^mov(dq[au]|[au]p[sd]|s[sd]|[dq])$",
    "^(add|sub|mul|div|min|max|sqrt|fn?m(add|sub)\\d+)[ps][sd]$",
    "^(andn?|x?or)p[sd]$",
    "^p(andn?|x?or|(add|sub)[bwdq]|mull[wdq])$",
    "^p?broadcast(s[sd]|[bwdq])$",
    "^(insert|extract)[fi]\\d+x\\d$",
    "^align[dq]$",
    "^cvt(u?si2s[sd]|ss2sd|sd2ss|t?s[sd]2si)$",
    "^(u?comis[sd]|unpck[lh]p[sd]|shufp[sd]|pshufd)$",
  ].join("|"),
);

const clearMask: Handler = (machine, { operands: [target] }) => {
  machine.state.registers[target.register] = ZERO;
};

const byForm: (Handler | undefined)[] = [];

export function handlerOf({ form, prefixes, mask, operands }: Instruction): Handler {
  if (prefixes & LOCK) return liftLocked;
  if (mask !== NO_REGISTER || prefixes & (BROADCAST | OWN_ROUNDING)) return liftIntrinsic;
  if (operands.length === 3 && operands[1] === operands[2] && form.mnemonic.startsWith("kxor"))
    return clearMask;
  let handler = byForm[form.id];
  if (handler === undefined) {
    // Mask, MMX, segment and system registers are not modelled.
    const isModelled = operands.every(({ kind, register }) => kind !== "register" || register < K0);
    handler = (isModelled ? choose(form) : undefined) ?? liftIntrinsic;
    byForm[form.id] = handler;
  }
  return handler;
}

function choose({ mnemonic, isString, encoding, condition }: Form): Handler | undefined {
  if (isString) return STRINGS[mnemonic.slice(0, -1)];
  if (condition !== "" && mnemonic.startsWith("cmov")) return conditionalMove;
  if (condition !== "" && mnemonic.startsWith("set")) return conditionalSet;
  if (encoding === "legacy") return GENERAL[mnemonic] ?? VECTOR[mnemonic];
  if (encoding === "evex") {
    const older = mnemonic.replace(/(?<=^vmovdq[au])\d+$|(?<=^vp(?:andn?|x?or))[dq]$/, "").slice(1);
    return SAME_IN_AVX512.test(older) ? VECTOR[older] : undefined;
  }
  return GENERAL[mnemonic] ?? VECTOR[mnemonic.slice(1)];
}
