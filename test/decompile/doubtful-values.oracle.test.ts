// Values that the code does not show: bits that were never set, and floats that pass through untouched.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { decompileFunction } from "../../src/decompile/index.ts";
import { compile, osteon } from "../support/programs.ts";
import { programOf } from "./support.ts";

test("bits with no value cancel, and leave those that were merged in", () => {
  const binary = compile(
    `#include <stdio.h>
    unsigned by_xor(unsigned v) { unsigned w[1]; w[0] ^= (w[0] ^ v) & 0xff00; return w[0] & 0xff00; }
    unsigned by_sum(unsigned v) { unsigned w[1], sum = w[0] + v; return sum - w[0]; }
    unsigned by_not(unsigned v) { unsigned w[1], set = w[0] & v, clear = ~w[0]; return set | (clear & v); }
    int main(int count, char **words) {
      printf("%x %x %x", by_xor(count * 0x4321), by_sum(count * 0x55), by_not(count * 0x77));
    }`,
    { flags: ["-O0", "-w"] },
  );
  const rebuilt = compile(osteon(["artifact", "recompilable", binary]), {
    flags: ["-O1", "-fno-strict-aliasing", "-fwrapv", "-w"],
  });
  expect(execFileSync(rebuilt, { encoding: "utf8" })).toBe("4300 55 77");
});

test("a call that takes one float warns of the next that its caller leaves alone", () => {
  const program = programOf(
    compile(
      `double outside(double, double); long count(long);
      double by_pointer(double (*f)(double, double), double x, double y) { return f(x + 1, y) * 2; }
      double by_import(double x, double y) { return outside(x * 3, y) + 1; }
      double known(double x) { return __builtin_exp(x + 1) * 2; }
      long no_floats(long x) { return count(x + 1) * 2; }`,
      { flags: ["-O2", "-shared", "-fPIC", "-lm"] },
    ),
  );
  const warningsOf = (name) =>
    decompileFunction(program, Number(program.model.functions.named(name).address)).warnings;
  for (const name of ["by_pointer", "by_import"])
    expect(warningsOf(name)).toEqual([expect.stringMatching(/may forward .*: xmm1 at 0x/)]);
  for (const name of ["known", "no_floats"]) expect(warningsOf(name)).toEqual([]);
});
