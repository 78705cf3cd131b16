/** The texts that a function stores or compares as numbers, and that so need not stand anywhere in the binary as strings. */

import type { Line } from "../discover/listing/function-code.ts";
import { instructionsIn } from "../ir/block.ts";
import type { MachineOperand } from "../machine/architecture.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { FunctionError } from "../support/errors.ts";
import { comparedTexts } from "./compared-texts.ts";
import { joinBlockMoves } from "./prepare/block-moves.ts";
import { storedText } from "./prepare/stored-text.ts";

/** An instruction with a constant of four bytes is at least this long. */
const SHORTEST = 6;
const VECTOR_SIZE = 16;

const isTwoCharacters = ({ kind, value }: MachineOperand): boolean =>
  kind === "immediate" && /^[ -~\n\r\t]{2}$/.test(String.fromCharCode(value & 0xff, (value >> 8) & 0xff));

/** Each has the address of the last instruction that stores a part of it. `lines` spare most functions the lifting. */
export function inlinedTexts(
  program: Program,
  entry: Address,
  lines: readonly Line[],
): { address: Address; text: string }[] {
  const { image } = program;
  const hasWord = (address: Address, size: number): boolean =>
    image.isReadOnly(address, size) &&
    /[a-z/. ]{4}|[A-Z/. ]{4}|[ -~]{7}/.test(Buffer.from(image.bytesAt(address, size)).toString("latin1"));
  const isCounted = image.go !== undefined || image.holdsRust;
  const mayHaveText = lines.some(
    ({ instruction: { address, next, operands }, references }) =>
      (isCounted && operands.some(isTwoCharacters)) ||
      (next - address >= SHORTEST && hasWord(address, next - address)) ||
      references.some(
        ({ access, referent }) =>
          access === "Read" && referent.address !== undefined && hasWord(referent.address, VECTOR_SIZE),
      ),
  );
  if (!mayHaveText) return [];
  try {
    const { fn } = program.optimise(program.lift(entry));
    joinBlockMoves(fn, { useCount: () => 0, isTaken: () => false, recordAt: () => undefined });
    const stored = instructionsIn(fn.blocks).flatMap((value) => {
      const text = storedText(value)?.replace(/\0+$/, "");
      return text === undefined ? [] : { address: value.address, text };
    });
    return isCounted ? [...stored, ...comparedTexts(fn)] : stored;
  } catch (error) {
    if (error instanceof FunctionError) return [];
    throw error;
  }
}
