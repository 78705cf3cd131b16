// What a program does besides computing: accesses that others see, traps, and floating-point flags.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, osteon, scratch } from "../support/programs.ts";

function build(source, command) {
  const [compiler, ...flags] = command.split(" ");
  return compile(source, { compiler, flags: [...flags, "-w", "-fPIE", "-pie", "-lm", "-lpthread"] });
}

test.each([
  ["threads", "gcc -O2 -s"],
  ["threads", "clang -O0 -s"],
  ["threads", "clang -O2 -g"],
  ["traps", "gcc -O2 -s"],
  ["traps", "clang -O0 -g"],
  ["float-flags", "gcc -O2 -s -frounding-math"],
  ["float-flags", "clang -O2 -s -DOWN"],
  ["instructions", "gcc -O3 -s -march=haswell -maes -ffast-math"],
  ["instructions", "clang -O3 -s -march=skylake"],
])("%s.c from %s keeps its effects", (name, command) => {
  const original = build(readFileSync(packagePath("test/recompile/fixtures", `${name}.c`), "utf8"), command);
  const expected = behaviour(original);
  expect(expected).toMatch(/\nended with 0$/);
  const types = command.includes(" -g") ? "debug info" : "recovered";
  const rebuilt = roundTrip(original, scratch(), { types });
  expect(behaviour(rebuilt)).toBe(expected);
  // None of these needs AVX-512, and a processor that has it would not tell.
  expect(readFileSync(`${rebuilt}.c`, "utf8")).not.toMatch(/zmm\d/);
});

test("a library raises the flags that its caller tests, and rounds as its caller says", () => {
  const library = compile(
    `void complain(double x) { volatile double unused = x * x; }
    double third(void) { volatile double one = 1, three = 3; return one / three; }`,
    { flags: ["-O2", "-s", "-shared", "-fPIC", "-Wl,-soname,out"] },
  );
  const host = compile(
    `#include <fenv.h>
    #include <stdio.h>
    void complain(double); double third(void);
    int main(void) { complain(1e300); fesetround(FE_UPWARD); printf("%d %a", !!fetestexcept(FE_OVERFLOW), third()); }`,
    { flags: [library, "-lm"] },
  );
  const libraries = dirname(roundTrip(library, scratch()));
  expect(behaviour(host, [], { libraries })).toBe("1 0x1.5555555555556p-2ended with 0");
});

const SHOWN = `
  #include <fenv.h>
  volatile int ready, busy, asked;
  int third(volatile int *port) { *port; *port; return *port; }
  int drift(volatile int *port) { int first = *port; return first - *port; }
  int spin(void) { int spins = 0; asked = 1; while (!ready || busy) spins++; asked = 0; return spins; }
  int divide(int by) { volatile int unused = 10 / by; return 2; }
  int overflows(double x) { volatile double unused = x * x; return fetestexcept(FE_OVERFLOW); }
  int main(void) { return 0; }`;

test.each(["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"])(
  "decompile shows the effects of code from %s",
  (command) => {
    const text = osteon(["decompile", build(SHOWN, command)]);
    const count = (name, pattern) =>
      new RegExp(` ${name}\\(.*\\{\\n[^]*?\\n\\}`)
        .exec(text)[0]
        .split(/\{(.*)/s)[1]
        .match(pattern)?.length;
    expect(count("third", /a1/g)).toBe(3);
    expect(count("drift", /a1/g)).toBe(2);
    expect(count("spin", /\(volatile \w+ \*\)&(ready|busy|asked)/g)).toBeGreaterThanOrEqual(4);
    expect(count("divide", /sdiv32\(10, a1\)/g)).toBe(1);
    expect(count("overflows", /fmul64\(a1, a1\);\n.*fetestexcept/g)).toBe(1);
  },
);
