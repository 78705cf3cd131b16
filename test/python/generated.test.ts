// Generated Python, for type checkers and with a user's own mixins.
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generatedProject } from "../support/generated.ts";
import { scratch } from "../support/programs.ts";
import { CHECKOUT_PATHS, output, pyodide, typeErrors } from "./support.ts";

/** The findings in a project's Python, under basedpyright's own defaults. */
function check(folder) {
  const settings = { extraPaths: ["out/python", ...CHECKOUT_PATHS], pythonVersion: "3.11" };
  writeFileSync(join(folder, "pyrightconfig.json"), JSON.stringify(settings));
  return typeErrors(folder);
}

/** The places in use.py that carry the comment `# wrong`. */
const wrongLines = (script) =>
  script.split("\n").flatMap((line, at) => (line.endsWith("# wrong") ? [`use.py:${at + 1}`] : []));
const placesOf = (findings) => [...new Set(findings.map((finding) => finding.split(": ")[0]))];

test("the package of a hostile schema passes basedpyright", async () => {
  expect(check(await generatedProject())).toEqual([]);
});

test("type checkers tell the two layers apart", () => {
  const script = `from osteon import model
from osteon.project import Project
project = Project.open("a")
function = project.model.functions[0]
text: str = function.get_artifact("header").text + function.header(assertions=True).text
base: model.Function = function
function.prototype = model.DefinedType(definition=model.StructDefinition(size=4))
size: int = model.PointerType().byte_size() + project.analyze()[0].position + function.address
print(project.model.type_definitions[0].header(), Project.analyze("a", output="b").directory)
print(function.cfg().model.functions[0].blocks, function.get_artifact("regions").model.functions)
print(function.cfg().model.regions)  # wrong
print(model.Function().get_artifact("header"))  # wrong
print(function.header(asertions=True))  # wrong
print(model.Function(nmae="x"))  # wrong
function.name = 3  # wrong
function.exported_names = [3]  # wrong
`;
  expect(placesOf(check(scratch({ "use.py": script })))).toEqual(wrongLines(script));
});

test("a user's mixins are typed inside and out, and are found relative to the generated file", async () => {
  const script = `import model
import model.project
print(model.Box(width=3).area(), model.project.Box(width=2).twice(), hasattr(model.Box(), "twice"))
if __name__ != "__main__":
    text: str = model.Box().area()  # wrong
    print(model.Box().twice())  # wrong
`;
  const folder = await generatedProject({
    "schema.yml": `version: 1
root_type: Box
definitions: [{ name: Box, type: struct, fields: [{ name: Width, type: uint32_t }] }]`,
    "manifest.yml": `base: [{ struct: Box, python: { file: mine/area.py, export: Area } }]
project: [{ struct: Box, python: { file: mine/twice.py, export: Twice } }]`,
    "mine/area.py": `# pyright: reportImportCycles=false
from model import fields
class Area(fields.Box):
    def area(self) -> int: return self.width ** 2
    def broken(self) -> str: return self.width`,
    "mine/twice.py": `import model
class Twice(model.Box):
    def twice(self) -> int: return self.area() * 2`,
    "use.py": script,
  });
  expect(placesOf(check(folder))).toEqual(["mine/area.py:5", ...wrongLines(script)]);

  const moved = join(scratch(), "moved here");
  renameSync(folder, moved);
  const use = () => pyodide([join(moved, "use.py")], { folders: [join(moved, "out", "python")] });
  expect(output(use())).toBe("9 8 False\n");
  rmSync(join(moved, "mine", "area.py"));
  expect(use().stderr).toMatch(/ImportError: .* needs the mixin file .*area.py/);
});
