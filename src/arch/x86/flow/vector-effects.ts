// The effects of instructions that work on lanes of vectors, or on the x87 stack.
import type { EffectSink } from "../../../machine/architecture.ts";
import type { Behaviour } from "./behaviours.ts";
import { READ } from "./form.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { isVector, readOperand } from "./operand-effects.ts";
import { K0, NO_REGISTER, ST0, XMM0 } from "./registers.ts";

export function describeLanes(
  { form, operands, mask }: Instruction,
  behaviour: Behaviour,
  sink: EffectSink,
): boolean {
  const [destination] = operands;
  const start = form.encoding === "legacy" ? 0 : 1;
  const [first, second] = [operands[start], operands[start + 1]];
  if (!isVector(destination) || !isVector(first) || mask !== NO_REGISTER) return false;
  if (behaviour.kind === "interleave" && destination.size > 16) return false;
  if (!form.implicitReads.isEmpty) sink.read(XMM0, 16);
  for (let index = start; index < operands.length; index++) {
    if (isVector(operands[index]))
      sink.read(operands[index].register, index > start + 1 ? destination.size : 1);
    else readOperand(operands[index], sink);
  }
  const other = isVector(second) ? second.register : NO_REGISTER;
  if (behaviour.kind === "interleave") sink.interleave(destination.register, first.register, other);
  else if (behaviour.kind === "packed")
    sink.computeLanes(destination.register, destination.size, first.register, other);
  else sink.combine(destination.register, destination.size, first.register, other);
  return true;
}

/** The lanes below the one inserted are surely wanted; those above, only if something reads that far. */
export function describeInsert({ form, operands }: Instruction, sink: EffectSink): boolean {
  const [destination] = operands;
  const [kept, source, lane] = operands.slice(-3);
  if (!isVector(destination) || !isVector(kept)) return false;
  const size = 2 ** "bwdq".indexOf(form.mnemonic.slice(-1));
  const below = (lane.value * size) & 0xf;
  readOperand(source, sink);
  if (below > 0) sink.read(kept.register, below > 8 ? 16 : below > 4 ? 8 : 4);
  sink.merge(destination.register, below + size > 8 ? 16 : below + size > 4 ? 8 : 4, kept.register);
  return true;
}

/** A shuffle of the low eight bytes, which copies the others. */
export function describeLowShuffle(
  { operands: [destination, source] }: Instruction,
  sink: EffectSink,
): boolean {
  if (!isVector(source) || destination.size > 16) return false;
  sink.read(source.register, 8);
  sink.merge(destination.register, 8, source.register);
  return true;
}

/** A wide vector made of two halves reads only the low half of the first. */
export function describeHalves({ operands }: Instruction, sink: EffectSink): boolean {
  const [destination, low, high, position] = operands;
  if (!isVector(destination) || !isVector(low) || (position.value & 1) === 0) return false;
  sink.read(low.register, destination.size / 2);
  readOperand(high, sink);
  sink.define(destination.register, destination.size);
  return true;
}

/** Shuffles of four lanes read only up to the last lane that they pick. */
export function describeShuffle({ form, operands }: Instruction, sink: EffectSink): boolean {
  const [destination] = operands;
  const [upper, selector] = operands.slice(-2);
  const lower = form.mnemonic.endsWith("shufps") ? operands[operands.length - 3] : upper;
  if (![destination, lower, upper].every(isVector) || selector.kind !== "immediate" || destination.size > 16)
    return false;
  const sizeFor = (lanes: number) => (lanes === 0 ? 4 : (lanes & 0xa) === 0 ? 8 : 16);
  const upperLanes = (selector.value >> 4) & 0xf;
  sink.read(lower.register, sizeFor(selector.value & 0xf));
  // Compilers leave the upper lanes of a lone register in place when those do not matter.
  if (lower !== upper || upperLanes !== 0xe) sink.read(upper.register, sizeFor(upperLanes));
  sink.define(destination.register, 16);
  return true;
}

export function describeFloatStack({ form, operands }: Instruction, sink: EffectSink): void {
  let needed = Math.max(0, -form.x87Pushes);
  for (const { operand, access } of form.implicitUses)
    if (access & READ && isFloatStack(operand)) needed = Math.max(needed, operand.register - ST0 + 1);
  for (const operand of operands)
    if (isFloatStack(operand)) needed = Math.max(needed, operand.register - ST0 + 1);
  // Instructions that save the whole unit, or examine a register that may be empty, need nothing.
  sink.floatStack(form.implicitUses.length >= 8 ? 0 : needed, form.x87Pushes);
}

function isFloatStack({ kind, register }: Operand): boolean {
  return kind === "register" && register >= ST0 && register < K0;
}
