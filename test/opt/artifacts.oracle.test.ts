import { join } from "node:path";
import { expect, test } from "vitest";
import { examplesOf } from "../support/doc-examples.ts";
import { compile, osteon, scratch } from "../support/programs.ts";

const SOURCE = `
int puts(const char *);
int twice(int x) { return x * 2; }
int greet(int count, int loud) {
  for (int i = 0; i < count; i++)
    if (loud) puts("HELLO"); else loud = twice(i);
  return loud;
}`;

const binary = compile(SOURCE, { flags: ["-O0", "-shared", "-fPIC"] });

test("the ir artifact is text that opt reads, and optimises to the same result", () => {
  const cwd = scratch({ "all.ir": osteon(["artifact", "ir", binary, "greet", "twice", "-O0"]) });
  expect(osteon(["opt", "all.ir", "--audit"], { cwd })).toBe(
    osteon(["artifact", "ir", binary, "greet", "twice"]),
  );
});

test("the regions artifact gives kinds, parts and callees", () => {
  const [{ Blocks, Regions }] = JSON.parse(
    osteon(["artifact", "regions", binary, "greet", "--json"]),
  ).Functions;
  expect(Regions.map(({ Kind, LoopForm }) => LoopForm ?? Kind)).toEqual(["Function", "For", "If"]);
  const callees = (elements) =>
    elements.flatMap(({ Index }) => Blocks[Index].Instructions.flatMap(({ Callee }) => Callee ?? []));
  expect([...callees(Regions[2].Then), ...callees(Regions[2].Otherwise)].sort()).toEqual(["puts", "twice"]);
});

test("the manual's Python filter finds the loop that calls", () => {
  const script = join(scratch(examplesOf("internals/ir.md").files), "calling_loops.py");
  expect(osteon(["run", script, binary])).toMatch(/^greet 0x[\da-f]+:Code_x86_64 puts twice\n$/);
});
