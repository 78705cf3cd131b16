import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { checkoutEnvironment } from "../python/support.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { compile, run, scratch } from "../support/programs.ts";

const squeeze = (text) => text.replace(/ +/g, " ");

test("the examples of docs/matching.md run", () => {
  const { files, commands } = examplesOf("matching.md");
  const patched = readFileSync(packagePath("examples/inventory.c"), "utf8")
    .replace("int id;", "int id; long barcode;")
    .replace("if (quantity <", "if (quantity > 0 && quantity <");
  const cwd = scratch({
    ...files,
    inventory: readFileSync(packagePath("examples/inventory")),
    "inventory-2": readFileSync(compile(patched, { flags: ["-O2", "-s"] })),
  });
  for (const { line, output } of commands) {
    const printed = squeeze(runExample(line, cwd));
    for (const part of output.split("...\n")) expect(printed).toContain(squeeze(part));
  }
  expect(run("python3", ["compare.py"], { cwd, env: checkoutEnvironment() })).toMatch(
    /^14 .*\nlocation_assign 0x1420 1\b.*\+ +if \(x > 0\.0/s,
  );
});
