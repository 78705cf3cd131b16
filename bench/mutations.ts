// Seeded mutations of every kind of input. OSTEON_FUZZ_KIND keeps the kinds whose name holds it,
// OSTEON_FUZZ_FIRST is the first seed, and OSTEON_FUZZ_CASES the number of seeds for each kind.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { packagePath } from "../src/support/package-path.ts";
import { BINARY_KINDS } from "./mutations/binary-kinds.ts";
import { buildBinaries, EXAMPLES } from "./mutations/builds.ts";
import { MACHO_KINDS } from "./mutations/macho-kinds.ts";
import { OBJECT_KINDS } from "./mutations/object-kinds.ts";
import { PE_KINDS } from "./mutations/pe-kinds.ts";
import type { Order, Report } from "./mutations/runner.ts";
import { TEXT_KINDS } from "./mutations/text-kinds.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const HEAP_MEGABYTES = 512;
/** Buffers lie outside the heap, so the whole process has a bound too. */
const PROCESS_MEGABYTES = 1024;
const HANG_SECONDS = 30;

/** The reports of an order, up to and including the first seed that hangs, runs away or kills the process. */
async function runChild(order: Order): Promise<Report[]> {
  const flags = [...process.execArgv, `--max-old-space-size=${HEAP_MEGABYTES}`];
  const script = packagePath("bench", "mutations", "runner.ts");
  const child = spawn(process.execPath, [...flags, script, JSON.stringify(order)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const watchdog = setTimeout(() => child.kill("SIGKILL"), HANG_SECONDS * 1000);
  const reports: Report[] = [];
  let isRunaway = false;
  for await (const line of createInterface(child.stdout)) {
    if (isRunaway) continue;
    watchdog.refresh();
    const report: Report = JSON.parse(line);
    isRunaway = report.megabytes > PROCESS_MEGABYTES;
    reports.push(isRunaway ? { ...report, end: "fault", detail: "runaway memory" } : report);
    if (isRunaway) child.kill("SIGKILL");
  }
  const [status, signal] = await closed;
  clearTimeout(watchdog);
  if (isRunaway || status === 0) return reports;
  if (signal === null) throw new Error(`the runner of ${order.kind} failed`);
  const detail = child.killed ? `no end in ${HANG_SECONDS} seconds` : `the process died of ${signal}`;
  return [
    ...reports,
    { end: "fault", detail, milliseconds: child.killed ? HANG_SECONDS * 1000 : 0, megabytes: 0 },
  ];
}

function rowOf(name: string, reports: readonly Report[]): (string | number)[] {
  const count = (end: Report["end"]) => reports.filter((report) => report.end === end).length;
  const most = (figure: "milliseconds" | "megabytes") =>
    Math.round(reports.reduce((top, report) => Math.max(top, report[figure]), 0));
  return [
    name,
    reports.length,
    count("result"),
    count("error"),
    count("contained"),
    count("fault"),
    most("milliseconds"),
    most("megabytes"),
  ];
}

export default async function mutateInputs(): Promise<Table[]> {
  const { OSTEON_FUZZ_KIND = "", OSTEON_FUZZ_FIRST = 0, OSTEON_FUZZ_CASES } = process.env;
  const first = Number(OSTEON_FUZZ_FIRST);
  const binaries = [...EXAMPLES, ...buildBinaries(scratch())];
  const byKind = new Map<string, Report[]>();
  for (const { name, cases } of [
    ...BINARY_KINDS,
    ...MACHO_KINDS,
    ...PE_KINDS,
    ...OBJECT_KINDS,
    ...TEXT_KINDS,
  ]) {
    if (!name.includes(OSTEON_FUZZ_KIND)) continue;
    const end = first + Number(OSTEON_FUZZ_CASES ?? cases);
    let reports: Report[] = [];
    while (first + reports.length < end)
      reports = reports.concat(
        await runChild({ kind: name, first: first + reports.length, end, binaries, folder: scratch() }),
      );
    byKind.set(name, reports);
    for (const [index, { detail }] of reports.entries()) {
      if (detail === "") continue;
      console.error(`${name}, seed ${first + index}: ${detail}`);
      process.exitCode = 1;
    }
  }
  byKind.set("All", [...byKind.values()].flat());
  return [
    {
      title: "Mutated inputs",
      columns: [
        "Input",
        "Cases",
        "Results",
        "Clear errors",
        "Contained bugs",
        "Faults",
        "Slowest (ms)",
        "Peak (MB)",
      ],
      rows: [...byKind].map(([name, reports]) => rowOf(name, reports)),
    },
  ];
}
