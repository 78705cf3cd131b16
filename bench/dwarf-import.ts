// Importing DWARF into a model, against tools that only read it.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { present } from "../src/support/errors.ts";
import { type CorpusBinary, corpus } from "./support/corpus.ts";
import { OSTEON, run, scratch, seconds } from "./support/measure.ts";
import { peerPython } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

const WALK = `
import sys
from elftools.elf.elffile import ELFFile
dwarf = ELFFile(open(sys.argv[1], "rb")).get_dwarf_info()
print(sum(1 for unit in dwarf.iter_CUs() for _ in unit.iter_DIEs()))
`;

/** The step as a user's command runs it: in a new process, from decompression to the finished model. */
function importSeconds({ binary, debugDirectory }: CorpusBinary): number {
  const project = join(scratch(), "project");
  const command = [OSTEON, "analyze", binary, "--debug-dir", debugDirectory, "-o", project, "--timings"];
  const { stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  const [, milliseconds] = present(/(\d+) ms +import-dwarf/.exec(stderr), `the step's time in: ${stderr}`);
  return Number(milliseconds) / 1000;
}

export default async function dwarfImport(): Promise<Table[]> {
  const python = peerPython("pyelftools");
  const rows = ["python", "db"].map(corpus).map((target) => {
    const ours = importSeconds(target);
    let entries = 0;
    const walk = seconds(() => {
      entries = Number(run(python, ["-c", WALK, target.debugFile]));
    });
    return [target.name, entries, ours, walk, walk / ours, seconds(() => run("pahole", [target.debugFile]))];
  });
  const columns = ["Binary", "Entries", "import-dwarf, s", "pyelftools' bare walk, s", "Ratio", "pahole, s"];
  return [{ title: "DWARF import", columns, rows }];
}
