import { execFile, type SpawnSyncOptions, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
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

/** The interpreter of a cached virtual environment that has these packages. */
export function pythonWith(name: string, packages: readonly string[]): string {
  const folder = join(homedir(), ".cache", name);
  const python = join(folder, "bin", "python");
  if (!existsSync(python)) run("python3", ["-m", "venv", folder]);
  run(python, ["-m", "pip", "install", "--quiet", ...packages]);
  return python;
}

/** Runs the command line as a whole process. */
export function osteon(args: readonly string[], options: SpawnSyncOptions = {}): string {
  return run(process.execPath, [OSTEON, ...args], options);
}

const HANG_MILLISECONDS = 30 * 60_000;
const PRINT_PEAK = `data:text/javascript,import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(1, " " + process.resourceUsage().maxRSS));`;

export interface Measured {
  readonly seconds: number;
  readonly megabytes: number;
  /** Set by an error, a hang, or a bug that cost a part of the result. */
  readonly failure: string | undefined;
}

/** Runs the command line once, for its time and its peak memory. */
export function measureOsteon(args: readonly string[]): Promise<Measured> {
  const started = performance.now();
  const options = { timeout: HANG_MILLISECONDS, maxBuffer: 1 << 30 };
  return new Promise((done) =>
    execFile(
      process.execPath,
      ["--import", PRINT_PEAK, OSTEON, ...args],
      options,
      (error, stdout, stderr) => {
        const cause = error ? stderr.slice(-1000) : /.*internal error.*/.exec(stderr)?.[0];
        done({
          seconds: (performance.now() - started) / 1000,
          megabytes: Math.round(Number(/\d+$/.exec(stdout)) / 1024),
          failure: cause === undefined ? undefined : `osteon ${args.join(" ")}: ${cause}`,
        });
      },
    ),
  );
}

/** The median wall-clock time of `work`, in seconds. */
export function seconds(work: () => unknown, runs = 1): number {
  const times = Array.from({ length: runs }, () => {
    const started = performance.now();
    work();
    return (performance.now() - started) / 1000;
  });
  return median(times);
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** 0 of none. */
export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(values.length, 1);
}

const scratchRoot = mkdtempSync(join(tmpdir(), "osteon-bench-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that lasts as long as the process. */
export function scratch(): string {
  return mkdtempSync(join(scratchRoot, "run-"));
}
