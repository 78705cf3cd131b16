// Every call of a project, through each interface, on a small and a large binary.
import { join } from "node:path";
import { present } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";
import { CHECKOUT_PYTHON, osteon, run, scratch } from "./support/measure.ts";
import { rowsOf, samples, subjectIn } from "./support/samples.ts";
import type { Table } from "./support/table.ts";

const script = (name: string): string => packagePath("bench", "api", name);

/** Each runs the same calls in a fresh process, and prints their times. */
const INTERFACES: Record<string, (args: string[]) => string> = {
  TypeScript: (args) => run(process.execPath, ["--import", "tsx", script("calls.ts"), ...args]),
  CPython: (args) => run("python3", [script("calls.py"), ...args], { env: CHECKOUT_PYTHON }),
  pyodide: (args) => osteon(["run", script("calls.py"), ...args]),
};

export default async function (): Promise<Table[]> {
  const columns = ["Call"];
  const series: Record<string, number>[] = [];
  for (const name of ["ls", "db"]) {
    const [binary, folder] = [present(samples().get(name)), join(scratch(), "project")];
    osteon(["analyze", binary, "--no-debug-info", "-o", folder]);
    const { fn, struct, field } = subjectIn(folder);
    for (const [language, start] of Object.entries(INTERFACES)) {
      columns.push(`${name}, ${language}`);
      const times: Record<string, number> = JSON.parse(
        start([binary, join(scratch(), "project"), fn, struct, field]),
      );
      series.push(Object.fromEntries(Object.entries(times).map(([call, time]) => [call, Math.ceil(time)])));
    }
  }
  return [{ title: "Calls, in milliseconds", columns, rows: rowsOf(series) }];
}
