// What compilers spell in several instructions must read as the source did, and run as the binary does.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../../bench/recompilation/round-trip.ts";
import { toolFor } from "../../../bench/recompilation/toolchains.ts";
import { Project } from "../../../src/project/index.ts";
import { packagePath } from "../../../src/support/package-path.ts";
import { compile, scratch } from "../../support/programs.ts";

const SOURCE = readFileSync(packagePath("test/arch/aarch64/fixtures/idioms.c"), "utf8");

function build(command, source = SOURCE) {
  const [tool, ...chosen] = command.split(" ");
  const [compiler, ...flags] = toolFor("aarch64", tool);
  return compile(source, { compiler, flags: [...flags, ...chosen, "-w", "-lm"] });
}

function open(binary) {
  const warnings = [];
  const project = Project.analyzeSync(binary, { jobs: 1, warn: (text) => warnings.push(text) });
  const textOf = (artifact, ...functions) => project.getArtifact(artifact, functions).text;
  return { textOf, warnings, names: project.model.functions.map(({ name }) => name) };
}

test.each([
  "gcc -O2 -fPIC -mno-outline-atomics -fstack-protector-strong -fstack-clash-protection",
  "clang -Oz -mbranch-protection=standard",
])("stripped, the program from %s behaves the same once recompiled", (command) => {
  const original = build(`${command} -s`);
  expect(behaviour(original)).toMatch(/outlined .*\nended with 0$/);
  expect(behaviour(roundTrip(original, scratch()))).toBe(behaviour(original));
});

test("gcc's tables, anchors, canaries and helpers leave no trace", () => {
  const { textOf, warnings } = open(build("gcc -O2 -fstack-protector-strong -mbranch-protection=standard"));
  expect(textOf("decompile", "narrow_table")).toMatch(/switch \(a1\) \{\s*case 3:/);
  expect(textOf("decompile", "wide_table")).toContain("case 12:");
  expect(textOf("xrefs", "misses")).toMatch(/count +write +misses/);
  expect(textOf("decompile", "count")).toMatch(/\bcalls\b/);
  expect(textOf("decompile", "guarded")).not.toContain("stack_chk");
  expect(textOf("decompile", "atomics")).toContain("atomic_add32(a1, 3)");
  expect(textOf("decompile", "bits")).toMatch(/popcount64\(a1\).*ctz32\(/s);
  expect(warnings).toEqual([]);
});

test("outlined fragments are parts of their callers, even those that make calls", () => {
  const { textOf, warnings, names } = open(build("clang -Oz"));
  expect(names.filter((name) => name.startsWith("OUTLINED"))).toEqual([]);
  expect(textOf("disassemble", "second")).toMatch(/bl 0x\w+ +; .*stands for .*\n +0x\w+ +\.\.\. /);
  expect(textOf("decompile", "second").match(/note\("same"/g)).toHaveLength(2);
  expect(warnings).toEqual([]);
});

test("a function that replaces its stack arguments for a tail call is no fragment", () => {
  const source = `typedef long L;
    L (*volatile next)(L, L, L, L, L, L, L, L, L);
    __attribute__((noinline)) L wrapper(L a, L b, L c, L d, L e, L f, L g, L h, L i) {
      return next(a, b, c, d, e, f, g, h, i + 1);
    }
    int main(int count) { return wrapper(1, 2, 3, 4, 5, 6, 7, 8, count) + 1; }`;
  expect(open(build("gcc -O2", source)).textOf("decompile", "main")).toMatch(/wrapper\(1, .*8, .*argc\)/);
});

test("the shadow call stack leaves no trace", () => {
  const source = "int puts(const char *); int main(int count, char **words) { return puts(*words) + 1; }";
  const { textOf, warnings } = open(build("gcc -O2 -ffixed-x18 -fsanitize=shadow-call-stack", source));
  expect(textOf("decompile", "main")).toMatch(/\{\s+return puts\(\*argv\) \+ 1;/);
  expect(warnings).toEqual([]);
});

test("a register that only carries one lane from memory to memory is no argument", () => {
  const source = `__attribute__((noinline)) void copy(char *to, char *from) {
      __asm__ volatile("ld2 {v0.b, v1.b}[0], [%1]; st2 {v0.b, v1.b}[0], [%0]" : : "r"(to), "r"(from) : "v0", "v1", "memory");
    }
    int main(int count, char **words) { copy(words[0], words[1]); return 0; }`;
  expect(open(build("gcc -O2", source)).textOf("functions", "copy")).toMatch(/copy\([^,]*a1, [^,]*a2\)/);
});

test("a call goes through a veneer to its callee", () => {
  const source = `__attribute__((section(".far"), noinline)) int far(int x) { return 3 * x; }
    int main(int count) { return far(count) + 1; }`;
  const { textOf } = open(build("gcc -O2 -Wl,--section-start=.far=0x20000000", source));
  expect(textOf("decompile", "main")).toContain("return far(argc) + 1;");
});

test("the main of a stripped program is found behind the start-up code's jump", () => {
  expect(open(build("gcc -O2 -s", "int main(int count) { return count; }")).names).toContain("main");
});
