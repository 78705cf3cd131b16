import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";
import { afterThisFile } from "./clean-ups.ts";

/** Runs a program to its end. A program that is not installed fails the test, by name. */
export function attempt(program, args = [], options = {}) {
  const done = spawnSync(program, args, { encoding: "utf8", maxBuffer: 1 << 30, ...options });
  if (done.error?.code === "ENOENT")
    throw new Error(`this test needs \`${program}\`, which is not installed`);
  if (done.error) throw done.error;
  return done;
}

/** Runs a program that must succeed, and gives its standard output. */
export function run(program, args = [], options = {}) {
  const done = attempt(program, args, options);
  if (done.status !== 0)
    throw new Error(
      `${program} ${args.join(" ")} ended with ${done.status ?? done.signal}\n${done.stderr}${done.stdout}`,
    );
  return done.stdout;
}

export const OSTEON = packagePath("dist/osteon.js");
export const attemptOsteon = (args, options = {}) => attempt(process.execPath, [OSTEON, ...args], options);
export const osteon = (args, options = {}) => run(process.execPath, [OSTEON, ...args], options);

/** A new folder that holds `files` (relative path to content), and lasts until the test file ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "osteon-test-"));
  afterThisFile(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Compiles C source (C++ with `g++` or `clang++`), and gives the path of the result. */
export function compile(source, { compiler = "gcc", flags = [] } = {}) {
  const name = compiler.endsWith("++") ? "program.cc" : "program.c";
  const folder = scratch({ [name]: source });
  run(compiler, [name, "-o", "program", ...flags], { cwd: folder });
  return join(folder, "program");
}
