// Code that breaks what a C compiler would assume of its decompiled form.
import { join } from "node:path";
import { expect, test } from "vitest";
import { decompileFunction } from "../../../src/c/decompile/index.ts";
import { printPreamble } from "../../../src/c/decompile/preamble.ts";
import { TypeTable } from "../../../src/c/tree/type-table.ts";
import { compile, run, scratch } from "../../support/programs.ts";
import { programOf } from "./support.ts";

/** The C of the function `subject` in a library, and what a driver prints with the original and with that. */
function roundTrip(source, driver, { compiler = "gcc", flags = [] } = {}) {
  const library = compile(source, { compiler, flags: ["-O1", "-shared", "-fPIC", ...flags] });
  const program = programOf(library, { debugInfo: flags.includes("-g") });
  const result = decompileFunction(program, Number(program.model.functions.named("subject").address));
  const cwd = scratch({
    "driver.c": driver,
    "out.c": printPreamble(new TypeTable(program.model), [result]) + result.text,
  });
  const [expected, actual] = [library, "out.c"].map((part) => {
    run(
      "gcc",
      ["-O1", "-fno-strict-aliasing", "-fwrapv", "-w", "driver.c", part, "-lstdc++", "-o", "driver"],
      { cwd },
    );
    return run(join(cwd, "driver"));
  });
  return { text: result.text, expected, actual };
}

const TABLE = `struct table { long count; int v[8]; };`;
const INDEXES = `${TABLE}
  int subject(struct table *t, long i) { int before = t->v[2]; t->v[i] = t->count; return t->v[2] - before; }`;
const INDEXES_DRIVER = `${TABLE} int main() { struct table t = { 7 }; printf("%d", subject(&t, 2L)); }`;

test("an index may pass the guessed end of an array", () => {
  const { text, expected, actual } = roundTrip(INDEXES, INDEXES_DRIVER);
  expect([expected, actual]).toEqual(["7", "7"]);
  expect(text).toContain("(&a1->field_8[0])[a2] =");
});

test("a known length is trusted", () => {
  expect(roundTrip(INDEXES, INDEXES_DRIVER, { flags: ["-g"] }).text).toContain("t->v[i] =");
});
