import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listArtifacts } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf } from "../support/doc-examples.ts";
import { OSTEON, run, scratch } from "../support/programs.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

/** A line of three dots stands for any lines, and a time for any time. */
function patternOf(shown) {
  const literal = shown.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/in \d+\\\.\d s/g, "in [\\d.]+ s");
  return new RegExp(`^${literal.replace(/^ *\\\.\\\.\\\.\n/gm, "(.*\n)*")}$`);
}

const SHELL_FUNCTIONS = `osteon() { "$NODE" "$OSTEON" "$@"; }; tsx() { "$NODE" "$TSX" "$@"; }`;
const env = {
  ...process.env,
  NODE: process.execPath,
  OSTEON,
  TSX: packagePath("node_modules/tsx/dist/cli.mjs"),
};

test.each([
  "tutorial.md",
  "scripting.md",
  "internals/steps.md",
  "internals/plugins.md",
  "internals/user-data.md",
  "internals/architecture.md",
])("%s gives what it shows", (page) => {
  const { files, commands } = examplesOf(page);
  const cwd = scratch({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(packagePath(), join(cwd, "node_modules/osteon"));
  copyFileSync(WITH_DEBUG_INFO, join(cwd, "inventory"));
  copyFileSync(STRIPPED, join(cwd, "inventory-stripped"));
  expect(commands.length).toBeGreaterThan(0);
  for (const { line, output } of commands)
    expect(run("sh", ["-c", `${SHELL_FUNCTIONS}; ${line}`], { cwd, env }), line).toMatch(patternOf(output));
});

test("the command line's page lists the table of artifacts", () => {
  const page = readFileSync(packagePath("docs/command-line.md"), "utf8");
  const rows = [...page.split("## Artifacts")[1].matchAll(/^\| `(.+?)` +\| .+? \| (.+?) +\|$/gm)];
  expect(rows.map(([, name, doc]) => ({ name, doc }))).toEqual(
    listArtifacts().map(({ name, doc }) => ({ name, doc })),
  );
});
