import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { attempt, OSTEON, run, scratch } from "../support/programs.ts";

const [setUp] = /^git config .*\n.*\n/m.exec(
  readFileSync(packagePath("docs/internals/model-files.md"), "utf8"),
);

const model = (name, type) => `Functions:
  - { Entry: "0x10:Code_x86_64", Name: ${name} }
TypeDefinitions:${type ? `\n  - { ID: 1, Kind: StructDefinition, Name: ${type}, Size: 4 } # about ${type}` : ""}
`;

/** Commits the three versions to a new repository that is set up as the docs say, and merges theirs into ours. */
function mergeInGit(base, ours, theirs) {
  const cwd = scratch();
  const env = { PATH: process.env.PATH, HOME: cwd };
  const git = (...args) => run("git", args, { cwd, env });
  const commit = (text) => {
    writeFileSync(join(cwd, "model.yml"), text);
    git("add", ".");
    git("commit", "-m", "Edit");
  };
  git("init", "-b", "ours");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.org");
  run("sh", ["-c", setUp.replace('"osteon ', `"'${process.execPath}' '${OSTEON}' `)], { cwd, env });
  commit(base);
  git("checkout", "-b", "theirs");
  commit(theirs);
  git("checkout", "ours");
  commit(ours);
  const { status, stderr } = attempt("git", ["merge", "--no-edit", "theirs"], { cwd, env });
  return {
    status,
    stderr,
    text: readFileSync(join(cwd, "model.yml"), "utf8"),
    state: git("status", "--short"),
  };
}

test("git merges two branches that each added a type under the same ID", () => {
  const { status, text, state } = mergeInGit(model("f"), model("f", "left"), model("g", "right"));
  expect([status, state]).toEqual([0, ""]);
  const merged = Binary.fromYaml(text);
  expect([...merged.functions, ...merged.typeDefinitions].map(({ name }) => name)).toEqual([
    "g",
    "left",
    "right",
  ]);
  expect(text).toContain("ID: 1 # about left");
  expect(text).toContain("ID: 2 # about right");
});

test("git stops at a conflict, and leaves a file that still loads", () => {
  const { status, stderr, text, state } = mergeInGit(model("f"), model("g"), model("h"));
  expect([status, state]).toEqual([1, "UU model.yml\n"]);
  expect(stderr).toContain('/Functions/0x10:Code_x86_64/Name: ours made it "g", and theirs made it "h"');
  expect(Binary.fromYaml(text).functions[0].name).toBe("g");
});
