import { describe, expect, test } from "vitest";
import { analysed, STRIPPED, structNamed } from "./support.ts";

/** Makes an edit, and gives the project as two further analyses leave it. */
function afterAnalysing(edit, example) {
  const { project, again, warnings } = analysed(example);
  edit(project);
  project.commit();
  again();
  const result = again();
  expect(warnings).toEqual([]);
  return result;
}
const code = (project, name) => project.getArtifact("decompile", [name]).text;

describe("edits last, and show in the C", () => {
  test("names and comments of every kind of thing", () => {
    const project = afterAnalysing((edited) => {
      edited.rename("item->price", "cost");
      edited.rename("struct item", "article");
      edited.rename("item_value.item", "goods");
      edited.comment("item_value", "What it is worth. */");
      edited.rename("item_value", "worth");
      edited.rename("statistics.lookups", "searches");
    });
    expect(code(project, "worth")).toMatch(
      /What it is worth.*double worth\(const struct article \*goods\).*goods->cost/s,
    );
    expect(code(project, "item_quantity")).toContain("*item)");
    expect(code(project, "inventory_find")).toContain("statistics.searches");
  });

  test("a local, and a statement", () => {
    const project = afterAnalysing((edited) => {
      const [, local] = /\* ?(\w+) = calloc/.exec(code(edited, "allocate"));
      edited.rename(`allocate.${local}`, "block");
      edited.retype("allocate.block", "unsigned char *");
      const listing = edited.getArtifact("decompile", ["allocate"], { addresses: true }).text;
      edited.comment(`0x${/([0-9a-f]{4}).*exit\(/.exec(listing)[1]}`, "Gives up.");
    });
    expect(code(project, "allocate")).toMatch(/uint8_t \*block = calloc.*Gives up\..*exit\(1\)/s);
  });

  test("a function that is removed, and defined again", () => {
    const { project, again } = analysed(STRIPPED);
    const { address } = project.model.functions.named("main");
    project.remove("main");
    project.analyze();
    expect(again().model.functionAt(address)).toBeUndefined();
    project.revert();
    project.define(address, "start");
    project.analyze();
    expect(code(again(), "start")).toContain("return");
  });

  test("a parameter that is split off, and merged again", () => {
    const split = (project) => project.rename(project.split("item_value.item"), "priced");
    expect(code(afterAnalysing(split), "item_value")).toContain("struct priced *item");
    const merged = afterAnalysing((project) => {
      split(project);
      project.merge("item", "priced");
    });
    expect(code(merged, "item_value")).toContain("struct item *item");
    expect(structNamed(merged.model, "priced")).toBeUndefined();
  });
});

test.each([
  [(project) => project.rename("item.prize", "x"), 'item has no "prize"; did you mean "price"?'],
  [(project) => project.rename("item_valu", "x"), 'did you mean "item_value"?'],
  [(project) => project.rename("printf", "x"), "is an import"],
  [(project) => project.retype("item.id", "char[12]"), 'would cover "next"'],
  [(project) => project.retype("main", "int"), "a function's type is a prototype"],
  [(project) => project.retype("item.id", "struct"), 'in the type "struct"'],
  [(project) => project.define("0x10"), "not in executable memory"],
  [(project) => project.remove("supplier"), "still used"],
  [(project) => project.merge("item", "location"), "holds the other"],
  [(project) => project.merge("item", "supplier"), "are at one place"],
  [(project) => project.split("main.argc"), "only a pointer to a struct"],
])("a wrong edit is refused (%#)", (edit, message) => {
  const { project, text } = analysed();
  expect(() => edit(project)).toThrow(message);
  expect(project.model.toYaml()).toBe(text());
});
