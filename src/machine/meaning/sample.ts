// Instructions that differ only in their ordinary registers, displacements and large immediates have one shape, and one
// sample stands for them all. The sample has stand-ins for those numbers, which can be recognised in its IR:
//
//   sub qword ptr [rbx+0x10], 5        sample: sub qword ptr [rax+STAND_IN], 2*STAND_IN
import { RegisterSet } from "../../abi/register-set.ts";
import type { MachineInstruction } from "../architecture.ts";

/** No handler spells out a multiple of this, and no rule simplifies one. Eight times it fits 31 bits. */
const STAND_IN = 0x0a3d_1357;
/** A handler adds less than this to a number, as when it reaches the upper half of a vector. */
const MAX_ADDEND = 256;

/** What a sample has in the place of the number in one of its operands. */
export function standIn(position: number): number {
  return (position + 1) * STAND_IN;
}

/** Translates a sample's registers and numbers to those of any instruction of its shape. */
export class Sample {
  /** By register: twice the position of the first operand that names it, plus 1 for an index; or -1. */
  private readonly places = new Int8Array(RegisterSet.CAPACITY).fill(-1);

  constructor(readonly instruction: MachineInstruction) {
    const named = instruction.operands.flatMap(({ register, index }) => [register, index]);
    for (const register of named) if (register >= 0) this.places[register] = named.indexOf(register);
  }

  register(at: MachineInstruction, register: number): number {
    const place = register < 0 ? -1 : this.places[register];
    if (place < 0) return register;
    const operand = at.operands[place >> 1];
    return place & 1 ? operand.index : operand.register;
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
