// Ways of using memory that decompilers often get wrong, and the types that their stripped code must give.
import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { readText } from "../../src/support/files.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run } from "../support/programs.ts";
import { fieldOf, parameterOf, pointeeOf, prototypeOf, spans, spell } from "./support.ts";

const SOURCE = readText(packagePath("test/decompile/access/fixtures/patterns.c"));
const BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => [compiler, level]),
);

describe.each(BUILDS)("%s %s", (compiler, level) => {
  let model = null;
  beforeAll(async () => {
    ({ model } = await Project.open(compile(SOURCE, { compiler, flags: [level, "-shared", "-fPIC", "-s"] })));
  });
  const parameter = (name, index) => parameterOf(model, name, index);
  const result = (name) => pointeeOf(prototypeOf(model, name).returnType);
  const locals = (name) => model.functions.named(name).localVariables.map(({ type }) => type.resolved());
  const globals = () => model.globalVariables.flatMap(({ type }) => type?.resolved() ?? []);

  test("the model verifies, and its header compiles", () => {
    expect(model.verify()).toEqual([]);
    run("gcc", ["-fsyntax-only", "-Werror", "-x", "c", "-"], { input: model.header().text });
  });

  test("one struct on the stack and on the heap is one type", () => {
    const span = parameter("span_length");
    expect(spans(span)).toBe("0:8 8:8 16:4");
    expect(locals("span_on_stack")).toContain(span);
    expect(locals("span_on_heap").map(pointeeOf)).toContain(span);
  });

  test("two allocations through one wrapper are two types, of those sizes", () => {
    expect([result("new_small").size, result("new_large").size]).toEqual([16n, 40n]);
    expect(spell(result("xalloc"))).toBe("void");
  });

  test("unrelated structs that are passed to free stay apart", () => {
    expect([spans(parameter("drop_apple")), spans(parameter("drop_pear"))]).toEqual(["0:8 8:8", "0:4 4:2"]);
  });

  test("a member whose address only goes to a call has the callee's type", () => {
    expect(fieldOf(parameter("channel_init"), 16)).toBe(parameter("queue_init"));
  });

  test("a callee that only passes its pointer on has its caller's type", () => {
    expect(spans(parameter("forward"))).toBe("0:8 8:4");
    expect(parameter("forward")).toBe(parameter("post"));
  });

  test("a list and a tree are each one recursive type", () => {
    const [cell, tree] = [parameter("last"), parameter("tree_sum")];
    expect(pointeeOf(fieldOf(cell, 8))).toBe(cell);
    expect(pointeeOf(fieldOf(tree, 8))).toBe(tree);
    expect(pointeeOf(fieldOf(tree, 16))).toBe(tree);
  });

  test("a global pointer has the fields that two functions use", () => {
    const pointees = globals()
      .map(pointeeOf)
      .filter((type) => type?.kind === "StructDefinition");
    expect(pointees.map(spans)).toEqual(["0:8 8:4"]);
  });

  test("a global struct and a global array of structs", () => {
    expect(globals()).toContain(parameter("settings_sum"));
    const table = globals().find(
      ({ kind, elementType }) => kind === "ArrayType" && elementType.byteSize() === 16n,
    );
    expect([spans(table.elementType.resolved()), table.elementCount]).toEqual(["0:8 8:4", 16n]);
  });

  test("an array after other fields, whose length no code shows", () => {
    expect(spell(fieldOf(parameter("vector_at"), 12))).toBe("Signed4[0]");
  });

  test("three sibling arrays", () => {
    expect(spell(parameter("columns_add"))).toBe("{0:Signed4[64] 256:Signed4[64] 512:Signed4[64]}");
  });

  test("container_of leads from a member to the struct around it", () => {
    expect(parameter("link_key").kind).toBe("StructDefinition");
    expect(fieldOf(parameter("item_key"), 16)).toBe(parameter("link_key"));
  });

  test("the previous element has the same fields", () => {
    const row = parameter("previous_second");
    expect([spans(row), row.size]).toEqual(["0:4 4:4", 28n]);
  });

  test("neighbouring fields in one move stay apart, and make no union", () => {
    expect(spans(parameter("range_clear"))).toBe("0:8 8:8 16:8");
    expect(spell(parameter("range_copy", 1))).not.toContain("union");
  });

  test("a tagged union", () => {
    expect(spell(fieldOf(parameter("variant_value"), 8))).toBe("union{Char1* Float8 Signed4}");
  });

  test("a base at offset 0 of two others makes three types", () => {
    const [shape, circle, label] = ["shape_id", "circle_use", "label_use"].map((name) => parameter(name));
    expect(circle).not.toBe(label);
    expect(fieldOf(circle, 0)).toBe(shape);
    expect(fieldOf(label, 0)).toBe(shape);
  });

  test("a function pointer in a field has its prototype", () => {
    expect(spell(fieldOf(parameter("map_slot"), 8))).toMatch(/^fn\(Char1\* \w+8/);
  });

  test("a double and a signed short", () => {
    expect(spell(parameter("sample_next"))).toMatch(/ 8:Float8 16:Signed2}$/);
  });
});
