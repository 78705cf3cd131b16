// What stripped code looks like once its layouts are recovered and its accesses rewritten.
import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../../../src/project/index.ts";
import { readText } from "../../../src/support/files.ts";
import { packagePath } from "../../../src/support/package-path.ts";
import { compile } from "../../support/programs.ts";

const SOURCE = readText(packagePath("test/decompile/access/fixtures/patterns.c"));
const BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => [compiler, level]),
);

describe.each(BUILDS)("%s %s", (compiler, level) => {
  let project: Project;
  let model: Project["model"];
  beforeAll(async () => {
    project = await Project.open(compile(SOURCE, { compiler, flags: [level, "-shared", "-fPIC", "-s"] }));
    model = project.model;
  });
  const code = (name) => model.functions.named(name).decompile().text;
  const header = (name) => model.functions.named(name).header().text;
  /** The first struct that the function mentions, its result's aside. */
  const struct = (name) =>
    /\bstruct_[0-9a-f]+/.exec(code(name).slice(code(name).indexOf("(")))?.[0] ?? `none in ${name}`;
  const sizeOf = (name) => model.functions.named(name).prototype.resolved().returnType.pointeeType.byteSize();

  test("one struct on the stack and on the heap", () => {
    expect([struct("span_on_stack"), struct("span_on_heap")]).toEqual([
      struct("span_length"),
      struct("span_length"),
    ]);
    expect(code("span_on_stack")).toContain(".field_10 = ");
  });

  test("two allocations through one wrapper", () => {
    expect([sizeOf("new_small"), sizeOf("new_large")]).toEqual([16n, 40n]);
    expect(code("new_large")).toContain("->field_20 = 3;");
  });

  test("unrelated structs passed to free", () => {
    expect(struct("drop_apple")).not.toBe(struct("drop_pear"));
    expect(code("drop_pear")).toContain("a1->field_4");
  });

  test("a member whose address only goes to a call", () =>
    expect(code("channel_init")).toContain("queue_init(&a1->field_10);"));

  test("a callee that only passes its pointer on", () => expect(struct("forward")).toBe(struct("post")));

  test("recursive types", () => {
    const links = (name) => header(name).split(`\n  ${struct(name)} *`).length - 1;
    expect([links("last"), links("tree_sum")]).toEqual([1, 2]);
  });

  test("a global pointer", () => {
    expect(code("session_open")).toContain("->field_0 = 4;");
    expect(code("session_state")).toMatch(/return data_\w+->field_8;/);
  });

  test("a global struct", () => expect(code("settings_set")).toMatch(/data_\w+\.field_8 = a2;/));

  test("a global array of structs", () => expect(code("table_b")).toMatch(/return data_\w+\[a1\]\.field_8;/));

  test("an array after other fields", () => expect(code("vector_at")).toContain("return a1->field_c[a2];"));

  test("container_of", () =>
    expect(code("link_key")).toContain(`container_of(a1, ${struct("item_key")}, field_10)->field_0`));

  test("the previous element", () =>
    expect(code("previous_second")).toMatch(/return \w+\[(a2 )?- ?1\]\.field_4;/));

  test("neighbouring fields in one move", () => {
    expect(code("range_clear")).toMatch(/(\w+)->field_0 = NULL;\n {2}\1->field_8 = NULL;/);
    expect(code("range_copy")).toMatch(/->field_0 = \w+->field_0;\n.*->field_8 = \w+->field_8;/);
    expect(header("range_copy")).not.toContain("union");
  });

  test("a base at offset 0 of two others", () => {
    expect(new Set(["shape_id", "circle_use", "label_use"].map(struct)).size).toBe(3);
    expect(code("label_use")).toContain("shape_id(&a1->field_0)");
  });

  test("a function pointer in a field", () =>
    expect(code("map_slot")).toContain("a1->field_8(a2, a1->field_0"));

  test("a double and a signed short", () => {
    expect(header("sample_next")).toContain("  double field_8;\n  int16_t field_10;");
    expect(code("sample_next")).not.toMatch(/\((double|int\w*)\)|bit_cast/);
  });

  test("three sibling arrays", () => {
    expect(header("columns_add")).toMatch(/field_0\[64\];\n.* field_100\[64\];\n.* field_200\[/);
    expect(code("columns_add")).not.toContain("(char *)");
  });

  test("a tagged union", () =>
    expect(new Set(code("variant_value").match(/a1->field_8\.member_\d/g)).size).toBe(3));

  test("with their types declared: container_of, and the union member that fits", () => {
    project.declare(`${SOURCE.match(/^struct (link|item|variant) \{.*/gm).join("\n")}
      long link_key(struct link *link); double variant_value(struct variant *v);`);
    expect(code("link_key")).toContain("container_of(link, struct item, link)->key");
    for (const member of ["real", "text", "number"])
      expect(code("variant_value")).toContain(`v->as.${member}`);
  });
});
