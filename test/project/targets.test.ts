import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Names } from "../../src/c/names/index.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { attemptOsteon, osteon, scratch } from "../support/programs.ts";
import { analysed, STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

const code = (project, ...names) => project.getArtifact("decompile", names).text;

/** Each function's locals, by their keys. */
function localsOf({ model }, example = STRIPPED) {
  const program = new Program(model, openPlatform(example));
  return new Map(model.functions.map((fn) => [fn, decompileFunction(program, Number(fn.address)).locals]));
}
const namesOf = (locals) => [...locals.values()].map((list) => list.map(({ key, name }) => `${key} ${name}`));
const recovered = ({ model }) =>
  model.typeDefinitions.filter(({ kind, origin }) => kind === "StructDefinition" && origin === "Inferred");

describe("locals stay put", () => {
  test("when every function, parameter, struct and field gets a name", () => {
    const { project } = analysed(STRIPPED);
    const before = namesOf(localsOf(project));
    let count = 0;
    for (const fn of project.model.functions) {
      if (fn.name === "") project.rename(fn, `get_thing${count++}`);
      for (const { index } of fn.prototype?.resolved().arguments ?? [])
        project.rename(`${fn.name}.a${index + 1}`, `given${index}`);
    }
    for (const struct of recovered(project)) {
      project.rename(struct, `s${count++}_record`);
      for (const field of struct.fields) project.rename(field, `member${count++}`);
    }
    expect(count).toBeGreaterThan(30);
    expect(namesOf(localsOf(project))).toEqual(before);
  });

  test.each([STRIPPED, WITH_DEBUG_INFO])(
    "when each is named in turn, by the name that was printed",
    (example) => {
      const { project, again } = analysed(example);
      const before = localsOf(project, example);
      for (const [fn, locals] of before)
        for (const { name } of locals) project.rename(`${fn.entry}.${name}`, `my_${name}`);
      const expected = namesOf(before).map((list) => list.map((local) => local.replace(" ", " my_")));
      expect(expected.flat().length).toBeGreaterThan(20);
      project.commit();
      expect(namesOf(localsOf(again(), example))).toEqual(expected);
    },
  );

  test("when each gets a comment, which is printed", () => {
    const { project } = analysed(STRIPPED);
    const before = localsOf(project);
    const targets = [...before].flatMap(([fn, locals]) => locals.map(({ name }) => `${fn.entry}.${name}`));
    project.batch(targets.map((target) => ["comment", target, "Remarkable."]));
    expect(code(project).match(/Remarkable/g)).toHaveLength(targets.length);
    expect(namesOf(localsOf(project))).toEqual(namesOf(before));
  });

  test("when one of them is retyped", () => {
    const { project } = analysed(STRIPPED);
    const [fn, locals] = [...localsOf(project)].find(([, list]) => list.some(({ name }) => name === "p2"));
    const { key, name } = locals.find((local) => local.name === "p");
    project.retype(`${fn.entry}.${name}`, "void (*)(void)");
    const after = localsOf(project).get(fn);
    expect(after.find((local) => local.key === key)).toEqual({ key, name, type: "void (*)(void)" });
    expect(after.map((local) => local.name)).toEqual(locals.map((local) => local.name));
  });
});

test("an automatic name goes on meaning the thing that had it", () => {
  const { project } = analysed(STRIPPED);
  const { model } = project;
  const names = new Names(model);
  const fn = model.functions.find(
    (each) => each.name === "" && /^\w.*\(struct_\w+ \*a1.*a1->field_8\b.*\bv1\b/ms.test(code(project, each)),
  );
  const struct = fn.prototype.resolved().arguments[0].type.pointeeType.resolved();
  const variable = model.globalVariables.find(({ name }) => name === "");
  const [sub, tag, data] = [names.of(fn), names.type(struct).identifier, names.of(variable)];
  for (const round of ["first", "second"])
    project.batch([
      ["rename", sub, `${round}_function`],
      ["rename", tag, `${round}_struct`],
      ["rename", data, `${round}_variable`],
      ["rename", `${sub}.a1->field_8`, `${round}_field`],
      ["rename", `${sub}.a1`, `${round}_parameter`],
      ["rename", `${sub}.v1`, `${round}_local`],
    ]);
  project.retype(`${sub}.a1`, `const ${tag} *`);
  expect(code(project, sub)).toMatch(/second_function\(const struct second_struct \*second_parameter/);
  expect(code(project, sub)).toMatch(/second_parameter->second_field.*second_local/s);
  project.comment(`${tag}.field_8`, "Kept.");
  const header = project.getArtifact("header", [tag]).text;
  project.declare(header.replaceAll("second_struct", tag).replace(/second_field;.*/, "field_8;"));
  expect(project.getArtifact("header", [tag]).text).toBe(header);
  expect(model.functions.named(sub)).toBe(fn);
  expect(model.globalVariables.named(data)).toBe(variable);
  expect(model.typeDefinitions.named(tag).fields.named("field_8").name).toBe("second_field");
  expect(fn.prototype.resolved().arguments.named("a1").name).toBe("second_parameter");
  project.commit();
  const script = `
from osteon.project import Project
project = Project.open(${JSON.stringify(project.directory)})
model = project.model
project.batch([("comment", model.functions.named("${sub}"), "Found."), ("rename", "${data}", "third")])
print(model.functions.named("${sub}").comment, model.global_variables.named("${data}").name)
print(model.type_definitions.named("${tag}").fields.named("field_8").name)
print(model.functions.named("${sub}").prototype.resolved().arguments.named("a1").name)
`;
  expect(osteon(["run", join(scratch({ "s.py": script }), "s.py")])).toBe(
    "Found. third\nsecond_field\nsecond_parameter\n",
  );
});

test("members of members, and of what a parameter points to", () => {
  const { project } = analysed();
  const { model } = project;
  const outer = model.typeDefinitions.named("item");
  const holder = outer.fields.find(({ type }) => type.resolved().name === "location");
  const [inner] = holder.type.resolved().fields;
  project.rename(`item_value.item->next->${holder.name}.${inner.name}`, "deep");
  expect(inner.name).toBe("deep");
});

test.each([
  ["item_value", "item_quantity", "the function item_quantity, at 0x"],
  ["item_value", "item-quantity", 'C prints "item-quantity" as item_quantity'],
  ["item_value", "statistics", "the variable statistics"],
  ["statistics", "printf", "the import printf"],
  ["statistics", "size_t", "the typedef size_t"],
  ["statistics", "argv", "a parameter of main"],
  ["struct item", "supplier", "the struct supplier"],
  ["item.price", "next", "the field next of the struct item"],
  ["item.price", "_padding_4", "no field covers"],
  ["main.argc", "argv", "parameter 2 of main"],
  ["main.argc", "item_value", "the function item_value"],
  ["main.argc", "while", "reserved in C"],
  ["main", "!?", "no letter or digit"],
])("%s cannot be named %s", (target, name, message) => {
  const { project, text } = analysed();
  expect(() => project.rename(target, name)).toThrow(message);
  expect(project.model.toYaml()).toBe(text());
});

test("the entries of enums are targets, and hold their names", () => {
  const { project } = analysed();
  project.declare("enum shade { LIGHT, DARK };");
  project.rename("DARK", "DIM");
  expect(() => project.rename("main", "DIM")).toThrow("an entry of the enum shade");
  expect(() => project.rename("shade.LIGHT", "main")).toThrow("the function main");
});

describe("a batch", () => {
  const LINES = [
    "# Names first.",
    "rename item_value worth  # and a remark",
    "",
    `\tcomment worth 'It'\\''s '"\\"#1\\""`,
    "retype worth.item \\",
    "  'struct item *'",
  ];

  test.each([
    ["\n", ""],
    ["\r\n", "\uFEFF"],
  ])("reads lines as a shell does", (end, mark) => {
    const { output, open } = analysed();
    osteon(["edit", output, "batch"], { input: mark + LINES.join(end) });
    expect(code(open(), "worth")).toContain(`/* It's "#1" */\ndouble worth(struct item *item)`);
  });

  test.each([
    ["rename nothing x", 'line 7: there is no function or type or variable or import named "nothing"'],
    ["renam main x", 'line 7: there is no operation "renam"'],
    ["comment main two words", "line 7: usage: comment <target> <text>; put quotes"],
    ["comment main 'open", "line 7: the quote ' is never closed"],
    ["retype worth.return void", "line 7: the code of worth contradicts"],
  ])("changes nothing if it ends in: %s", (last, message) => {
    const { project, text } = analysed();
    expect(() => project.batch([...LINES, last, "comment main fine"].join("\n"))).toThrow(message);
    expect(project.model.toYaml()).toBe(text());
  });

  test("names its file, and analyses once for all that it defines and removes", () => {
    const { project, output, open } = analysed(STRIPPED);
    const [first, second] = project.model.functions.filter(({ name }) => name === "").slice(-2);
    const folder = scratch({
      remove: `remove ${first.entry}\nremove ${second.entry}`,
      define: `define ${first.entry} one\ndefine ${second.entry} two`,
      wrong: "\nsplit main",
    });
    osteon(["edit", output, "batch", join(folder, "remove")]);
    expect(open().model.functions.has(second.entry)).toBe(false);
    osteon(["edit", output, "batch", join(folder, "define")]);
    expect(open().model.functions.named("two").codeRanges.toJSON()).toHaveLength(second.codeRanges.length);
    expect(attemptOsteon(["edit", output, "batch", join(folder, "wrong")]).stderr).toContain(
      "wrong, line 2: only a pointer",
    );
  });
});
