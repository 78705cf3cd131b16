// `debug-elf` on the stripped corpus: whether LLVM finds its DWARF sound, and what importing it gives back.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../src/project/index.ts";
import { describeTypes, lostTypes } from "./exports/round-trip.ts";
import { CORE, corpus } from "./support/corpus.ts";
import { scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

export default async function measure(): Promise<Table[]> {
  const rows = [...CORE, ...CORE.map((name) => `${name}-arm64`)].map((name) => {
    const path = join(scratch(), name);
    const project = Project.analyzeSync(corpus(name).binary, { debugInfo: false });
    const time = seconds(() => writeFileSync(path, project.getArtifact("debug-elf").bytes));
    const isSound = spawnSync("llvm-dwarfdump", ["--verify", path]).status === 0;
    const [all, lost] = [
      describeTypes(project.model),
      lostTypes(project.model, Project.analyzeSync(path).model),
    ];
    const kept = (kind: string): string => {
      const count = (lines: string[]) => lines.filter((line) => line.startsWith(kind)).length;
      return `${count(all) - count(lost)} of ${count(all)}`;
    };
    project.close();
    return [name, time, isSound ? "passes" : "FAILS", kept("type"), kept("function"), kept("variable")];
  });
  const columns = ["Binary", "Seconds", "`--verify`", "Types back", "Prototypes back", "Variables back"];
  return [{ title: "debug-elf", columns, rows }];
}
