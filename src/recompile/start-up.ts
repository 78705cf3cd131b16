// What runs a binary's code without being called by it: `main`, and the constructors and destructors.
import type { ElfFile } from "../binary/elf/elf-file.ts";
import { Op } from "../ir/opcodes.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { refusal } from "./refusal.ts";

/** The function that the entry point hands to the C library, whatever it is named. */
export function findMain(program: Program): Address {
  const { elf } = program;
  const hasEntry = elf.entry !== undefined && program.functionAt(elf.entry) !== undefined;
  for (const block of hasEntry ? program.lift(elf.entry).blocks : [])
    for (const { op, operands } of block.instructions()) {
      const isStart = op === Op.Call && program.isFunctionThat(operands[0], "RunsMain");
      if (isStart && operands[1]?.op === Op.Global) return operands[1].imm;
    }
  throw refusal(elf, ["its entry point does not pass a main function to the C library"]);
}

/** The functions to run at load and at exit, by the section that lists them. */
export function startUpLists(elf: ElfFile): Map<string, Address[]> {
  // The toolchain makes its own `_init` and `_fini`. Others are functions that the link line named.
  const custom = (address: Address | undefined, section: string) =>
    address === undefined || elf.sections.length === 0 || elf.sectionAt(address)?.name === section
      ? []
      : [address];
  return new Map([
    ["preinit_array", elf.preinitArray],
    ["init_array", [...custom(elf.init, ".init"), ...elf.initArray]],
    ["fini_array", [...custom(elf.fini, ".fini"), ...elf.finiArray]],
  ]);
}
