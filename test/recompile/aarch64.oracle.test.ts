// AArch64 programs, recompiled and run under qemu; and the C of Apple's variant, which cannot run here.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tryCsmith } from "../../bench/recompilation/csmith.ts";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { toolFor } from "../../bench/recompilation/toolchains.ts";
import { trySignatures } from "../../bench/signatures/trial.ts";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run, scratch } from "../support/programs.ts";

const fixture = (name) => packagePath("test/recompile/fixtures", `${name}.c`);

function build(name, command) {
  const [tool, ...chosen] = command.split(" ");
  const [compiler, ...flags] = toolFor("aarch64", tool);
  return compile(readFileSync(fixture(name), "utf8"), {
    compiler,
    flags: [...flags, ...chosen, "-w", "-fPIE", "-pie"],
  });
}

function decompiled(binary) {
  const warnings = [];
  const project = Project.analyzeSync(binary, { jobs: 1, warn: (text) => warnings.push(text) });
  const { text } = project.getArtifact("decompile", []);
  expect(warnings).toEqual([]);
  return text.replace(/\s+/g, " ");
}

test.each([
  ["aarch64", "gcc -O2 -fstack-protector-all", "recovered"],
  ["aarch64", "clang -O1 -g", "debug info"],
  ["stack", "gcc -O2 -fstack-clash-protection", "recovered"],
])("%s.c from %s behaves the same, with %s types", (name, command, types) => {
  const original = build(name, command);
  expect(behaviour(original)).toMatch(/ended with 0$/);
  expect(behaviour(roundTrip(original, scratch(), { types }))).toBe(behaviour(original));
});

test.each([7, 10])("Csmith program %i prints its checksum", (seed) => {
  const { verdict, detail } = tryCsmith(seed, scratch(), { target: "aarch64" });
  expect(verdict, detail).toBe("same");
});

test.each([
  [125, "recovered"],
  [1176, "debug info"],
  [1366, "debug info"],
  [1893, "recovered"],
  [3946, "recovered"],
])("random signatures from seed %i pass the same values, with %s types", (first, types) => {
  const failures = trySignatures(first, 3, scratch(), { target: "aarch64", types: [types] });
  expect(failures.map(({ report }) => report)).toEqual([]);
});

test("a result in memory, a struct of floats and an unsigned char read as C", () => {
  const text = decompiled(build("aarch64", "gcc -O2"));
  expect(text).toMatch(/void make\(struct_\w+ \*result, u?int64_t a1, char \*a2\)/);
  expect(text).toMatch(/struct_\w+ scale\(float a1, float a2, float a3, float a4\)/);
  expect(text).toMatch(/say\(char \*format, \.\.\.\) \{[^#]*?va_start\(/);
  expect(text).toMatch(/high\(\w+ \*a1\) \{[^}]*int8_t\)/);
});

test("Apple's variable arguments are on the stack, which is packed", () => {
  const cwd = scratch();
  run("clang", ["--target=arm64-apple-macos12", "-O1", "-w", "-c", fixture("aarch64")], { cwd });
  const platform = ["-arch", "arm64", "-platform_version", "macos", "12.0", "12.0"];
  run("ld64.lld-14", [...platform, "-undefined", "dynamic_lookup", "aarch64.o", "-o", "program"], { cwd });
  const text = decompiled(join(cwd, "program"));
  expect(text).toMatch(/ ten\([^)]* a8, int a9, char a10\)/);
  expect(text).toMatch(/say\(char \*format, \.\.\.\) \{[^#]*?va_start\(/);
  expect(text).toMatch(/second\(\w+ a1, \.\.\.\)/);
  expect(text).toMatch(/say\("%ld %s %d %f %f %f\\n"(, [^,;]+){6}\);/);
});
