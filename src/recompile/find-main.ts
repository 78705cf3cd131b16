import { Op } from "../ir/opcodes.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { refusal } from "./refusal.ts";
import { windowsMain } from "./windows.ts";

/** The function that the entry point hands to the C library, whatever it is named. */
export function findMain(program: Program): { entry: Address; name: string } {
  const { image } = program;
  if (image.format === "PE") return windowsMain(program);
  const hasEntry = image.entry !== undefined && program.functionAt(image.entry) !== undefined;
  for (const block of hasEntry ? program.lift(image.entry).blocks : [])
    for (const { op, operands } of block.instructions()) {
      const isStart = op === Op.Call && program.isFunctionThat(operands[0], "RunsMain");
      if (isStart && operands[1]?.op === Op.Global) return { entry: operands[1].imm, name: "main" };
    }
  throw refusal(image, ["its entry point does not pass a main function to the C library"]);
}
