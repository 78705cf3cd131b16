// An edit follows the code, whatever IDs and nesting a new analysis has.
import { describe, expect, test } from "vitest";
import { Binary, StructDefinition, StructField } from "../../generated/typescript/model.ts";
import { definedAs, pointerTo, primitive } from "../../mixins/base/types.ts";
import { Follower } from "../../src/project/follow/follower.ts";
import { UserEdits } from "../../src/project/history/user-edits.ts";
import { analysed, codeOf, editedPaths, STRIPPED, structNamed, withNames } from "./support.ts";

const namesIn = (project, ...functions) =>
  codeOf(project, ...functions).match(/->(after|price|first|trader)\b(?!\.)/g);
const OTHERS = ["0x1690", "0x15a0", "0x1710", "0x14e0"];

describe("after another edit and an analysis, names are where they were", () => {
  test.each([
    ["the struct's first user is retyped", (project) => project.retype("0x1370.a1", "void *")],
    ["its first user is split off", (project) => project.split("0x1370.a1")],
    ["its first user is removed", (project) => project.remove("0x1370")],
    [
      "a function gets its true prototype",
      (project) =>
        project.retype(
          "0x1450",
          "struct item *(struct shop *, const char *, int, struct supplier *, double)",
        ),
    ],
    [
      "one user gets a declared struct",
      (project) => {
        project.declare("struct header { int id; };");
        project.retype("0x1550.a1", "struct header *");
      },
    ],
  ])("%s", (_, edit) => {
    const { project, open, text, warnings } = withNames();
    const before = namesIn(project, ...OTHERS);
    edit(project);
    project.analyze();
    expect(namesIn(open(), ...OTHERS)).toEqual(before);
    expect(warnings).toEqual([]);
    const once = text();
    open().analyze();
    expect(text()).toBe(once);
  });
});

test("names alone change nothing else in an analysis", () => {
  const { open, text } = withNames();
  const before = open().model;
  open().analyze();
  expect(before.diff(Binary.fromYaml(text())).changes).toEqual([]);
});

test("a declared struct spreads, and goes when its declaration does", () => {
  const { project } = analysed(STRIPPED);
  project.declare("struct seller { short rating; char *name; int days; };");
  project.retype("0x1450.a4", "struct seller *");
  project.analyze();
  expect(codeOf(project, "0x1370")).toContain("->days");
  project.retype("0x1450.a4", "void *");
  project.analyze();
  expect(codeOf(project, "0x1370")).not.toContain("->days");
});

test.each([
  ["retyped", (project) => project.retype("0x1450.a4", "void *")],
  ["split off", (project) => project.split("0x1450.a4")],
  ["removed", (project) => project.remove("0x1450")],
  [
    "given another declared struct",
    (project) => {
      project.declare("struct buyer { short rank; char *title; int weeks; };");
      project.retype("0x1450.a4", "struct buyer *");
    },
  ],
])("a name given in a declared struct stays where that spread, when its source is %s", (_, edit) => {
  const { project, open, text } = analysed(STRIPPED);
  project.declare("struct seller { short rating; char *name; int days; };");
  project.retype("0x1450.a4", "struct seller *");
  project.analyze();
  project.rename("seller.days", "delay");
  project.commit();
  edit(project);
  project.analyze();
  expect(codeOf(open(), "0x1370")).toContain("->delay");
  const once = text();
  open().analyze();
  expect(text()).toBe(once);
});

test("a layout step lasts until it runs again", () => {
  const { project, again } = analysed(STRIPPED);
  const step = (size) => ({
    name: "grow",
    after: "nest-members",
    run(graph) {
      if (size) graph.nodes.find(({ uses }) => uses.includes("0x1450(3)")).size = size;
      return size > 0;
    },
  });
  const sizeIn = ({ model }) =>
    model.functionAt(0x1450).prototype.definition.arguments[3].type.pointeeType.byteSize();
  const recovered = sizeIn(project);
  expect(sizeIn(again({ steps: [step(64)] }))).toBe(64n);
  expect(sizeIn(again())).toBe(64n);
  const last = again({ steps: [step(0)] });
  expect([sizeIn(last), editedPaths(last)]).toEqual([recovered, []]);
});

describe("under an analysis that sees the structs otherwise", () => {
  const parameter = (model, address, index = 0) =>
    model.functionAt(address).prototype.definition.arguments[index];
  const structAt = (model, address, index) => parameter(model, address, index).type.pointeeType.definition;

  /** Carries the names onto a new analysis that `redesign` has changed, and gives the project with the result. */
  function carried(redesign) {
    const { project } = withNames();
    const fresh = analysed(STRIPPED).project;
    const before = namesIn(project);
    redesign(fresh.model);
    const edits = UserEdits.fromStored(project.model.history.edits).readValues(project.model);
    expect(new Follower(project.model, edits).follow(fresh.model, edits)).toEqual([]);
    expect(namesIn(fresh)).toEqual(before);
    return fresh;
  }

  test("with other IDs, swapped among them", () => {
    carried((model) => {
      const structs = [structAt(model, 0x1370), structAt(model, 0x1450), structAt(model, 0x1450, 3)];
      const ids = structs.map(({ id }) => id);
      for (const struct of structs) struct.id += 1n;
      for (const [index, struct] of structs.entries()) struct.id = ids[(index + 1) % 3];
    });
  });

  test("split in two, of which one has a new field", () => {
    const { model } = carried((fresh) => {
      const fields = [new StructField({ offset: 4n, type: primitive("Float", 4) })];
      const half = fresh.typeDefinitions.add(
        new StructDefinition({ id: 7n, origin: "Inferred", size: 8n, fields }),
      );
      parameter(fresh, 0x15a0).type = pointerTo(definedAs(half), 8);
    });
    expect(structNamed(model, "item").fields.get(4n).type.primitiveKind).toBe("Float");
    expect(model.definition(7n)).toBeUndefined();
  });

  test("with no type for a variable that a symbol names", () => {
    const [{ model }, fresh] = [withNames().project, analysed(STRIPPED).project.model];
    for (const each of [model, fresh])
      Object.assign(each.globalAt(0x4048), { name: "current", origin: "DebugInfo", type: undefined });
    model.globalAt(0x4048).type = pointerTo(definedAs(structNamed(model, "item")), 8);
    const edits = UserEdits.fromStored(model.history.edits).readValues(model);
    new Follower(model, edits).follow(fresh, edits);
    expect(fresh.globalAt(0x4048).type.pointeeType.definition.name).toBe("item");
  });

  test("folded into one", () => {
    const { model } = carried((fresh) => {
      const item = structAt(fresh, 0x1370);
      for (const address of [0x1450, 0x14e0, 0x1630, 0x1690, 0x1710])
        parameter(fresh, address).type = pointerTo(definedAs(item), 8);
    });
    expect([structAt(model, 0x1690).name, structAt(model, 0x1370).name]).toEqual(["shop", "item"]);
  });

  test("with its first bytes in a nested struct", () => {
    const { model } = carried((fresh) => {
      const shop = structAt(fresh, 0x1450);
      const fields = shop.fields.filter(({ offset }) => offset < 16n);
      const head = fresh.typeDefinitions.add(
        new StructDefinition({ id: 7n, origin: "Inferred", size: 16n, fields }),
      );
      for (const { offset } of fields) shop.fields.delete(offset);
      shop.fields.add(new StructField({ offset: 0n, type: definedAs(head) }));
    });
    expect(structNamed(model, "shop").fields.map(({ offset }) => offset)).toContain(8n);
  });
});

test("a merge that would burst the struct around one of the two is refused, and changes nothing", () => {
  const { project } = withNames();
  const inner = structNamed(project.model, "item").fields.get(0x30n).type.definition;
  const before = project.model.clone();
  expect(() => project.merge("supplier", inner)).toThrow("that would break the model");
  expect(before.equals(project.model)).toBe(true);
  project.commit();
});
