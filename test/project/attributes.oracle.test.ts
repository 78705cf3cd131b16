// What users say of their own functions counts as what the table says of the C library's.
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/project.ts";
import { compile, scratch } from "../support/programs.ts";

const SOURCE = `
void *my_alloc(int pool, unsigned long size);
void my_log(double when, const char *format, ...);
void my_stop(void);
void *make(void) { long *made = my_alloc(3, 72); made[0] = 1; made[1] = 2; return made; }
int report(long unused, double ratio, int count) { my_log(0.5, "%g of %d", ratio, count); return 0; }
int stop(int n) { if (n) my_stop(); return puts("went on"); }
`;

function analysed(edit) {
  const binary = compile(SOURCE, { flags: ["-O1", "-w", "-shared", "-fPIC"] });
  const options = { output: join(scratch(), "project"), jobs: 1 };
  const edited = Project.analyzeSync(binary, options);
  edit(edited);
  edited.commit();
  const project = Project.analyzeSync(binary, options);
  return { model: project.model, code: (name) => project.getArtifact("decompile", [name]).text };
}

const resultSize = (model) =>
  model.functions
    .find(({ name }) => name === "make")
    .prototype.resolved()
    .returnType.pointeeType.byteSize();

test("GNU attributes in a declaration take effect", () => {
  const { model, code } = analysed((project) =>
    project.declare(`
      void *my_alloc(int, unsigned long) __attribute__((malloc, __alloc_size__(2)));
      [[gnu::format(__printf__, 1 + 1, 3)]] void my_log(double, const char *, ...);
      _Noreturn void my_stop(void);`),
  );
  expect(resultSize(model)).toBe(72n);
  expect(code("report")).toMatch(/my_log\(0\.5, "%g of %d", a\d, a\d\);/);
  expect(model.importedDynamicFunctions.get("my_stop").attributes.slice()).toEqual(["NoReturn"]);
});

test("so do attributes that a script sets, with no prototype", () => {
  const { model, code } = analysed(({ model: { importedDynamicFunctions: imports } }) => {
    imports.get("my_alloc").sizeArguments = [1];
    imports.get("my_log").format.style = "Printf";
  });
  expect(resultSize(model)).toBe(72n);
  expect(code("report")).toMatch(/my_log\("%g of %d", /);
});

test("an attribute that names no argument is an error, and changes nothing", () => {
  const { model } = analysed((project) => {
    const text = `void my_log(double, const char *, ...) __attribute__((format(printf, 2, 3)));
      void *my_alloc(int, unsigned long) __attribute__((alloc_size(1), alloc_size(3)));`;
    expect(() => project.declare(text)).toThrow(/alloc_size needs the number of an argument, from 1 to 2/);
  });
  expect(model.importedDynamicFunctions.get("my_log").format.style).toBe("Invalid");
  expect(model.importedDynamicFunctions.get("my_alloc").sizeArguments.length).toBe(0);
});
