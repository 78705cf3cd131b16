// Arguments and results that stripped code does not show still pass, and none is made up.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { run, scratch } from "../support/programs.ts";

const [LIBRARY, HOST] = ["hidden-values.c", "hidden-values-host.c"].map((name) =>
  packagePath("test/recompile/fixtures", name),
);
const features = readFileSync("/proc/cpuinfo", "utf8");
const WIDEST = /\bavx512f\b/.test(features) ? "-mavx512f" : /\bavx2\b/.test(features) ? "-mavx2" : "";

test.each([
  ["library", "gcc -O2"],
  ["library", `clang -O2 ${WIDEST}`],
  ["library", `gcc -Os ${WIDEST} -fzero-call-used-regs=all`],
  ["host", `gcc -O1 ${WIDEST}`],
  ["executable", `gcc -O0 ${WIDEST}`],
  ["executable", "gcc -O2 -fzero-call-used-regs=used"],
])("the %s from %s passes the same values", (subject, build) => {
  const cwd = scratch();
  const [compiler, ...flags] = build.split(" ").filter(Boolean);
  const compile = (...words) => run(compiler, [...flags, "-s", "-w", ...words], { cwd });
  const isWhole = subject === "executable";
  if (!isWhole) compile("-shared", "-fPIC", LIBRARY, "-Wl,-soname,libhidden.so", "-o", "libhidden.so");
  compile("-fPIE", "-pie", HOST, isWhole ? LIBRARY : "libhidden.so", `-Wl,-rpath,${cwd}`, "-o", "host");
  const host = join(cwd, "host");
  const expected = behaviour(host);
  expect(expected).toMatch(/^apply 3.75\n.*\nended with 0$/s);
  if (subject !== "library") expect(behaviour(roundTrip(host, scratch()))).toBe(expected);
  else {
    const library = join(cwd, "libhidden.so");
    copyFileSync(roundTrip(library, scratch()), library);
    expect(behaviour(host)).toBe(expected);
  }
});
