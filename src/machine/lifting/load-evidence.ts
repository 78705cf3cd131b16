// Which loads are the source's own doing, as opposed to the compiler's or the lifter's.

import type { Instruction } from "../../arch/x86/flow/instruction.ts";
import { NO_REGISTER } from "../../arch/x86/flow/registers.ts";
import type { Machine } from "../../arch/x86/machine.ts";
import { baseOf } from "../../ir/analysis/addresses.ts";
import { Op } from "../../ir/opcodes.ts";
import { I128 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isExposed } from "../caution.ts";
import { SLOT } from "./frame.ts";

/** How many instructions after a load are searched for a prefetch. */
const PREFETCH_REACH = 8;

/** Unoptimised code has a frame pointer, and saves at most one other register. */
export function seemsUnoptimised({ stack: { frame } }: Machine): boolean {
  return frame.hasFramePointer && frame.lowestSaved >= -2 * SLOT;
}

/** Whether optimised code would lack this load unless it is needed or volatile. */
export function isTelling(machine: Machine, load: Value): boolean {
  return !machine.fn.isUnoptimised && isSourceLoad(machine, load);
}

/** Whether it reads a variable of the source, as one whole operand. */
function isSourceLoad(machine: Machine, load: Value): boolean {
  const address = load.operands[0];
  if (address.op === Op.Frame || address.op === Op.Undef || load.type.size > SLOT) return false;
  // gcc loads through a null pointer on the way to a trap.
  if (address.op === Op.Const && load.block?.terminator.op === Op.Trap) return false;
  const base = baseOf(address);
  if (base.op === Op.Global && machine.program.image.isReadOnly(base.imm, 1)) return false;
  // The lanes of a vector are separate loads in the IR only.
  const operand = machine.code.instructionAt(load.address)?.operands.find(({ kind }) => kind === "memory");
  if (operand?.size !== load.type.size) return false;
  return operand.index === NO_REGISTER || machine.code.facts.jumps.size === 0;
}

/** As `isTelling`, for the first of two equal loads. gcc does load again after a comparison, and for each bit-field. */
export function isKept(machine: Machine, load: Value): boolean {
  const mayHoldBits = load.type.size === 1 && load.operands[0].op !== Op.Global;
  return !mayHoldBits && isMove(machine.code.instructionAt(load.address)) && isTelling(machine, load);
}

/** Whether a load that no effect depends on was made for its own sake. A prefetch, which the IR lacks, may use it. */
export function isDiscarded(machine: Machine, load: Value, isRead: () => boolean): boolean {
  // A vector that is read by its lanes has a load for each.
  if (machine.caution) return load.type !== I128 && isExposed(machine.program, load);
  if (!isSourceLoad(machine, load) || isRead()) return false;
  let instruction = machine.code.instructionAt(load.address);
  if (!isMove(instruction)) return false;
  for (let count = 0; instruction !== undefined && count < PREFETCH_REACH; count++) {
    if (instruction.form.mnemonic.startsWith("prefetch")) return false;
    instruction = machine.code.instructionAt(instruction.next);
  }
  return true;
}

function isMove(instruction: Instruction | undefined): boolean {
  return instruction !== undefined && /^(mov(zx|sxd?)?|v?movs[sd])$/.test(instruction.form.mnemonic);
}
