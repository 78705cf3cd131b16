// Importing DWARF into a model, against tools that only read it.
import { readFileSync } from "node:fs";
import { Binary } from "../generated/typescript/model.ts";
import { importSteps } from "../src/dwarf/steps.ts";
import { ElfFile } from "../src/elf/elf-file.ts";
import { corpus } from "./support/corpus.ts";
import { run, seconds } from "./support/measure.ts";
import { peerPython } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

const WALK = `
import sys
from elftools.elf.elffile import ELFFile
dwarf = ELFFile(open(sys.argv[1], "rb")).get_dwarf_info()
print(sum(not entry.is_null() for unit in dwarf.iter_CUs() for entry in unit.iter_DIEs()))
`;

export default async function dwarfImport(): Promise<Table[]> {
  const python = peerPython("pyelftools");
  const rows = ["python", "db"].map(corpus).map(({ name, binary, debugFile, debugDirectory }) => {
    // One run, so that the first row includes warming up, as a user's command does.
    const ours = seconds(() => {
      const elf = new ElfFile(readFileSync(binary), binary);
      const model = new Binary();
      const options = { debugInfo: true, debugDirectories: [debugDirectory], warn: console.warn };
      for (const step of importSteps(elf, options)) step.run(model);
    });
    let entries = 0;
    const walk = seconds(() => {
      entries = Number(run(python, ["-c", WALK, debugFile]));
    });
    const pahole = seconds(() => run("pahole", [debugFile]));
    return [name, entries, ours, walk, walk / ours, pahole];
  });
  const columns = [
    "Binary",
    "Entries",
    "Osteon, all import steps, s",
    "pyelftools, bare walk, s",
    "Ratio",
    "pahole, s",
  ];
  return [{ title: "DWARF import", columns, rows }];
}
