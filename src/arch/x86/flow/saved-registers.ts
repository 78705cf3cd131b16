// Functions that are called where nothing may change, such as a program's own `__fentry__`, save and restore
// registers that the convention would let them destroy.
import { RegisterSet } from "../../../abi/register-set.ts";
import { SYSTEM_V } from "./convention.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER, RSP } from "./registers.ts";
import { writtenRegisters } from "./slice.ts";

/** Compilers push and pop one or two registers only to move the stack pointer. */
const MIN_SAVED = 3;
const WHOLE_MOVE = /^v?mov(aps|ups|apd|upd|dqa|dqu|sd|q)?$/;

type DepthAfter = (instruction: Instruction, depth: number) => number;

/** The registers that `first`, the entry's code, stores and each of `lasts` loads back before it returns. */
export function savedRegisters(
  first: readonly Instruction[],
  lasts: readonly (readonly Instruction[])[],
  depthAfter: DepthAfter,
): RegisterSet {
  const stored = new Map<number, number>();
  let [depth, written] = [0, RegisterSet.ALL.difference(SYSTEM_V.callerSaved)];
  for (const instruction of first) {
    if (instruction.flow !== "next") break;
    depth = depthAfter(instruction, depth);
    const move = frameMove(instruction, depth, "push");
    if (move && !written.has(move.register)) stored.set(move.register, move.depth);
    written = written.union(writtenRegisters(instruction));
  }
  if (stored.size < MIN_SAVED || lasts.length === 0) return RegisterSet.NONE;
  return lasts.reduce(
    (saved, last) => saved.intersection(restoredBy(last, stored, depthAfter)),
    RegisterSet.ALL,
  );
}

function restoredBy(
  last: readonly Instruction[],
  stored: ReadonlyMap<number, number>,
  depthAfter: DepthAfter,
): RegisterSet {
  let [depth, written, restored] = [0, RegisterSet.NONE, RegisterSet.NONE];
  for (const instruction of last.slice(0, -1).reverse()) {
    if (instruction.flow !== "next") break;
    depth = instruction.form.mnemonic === "leave" ? Number.NaN : depth - depthAfter(instruction, 0);
    const move = frameMove(instruction, depth, "pop");
    if (move && stored.get(move.register) === move.depth && !written.has(move.register))
      restored = restored.with(move.register);
    written = written.union(writtenRegisters(instruction));
  }
  return restored;
}

/** A store of a register on the stack, or a load from there. `depth` is the stack's with the value on it. */
function frameMove({ form: { mnemonic }, operands }: Instruction, depth: number, kind: "push" | "pop") {
  const isWhole = (operand: Operand | undefined) => operand?.kind === "register" && operand.size >= 8;
  if (mnemonic === kind) return isWhole(operands[0]) ? { register: operands[0].register, depth } : undefined;
  if (!WHOLE_MOVE.test(mnemonic) || operands.length !== 2) return undefined;
  const [memory, source] = kind === "push" ? operands : operands.toReversed();
  const isSlot = memory.kind === "memory" && memory.register === RSP && memory.index === NO_REGISTER;
  return isSlot && isWhole(source) ? { register: source.register, depth: depth - memory.value } : undefined;
}
