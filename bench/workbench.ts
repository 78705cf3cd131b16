// How soon the workbench answers on a large stripped binary, from a user's action until Chromium has painted the result.
import { join } from "node:path";
import { corpus } from "./support/corpus.ts";
import { median, osteon, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";
import { timeWorkbench } from "./workbench/actions.ts";

export default async function measure(): Promise<Table[]> {
  const project = join(scratch(), "db.osteon");
  osteon(["analyze", corpus("db").binary, "--no-debug-info", "-o", project]);
  const rows = Object.entries(await timeWorkbench(project)).map(([action, times]) => [
    action,
    times.length,
    median(times),
    Math.max(...times),
  ]);
  return [{ title: "The workbench on db", columns: ["Action", "Runs", "Median, ms", "Slowest, ms"], rows }];
}
