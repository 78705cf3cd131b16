// A user's schema that extends Osteon's. docs/internals/user-data.md has the example, and its test runs that.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { generate } from "../../generator/generate.ts";
import { schemaPlan } from "../../generator/jobs.ts";
import { resolveSchema } from "../../generator/schema/resolve.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { output, pyodide } from "../python/support.ts";
import { userProject } from "../support/generated.ts";
import { run } from "../support/programs.ts";

const schemaOf = (...definitions) =>
  `extends: osteon\nname: mine\ndefinitions:\n${definitions.map((each) => `  - ${each}\n`).join("")}`;
const struct = (name, ...fields) => `{ name: ${name}, type: struct, fields: [${fields.join(", ")}] }`;

test.each([
  [[struct("Fuction")], /^s.yml:1:10: it extends nothing/],
  [[struct("Function", "{ name: Comment, type: string }")], /:4:\d+: Function has a field Comment already/],
  [[struct("TypeDefinition", "{ name: Size, type: bool }")], "has a field Size already"],
  [[struct("Function", "{ name: A, type: bool, required: true }")], "starts without this field"],
  [
    [struct("Function"), struct("Own", "{ name: A, type: Function }")],
    /:5:\d+: .*cannot hold Osteon's Function/,
  ],
  [["{ name: Function, type: struct, abstract: true }"], "takes only fields"],
  [[struct("Function"), struct("FunctionFields")], "rename the type of that name"],
])("refuses %j", (definitions, message) => {
  expect(() => resolveSchema(schemaOf(...definitions), "s.yml")).toThrow(message);
});

const SCHEMA = schemaOf(
  struct(
    "TypeDefinition",
    "{ name: Big, type: uint64_t, default: 5 }",
    "{ name: Words, sequence: { type: SortedVector, elementType: string } }",
    "{ name: Notes, sequence: { type: SortedVector, elementType: Note } }",
  ),
  "{ name: Note, type: struct, key: [Line], fields: [{ name: Line, type: uint8_t }, { name: Text, type: string }] }",
);

const SCRIPTS = {
  "use.mts": `
import { StructDefinition } from "osteon/model";
import { Note } from "./out/typescript/project-model.js";
const type = new StructDefinition();
const show = () => console.log(JSON.stringify(type.metadata));
const attempt = (work) => { try { work(); } catch (error) { console.log(/fit|expected|range/.test(error.message)); } };
console.log(String(type.big)); show();
type.big = 2n ** 64n - 1n; type.words.add("b"); type.words.add("a"); type.words.delete("b");
const note = type.notes.add(new Note({ line: 1 })); type.notes.add(new Note({ line: 2 }));
note.text = "x"; note.line = 3; type.notes.delete(2); show();
console.log(String(type.clone().big));
type.big = 5n; type.words.clear(); type.notes = []; show();
type.metadata.set("mine.Big", 6); console.log(String(type.big));
attempt(() => { type.big = -1n; });
type.metadata.set("mine.Big", "many"); attempt(() => type.big);`,
  "use.py": `
import json, re
from model import Note
from model.project import StructDefinition
type = StructDefinition()
def show(): print(json.dumps(dict(type.metadata), separators=(",", ":")))
def attempt(work):
    try: work()
    except Exception as error: print(json.dumps(bool(re.search("fit|expected|range", str(error)))))
print(type.big); show()
type.big = 2**64 - 1; type.words.add("b"); type.words.add("a"); type.words.delete("b")
note = type.notes.add(Note(line=1)); type.notes.add(Note(line=2))
note.text = "x"; note.line = 3; type.notes.delete(2); show()
print(type.clone().big)
type.big = 5; type.words.clear(); type.notes = []; show()
type.metadata["mine.Big"] = 6; print(type.big)
attempt(lambda: setattr(type, "big", -1))
type.metadata["mine.Big"] = "many"; attempt(lambda: type.big)`,
};

const EXPECTED = `5
{}
{"mine.Big":"18446744073709551615","mine.Notes":[{"Line":3,"Text":"x"}],"mine.Words":["a"]}
18446744073709551615
{}
6
true
true
`;

let cwd = "";
beforeAll(async () => {
  cwd = userProject({ "schema.yml": SCHEMA, ...SCRIPTS });
  await generate(schemaPlan({ schema: join(cwd, "schema.yml") }, join(cwd, "out")));
});

const tsx = (file) => run(process.execPath, [packagePath("node_modules/tsx/dist/cli.mjs"), file], { cwd });

test("both languages store every edit of an added field, at any depth, in the same way", () => {
  expect(tsx("use.mts")).toBe(EXPECTED);
  expect(output(pyodide(["use.py"], { cwd, folders: [join(cwd, "out", "python")] }))).toBe(EXPECTED);
});

test("a field cannot replace an accessor, or any other member", async () => {
  writeFileSync(join(cwd, "clash.yml"), schemaOf(struct("Function", "{ name: Decompile, type: bool }")));
  await generate(schemaPlan({ schema: join(cwd, "clash.yml") }, join(cwd, "clash")));
  expect(() => tsx("clash/typescript/project-model.ts")).toThrow("cannot add decompile to Function");
});
