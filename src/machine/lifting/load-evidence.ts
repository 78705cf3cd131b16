// Which loads are the source's own doing, as opposed to the compiler's or the lifter's.

import { baseOf } from "../../ir/analysis/addresses.ts";
import { Op } from "../../ir/opcodes.ts";
import { I128 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isExposed } from "../caution.ts";
import type { Processor } from "./processor.ts";
import type { MemoryRead } from "./semantics.ts";

/** How many instructions after a load are searched for a prefetch. */
const PREFETCH_REACH = 8;

/** Whether optimised code would lack this load unless it is needed or volatile. */
export function isTelling(machine: Processor, load: Value): boolean {
  return !machine.fn.isUnoptimised && isSourceLoad(machine, load);
}

/** Whether it reads a variable of the source, as one whole operand. */
function isSourceLoad(machine: Processor, load: Value): boolean {
  const address = load.operands[0];
  if (address.op === Op.Frame || address.op === Op.Undef || load.type.size > machine.word.size) return false;
  // gcc loads through a null pointer on the way to a trap.
  if (address.op === Op.Const && load.block?.terminator.op === Op.Trap) return false;
  const base = baseOf(address);
  if (base.op === Op.Global && machine.program.image.isReadOnly(base.imm, 1)) return false;
  // The lanes of a vector are separate loads in the IR only.
  const operand = readOf(machine, load);
  if (operand?.size !== load.type.size) return false;
  return !operand.isIndexed || machine.code.facts.jumps.size === 0;
}

/** As `isTelling`, for the first of two equal loads. gcc does load again after a comparison, and for each bit-field. */
export function isKept(machine: Processor, load: Value): boolean {
  const mayHoldBits = load.type.size === 1 && load.operands[0].op !== Op.Global;
  return !mayHoldBits && readOf(machine, load)?.isMove === true && isTelling(machine, load);
}

/** Whether a load that no effect depends on was made for its own sake. A prefetch, which the IR lacks, may use it. */
export function isDiscarded(machine: Processor, load: Value, isRead: () => boolean): boolean {
  // A vector that is read by its lanes has a load for each.
  if (machine.caution) return load.type !== I128 && isExposed(machine.program, load);
  if (!isSourceLoad(machine, load) || isRead() || !readOf(machine, load)?.isMove) return false;
  let instruction = machine.code.instructions.get(load.address);
  for (let count = 0; instruction !== undefined && count < PREFETCH_REACH; count++) {
    if (machine.architecture.semantics.isPrefetch(instruction)) return false;
    instruction = machine.code.instructions.get(instruction.next);
  }
  return true;
}

function readOf({ architecture, code }: Processor, load: Value): MemoryRead | undefined {
  const instruction = code.instructions.get(load.address);
  return instruction && architecture.semantics.memoryReadOf(instruction);
}
