// A function's instructions, each tied to a line of its C.
import type { Instruction } from "../../../generated/typescript/disassembly.ts";
import { printable } from "../../draw/text.ts";
import { lineAddress, type Page } from "../../page/content/page.ts";
import { makePlace, type Place, within } from "../../page/content/place.ts";
import type { InstructionRow } from "../../page/content/questions.ts";
import { formatAddress } from "../../support/address.ts";
import type { Pages } from "./pages.ts";

const fallsOn = ({ address, size, successors }: Instruction, next: Instruction): boolean =>
  address + BigInt(size) === next.address && successors.every((each) => each === next.address);

function blocksOf(instructions: readonly Instruction[]): Instruction[][] {
  const jumps = instructions.flatMap(({ address, size, successors }) =>
    successors.filter((each) => each !== address + BigInt(size)),
  );
  const targets = new Set(jumps);
  const blocks: Instruction[][] = [];
  for (const [index, instruction] of instructions.entries()) {
    const previous = instructions[index - 1];
    const goesOn = previous?.successors.length > 0 && fallsOn(previous, instruction);
    if (goesOn && !targets.has(instruction.address)) blocks[blocks.length - 1].push(instruction);
    else blocks.push([instruction]);
  }
  return blocks;
}

/**
 * A line has the address of the instruction that completes it, such as its call, store or branch. So the instructions
 * before that one in its block go with it, and those after a block's last such instruction go with that.
 */
export function instructionRows(
  pages: Pages,
  page: Page,
  instructions: readonly Instruction[],
): InstructionRow[] {
  const lines = new Map<string | undefined, number>();
  for (let line = 2; line <= (page.offsets?.length ?? 0); line++) lines.set(lineAddress(page, line), line);
  const linkOf = ({ address, size, entityPaths, targets, successors }: Instruction): Place | undefined => {
    const jump = successors.find((each) => each !== address + BigInt(size));
    if (entityPaths.length > 0) return pages.writer.links.to(entityPaths[0]);
    if (targets.length > 0) return makePlace("address", formatAddress(targets[0]));
    return jump === undefined ? undefined : within(page.place, formatAddress(jump));
  };
  return blocksOf(instructions).flatMap((block) => {
    const own = block.map(({ address }) => lines.get(formatAddress(address)));
    let line = own.findLast((each) => each !== undefined);
    const rows = block.toReversed().map((instruction, fromEnd): InstructionRow => {
      const index = block.length - 1 - fromEnd;
      line = own[index] ?? line;
      return {
        address: formatAddress(instruction.address),
        bytes: instruction.hex,
        text: instruction.text,
        note: printable(instruction.notes.join("; ")),
        link: linkOf(instruction),
        startsBlock: index === 0,
        line,
      };
    });
    return rows.reverse();
  });
}
