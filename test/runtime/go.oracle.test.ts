import { renameSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { buildGo, discover, listedTexts, literalsIn } from "../../bench/go-and-rust/measures.ts";
import { Binary } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { currentTable } from "../../src/c/tree/current-table.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { printPreamble } from "../../src/decompile/preamble.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { osteon, run, scratch } from "../support/programs.ts";

const SOURCES = ["literals.go", "points.go"].map((name) => packagePath("test/runtime/fixtures", name));
const cwd = scratch();
const unstripped = (target) => buildGo(SOURCES, cwd, target, false);

let analysed: Project | undefined;
/** The one whole analysis, as the manual's `points.osteon`. */
function project(): Project {
  if (analysed === undefined) {
    renameSync(buildGo(SOURCES, cwd, "linux/amd64"), `${cwd}/points`);
    osteon(["analyze", "points", "--jobs", "1"], { cwd });
    analysed = Project.openSync(`${cwd}/points.osteon`);
  }
  return analysed;
}
afterAll(() => analysed?.close());

describe.each(["linux/amd64", "linux/arm64"])("a stripped program for %s", (target) => {
  const [source] = SOURCES;
  let program: Program;
  beforeAll(() => {
    program =
      target === "linux/amd64"
        ? new Program(project().model, openPlatform(`${cwd}/points`))
        : discover(buildGo(SOURCES, cwd, target));
  });

  test("has the names of its symbol table", () => {
    const symbols = run("llvm-nm", [unstripped(target)]);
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

  test("passes unnamed parameters in registers, and an array on the stack", () => {
    const placesOf = (name) =>
      program.model.functions.named(name).signature.arguments.map((each) => each.startsWith("stack"));
    expect(placesOf("main.skip")).toEqual(Array(6).fill(false));
    expect(placesOf("main.unread")).toEqual([false, true, true]);
  });

  test("takes no type's size or name for a literal", () => {
    const { byAddress } = program.image.go.descriptors;
    const starts = program.model.strings.map(({ address }) => fromMetaAddress(address));
    expect(starts.filter((address) => byAddress.has(address))).toEqual([]);
    expect(listedTexts(program).filter((text) => text.startsWith("\b"))).toEqual([]);
  });

  test("lists each of its literals, and not the number in an interface", () => {
    const listed = listedTexts(program);
    expect(literalsIn(source).filter((text) => !listed.includes(text))).toEqual([]);
    expect(listed).not.toContain("A");
    expect(listed.join("").length).toBeLessThan(100_000);
  });
});

describe("the C of a stripped program", () => {
  const { commands } = examplesOf("internals/go-and-rust.md");
  let c = "";
  beforeAll(() => {
    const some = project().model.functions.filter(
      ({ name }, index) => name.startsWith("main.") || index % 12 === 0,
    );
    const program = new Program(project().model, openPlatform(`${cwd}/points`));
    const results = some.map(({ entry }) => decompileFunction(program, fromMetaAddress(entry)));
    c = [printPreamble(currentTable(program.model), results), ...results.map(({ text }) => text)].join("\n");
  });
  const body = (name) => new RegExp(`^\\w[^\\n]*\\b${name}\\([^;{]*\\{$.*?^\\}`, "ms").exec(c)[0];

  test("compiles", () => {
    run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: c });
  });

  test("has the runtime's structs, and no checks of the stack or write barriers", () => {
    expect(body("main_push")).toMatch(
      /struct main_Point \*\w+ = runtime_newobject\((\(\w+ \*\))?&type_main_Point\)/,
    );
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
  const platform = openPlatform(unstripped("linux/amd64"));
  const model = new Binary();
  for (const step of importSteps(platform, { debugInfo: true, debugDirectories: [], warn() {} }))
    step.run(model);
  const point = model.typeDefinitions.find(
    ({ name, kind }) => name === "main.Point" && kind === "StructDefinition",
  );
  expect(point.fields.map(({ name }) => name)).toEqual(["X", "Y", "Name", "Next", "Tags", "Hook"]);
});
