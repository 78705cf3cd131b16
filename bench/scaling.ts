// Time for each machine instruction, and peak memory, as binaries grow.
import { join } from "node:path";
import { corpus } from "./support/corpus.ts";
import { measureOsteon, run, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

function countInstructions(binary: string): number {
  return Number(run("sh", ["-c", `objdump -d --no-show-raw-insn "$0" | grep -cE '^ +[0-9a-f]+:'`, binary]));
}

export default async function (): Promise<Table[]> {
  const output = join(scratch(), "all.c");
  const binaries = new Map(["lua", "db", "python"].map((name) => [name, corpus(name).binary]));
  binaries.set("node", process.execPath);
  const rows: (string | number)[][] = [];
  for (const [name, binary] of binaries) {
    const { seconds, megabytes, failure } = await measureOsteon([
      "decompile",
      binary,
      "--no-debug-info",
      "-o",
      output,
    ]);
    if (failure) throw new Error(failure);
    const instructions = countInstructions(binary);
    rows.push([name, instructions, seconds, (seconds * 1e6) / instructions, megabytes]);
  }
  const columns = ["Binary", "Instructions", "Time, s", "µs per instruction", "Peak memory, MB"];
  return [{ title: "Growth with size", columns, rows }];
}
