// Code that breaks what a C compiler would assume of its decompiled form.
import { join } from "node:path";
import { expect, test } from "vitest";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { printPreamble } from "../../src/decompile/preamble.ts";
import { Project } from "../../src/project/index.ts";
import { compile, run, scratch } from "../support/programs.ts";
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

const READS = {
  "read twice": ["int a = *p; return a - *p;", 2],
  "read around a store": ["int a = p[0]; p[1] = 1; return a * p[0];", 2],
  "read for nothing": ["(void)p[3]; return 5;", 1],
  "polled by a loop that counts": ["int n = 0; do n += 3; while (!*p); return n;", 1],
};

test.each(["gcc", "clang"].flatMap((compiler) => Object.keys(READS).map((name) => [name, compiler])))(
  "volatile memory that is %s by %s is still read",
  (name, compiler) => {
    const [body, count] = READS[name];
    const driver = 'int main() { int v[4] = { 3 }; printf("%d", subject(v)); }';
    const volatile = roundTrip(`int subject(volatile int *p) { ${body} }`, driver, { compiler });
    expect(volatile.text.match(/\*\(volatile /g)).toHaveLength(count);
    expect(volatile.actual).toBe(volatile.expected);
    if (count === 2)
      expect(roundTrip(`int subject(int *p) { ${body} }`, driver, { compiler }).text).not.toContain(
        "volatile",
      );
  },
);

test("repeated loads of unoptimised code are not volatile", () => {
  const source = "static int g; int subject(void) { return g * g + g; } void set(int x) { g = x; }";
  expect(roundTrip(source, "int g; int main() {}", { flags: ["-O0"] }).text).not.toContain("volatile");
});

test("C++ imports are demangled, and still link", () => {
  const source = `extern "C" int *subject(int x) { return new int(x); }`;
  const driver = 'int *subject(int); int main() { printf("%d", *subject(9)); }';
  const { text, expected, actual } = roundTrip(source, driver, { compiler: "g++" });
  expect(text).toContain("operator_new(4)");
  expect([expected, actual]).toEqual(["9", "9"]);
});

const TABLE = `struct table { long count; int v[8]; };`;
const INDEXES = `${TABLE}
  int subject(struct table *t, long i) { int before = t->v[2]; t->v[i] = t->count; return t->v[2] - before; }`;
const INDEXES_DRIVER = `${TABLE} int main() { struct table t = { 7 }; printf("%d", subject(&t, 2L)); }`;

test("an index may pass the guessed end of an array", () => {
  const { text, expected, actual } = roundTrip(INDEXES, INDEXES_DRIVER);
  expect([expected, actual]).toEqual(["7", "7"]);
  expect(text).toContain("a1->field_8[a2] =");
});

test("a known length is trusted", () => {
  expect(roundTrip(INDEXES, INDEXES_DRIVER, { flags: ["-g"] }).text).toContain("t->v[i] =");
});

test("a global array of guessed length is declared with none", () => {
  const source = `static int t[16];
    int subject(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += t[i] * i; return sum; }
    int third(void) { return t[2]; }
    void set(long i) { t[i] = 1; }`;
  const program = programOf(compile(source, { flags: ["-O1", "-shared", "-fPIC", "-s"] }));
  const { references } = decompileFunction(program, Number(program.model.functions.named("subject").address));
  expect(references.map(({ declaration }) => declaration)).toEqual([expect.stringMatching(/data_\w+\[\]$/)]);
});

test("the copy of a C++ library's variable is declared once, under its symbol", () => {
  const source = '#include <iostream>\nint main() { std::cout << "text"; }';
  const project = Project.openSync(compile(source, { compiler: "g++", flags: ["-O1"] }));
  for (const name of ["header", "decompile"])
    expect(project.getArtifact(name).text.match(/^extern .*std__cout.*/gm)).toEqual([
      expect.stringContaining('__asm__("_ZSt4cout")'),
    ]);
});
