// Questions about all of a large binary, beside decompiling it. Each starts in a fresh process, with no cache.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/support/package-path.ts";
import { corpus } from "./support/corpus.ts";
import { CHECKOUT_PYTHON, osteon, run, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const SCRIPT = packagePath("bench", "query", "times.py");
const WORK = {
  decompile: "`decompile`",
  constants: "Every call's constant arguments",
  flows: "`flows` from `getenv` to `memcpy`'s length",
  code: "The first `code()` of a function, median",
};
const PYTHONS: Record<string, (args: string[]) => string> = {
  CPython: (args) => run("python3", [SCRIPT, ...args], { env: CHECKOUT_PYTHON }),
  pyodide: (args) => osteon(["run", SCRIPT, ...args]),
};

export default async function (): Promise<Table[]> {
  const folder = join(scratch(), "project");
  osteon(["analyze", corpus("db").binary, "--no-debug-info", "-o", folder]);
  const rows = Object.entries(WORK).map(([work, title]) => [
    title,
    ...Object.values(PYTHONS).map((start) => {
      rmSync(join(folder, "cache"), { recursive: true, force: true });
      return Math.ceil(JSON.parse(start([folder, work])).milliseconds);
    }),
  ]);
  return [{ title: "On db, in milliseconds", columns: ["Work", ...Object.keys(PYTHONS)], rows }];
}
