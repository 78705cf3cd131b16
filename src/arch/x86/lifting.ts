// x86-64 as the lifter sees it.
import { I64 } from "../../ir/types.ts";
import type { Workplace } from "../../machine/lifting/processor.ts";
import type { Semantics } from "../../machine/lifting/semantics.ts";
import { fork } from "./branches.ts";
import type { Instruction } from "./flow/instruction.ts";
import type { Operand } from "./flow/operand.ts";
import { NO_REGISTER, RAX, RDX } from "./flow/registers.ts";
import { X86Machine } from "./machine.ts";
import { handlerOf } from "./semantics/index.ts";

const MOVE = /^(mov(zx|sxd?)?|v?movs[sd])$/;

function memoryOf({ operands }: Instruction): Operand | undefined {
  return operands.find(({ kind }) => kind === "memory");
}

export const SEMANTICS: Semantics = {
  openEndedIntrinsics: new Set(["syscall", "cpuid"]),
  start: (workplace: Workplace<Instruction>) => new X86Machine(workplace),
  execute: (machine: X86Machine, instruction: Instruction) => handlerOf(instruction)(machine, instruction),
  fork,
  destinationOf: (machine: X86Machine, { operands }: Instruction) => machine.read(operands[0], I64),
  addressReadBy(machine: X86Machine, instruction: Instruction) {
    const memory = memoryOf(instruction);
    return memory && machine.address(memory);
  },
  land(machine: X86Machine, exception, selector, argumentBytes) {
    machine.set(RAX, exception);
    machine.set(RDX, selector);
    // The unwinder pops the arguments that were pushed for the call. Where there is shadow space, none are.
    if (
      machine.convention.shadowSpace === 0 &&
      machine.neighbours.some(({ form }) => form.mnemonic === "push")
    )
      machine.stack.move(Math.ceil(argumentBytes / 16) * 16);
  },
  memoryReadOf(instruction: Instruction) {
    const memory = memoryOf(instruction);
    if (memory === undefined) return undefined;
    return {
      size: memory.size,
      isIndexed: memory.index !== NO_REGISTER,
      isMove: MOVE.test(instruction.form.mnemonic),
    };
  },
  isPrefetch: ({ form }: Instruction) => form.mnemonic.startsWith("prefetch"),
};
