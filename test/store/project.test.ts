// A project for a user's schema, through the built package.
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ConflictError, cached, openProject, projectOf } from "../../dist/store.js";
import { output, pyodide } from "../python/support.ts";
import { generatedProject } from "../support/generated.ts";
import { scratch } from "../support/programs.ts";

const SOURCES = {
  "schema.yml": `version: 2
root_type: Library
definitions:
  - name: Library
    type: struct
    fields: [{ name: Books, sequence: { type: SortedVector, elementType: Book } }]
  - name: Book
    type: struct
    key: [Number]
    fields:
      - { name: Number, type: uint32_t, is_guid: true }
      - { name: Name, type: string }
      - { name: Pages, type: uint32_t }
      - { name: Sequel, referenceTo: Book }`,
  "manifest.yml": `project: [{ struct: Book, python: { file: blurb.py, export: Blurb } }]
migrations: [{ to: 2, file: sheets.ts, export: countBothSides }]`,
  "sheets.ts": "export function countBothSides(data) { for (const book of data.Books) book.Pages *= 2; }",
  "blurb.py": `import model
from osteon.store import cached
made = []
class Blurb(model.Book):
    made = made
    @cached
    def get_artifact(self, name, **options):
        made.append(name)
        return f"{self.name} {options}"`,
};
const STORED = `Version: 2
Books:
  # The first.
  - Number: 1
    Name: Emma
    Sequel: "/Books/2"
  - Number: 2
    Pages: 10
`;

const folder = await generatedProject(SOURCES);
const { Library, Book } = await import(join(folder, "out/typescript/project-model.ts"));

const fileWith = (text) => join(scratch({ "library.yml": text }), "library.yml");
const read = (file) => readFileSync(file, "utf8");
function edit(file, change) {
  const project = openProject(Library, file);
  change(project.model.books);
  project.commit();
}

test("a commit is verified, and keeps comments; a revert keeps the objects", () => {
  const file = fileWith(STORED);
  const project = openProject(Library, file);
  const emma = project.model.books.get(1);
  project.model.books.delete(2);
  expect(() => project.commit()).toThrow("/Books/1/Sequel: the model has no Book at /Books/2");
  expect([read(file), readdirSync(dirname(file))]).toEqual([STORED, ["library.yml"]]);
  project.revert();
  emma.sequel.pages = 11;
  projectOf(emma).commit();
  expect(read(file)).toBe(STORED.replace("10", "11"));
  expect(() => projectOf(emma.clone())).toThrow("not part of an open project's model");
});

test("writers are merged, also through a link, and a conflict stores nothing", () => {
  const file = fileWith(STORED);
  const link = join(scratch(), "link.yml");
  symlinkSync(file, link);
  const [ours, late] = [link, file].map((path) => openProject(Library, path));
  edit(file, (books) => books.add(new Book({ number: 3, name: "Theirs" })));
  const theirs = read(file);
  ours.model.books.add(new Book({ number: 3, name: "Ours" }));
  ours.model.books.get(1).name = "Persuasion";
  ours.commit();
  expect(ours.model.books.map(({ name }) => name)).toEqual(["Persuasion", "", "Ours", "Theirs"]);

  const merged = read(file);
  late.model.books.get(1).name = "Sanditon";
  expect(() => late.commit()).toThrow(ConflictError);
  expect(read(file)).toBe(merged);
  openProject(Library, file).undo();
  expect(read(file)).toBe(theirs);
});

test("undo and redo retrace any commits", () => {
  const number = fc.integer({ min: 1, max: 5 });
  const changes = [
    (books, a) => books.has(a) || books.add(new Book({ number: a })),
    (books, a, b) => Object.assign(books.get(a) ?? {}, { sequel: books.get(b) }),
    (books, a, b) => books.has(b) || Object.assign(books.get(a) ?? {}, { number: b }),
    (books, a) => books.some(({ sequel }) => sequel?.number === a) || books.delete(a),
  ];
  const retraces = fc.property(fc.array(fc.tuple(fc.constantFrom(...changes), number, number)), (steps) => {
    const file = fileWith(STORED);
    const stored = () => Library.fromYaml(read(file)).toYaml();
    const states = [stored()];
    for (const [change, a, b] of steps) {
      edit(file, (books) => change(books, a, b));
      if (stored() !== states.at(-1)) states.push(stored());
    }
    const project = openProject(Library, file);
    for (const [direction, visited] of [
      ["undo", states.toReversed()],
      ["redo", states],
    ]) {
      for (const state of visited.slice(1)) {
        project[direction]();
        expect([project.model.toYaml(), stored()]).toEqual([state, state]);
      }
      expect(() => project[direction]()).toThrow(`there is nothing to ${direction}`);
    }
  });
  fc.assert(retraces, { seed: 17, numRuns: 25 });
});

test("an older file is stored migrated, and an undo takes back only the edit", () => {
  const file = fileWith(STORED.replace("Version: 2", "Version: 1").replace("Name: Emma", "Pages: 1"));
  edit(file, (books) => Object.assign(books.get(2), { pages: 10 }));
  const project = openProject(Library, file);
  project.undo();
  expect(project.model.books.map(({ pages }) => pages)).toEqual([2, 20]);
});

test("a result is kept by its object and its key, until the model changes", () => {
  const { model } = openProject(Library, fileWith(STORED));
  const [first, second] = model.books;
  let made = 0;
  const get = (book, key) => cached(book, key, () => ++made);
  expect([get(first, 1), get(first, 1), get(second, 1), get(first, "1"), get(first, 1n)]).toEqual([
    1, 1, 2, 3, 4,
  ]);
  second.pages++;
  expect([get(first, 1), get(first, [new Set([1])]), get(first, [new Set([2])])]).toEqual([5, 6, 7]);
});

test("Python has the same", () => {
  const script = `import sys
from model.project import Library
from osteon.store import ConflictError, open_project, project_of
ours, late = (open_project(Library, sys.argv[1]) for _ in range(2))
emma = ours.model.books.get(1)
blurbs = lambda: [emma.get_artifact("blurb", width=width) for width in (1, 1, True)]
blurbs()
emma.name = "Persuasion"
print(blurbs()[2], len(emma.made))
project_of(emma).commit()
late.model.books.get(1).name = "Sanditon"
try: late.commit()
except ConflictError as error: print(str(error).splitlines()[1])
ours.undo()
print(blurbs()[0])
late.revert()
late.redo()
try: open_project(sys.argv[1], Library)
except TypeError as error: print(str(error).split(",")[0])`;
  const file = fileWith(STORED);
  writeFileSync(join(folder, "script.py"), script);
  expect(output(pyodide([join(folder, "script.py"), file], { folders: [join(folder, "out/python")] }))).toBe(
    `Persuasion {'width': True} 4
  /Books/1/Name: ours made it "Sanditon", and theirs made it "Persuasion"
Emma {'width': 1}
open_project takes the class of a schema's root and then a path
`,
  );
  expect(read(file)).toBe(STORED.replace("Emma", "Persuasion"));
});
