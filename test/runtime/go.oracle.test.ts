import { renameSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { buildGo, discover, listedTexts, literalsIn } from "../../bench/go-and-rust/measures.ts";
import { Binary } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { importSteps } from "../../src/debug/steps.ts";
import type { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { osteon, run, scratch } from "../support/programs.ts";

const fixture = (name) => packagePath("test/runtime/fixtures", name);

describe.each(["linux/amd64", "linux/arm64"])("a stripped program for %s", (target) => {
  const source = fixture("literals.go");
  const folder = scratch();
  let program: Program;
  beforeAll(() => {
    program = discover(buildGo(source, folder, target));
  });

  test("has the names of its symbol table", () => {
    const symbols = run("llvm-nm", [buildGo(source, folder, target, false)]);
    const functions = [...symbols.matchAll(/^(\w+) T ([\w/]+\.[\w.()*]+?)(?:\.abi0)?$/gim)];
    const wrong = functions.filter(([, at, name]) => program.functionAt(Number(`0x${at}`))?.name !== name);
    expect(functions.length).toBeGreaterThan(1000);
    expect(wrong.length).toBeLessThan(functions.length / 100);
  });

  test.each([
    ["main.show", 5, 0],
    ["main.mark", 1, 4],
    ["main.kind", 2, 1],
    ["main.main", 0, 0],
    ["os.(*File).Write", 4, 3],
  ])("%s takes %i words and gives %i", (name, taken, given) => {
    const fn = program.model.functions.find((each) => each.name === name);
    expect([prototypeOf(fn).arguments.length, fn.signature.results.length]).toEqual([taken, given]);
  });

  test("lists each of its literals, and not the number in an interface", () => {
    const listed = listedTexts(program);
    expect(literalsIn(source).filter((text) => !listed.includes(text))).toEqual([]);
    expect(listed).not.toContain("A");
    expect(listed.join("").length).toBeLessThan(100_000);
  });
});

describe("the C of a stripped program", () => {
  const cwd = scratch();
  const { commands } = examplesOf("internals/go-and-rust.md");
  let c = "";
  beforeAll(() => {
    renameSync(buildGo(fixture("points.go"), cwd, "linux/amd64"), `${cwd}/points`);
    osteon(["analyze", "points"], { cwd });
    c = osteon(["decompile", "points.osteon"], { cwd });
  });
  const body = (name) => new RegExp(`^\\w[^\\n]*\\b${name}\\([^;{]*\\{$.*?^\\}`, "ms").exec(c)[0];

  test("compiles", () => {
    run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: c });
  });

  test("has the runtime's structs, and no checks of the stack or write barriers", () => {
    expect(body("main_push")).toMatch(/struct main_Point \*\w+ = runtime_newobject\(&type_main_Point\)/);
    expect(body("main_push")).toContain("->Name.str = a1");
    expect(body("main_push")).not.toMatch(/morestack|Barrier|\bif\b/);
  });

  test("passes nothing unknown to a panic", () => {
    expect(body("main_label")).toContain('"many things"');
    expect(body("main_label")).not.toContain("UNDEF");
  });

  test.each(commands)("is as the manual shows for $line", ({ line, output }) => {
    expect(runExample(line, cwd)).toContain(output.replace("...\n", ""));
  });
});

test("a field of a function's type is imported from DWARF", () => {
  const platform = openPlatform(buildGo(fixture("points.go"), scratch(), "linux/amd64", false));
  const model = new Binary();
  for (const step of importSteps(platform, { debugInfo: true, debugDirectories: [], warn() {} }))
    step.run(model);
  const point = model.typeDefinitions.find(
    ({ name, kind }) => name === "main.Point" && kind === "StructDefinition",
  );
  expect(point.fields.map(({ name }) => name)).toEqual(["X", "Y", "Name", "Next", "Tags", "Hook"]);
});
