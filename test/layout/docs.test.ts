import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { listAnalyses } from "../../src/project/analysis/schedule.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { osteon, scratch } from "../support/programs.ts";

const PAGE = readFileSync(packagePath("docs/internals/layouts.md"), "utf8");

test("the commands and the step in docs/internals/layouts.md run", () => {
  const folder = scratch({
    "examples/inventory-stripped": readFileSync(packagePath("examples/inventory-stripped")),
    "same_type.py": /title="same_type.py"\n(.*?)```/s.exec(PAGE)[1],
  });
  for (const [, command] of PAGE.matchAll(/^osteon (.*)$/gm)) osteon(command.split(" "), { cwd: folder });
  const header = osteon(["artifact", "header", "inventory-stripped.osteon", "0x1420"], { cwd: folder });
  expect(header).toMatch(/sub_1420\((\w+) \*a1, \1 \*a2/);
});

test("docs/internals/layouts.md lists every layout step", () => {
  const names = listAnalyses().map(({ name }) => name);
  for (const name of names.slice(names.indexOf("collect-evidence"))) expect(PAGE).toContain(`| \`${name}\``);
});
