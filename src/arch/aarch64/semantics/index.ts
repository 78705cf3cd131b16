// Which handler lifts an instruction. What has none becomes an intrinsic.
import { UNDEFINED_FLAGS } from "../../../machine/lifting/status-flags.ts";
import type { Operation } from "../decoding/instruction.ts";
import type { Handler, Handlers } from "../machine.ts";
import { V0 } from "../registers.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { ATOMICS } from "./atomics.ts";
import { BITS } from "./bits.ts";
import { FLOATS } from "./floats.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { laneSizeOf } from "./lanes.ts";
import { MEMORY } from "./memory.ts";
import { PACKED_INTEGERS } from "./packed-integers.ts";
import { SYSTEM, WITHOUT_EFFECT } from "./system.ts";
import { VECTOR_MOVES } from "./vector-moves.ts";

const GENERAL = new Map(Object.entries<Handler>({ ...ARITHMETIC, ...BITS, ...MEMORY, ...SYSTEM }));
const VECTOR: Handlers = { ...MEMORY, ...PACKED_INTEGERS, ...VECTOR_MOVES };
const SETS_FLAGS = /^(fc?cmpe?|fjcvtzs)$/;

const nothing: Handler = () => {};

const spoilFlags: Handler = (machine, instruction) => {
  liftIntrinsic(machine, instruction);
  machine.flags = UNDEFINED_FLAGS;
};

export function handlerOf({ mnemonic, operands }: Operation): Handler {
  if (operands.every(({ register }) => register < V0)) {
    const handler = GENERAL.get(mnemonic) ?? (WITHOUT_EFFECT.test(mnemonic) ? nothing : undefined);
    return handler ?? ATOMICS.find(([names]) => names.test(mnemonic))?.[1] ?? liftIntrinsic;
  }
  // The form of an instruction for upper halves differs only in its operands.
  const stem = mnemonic.replace(/2$/, "");
  const hasHalves = operands.some((operand) => operand.register >= V0 && laneSizeOf(operand) === 2);
  const handler = VECTOR[mnemonic] ?? VECTOR[stem] ?? (hasHalves ? undefined : FLOATS[stem]);
  return handler ?? (SETS_FLAGS.test(mnemonic) ? spoilFlags : liftIntrinsic);
}
