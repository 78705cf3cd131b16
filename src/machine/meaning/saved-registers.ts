// Functions that are called where nothing may change, such as a program's own `__fentry__`, save and restore
// registers that the convention would let them destroy.
import { RegisterSet } from "../../abi/register-set.ts";
import { Op } from "../../ir/opcodes.ts";
import type { InstructionSet, MachineInstruction } from "../architecture.ts";
import type { MachineExpression } from "./expression.ts";

/** Compilers push and pop one or two registers only to move the stack pointer. */
const MIN_SAVED = 3;

type Run = readonly MachineInstruction[];

/** Those of the `candidates` that `first`, the entry's code, stores and each of `lasts` loads back before it returns. */
export function savedRegisters(
  architecture: InstructionSet,
  candidates: RegisterSet,
  first: Run,
  lasts: readonly Run[],
): RegisterSet {
  /** The depth of the stack at which each is kept. */
  const stored = new Map<number, number>();
  let [depth, written] = [0, RegisterSet.ALL.difference(candidates)];
  for (const instruction of first) {
    if (instruction.flow !== "next") break;
    const meaning = architecture.meaningOf(instruction);
    for (const { address, value } of meaning.stores(instruction)) {
      if (address.op !== Op.Frame || !isWhole(architecture, value)) continue;
      const { register } = value;
      // A wide vector is stored in parts.
      if (register >= 0 && !written.has(register) && !stored.has(register))
        stored.set(register, depth - address.sum.offset);
    }
    depth = meaning.depthAfter(instruction, depth);
    written = meaning.addWrites(instruction, written);
  }
  if (stored.size < MIN_SAVED || lasts.length === 0) return RegisterSet.NONE;
  return lasts.reduce(
    (saved, last) => saved.intersection(restoredBy(architecture, last, stored)),
    RegisterSet.ALL,
  );
}

function restoredBy(
  architecture: InstructionSet,
  last: Run,
  stored: ReadonlyMap<number, number>,
): RegisterSet {
  let [depth, written, restored] = [0, RegisterSet.NONE, RegisterSet.NONE];
  for (const instruction of last.slice(0, -1).reverse()) {
    if (instruction.flow !== "next") break;
    const meaning = architecture.meaningOf(instruction);
    depth -= meaning.growth(instruction);
    for (const [register, place] of stored) {
      const value = written.has(register) ? undefined : meaning.resultIn(instruction, register);
      const address = isWhole(architecture, value) ? value.source : undefined;
      if (address?.op === Op.Frame && depth - address.sum.offset === place)
        restored = restored.with(register);
    }
    written = meaning.addWrites(instruction, written);
  }
  return restored;
}

function isWhole(
  { registerFile }: InstructionSet,
  value: MachineExpression | undefined,
): value is MachineExpression {
  return value !== undefined && value.size >= registerFile.wordSize;
}
