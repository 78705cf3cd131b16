// Compiled functions, decompiled and compiled again, must still work for callers of the originals.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { printPreamble } from "../../src/decompile/preamble.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { run, scratch } from "../support/programs.ts";
import { programOf } from "./support.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const [FUNCTIONS, DRIVER] = ["functions.c", "driver.c"].map((name) => join(FIXTURES, name));
const NAMES = [...readFileSync(FUNCTIONS, "utf8").matchAll(/^[a-z].*?(\w+)\(/gm)].map(([, name]) => name);

function roundTrip(compiler, level, debugInfo) {
  const cwd = scratch();
  run(compiler, [level, "-g", FUNCTIONS, DRIVER, "-o", "original"], { cwd });
  const program = programOf(join(cwd, "original"), { debugInfo });
  const results = NAMES.map((name) =>
    decompileFunction(program, fromMetaAddress(program.model.functions.named(name).entry)),
  );
  const texts = results.map(({ text }) => text);
  writeFileSync(
    join(cwd, "out.c"),
    [printPreamble(new TypeTable(program.model), results), ...texts].join("\n"),
  );
  const flags = [
    "-O1",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types",
  ];
  run("gcc", [...flags, "out.c", DRIVER, "-o", "again"], { cwd });
  return {
    expected: run(join(cwd, "original")),
    actual: run(join(cwd, "again")),
    warnings: results.flatMap(({ warnings }) => warnings),
    text: (name) => texts[NAMES.indexOf(name)],
  };
}

describe.each([
  ["gcc", "-O2"],
  ["gcc", "-O0"],
  ["clang", "-Os"],
])("%s %s", (compiler, level) => {
  test("by machine signatures", () => {
    const { expected, actual, warnings } = roundTrip(compiler, level, false);
    expect(warnings).toEqual([]);
    expect(actual).toBe(expected);
  });

  test("by the prototypes of debug info", () => {
    const { expected, actual, text } = roundTrip(compiler, level, true);
    expect(actual).toBe(expected);
    expect(text("shrink")).toContain("struct span shrink(struct span span, int64_t by) {");
    expect(text("grow")).toContain("struct box *grow(struct box *result, struct box box, int64_t by) {");
    expect(text("show")).toContain('printf("%s: %.1f%% of %Lg\\n", name, share * 100.0, ');
    expect(text("count_matches")).toMatch(/for \(\w+ i = 0; i < \w+; i\+\+\)/);
    if (level === "-O0") expect(text("count_matches")).toContain("int matches = 0;");
    expect(text("find")).toContain("list = list->next");
    expect(text("classify").match(/switch|goto/g)).toEqual(["switch"]);
  });
});
