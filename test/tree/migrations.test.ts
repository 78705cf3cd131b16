// What a migration need not do itself: references and the types of free-form data go along.
import { expect, test } from "vitest";
import { describeSchema } from "../../generator/schema/describe.ts";
import { resolveSchema } from "../../generator/schema/resolve.ts";
import { rootClassOf } from "../../src/tree/index.ts";
import { carryComments, migratedSource } from "../../src/tree/yaml-comments.ts";

const schema = (key) => `
version: 2
root_type: Board
definitions:
  - name: Board
    type: struct
    fields:
      - { name: Parts, sequence: { type: SortedVector, elementType: Part } }
      - { name: Main, referenceTo: Part }
      - { name: Pads, sequence: { type: std::vector, referenceTo: Pad } }
      - { name: Notes, map: { key: string, value: any } }
  - name: Part
    type: struct
    abstract: true
    key: [${key}]
    fields:
      - { name: ID, type: uint32_t }
      - { name: Kind, type: PartKind }
      - { name: Size, type: uint32_t }
      - { name: Pads, sequence: { type: SortedVector, elementType: Pad } }
  - { name: Chip, type: struct, inherits: Part }
  - { name: Pad, type: struct, key: [Row, Column], fields: [{ name: Row, type: string }, { name: Column, type: string }] }
`;

function migrate(text, body, key = "ID, Kind") {
  const migrations = [{ to: 2, export: "up", script: `exports.up = (board) => { ${body} };` }];
  const descriptor = { ...describeSchema(resolveSchema(schema(key), "s.yml")), migrations };
  return rootClassOf(descriptor).fromYaml(`Version: 1\n${text}`);
}

const old = (list = "Parts", id = "ID") => `
${list}:
  - { ${id}: 1, Kind: IC, Size: 2 }
  - { ${id}: 0x2, Kind: IC, Size: 1, Pads: [{ Row: a, Column: b-c }, { Row: b-c, Column: a }] }
Main: /${list}/2-IC
Pads: [/${list}/2-IC/Pads/b~2c-a, /${list}/2/Pads/a-b-c]
`;
const RENAME = 'for (const part of board.Parts) part.Kind = "Chip";';

test.each([
  ["a kind is renamed", old(), RENAME, undefined, "2-Chip"],
  [
    "objects are rebuilt",
    old(),
    'board.Parts = board.Parts.map((part) => ({ ...part, Kind: "Chip" }));',
    undefined,
    "2-Chip",
  ],
  [
    "a list is renamed",
    old("Things"),
    `board.Parts = board.Things; delete board.Things; ${RENAME}`,
    undefined,
    "2-Chip",
  ],
  [
    "a key field is renamed",
    old("Parts", "No"),
    `${RENAME} for (const p of board.Parts) { p.ID = p.No; delete p.No; }`,
    undefined,
    "2-Chip",
  ],
  [
    "keys are renumbered",
    old(),
    `${RENAME} for (const part of board.Parts) part.ID = 3 - part.ID;`,
    undefined,
    "1-Chip",
  ],
  ["the kind leaves the key", old(), RENAME, "ID", "2"],
])("references follow when %s", (_, text, body, key, step) => {
  const model = migrate(text, body, key);
  expect(model.verify()).toEqual([]);
  expect(model.toData()).toMatchObject({
    Main: `/Parts/${step}`,
    Pads: [`/Parts/${step}/Pads/b~2c-a`, `/Parts/${step}/Pads/a-b-c`],
  });
});

test("a reference that the migration rewrites is left alone", () => {
  const text = "Parts: [{ID: 1, Kind: Chip}, {ID: 2, Kind: Chip}]\nMain: /Parts/2-Chip";
  const model = migrate(
    text,
    'for (const part of board.Parts) part.ID = 3 - part.ID; board.Main = "/Parts/1-Chip";',
  );
  expect(model.toData().Main).toBe("/Parts/1-Chip");
});

test("a reference whose target is removed dangles, and takes no look-alike", () => {
  const model = migrate(old(), `board.Parts.pop(); ${RENAME}`);
  expect(model.verify().map(({ path }) => path)).toEqual(["/Main", "/Pads/0", "/Pads/1"]);
});

test("free-form data keeps its types wherever it is moved", () => {
  const text = 'Old: {a: 1, b: "2", c: [3, "3"]}';
  const model = migrate(text, "board.Notes = { ...board.Old }; delete board.Old;");
  expect(model.toData().Notes).toEqual({ a: 1, b: "2", c: [3, "3"] });
});

test("comments stay on the elements whose paths change", () => {
  const text =
    "Parts:\n  # the clock\n  - ID: 2\n    Kind: IC\n    Size: 1 # small\n  - ID: 1 # spare\n    Kind: IC\n";
  const model = migrate(text, RENAME);
  expect(carryComments(model, [migratedSource(model, `Version: 1\n${text}`)])).toBe(
    "Version: 2\nParts:\n  - ID: 1 # spare\n    Kind: Chip\n  # the clock\n  - ID: 2\n    Kind: Chip\n    Size: 1 # small\n",
  );
});

test("a number and a string that read alike stay apart", () => {
  const notes = 'Notes: {a: {Count: 1, Code: "1"}, b: {Old: 1, Code: "1"}, c: [1, "1"], d: {Old: "1"}}';
  const body = `const { a, b, c, d } = board.Notes;
    for (const each of [b, d]) { each.New = each.Old; delete each.Old; }
    board.Notes = { a: { ...a }, b, c: [...c], d };`;
  expect(migrate(notes, body).toData().Notes).toEqual({
    a: { Count: 1, Code: "1" },
    b: { New: 1, Code: "1" },
    c: [1, "1"],
    d: { New: "1" },
  });
});
