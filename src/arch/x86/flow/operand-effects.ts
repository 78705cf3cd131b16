// What reading one operand means to an `EffectSink`.
import type { EffectSink } from "../../../machine/architecture.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER, XMM0, XMM16 } from "./registers.ts";

export function isTracked({ kind, register }: Operand): boolean {
  return kind === "register" && register < XMM16;
}

export function isVector(operand: Operand): boolean {
  return isTracked(operand) && operand.register >= XMM0;
}

export function readOperand(operand: Operand, sink: EffectSink): void {
  if (isTracked(operand)) sink.read(operand.register, operand.isHighByte ? 2 : operand.size);
  else if (operand.kind === "memory" && readAddress(operand, sink))
    sink.load(operand.register, operand.value, operand.size);
}

/** Reads the registers of an address. Returns whether it is a plain base and offset. */
export function readAddress(
  memory: Operand,
  sink: EffectSink,
  size = memory.isNarrowAddress ? 4 : 8,
): boolean {
  const { register, index } = memory;
  if (index !== NO_REGISTER && index < XMM16) sink.read(index, index >= XMM0 ? 16 : size);
  if (register === NO_REGISTER) return false;
  sink.read(register, size);
  if (index !== NO_REGISTER) sink.index(register, memory.value);
  return index === NO_REGISTER;
}
