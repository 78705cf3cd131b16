import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PASSES } from "../../src/opt/passes/index.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { attemptOsteon, osteon, scratch } from "../support/programs.ts";

const { files, commands } = examplesOf("internals/ir.md");
const passesOf = (flags, cwd) =>
  osteon(["opt", "--print-passes", ...flags], { cwd })
    .trim()
    .split("\n");

test.each(commands)("the manual's `$line` prints what it says", ({ line, output }) => {
  expect(runExample(line, scratch(files))).toBe(output);
});

test("the manual lists every pass", () => {
  const page = readFileSync(packagePath("docs/internals/ir.md"), "utf8");
  for (const { name } of PASSES) expect(page).toContain(`| \`${name}\` `);
});

test("flags expand in place, keeping their order and repeats", () => {
  const cwd = scratch({ flags: "\uFEFF# first\r\n--narrow\t-O0 # then\r\n\r\n  --narrow" });
  const least = createPipeline(["-O0"]).flags;
  expect(passesOf(["--simplify", "-Oconfig=flags", "--simplify"], cwd)).toEqual([
    "--simplify",
    "--narrow",
    ...least,
    "--narrow",
    "--simplify",
  ]);
});

test.each([
  ["\n--simplfy", 'flags:2: unknown pass or preset "--simplfy"; did you mean "--simplify"?'],
  ["# nothing", "flags: the file names no pass or preset"],
  ["simplify", 'did you mean "--simplify"?'],
  ["-Oconfig=flags", "flags:1: -Oconfig= cannot be used inside a file of flags"],
])("the file of flags %j is refused", (flags, message) => {
  expect(() => createPipeline([`-Oconfig=${scratch({ flags })}/flags`])).toThrow(message);
});

test("it reads standard input, and bad input ends with 1 and wrong usage with 2", () => {
  const cwd = scratch({ "bad.ir": "function f() {\nb0: jump b1\n}" });
  const input = "function f() -> i8 {\nb0: %v:i8 = add 200, 100\nreturn %v\n}";
  expect(osteon(["opt", "-", "--audit"], { input })).toContain("return 44:i8");
  expect(attemptOsteon(["opt", "bad.ir"], { cwd })).toMatchObject({
    status: 1,
    stderr: "osteon: bad.ir:2:10: there is no block b1\n",
  });
  expect(attemptOsteon(["opt", "-O"], { cwd }).status).toBe(2);
});
