// Programs are compiled, stripped, decompiled and compiled again, and must then do just what they did.
import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tryCsmith } from "../../bench/recompilation/csmith.ts";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { trySignatures } from "../../bench/signatures/trial.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run, scratch } from "../support/programs.ts";

const fixture = (name) => readFileSync(packagePath("test/recompile/fixtures", `${name}.c`), "utf8");
const HARDENED = "-fstack-clash-protection -fstack-protector-all -fcf-protection -fno-plt";

test.each([
  ["stack", "gcc -O0", "recovered"],
  ["stack", `gcc -O2 ${HARDENED}`, "debug info"],
  ["stack", "clang -O0", "recovered"],
  ["stack", `clang -O2 ${HARDENED}`, "swapped"],
  ["control", "gcc -O0", "swapped"],
  ["control", "gcc -O2", "recovered"],
  ["control", "clang -Os", "debug info"],
  ["numbers", "gcc -O3", "recovered"],
  ["numbers", "gcc -O3 -march=haswell", "debug info"],
  ["numbers", "clang -O2", "swapped"],
  ["rounding", "gcc -O0 -frounding-math", "recovered"],
  ["rounding", "gcc -O2 -frounding-math", "recovered"],
  ["rounding", "clang -O2 -frounding-math", "debug info"],
  ["linkage", "gcc -O2", "debug info"],
  ["linkage", "clang -Os", "recovered"],
])("%s.c from %s, with %s types", (name, build, types) => {
  const [compiler, ...flags] = build.split(" ");
  const symbols = types === "recovered" ? "-s" : "-g";
  const original = compile(fixture(name), {
    compiler,
    flags: [...flags, symbols, "-w", "-fPIE", "-pie", "-lm"],
  });
  const expected = behaviour(original);
  expect(expected).toMatch(/\nended with \d$/);
  expect(behaviour(roundTrip(original, scratch(), { types }))).toBe(expected);
});

test.each([0, 25, 50, 75, 100])("25 random signatures from seed %i pass the same values", (first) => {
  expect(trySignatures(first, 25, scratch()).map(({ report }) => report)).toEqual([]);
});

test.each([
  ["gcc", 10, 10],
  ["clang", 25, 10],
  ["gcc, as imports", 100, 10],
  ["a register that gcc masks into a pair of floats", 261, 1],
  ["clang's __float128", 144, 1],
  ["clang's __float128 before words on the stack", 340, 1],
  ["clang's __float128 in a register that the convention lacks", 635, 1],
  ["variable arguments with no va_list left", 188, 1],
])("random ms_abi signatures pass the same values: %s", (_, first, count) => {
  const failures = trySignatures(first, count, scratch(), { convention: "ms_abi" });
  expect(failures.map(({ report }) => report)).toEqual([]);
});

test.each([
  ["a dead move from a register that holds nothing", 554],
  ["a dead move from the static chain's register", 555],
  ["an unnamed bit-field before the variable arguments", 1327],
  ["a packed union on the stack, forwarded", 1387],
  ["a packed union with a wide vector", 1906],
  ["an aligned union that is forwarded to variable arguments", 660],
  ["a struct of one long double _Complex", 1832],
])("with debug info, a signature keeps its values despite %s", (_, seed) => {
  const failures = trySignatures(seed, 1, scratch(), { types: ["debug info"] });
  expect(failures.map(({ report }) => report)).toEqual([]);
});

test.each(["-ftls-model=global-dynamic", "-ftls-model=initial-exec", "-mtls-dialect=gnu2"])(
  "a library built with %s keeps its exports, versions and thread-local data",
  (model) => {
    const script = "V1 { global: s*; ask; mean; local: *; }; V2 { scale; } V1;";
    const versions = `-Wl,--version-script=${join(scratch({ script }), "script")}`;
    const flags = ["-O2", "-s", "-shared", "-fPIC", model, versions, "-Wl,-soname,libsample.so"];
    const original = compile(fixture("library"), { flags });
    const host = compile(fixture("library-host"), { flags: [original] });
    const recompiled = roundTrip(original, scratch());
    const [expected, actual] = [original, recompiled].map((library) => {
      copyFileSync(library, join(dirname(library), "libsample.so"));
      return behaviour(host, [], { libraries: dirname(library) });
    });
    expect(expected).toBe("-242 243 two 15 10 3\nended with 0");
    expect(actual).toBe(expected);
    // nm leaves two versions of one name in the order that the linker chose.
    const exports = (library) => run("nm", ["-D", "--defined-only", "-j", library]).split("\n").sort();
    expect(exports(recompiled)).toEqual(exports(original));
  },
);

test.each([
  [6, "recovered"],
  [7, "debug info"],
  [8, "swapped"],
  [9, "swapped"],
  [10, "recovered"],
  [11, "recovered"],
])("Csmith program %i prints its checksum, with %s types", (seed, types) => {
  const { verdict, detail } = tryCsmith(seed, scratch(), { types });
  expect(verdict, detail).toBe("same");
});
