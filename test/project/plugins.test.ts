import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { loadPlugins } from "../../src/project/plugins/index.ts";
import { attemptOsteon, osteon, scratch } from "../support/programs.ts";
import { WITH_DEBUG_INFO } from "./support.ts";

const open = (...plugins) => Project.openSync(WITH_DEBUG_INFO, { plugins });

const FILES = {
  "both.mjs": `
export const mark = { name: "mark", run: (model) => Boolean((model.functions.named("main").comment = "Marked.")) };
export class Comments {
  name = "comments";
  doc = "Comments and heads.";
  on = ["Function"];
  produce(model, [fn]) {
    return { text: fn.comment + fn.ir().text.split("(")[0], data: [fn.name] };
  }
}`,
  "both.py": `
from osteon.plugins import Producer, Product, Step
class Mark(Step):
    name = "mark"
    def run(self, model):
        model.functions.named("main").comment = "Marked."
class Comments(Producer):
    name, doc, on = "comments", "Comments and heads.", ["Function"]
    def produce(self, model, entities):
        return Product(entities[0].comment + entities[0].ir().text.split("(")[0], [entities[0].name])`,
};

test.each(Object.keys(FILES))("%s adds a step and an artifact", async (file) => {
  const project = open(...(await loadPlugins([join(scratch(FILES), file)])));
  const { text, data } = project.model.functions.named("main").getArtifact("comments");
  expect([text, data]).toEqual(['Marked.function "main"', ["main"]]);
  expect(() => project.getArtifact("comments")).toThrow("comments needs the name of a function");
});

test("the commands take plug-ins, and a project remembers none", () => {
  const cwd = scratch(FILES);
  const plugin = ["--plugin", "both.mjs"];
  osteon(["analyze", WITH_DEBUG_INFO, "-o", "project", ...plugin], { cwd });
  expect(osteon(["artifact", "comments", "project", "main", ...plugin], { cwd })).toContain("Marked.");
  expect(osteon(["list", "artifacts", ...plugin], { cwd })).toMatch(/^comments +Comments and heads.$/m);
  expect(attemptOsteon(["artifact", "comments", "project", "main"], { cwd }).stderr).toContain("no artifact");
  for (const file of ["model.yml", "source.json"])
    expect(readFileSync(join(cwd, "project", file), "utf8")).not.toContain("both.mjs");
});

test.each([
  [{ name: "header", produce: () => "" }, "another artifact has that name"],
  [{ name: "a", on: ["Functions"], produce: () => "" }, /on "Functions".*Function/],
  [{ name: "a", format: "pdf", produce: () => "" }, "its format must be one of"],
  [{ name: "a", produce: async () => "" }, "its method is async"],
  [{ produce: () => "" }, "it has no name"],
  [{ name: "a", runn: () => true }, 'cannot add plug-in "a": it has none of the methods'],
  ["file.py", "must go through loadPlugins"],
])("refuses %j", (plugin, message) => {
  expect(() => open(plugin)).toThrow(message);
});

test("what goes wrong in an artifact is put down to it, and its text cannot drive a terminal", () => {
  const project = open(
    { name: "throws", produce: () => JSON.parse("") },
    { name: "nothing", produce() {} },
    { name: "escape", produce: () => "\x1b[2J" },
  );
  expect(() => project.getArtifact("throws")).toThrow(/^artifact "throws" failed: /);
  expect(() => project.getArtifact("nothing")).toThrow('artifact "nothing" gave undefined');
  expect(project.getArtifact("escape").text).not.toContain("\x1b");
});
