import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { userProject } from "../support/generated.ts";
import { attemptOsteon, scratch } from "../support/programs.ts";

const { files, commands } = examplesOf("internals/model-files.md");
const BASE = files["base.yml"];

function inFolder(contents) {
  const cwd = scratch(contents);
  return {
    model: (...args) => attemptOsteon(["model", ...args], { cwd }),
    read: (name) => readFileSync(join(cwd, name), "utf8"),
  };
}

test("the examples of docs/internals/model-files.md run", () => {
  const folder = userProject(files);
  expect(commands.length).toBeGreaterThan(3);
  for (const { line, output } of commands) expect(runExample(line, folder), line).toBe(output);
  expect(readFileSync(join(folder, "ours.yml"), "utf8")).toContain("Name: node # found in the allocator");
});

test("verify reports a project's problems with their lines", () => {
  const { model } = inFolder({ "app/model.yml": BASE.replace("Size: 8", "Size: 4").replace("/4-", "/5-") });
  const { status, stderr } = model("verify", "app");
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /model.yml:17:45: \/TypeDefinitions\/4-StructDefinition\/Fields\/0\/Type\/PointeeType\/Definition: /,
  );
  expect(stderr).toMatch(/model.yml:12:9: \/TypeDefinitions\/4-StructDefinition\/Fields\/0: .*does not fit/);
});

test("a diff that would break the model, and a file from a newer version, are left alone", () => {
  const newer = BASE.replace("Version: 1", "Version: 99");
  const { model, read } = inFolder({
    "base.yml": BASE,
    "newer.yml": newer,
    "shrink.yml": "Changes: [{Path: /TypeDefinitions/4/Size, Remove: 8, Add: 2}]",
  });
  expect(model("apply", "base.yml", "shrink.yml", "-i")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("does not fit"),
  });
  expect(model("migrate", "newer.yml", "-i")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("version 99"),
  });
  expect([read("base.yml"), read("newer.yml")]).toEqual([BASE, newer]);
});

test("an empty file and a binary are no models, but a merge may have an empty base", () => {
  const { model } = inFolder({ "base.yml": BASE, "empty.yml": "" });
  expect(model("merge", "base.yml", "base.yml", "empty.yml").stderr).toContain("empty.yml: it is empty");
  expect(model("merge", "empty.yml", "base.yml", "base.yml").stdout).toContain("sub_9000");
  expect(model("verify", packagePath("examples", "inventory")).stderr).toContain("is a binary, not a model");
});

test("get suggests what a path may have meant", () => {
  const { model } = inFolder({ "base.yml": BASE });
  expect(model("get", "base.yml", "/Functions/0x9000").stderr).toContain(
    'did you mean "0x9000:Code_x86_64"?',
  );
  expect(model("get", "base.yml", "/Functions").stdout).toBe(
    '- Entry: "0x9000:Code_x86_64"\n  Name: sub_9000\n',
  );
});
