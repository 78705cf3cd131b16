// Tests that hold for every Python: binding.test.ts runs them in pyodide, and its oracle twin in CPython.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { merge } from "../../src/tree/index.ts";
import { cases } from "../conformance/cases.ts";
import { generatedProject } from "../support/generated.ts";
import { osteon, scratch } from "../support/programs.ts";
import { RUNS, world } from "../tree/worlds.ts";
import { output } from "./support.ts";

export const INVENTORY = packagePath("examples", "inventory");
export const example = (name) => packagePath("examples", name);

export function testBinding(python) {
  test("the unittest suite passes", () => {
    const done = python(["-m", "unittest", "discover", "-s", packagePath("test", "python", "suite")]);
    expect(done.stderr).toMatch(/Ran \d\d+ tests.*\n\nOK\n$/);
    expect(done.status).toBe(0);
  });

  test("the conformance cases pass, on a package generated for their schema", async () => {
    const folders = [join(await generatedProject(), "out", "python")];
    const done = python([packagePath("test", "python", "conformance.py")], {
      folders,
      input: JSON.stringify(cases),
    });
    expect(done.stderr).toMatch(new RegExp(`Ran ${cases.length} tests.*\\n\\nOK\\n$`));
  });

  test("random models read, diff and merge as they do in TypeScript", async () => {
    const triples = fc.sample(fc.tuple(world, world, world), {
      ...RUNS,
      numRuns: Math.ceil(RUNS.numRuns / 5),
    });
    const done = python([packagePath("test", "python", "properties.py")], {
      folders: [join(await generatedProject(), "out", "python")],
      input: JSON.stringify(triples.map((models) => models.map((model) => model.toYaml()))),
    });
    const expected = triples.map(([base, ours, theirs]) => {
      const { merged, conflicts } = merge(base, ours, theirs);
      return {
        data: base.toData(),
        text: base.toYaml(),
        diff: base.diff(ours).toYaml(),
        merged: merged.toData(),
        conflicts: conflicts.map(({ path }) => path),
      };
    });
    expect(JSON.parse(output(done))).toEqual(expected);
  });

  test("the examples of docs/internals/python.md run as one script", () => {
    const page = readFileSync(packagePath("docs", "internals/python.md"), "utf8");
    const cwd = scratch({ "script.py": page.match(/(?<=^```python\n).*?(?=^```)/gms).join("\n") });
    osteon(["analyze", INVENTORY, "-o", "inventory.osteon"], { cwd });
    output(python(["script.py", "inventory.osteon"], { cwd }));
    expect(readFileSync(join(cwd, "inventory.osteon", "model.yml"), "utf8")).toContain("order_more");
  });

  test("name_from_strings.py names a stripped binary's functions from their graphs", () => {
    const folder = join(scratch(), "project");
    osteon(["analyze", `${INVENTORY}-stripped`, "-o", folder]);
    expect(output(python([example("name_from_strings.py"), folder]))).toContain("is now says_out_of_memory");
    expect(readFileSync(join(folder, "model.yml"), "utf8")).toContain("says_out_of_memory");
  });

  test("loops_that_call.py filters regions", () => {
    const found = output(python([example("loops_that_call.py"), INVENTORY, "free"]));
    expect(found).toMatch(/^inventory_clear: the loop at 0x\w+ calls free\n$/);
  });

  test("rename_functions.py commits names that TypeScript then reads", async () => {
    const folder = join(scratch(), "project");
    osteon(["analyze", INVENTORY, "-o", folder]);
    expect(output(python([example("rename_functions.py"), folder]))).toContain(
      "reorder is now item::reorder\n",
    );
    const { functions } = (await Project.open(folder)).model;
    expect(functions.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["item::reorder", "inventory::add"]),
    );
  });
}
