// Instructions that differ only in their ordinary registers, displacements and large immediates have one shape, and one
// sample stands for them all. The sample has stand-ins for those numbers, which can be recognised in its IR:
//
//   sub qword ptr [rbx+0x10], 5        sample: sub qword ptr [rax+STAND_IN], 2*STAND_IN
import type { MachineInstruction, MachineOperand } from "../architecture.ts";

/** No handler spells out a multiple of this, and no rule simplifies one. Eight times it fits 31 bits. */
const STAND_IN = 0x0a3d_1357;
/** A handler adds less than this to a number, as when it reaches the upper half of a vector. */
const MAX_ADDEND = 256;

/** What a sample has in the place of the number in one of its operands. */
export function standIn(position: number): number {
  return (position + 1) * STAND_IN;
}

/** A place is twice the position of an operand, plus 1 for its index. */
export function registerAt(operands: readonly MachineOperand[], place: number): number {
  const operand = operands[place >> 1];
  return place & 1 ? operand.index : operand.register;
}

/** Translates a sample's registers and numbers to those of any instruction of its shape. */
export class Sample {
  /** By register: the first place that names it, or -1. */
  private readonly places: number[] = [];

  constructor(readonly instruction: MachineInstruction) {
    const { places } = this;
    const { operands } = instruction;
    for (let place = 2 * operands.length - 1; place >= 0; place--) {
      const register = registerAt(operands, place);
      while (places.length <= register) places.push(-1);
      if (register >= 0) places[register] = place;
    }
  }

  register(at: MachineInstruction, register: number): number {
    const { places } = this;
    const place = register < 0 || register >= places.length ? -1 : places[register];
    return place < 0 ? register : registerAt(at.operands, place);
  }

  number({ operands }: MachineInstruction, number: number): number {
    if (number > -MAX_ADDEND && number < MAX_ADDEND) return number;
    const multiple = Math.round(number / STAND_IN);
    const addend = number - multiple * STAND_IN;
    const position = Math.abs(multiple) - 1;
    if (position < 0 || position >= operands.length || Math.abs(addend) >= MAX_ADDEND) return number;
    return multiple > 0 ? addend + operands[position].value : addend - operands[position].value;
  }
}
