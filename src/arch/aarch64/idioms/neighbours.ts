// Searches the instructions around one, as far as they are sure to run with it.
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, type Instruction } from "../decoding/instruction.ts";
import { AARCH64_SET } from "../meanings.ts";

/** How many instructions are searched, in either direction. */
export const REACH = 24;

const writes = (instruction: Instruction, register: number) =>
  AARCH64_SET.meaningOf(instruction).writes(instruction, register);

/** The instruction that last wrote a register, if nothing can lead away between the two. */
export function writerOf(
  decoder: Decoder,
  register: number,
  { address }: Instruction,
): Instruction | undefined {
  for (let count = 1; count <= REACH; count++) {
    const earlier = decoder.decode(address - count * INSTRUCTION_SIZE);
    if (earlier?.flow !== "next") return undefined;
    if (writes(earlier, register)) return earlier;
  }
  return undefined;
}

/** The instructions that read what one leaves in its first operand. `end` is the last looked at, unless that replaces the value. */
export function readersOf(
  decoder: Decoder,
  { operands: [{ register }], next }: Instruction,
): { readers: Instruction[]; end: Instruction | undefined } {
  const readers: Instruction[] = [];
  let end: Instruction | undefined;
  for (let count = 0; count < REACH && (end === undefined || end.flow === "next"); count++) {
    end = decoder.decode(next + count * INSTRUCTION_SIZE);
    if (end === undefined) break;
    const isWritten = writes(end, register);
    if (
      end.operands.some(
        (each, position) =>
          each.index === register || (each.register === register && (position > 0 || !isWritten)),
      )
    )
      readers.push(end);
    if (isWritten) return { readers, end: undefined };
  }
  return { readers, end };
}
