// A mixin's rules decide what is valid in TypeScript, in Python and on the command line alike.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { output, pyodide } from "../python/support.ts";
import { generatedProject, importBundled } from "../support/generated.ts";
import { attemptOsteon } from "../support/programs.ts";

const BOOKS = "Version: 1\nBooks:\n  - Number: 1\n    Pages: 400\n";

const folder = await generatedProject({
  "schema.yml": `
    version: 2
    root_type: Library
    definitions:
      - { name: Library, type: struct, fields: [{ name: Books, sequence: { type: SortedVector, elementType: Book } }] }
      - { name: Book, type: struct, key: [Number], fields: [{ name: Number, type: uint8_t }, { name: Pages, type: uint32_t }] }`,
  "manifest.yml": `
    base:
      - { struct: Library, typescript: { file: library.ts, export: libraryMixin } }
      - { struct: Book, typescript: { file: mixins.ts, export: bookMixin } }
    migrations: [{ to: 2, file: migration.ts, export: keep }]`,
  "migration.ts": "export function keep(): void {}",
  "limits.json": '{ "pages": 100 }',
  "limits.ts": `
    import { factor } from "binding";
    import limits from "./limits.json" with { type: "json" };
    export const mostPages = (): number => limits.pages * factor;`,
  "library.ts": `
    import { libraryRules } from "./mixins.js";
    export function libraryMixin() { return libraryRules(); }`,
  "node_modules/binding/index.js": "exports.factor = 3;",
  "node_modules/binding/package.json": "{}",
  "stranger/node_modules/binding/index.js": "exports.factor = 9;",
  "stranger/node_modules/binding/package.json": "{}",
  "mixins.ts": `
    import { pathOf, type Report } from "osteon/tree";
    import { mostPages } from "./limits.js";
    import { Book, type Library } from "./out/typescript/model.js";
    export function bookMixin() {
      return { get isLong(): boolean { return this.pages > mostPages(); } } satisfies ThisType<Book>;
    }
    export function libraryRules() {
      return {
        checkRules(report: Report): void {
          for (const book of this.books)
            if (book instanceof Book && book.isLong) report(book, pathOf(book) + " is too long", "pages");
        },
      } satisfies ThisType<Library>;
    }`,
  "books.yml": BOOKS,
});
const PROBLEM = "/Books/1/Pages: /Books/1 is too long";
const model = (...words) =>
  attemptOsteon(["model", ...words, "--schema", "schema.yml", "--mixins", "manifest.yml"], { cwd: folder });

test("TypeScript and `model verify` find the same problem", async () => {
  const { Library, tree } = await importBundled(folder);
  expect(Library.fromYaml(BOOKS).verify().map(tree.formatProblem)).toEqual([PROBLEM]);
  expect(model("verify", "books.yml")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`books.yml:4:5: ${PROBLEM}`),
  });
});

test("the rules' packages do not come from the working folder", () => {
  const words = [
    "model",
    "verify",
    "../books.yml",
    "--schema",
    "../schema.yml",
    "--mixins",
    "../manifest.yml",
  ];
  expect(attemptOsteon(words, { cwd: join(folder, "stranger") }).stderr).toContain(PROBLEM);
});

test("`model migrate` writes no result that has problems", () => {
  expect(model("migrate", "books.yml", "-o", "new.yml")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(PROBLEM),
  });
  expect(existsSync(join(folder, "new.yml"))).toBe(false);
});

test("Python finds it too, with the TypeScript sources gone", () => {
  for (const file of ["mixins.ts", "limits.ts", "limits.json", "out/typescript"])
    rmSync(join(folder, file), { recursive: true });
  const script = `
from model import Library
library = Library.load("../books.yml")
print(*library.verify())
library.books[0].pages = 1
print(library.verify())
try:
    library.books.named("x")
except KeyError as error:
    print(error)`;
  writeFileSync(join(folder, "check.py"), script);
  const printed = output(
    pyodide(["../check.py"], { cwd: join(folder, "stranger"), folders: [join(folder, "out", "python")] }),
  );
  expect(printed).toBe(`${PROBLEM}\n[]\nnothing in /Books is named 'x'\n`);
});
