import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { behaviour } from "../../bench/recompilation/round-trip.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { attemptOsteon, compile, OSTEON, osteon, run, scratch } from "../support/programs.ts";

const MAIN = "int main(void) { return 0; }";

function refusalOf(binary) {
  const { status, stdout, stderr } = attemptOsteon(["artifact", "recompilable", binary]);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("cannot be recompiled faithfully");
  return stderr;
}

test("fixed-address code is refused", () => {
  expect(refusalOf(compile(MAIN, { flags: ["-no-pie"] }))).toContain("not position-independent");
});

test("an instruction that C cannot say is refused, with its function", () => {
  const source =
    'int mix(int x) { __asm__("rcl %0" : "+r"(x)); return x; } int main(int n) { return mix(n); }';
  expect(refusalOf(compile(source))).toContain("mix: it uses rcl");
});

test("arguments beyond the limit of the stack's are refused", () => {
  const source = `struct huge { long words[9000]; } sample;
    long last(struct huge huge) { return huge.words[8999]; } int main(void) { return last(sample); }`;
  expect(refusalOf(compile(source, { flags: ["-O0"] }))).toContain("it reads stack");
});

test("a function that can never run is no reason to refuse", () => {
  const binary = compile(`int mix(int x) { __asm__("rcl %0" : "+r"(x)); return x; } ${MAIN}`);
  expect(attemptOsteon(["artifact", "recompilable", binary]).status).toBe(0);
});

test("a nested function whose address is taken is refused", () => {
  const source =
    "int run(int (*f)(void)) { return f(); } int main(int n) { int inner(void) { return n; } return run(inner); }";
  expect(refusalOf(compile(source, { flags: ["-w"] }))).toContain("nested function");
});

test("a function that the user defined inside another does not change what that one does", () => {
  const project = join(scratch(), "project");
  // The first instruction takes three bytes, and leaves its result in eax.
  const binary = compile("int main(int n) { return (3 * n) ^ 5; }", { flags: ["-O2"] });
  const main = Number.parseInt(/(\w+) T main/.exec(run("nm", [binary]))[1], 16);
  osteon(["analyze", binary, "-o", project]);
  osteon(["edit", project, "define", `0x${(main + 3).toString(16)}`]);
  const cwd = scratch({ "out.c": osteon(["artifact", "recompilable", project]) });
  run("gcc", ["-O1", "-w", "out.c", "-o", "out"], { cwd });
  expect(behaviour(join(cwd, "out"))).toBe("ended with 6");
});

test("exceptions are refused", () => {
  const source = "int main(int n, char **) { try { if (n) throw n; } catch (int) { return 1; } }";
  expect(refusalOf(compile(source, { compiler: "g++" }))).toContain(
    "main: it catches or cleans up after exceptions",
  );
});

test("a symbol's name never reaches the assembler as code", () => {
  const binary = compile("int harmless_name(void) { return 1; }", { flags: ["-shared", "-fPIC", "-s"] });
  writeFileSync(binary, readFileSync(binary, "latin1").replace("harmless_name", 'x"); oops ("y'), "latin1");
  expect(refusalOf(binary)).toContain("cannot be written safely");
});

test("the example in the manual runs", () => {
  const [, commands] = /```sh\n([^`]*)```/.exec(
    readFileSync(packagePath("docs/internals/recompiling.md"), "utf8"),
  );
  const cwd = scratch();
  const preamble = `set -e; ln -s '${packagePath("examples")}' .; osteon() { node '${OSTEON}' "$@"; }\n`;
  run("bash", ["-c", preamble + commands], { cwd });
  expect(behaviour(join(cwd, "out"))).toBe(behaviour(packagePath("examples/inventory-stripped")));
});
