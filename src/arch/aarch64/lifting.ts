// AArch64 as the lifter sees it.
import { Op } from "../../ir/opcodes.ts";
import { I8, I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Workplace } from "../../machine/lifting/processor.ts";
import type { Semantics } from "../../machine/lifting/semantics.ts";
import { NO_REGISTER } from "../../machine/register-file.ts";
import { Blank } from "../../machine/registers/content.ts";
import type { Instruction } from "./decoding/instruction.ts";
import { holds } from "./flags.ts";
import { AArch64Machine } from "./machine.ts";
import { X0, X1 } from "./registers.ts";
import { masked } from "./semantics/bits.ts";
import { handlerOf } from "./semantics/index.ts";

/** Whether a conditional branch is taken. */
function branchCondition(machine: AArch64Machine, { mnemonic, operands: [tested, bit] }: Instruction): Value {
  const { builder } = machine;
  if (mnemonic.startsWith("b.")) return holds(builder, machine.flags, mnemonic.slice(2));
  const op = mnemonic.endsWith("nz") ? Op.Ne : Op.Eq;
  if (mnemonic.startsWith("cb")) return builder.binaryWith(op, machine.read(tested), 0);
  // Only the low byte of a `bool` is defined.
  const value = bit.value === 0 ? machine.read(tested, I8) : machine.read(tested);
  if (bit.value === value.type.bits - 1) return builder.binaryWith(op === Op.Ne ? Op.SLt : Op.SGe, value, 0);
  return builder.binaryWith(op, masked(builder, value, 1n << BigInt(bit.value)), 0);
}

export const SEMANTICS: Semantics = {
  openEndedIntrinsics: new Set(["syscall"]),
  start: (workplace: Workplace<Instruction>) => new AArch64Machine(workplace),
  execute: (machine: AArch64Machine, instruction: Instruction) =>
    handlerOf(instruction.operation)(machine, instruction),
  fork(machine: AArch64Machine) {
    const { instructions, successors } = machine.block;
    const condition = branchCondition(machine, instructions[instructions.length - 1]);
    return { condition, ifTrue: successors[0], ifFalse: successors[1] };
  },
  destinationOf: (machine: AArch64Machine, { operands: [source] }: Instruction) =>
    source.kind === "memory" ? machine.load(I64, machine.address(source)) : machine.read(source),
  addressReadBy: (machine: AArch64Machine, { memory }: Instruction) =>
    memory ? machine.address(memory) : descriptorPassed(machine),
  land(machine, exception, selector) {
    machine.set(X0, exception);
    machine.set(X1, selector);
  },
  memoryReadOf: ({ memory, operands }: Instruction) =>
    memory && { size: memory.size, isIndexed: memory.index !== NO_REGISTER, isMove: operands.length === 2 },
  isPrefetch: ({ mnemonic }: Instruction) => mnemonic.startsWith("prf"),
};

/** Darwin calls through a thread-local variable's descriptor in two steps: `ldr x8, [x0]; blr x8`. */
function descriptorPassed(machine: AArch64Machine): Value | undefined {
  const image = machine.program?.image;
  if (image?.format !== "Mach-O" || machine.contentOf(X0) instanceof Blank) return undefined;
  const first = machine.get(X0, I64);
  return first.op === Op.Global && image.fixupAt(first.imm)?.kind === "thread-accessor" ? first : undefined;
}
