// Time for each machine instruction, and peak memory, as binaries grow.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { corpus } from "./support/corpus.ts";
import { OSTEON, run, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

function countInstructions(binary: string): number {
  return Number(run("sh", ["-c", `objdump -d --no-show-raw-insn "$0" | grep -cE '^ +[0-9a-f]+:'`, binary]));
}

export default async function (): Promise<Table[]> {
  const folder = scratch();
  const binaries = new Map(["lua", "db", "python"].map((name) => [name, corpus(name).binary]));
  binaries.set("node", process.execPath);
  const rows = [...binaries].map(([name, binary]) => {
    const decompile = [
      process.execPath,
      OSTEON,
      "decompile",
      binary,
      "--no-debug-info",
      "-o",
      join(folder, "all.c"),
    ];
    const elapsed = seconds(() => run("time", ["-f", "%M", "-o", join(folder, "peak"), ...decompile]));
    const instructions = countInstructions(binary);
    const megabytes = Math.round(Number(readFileSync(join(folder, "peak"), "utf8")) / 1024);
    return [name, instructions, elapsed, (elapsed * 1e6) / instructions, megabytes];
  });
  const columns = ["Binary", "Instructions", "Time, s", "µs per instruction", "Peak memory, MB"];
  return [{ title: "Growth with size", columns, rows }];
}
