// Required lists, maps and free-form data in diffs, merges and projects.
import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSchema } from "../../generator/schema/describe.ts";
import { resolveSchema } from "../../generator/schema/resolve.ts";
import { openProject } from "../../src/store/index.ts";
import { Diff, merge, rootClassOf } from "../../src/tree/index.ts";
import { scratch } from "../support/programs.ts";

const SCHEMA = String.raw`
version: 2
root_type: Clinic
definitions:
  - name: Clinic
    type: struct
    fields:
      - { name: Staff, sequence: { type: SortedVector, elementType: Nurse }, required: true }
      - { name: Notes, map: { key: string, value: any } }
      - { name: Shifts, map: { key: string, value: { sequence: { type: std::vector, elementType: uint8_t } } } }
      - { name: Motto, type: string, optional: true, pattern: '^[\S\n]+$' }
  - { name: Nurse, type: struct, key: [Name], fields: [{ name: Name, type: string }, { name: Grade, type: uint8_t }] }`;
const script = "exports.up = (data) => { data.Staff = data.Sisters; delete data.Sisters; };";
const Clinic = rootClassOf({
  ...describeSchema(resolveSchema(SCHEMA, "s.yml")),
  migrations: [{ to: 2, export: "up", script }],
});
const STORED = "Version: 2\nStaff:\n  - Name: Ann\n";

const fileWith = (text) => join(scratch({ "clinic.yml": text }), "clinic.yml");
function commit(file, ...changes) {
  const project = openProject(Clinic, file);
  project.model.apply(new Diff(changes));
  project.commit();
  return project;
}

test("a commit need not touch a required list", () => {
  const file = fileWith(STORED);
  const project = commit(file, { path: "/Motto", add: "Care" });
  commit(file, { path: "/Staff", add: { Name: "Bea" } });
  project.undo();
  expect(readFileSync(file, "utf8")).toBe(`${STORED}Motto: Care\n`);
});

test("comments follow an element through a migration, a new key and an undo", () => {
  const staff = "\n  # nights\n  - Name: Ann\n    Grade: 3 # since May\n";
  const file = fileWith(`Version: 1\nSisters:${staff}`);
  const project = commit(
    file,
    { path: "/Staff", remove: { Name: "Ann" } },
    { path: "/Staff", add: { Name: "Anna", Grade: 3 } },
  );
  expect(readFileSync(file, "utf8")).toBe(`Version: 2\nStaff:${staff.replace("Ann", "Anna")}`);
  project.undo();
  expect(readFileSync(file, "utf8")).toBe(`Version: 2\nStaff:${staff}`);
});

test("the history of a private file is private", () => {
  const file = fileWith(STORED);
  chmodSync(file, 0o600);
  commit(file, { path: "/Motto", add: "Hush" });
  expect(statSync(join(file, "../.clinic.yml.history")).mode & 0o777).toBe(0o700);
});

test("two new values under one key conflict, even if one is null or empty", () => {
  const [base, ours, theirs] = [
    "",
    "Notes: {a: null}\nShifts: {a: []}",
    "Notes: {a: 2}\nShifts: {a: [1]}",
  ].map((text) => Clinic.fromYaml(STORED + text));
  expect(merge(base, ours, theirs).conflicts.map(({ path }) => path)).toEqual(["/Notes/a", "/Shifts/a"]);
});

test("a diff from YAML survives JSON", () => {
  const [before, after] = ["Notes: {a: 1}", 'Notes: {a: true, b: [1, "1", {c: null}]}\nMotto: "null"'].map(
    (text) => Clinic.fromYaml(STORED + text),
  );
  const data = Diff.fromYaml(before.diff(after).toYaml()).toData();
  before.apply(Diff.fromData(JSON.parse(JSON.stringify(data))));
  expect(before.toData()).toEqual(after.toData());
});

test("a class in a pattern may have \\S", () => {
  const withMotto = (Motto) => Clinic.fromData({ Staff: [{ Name: "Ann" }], Motto });
  expect(withMotto("a\n\u00a0😀").get("/Motto")).toBe("a\n\u00a0😀");
  expect(() => withMotto("a b")).toThrow("does not match");
});

test("another language's name for a type gets ours as a hint", () => {
  expect(() => resolveSchema(SCHEMA.replace("Grade, type: uint8_t", "Grade, type: int"), "s.yml")).toThrow(
    'did you mean "int32_t"?',
  );
});
