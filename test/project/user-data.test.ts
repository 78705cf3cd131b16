// Tags and metadata last like any edit.
import { describe, expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { analysed, STRIPPED, structNamed } from "./support.ts";

const structAt = ({ model }, address) =>
  model.functionAt(address).prototype.definition.arguments[0].type.pointeeType.definition;

const placesIn = (project) => {
  const { model } = project;
  const item = structAt(project, 0x1550);
  return [
    model,
    model.functionAt(0x1420),
    model.importedDynamicFunctions.named("free"),
    model.globalVariables[0],
    item,
    item.fields.get(0x40n),
  ];
};

const KINDS = {
  tags: { write: ({ tags }, word) => tags.add(word), read: ({ tags }) => [...tags] },
};

describe.each(Object.entries(KINDS))("%s", (_, { write, read }) => {
  test("stay on the same things when the struct's first user is retyped and all is analysed again", () => {
    const { project, open, warnings } = analysed(STRIPPED);
    for (const [index, place] of placesIn(project).entries()) write(place, `a/b-${index}`);
    project.commit();
    project.retype("0x1370.a1", "void *");
    project.analyze();
    expect(placesIn(open()).map(read)).toEqual([0, 1, 2, 3, 4, 5].map((index) => [`a/b-${index}`]));
    expect(warnings).toEqual([]);
  });

  test("of two writers are merged, and undone one by one", () => {
    const { project, open } = analysed();
    const other = open();
    const main = ({ model }) => model.functions.named("main");
    write(main(project), "ours");
    write(main(other), "theirs");
    project.commit();
    other.commit();
    expect(read(main(other))).toEqual(["ours", "theirs"]);
    other.undo();
    expect(read(main(other))).toEqual(["ours"]);
  });

  test("that another tool wrote last, and those of a step go when it no longer writes them", () => {
    const { again, editText } = analysed(STRIPPED);
    const step = (word) => ({ name: "mark", run: (model) => write(structAt({ model }, 0x1550), word) });
    again({ steps: [step("first")] });
    editText((text) => {
      const model = Binary.fromYaml(text);
      write(structAt({ model }, 0x1550), "Name");
      return model.toYaml();
    });
    expect(read(structAt(again({ steps: [step("second")] }), 0x1550))).toEqual(["Name", "second"]);
  });

  test("survive a new declaration and a merge of their struct, and keep a field from being covered", () => {
    const { project } = analysed(STRIPPED);
    const item = structAt(project, 0x1550);
    write(item.fields.get(0x40n), "price");
    project.rename(item, "item");
    expect(() => project.retype("item.0x38", "char[16]")).toThrow('would cover "field_40"');
    project.declare(
      "struct item { char head[64]; double price; long rest; }; struct twin { char head[64]; double price; };",
    );
    write(structNamed(project.model, "twin"), "twin");
    write(item.fields.get(0x40n), "second");
    const merged = project.merge("twin", "item");
    expect([merged, merged.fields.get(0x40n)].map(read)).toEqual([["twin"], ["price", "second"]]);
  });
});
