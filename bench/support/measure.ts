import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";

/** Runs a program that must succeed, and gives its standard output. */
export function run(program: string, args: readonly string[], options: SpawnSyncOptions = {}): string {
  const done = spawnSync(program, args, { maxBuffer: 1 << 30, ...options, encoding: "utf8" });
  if (done.error) throw new Error(`cannot run ${program}: ${done.error.message}`);
  if (done.status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${done.stderr.slice(-2000)}`);
  return done.stdout;
}

export const OSTEON = packagePath("dist", "osteon.js");

/** The environment in which CPython finds this checkout's package. */
export const CHECKOUT_PYTHON = {
  ...process.env,
  PYTHONPATH: [packagePath("python"), packagePath("generated", "python")].join(delimiter),
};

/** Runs the command line as a whole process. */
export function osteon(args: readonly string[], options: SpawnSyncOptions = {}): string {
  return run(process.execPath, [OSTEON, ...args], options);
}

/** The median wall-clock time of `work`, in seconds. */
export function seconds(work: () => unknown, runs = 1): number {
  const times = Array.from({ length: runs }, () => {
    const started = performance.now();
    work();
    return (performance.now() - started) / 1000;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

const scratchRoot = mkdtempSync(join(tmpdir(), "osteon-bench-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that lasts as long as the process. */
export function scratch(): string {
  return mkdtempSync(join(scratchRoot, "run-"));
}
