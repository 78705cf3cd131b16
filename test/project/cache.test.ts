import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError, Project } from "../../src/project/index.ts";
import { analysed, STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

/** Decompiles everything in a newly opened project, and counts the functions that were not cached. */
function decompileCounting(folder) {
  let fresh = 0;
  const { text } = Project.openSync(folder, { progress: () => fresh++, warn() {} }).getArtifact("decompile");
  return { text, fresh };
}

test("an edit invalidates the functions that read what it changed, and no others", () => {
  const { project, output } = analysed();
  const redoneAfter = (edit) => {
    edit();
    project.commit();
    return decompileCounting(output).fresh;
  };
  const mentioning = (pattern) =>
    project.model.functions.filter((fn) => pattern.test(fn.decompile().text)).length;
  expect(redoneAfter(() => {})).toBe(project.model.functions.length);
  expect(redoneAfter(() => {})).toBe(0);
  expect(redoneAfter(() => project.rename("item.price", "cost"))).toBe(mentioning(/->cost\b/));
  expect(redoneAfter(() => project.rename("item_value", "worth"))).toBe(mentioning(/\bworth\(/));
  expect(redoneAfter(() => project.comment("allocate", "Never fails."))).toBe(1);
  expect(redoneAfter(() => project.comment("item.next", "The one added before."))).toBe(0);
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
      const cached = ARTIFACTS.map((name) => project.getArtifact(name).text);
      rmSync(join(output, "cache"), { recursive: true, force: true });
      const fresh = Project.openSync(output, { warn() {} });
      expect(cached).toEqual(ARTIFACTS.map((name) => fresh.getArtifact(name).text));
    }
  },
);
