import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Names } from "../../src/c/names/index.ts";
import { currentTable } from "../../src/c/tree/current-table.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { BinaryFile } from "../../src/project/binary-file.ts";
import { InputError, Project } from "../../src/project/index.ts";
import { Session } from "../../src/project/session.ts";
import { analysed, STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

/** Decompiles everything in a newly opened project, and counts the functions that were not cached. */
function decompileCounting(folder) {
  let fresh = 0;
  const { text } = Project.openSync(folder, { progress: () => fresh++, warn() {} }).getArtifact("decompile");
  return { text, fresh };
}

/** Each gives a project, and a way to count the functions that the whole C has to print anew. */
const KEEPERS = {
  "on disk"() {
    const { project, output } = analysed();
    return { project, countPrinted: () => decompileCounting(output).fresh };
  },
  "in memory"() {
    let fresh = 0;
    const project = Project.openSync(WITH_DEBUG_INFO, { progress: () => fresh++, warn() {} });
    const countPrinted = (entities = []) => {
      fresh = 0;
      project.getArtifact("decompile", entities);
      return fresh;
    };
    return { project, countPrinted };
  },
};

function keeper(place) {
  const { project, countPrinted } = KEEPERS[place]();
  const redoneAfter = (edit) => {
    edit();
    project.commit();
    return countPrinted();
  };
  const mentioning = (pattern) =>
    project.model.functions.filter((fn) => pattern.test(fn.decompile().text)).length;
  expect(countPrinted()).toBe(project.model.functions.length);
  return { project, countPrinted, redoneAfter, mentioning };
}

test.each(Object.keys(KEEPERS))("%s, a name or a comment drops only the C that printed it", (place) => {
  const { project, redoneAfter, mentioning } = keeper(place);
  expect(redoneAfter(() => {})).toBe(0);
  expect(redoneAfter(() => project.rename("item.price", "cost"))).toBe(mentioning(/->cost\b/));
  expect(redoneAfter(() => project.rename("item_value", "worth"))).toBe(mentioning(/\bworth\(/));
  expect(redoneAfter(() => project.comment("allocate", "Never fails."))).toBe(1);
  expect(redoneAfter(() => project.comment("item.next", "The one added before."))).toBe(0);
  expect(redoneAfter(() => project.rename("worth", "k"))).toBe(mentioning(/\b[ijk]\d*\b/));
  const { locals } = decompileFunction(
    new Program(project.model, openPlatform(WITH_DEBUG_INFO)),
    Number(project.model.functions.named("main").address),
  );
  expect(redoneAfter(() => project.rename(`main.${locals[0].name}`, "first"))).toBe(1);
});

test("on disk, a change to how a function is called drops only it, its callers and who looks into them", () => {
  const { project, redoneAfter, mentioning } = keeper("on disk");
  const neverReturns = (name) => () => project.model.functions.named(name).attributes.add("NoReturn");
  // The size of main's local comes from the code of inventory_report, which calls item_value.
  expect(redoneAfter(neverReturns("item_value"))).toBe(mentioning(/\b(item_value|inventory_report)\(/));
  expect(redoneAfter(neverReturns("supplier_new"))).toBe(mentioning(/\bsupplier_new\(/));
});

test("one function's C outlasts the renaming of what it does not print", () => {
  const { project, countPrinted } = keeper("in memory");
  project.rename("item_value", "worth");
  expect([countPrinted(["allocate"]), countPrinted(["worth"])]).toEqual([0, 1]);
});

test("a rename keeps the index of addresses and the other names; that of a function keeps the C types too", () => {
  const { project } = analysed();
  const { model } = project;
  const session = new Session("", new BinaryFile(WITH_DEBUG_INFO), undefined, {});
  const kept = (edit) => {
    project.getArtifact("decompile", ["main"]);
    const [program, table] = [session.program(model), currentTable(model)];
    edit();
    project.commit();
    const now = currentTable(model);
    return {
      program: session.program(model) === program,
      names: now.names === table.names,
      types: now === table,
    };
  };
  expect(kept(() => project.rename("item_value", "worth"))).toEqual({
    program: true,
    names: true,
    types: true,
  });
  expect(kept(() => project.rename("item.price", "cost"))).toEqual({
    program: true,
    names: true,
    types: false,
  });
  expect(kept(() => project.rename("item", "article"))).toEqual({ program: true, names: true, types: false });
  expect(kept(() => project.retype("article.cost", "char"))).toEqual({
    program: false,
    names: false,
    types: false,
  });
});

test("a project in memory prints C from the code that its analysis has optimised", () => {
  const { project } = analysed(STRIPPED);
  const inMemory = Project.openSync(STRIPPED, { warn() {} });
  const lift = vi.spyOn(Program.prototype, "lift");
  const { text } = inMemory.getArtifact("decompile");
  // main passes the address of a local to these. Each is lifted once to follow it, and none to be printed.
  expect(lift.mock.calls.flat().sort()).toEqual([0x1420, 0x1450, 0x14e0, 0x1630, 0x1690, 0x1710]);
  lift.mockRestore();
  expect(text).toBe(project.getArtifact("decompile").text);
});

test("the cache can be damaged or deleted at any time", () => {
  const { output } = analysed();
  const { text } = decompileCounting(output);
  const cache = join(output, "cache");
  for (const name of readdirSync(cache)) writeFileSync(join(cache, name), "{}\n{");
  expect(decompileCounting(output).text).toBe(text);
  rmSync(cache, { recursive: true });
  expect(decompileCounting(output).text).toBe(text);
});

const NAMES = ["i", "p", "item", "result", "next", "v1", "a1", "main", "stock", "fresh", "", "int"];
const TYPES = ["int", "unsigned char", "double", "char *", "void *", "long", "short[2]"];
const ARTIFACTS = ["decompile", "header", "ir"];

function everythingIn(model) {
  const parts = model.typeDefinitions.flatMap((type) => [
    type,
    ...(type.fields ?? type.arguments ?? type.entries ?? []),
  ]);
  return [...model.functions, ...model.globalVariables, ...parts];
}

test.each([WITH_DEBUG_INFO, STRIPPED])(
  "after random edits, cached artifacts equal fresh ones (%#)",
  (example) => {
    const { project, output } = analysed(example);
    const edit = fc.record({ kind: fc.nat(5), target: fc.nat(), value: fc.nat() });
    const count = Number(process.env.OSTEON_EDITS ?? 15);
    for (const { kind, target, value } of fc.sample(edit, { numRuns: count, seed: 8, unbiased: true })) {
      const targets = everythingIn(project.model);
      const chosen = targets[target % targets.length];
      try {
        if (kind <= 2) project.rename(chosen, NAMES[value % NAMES.length]);
        else if (kind === 3) project.retype(chosen, TYPES[value % TYPES.length]);
        else if (kind === 4) project.comment(chosen, `note ${value}`);
        else project.remove(chosen);
        project.commit();
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        project.revert();
      }
      const fromDisk = decompileCounting(output).text;
      const cached = ARTIFACTS.map((name) => project.getArtifact(name).text);
      expect(fromDisk).toBe(cached[0]);
      rmSync(join(output, "cache"), { recursive: true, force: true });
      const fresh = Project.openSync(output, { warn() {} });
      expect(cached).toEqual(ARTIFACTS.map((name) => fresh.getArtifact(name).text));
    }
  },
);

test.each([WITH_DEBUG_INFO, STRIPPED])(
  "after random renames, the identifiers equal fresh ones (%#)",
  (example) => {
    const { model } = analysed(example).project;
    const targets = everythingIn(model);
    const identifiers = (names) => [
      [...model.functions, ...model.globalVariables, ...model.importedDynamicFunctions].map((each) =>
        names.of(each),
      ),
      model.typeDefinitions.map((type) => [
        names.type(type),
        type.fields && names.members(type).map(({ identifier }) => identifier),
        type.entries?.map((entry) => names.constants(type, entry)),
      ]),
      ["v", "item", "n"].map((stem) => names.withStem(stem)),
    ];
    const taken = identifiers(new Names(model))
      .flat(3)
      .map((each) => each?.identifier ?? each)
      .filter((each) => typeof each === "string");
    const words = [NAMES, taken, ["a b", "!", "v1_2", "item_2"]];
    for (const [target, kind, value] of fc.sample(fc.tuple(fc.nat(), fc.nat(8), fc.nat()), {
      numRuns: 400,
      seed: 3,
      unbiased: true,
    })) {
      targets[target % targets.length].name = words[kind]?.[value % words[kind].length] ?? `n${value % 50}`;
      expect(JSON.stringify(identifiers(currentTable(model).names))).toBe(
        JSON.stringify(identifiers(new Names(model))),
      );
    }
  },
);
