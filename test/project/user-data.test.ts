// Tags and metadata last like any edit.
import { describe, expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { relabelledSince } from "../../src/c/names/relabelled.ts";
import { revisionOf } from "../../src/tree/index.ts";
import { analysed, editedPaths, STRIPPED, structNamed } from "./support.ts";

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
  metadata: {
    write: ({ metadata }, word) => metadata.set(word, { Name: word, sizes: [1, 2n ** 64n] }),
    read: ({ metadata }) => Array.from(metadata.values(), ({ Name }) => Name),
  },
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

test("any value of metadata lasts, however it came about, and one that is deleted leaves no edit behind", () => {
  const values = ["", null, 0, false, [], {}, "0x10", 2n ** 70n, { "a: b": [null] }];
  const { project, open } = analysed(STRIPPED);
  const holders = ({ model }) => [model, model.functionAt(0x1420)];
  for (const shift of [0, 1]) {
    const expected = values.map((_, at) => [`${at}`, values[(at + shift) % values.length]]);
    for (const { metadata } of holders(project))
      for (const [key, value] of expected) metadata.set(key, value);
    project.commit();
    project.analyze();
    for (const { metadata } of holders(open())) expect([...metadata]).toEqual(expected);
  }
  for (const { metadata } of holders(project)) metadata.clear();
  project.commit();
  expect(editedPaths(project)).toEqual([]);
});

test("two writers who give one key different values are in conflict", () => {
  const { project, open } = analysed();
  const other = open();
  project.model.metadata.set("score", 1);
  other.model.metadata.set("score", 2);
  project.commit();
  expect(() => other.commit()).toThrow("/Metadata/score");
});

test("writing them counts as relabelling, which keeps the code that has been lifted", () => {
  const { model } = analysed().project;
  const fn = model.functions.named("main");
  for (const value of [1, 2]) {
    const mark = revisionOf(model);
    for (const each of [model, fn]) {
      each.tags.add(`${value}`);
      each.metadata.set("score", value);
    }
    expect(relabelledSince(model, mark)).toEqual([fn]);
  }
});
