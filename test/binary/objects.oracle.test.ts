import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { buildObject, OBJECT_COMPILERS } from "../../bench/support/objects.ts";
import { membersOf, openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";

const folder = mkdtempSync(join(tmpdir(), "osteon-objects-"));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (program, ...words) => execFileSync(program, words, { cwd: folder });
const failOn = (text) => expect.unreachable(text);
const analyze = (path, options) => Project.analyzeSync(path, { jobs: 1, warn: failOn, ...options });
const textOf = (project) => project.getArtifact("decompile").text;

function compiled(name, source, ...flags) {
  writeFileSync(join(folder, name), source);
  run("gcc", "-O2", "-g", "-c", name, "-o", `${name}.o`, ...flags);
  return `${name}.o`;
}

test.each(Object.keys(OBJECT_COMPILERS))("an object from %s reads as its source does", (way) => {
  const project = analyze(buildObject(folder, way));
  const text = textOf(project);
  for (const part of ["switch (kind)", 'puts("nothing at all")', "notify(9)", "return total;", "list->next"])
    expect(text).toContain(part);
  expect(text).toMatch(/counter\)? = 5;/);
  expect(text).toMatch(/handler\)?\(4\b/);
  expect(text).toMatch(/head(\.key|\[8\])/);
  expect(text).toMatch(/0xb700001|191889409/);
  if (!/mingw|msvc/.test(way)) expect(text).toMatch(/return (theirs \+ ours|ours \+ theirs);/);
  expect(project.model.importedVariables.has("counter")).toBe(true);
  expect(project.model.importedDynamicFunctions.get("puts").prototype).toBeDefined();
});

test.each(["gcc-fixed", "aarch64-fixed"])("code from %s is relocated as lld does it", (way) => {
  const source = join(folder, "whole.c");
  writeFileSync(
    source,
    "long wide[9]; short narrow; int f(void); int g(int i) { return wide[i] + narrow + f(); } __attribute__((noinline)) int f(void) { return narrow++; }",
  );
  const local = join(folder, "local.o");
  run(OBJECT_COMPILERS[way].split(" ")[0], "-O2", "-fno-pic", "-c", source, "-o", local);
  const ours = openPlatform(local).image;
  const script = `SECTIONS { .text 0xb700000 : { *(.text) } .bss ${ours.segments.at(-1).address} : { *(.bss) } }`;
  writeFileSync(join(folder, "script"), script);
  run("ld.lld", "-T", "script", "--no-relax", "-e", "g", local, "-o", "linked");
  const { size } = ours.sections.find(({ role }) => role === "code");
  expect(ours.relocatedPlaces.filter(({ address }) => address < 0xb700000 + size).length).toBeGreaterThan(3);
  expect([...ours.bytesAt(0xb700000, size)]).toEqual([
    ...openPlatform(join(folder, "linked")).image.bytesAt(0xb700000, size),
  ]);
});

test.each(["gnu", "bsd"])("a %s archive opens whole, or by member", (format) => {
  const shared =
    "struct pair { int a, b; }; __attribute__((noipa)) inline int both(pair *p) { return p->a + p->b; }";
  const first = compiled(
    "a-name-of-some-length.cc",
    `${shared} int two(pair *); int one(pair *p) { return two(p) + both(p); }`,
  );
  const second = compiled("b.cc", `${shared} int two(pair *p) { return 2 * both(p); }`);
  const archive = join(folder, `${format}.a`);
  run("llvm-ar", "qc", `--format=${format}`, archive, first, second, "b.cc");

  const whole = analyze(archive);
  expect(whole.model.functions.map(({ name }) => name).sort()).toEqual(["both", "one", "two"]);
  expect(whole.model.importedDynamicFunctions.length).toBe(0);
  expect(textOf(whole)).toContain("int two(struct pair *p) {");

  const output = join(folder, `${format}.osteon`);
  analyze(archive, { member: first, output });
  expect(textOf(Project.openSync(output, { jobs: 1 }))).toContain("int one(struct pair *p) {");
  const members = membersOf(archive);
  expect(members.map(({ name }) => name)).toEqual([first, second]);
  expect(members[0].open().image.relocatedPlaces.map(({ name }) => name)).toContain("_Z3twoP4pair");
  expect(() => analyze(archive, { member: "b.c.o" })).toThrow(/has no member b.c.o.*b.cc.o/);
});

test.each(["xz", "gzip"])("a kernel module, compressed by %s, goes on after a warning", (compressor) => {
  const flags =
    "-mcmodel=kernel -fno-pic -fstack-protector-strong -mfunction-return=thunk-extern -fcf-protection=none -pg -mfentry";
  const module = compiled(
    `${compressor}.c`,
    readFileSync("test/binary/fixtures/module.c"),
    ...flags.split(" "),
  );
  writeFileSync(join(folder, "module.ko.z"), run(compressor, "-c", module));
  const body = textOf(analyze(join(folder, "module.ko.z"))).split("int checked(")[1];
  expect(body).toContain("41");
  expect(body.match(/__builtin_trap/g)).toHaveLength(1);
  expect(body).not.toMatch(/gs_base|stack_chk|thunk/);
});

test("an object finds the debug file that was split off it", () => {
  const object = buildObject(folder, "gcc");
  run("objcopy", "--only-keep-debug", object, "split.debug");
  run("objcopy", "--strip-debug", "--add-gnu-debuglink=split.debug", object, "split.o");
  expect(textOf(analyze(join(folder, "split.o")))).toContain("int sum(struct node *list) {");
});

test("an object for another architecture is refused by name", () => {
  const object = join(folder, compiled("narrow.c", "int one;", "-m32"));
  expect(() => openPlatform(object)).toThrow("a relocatable file for x86; Osteon links only");
});
