import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { checkoutEnvironment } from "../python/support.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { run, scratch } from "../support/programs.ts";

test("the examples of docs/exporting.md run, and both Pythons write the same files", () => {
  const { files, commands } = examplesOf("exporting.md");
  const cwd = scratch({
    ...files,
    "inventory-stripped": readFileSync(packagePath("examples/inventory-stripped")),
  });
  for (const { line, output } of commands)
    expect(runExample(line, cwd)).toContain(output.replace("...\n", ""));
  const saved = () =>
    ["from-python", "from-python.osteon.c", "Osteon.java"].map((name) =>
      readFileSync(join(cwd, name), "latin1"),
    );
  const fromPyodide = saved();
  expect(fromPyodide[0]).toContain(join(cwd, "from-python.osteon.c"));
  expect(fromPyodide[1]).toBe(readFileSync(join(cwd, "inventory-debug.osteon.c"), "latin1"));
  run("python3", ["export.py"], { cwd, env: checkoutEnvironment() });
  expect(saved()).toEqual(fromPyodide);
});
