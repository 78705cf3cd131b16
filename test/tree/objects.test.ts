import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  Binary,
  DefinedType,
  Function as ModelFunction,
  PointerType,
  StructDefinition,
  StructField,
} from "../../generated/typescript/model.ts";
import {
  carryComments,
  changedSince,
  merge,
  pathOf,
  replaceAt,
  replaceContent,
  revisionOf,
} from "../../src/tree/index.ts";
import { World } from "./worlds.ts";

const entry = (number) => `0x${number.toString(16)}:Code_x86_64`;

function linkedList(id = 1n) {
  const node = new StructDefinition({ id, name: "node", size: 8n });
  const next = new PointerType({ pointerSize: 8, pointeeType: new DefinedType({ definition: node }) });
  node.fields.add(new StructField({ offset: 0n, name: "next", type: next }));
  return node;
}
const pointee = (struct) => struct.fields[0].type.pointeeType.definition;

describe("a keyed list", () => {
  test.each([5, 40])("of about %i elements agrees with a sorted map through any edits", (size) => {
    const edit = fc.tuple(
      fc.constantFrom("add", "delete", "rekey", "read"),
      fc.nat(2 * size),
      fc.nat(2 * size),
    );
    const agrees = (edits) => {
      const expected = new Set(Array.from({ length: size }, (_, at) => 2 * at));
      const { functions } = new Binary({
        functions: [...expected].map((at) => new ModelFunction({ entry: entry(at) })),
      });
      for (const [kind, at, other] of [...edits, ["read", 0, 0]]) {
        expect(functions.has(entry(at))).toBe(expected.has(at));
        if (kind === "add" && !expected.has(at))
          expected.add(Number(functions.add(new ModelFunction({ entry: entry(at) })).address));
        if (kind === "delete") expect(functions.delete(entry(at))).toBe(expected.delete(at));
        if (kind === "rekey" && !expected.has(other) && expected.delete(at)) {
          functions.get(entry(at)).entry = entry(other);
          expected.add(other);
        }
        if (kind === "read")
          expect(functions.map((fn) => fn.entry).join()).toBe(
            [...expected]
              .sort((a, b) => a - b)
              .map(entry)
              .join(),
          );
        expect(functions.length).toBe(expected.size);
      }
    };
    fc.assert(fc.property(fc.array(edit, { minLength: 20 }), agrees), {
      seed: 1,
      numRuns: 100,
    });
  });

  test("stays in order through thousands of edits with no read between them", () => {
    const { functions } = new Binary();
    for (let at = 0; at < 3001; at++) functions.add(new ModelFunction({ entry: entry((at * 7) % 3001) }));
    for (let at = 0; at < 3001; at += 2) functions.delete(entry(at));
    expect(functions.map((fn) => fn.entry)).toEqual(
      Array.from({ length: 1500 }, (_, at) => entry(2 * at + 1)),
    );
  });

  test("can be edited by the loop that walks it", () => {
    const { importedLibraries: list } = new Binary({ importedLibraries: ["a", "b", "c"] });
    for (const name of list) {
      list.delete(name);
      list.add(`${name}x`);
    }
    expect([...list]).toEqual(["ax", "bx", "cx"]);
  });

  test("keeps its own elements when it is given some of them back", () => {
    const model = new Binary({ typeDefinitions: [linkedList(1n), linkedList(2n)] });
    const [, second] = model.typeDefinitions;
    model.typeDefinitions = model.typeDefinitions.filter(({ id }) => id === 2n);
    expect(model.typeDefinitions[0]).toBe(second);
    expect(() => Object.assign(model, { typeDefinitions: [linkedList(3n), linkedList(3n)] })).toThrow(
      "is taken",
    );
    expect(model.typeDefinitions.slice()).toEqual([second]);
  });

  test("refuses writes by position, and a key with too few parts", () => {
    const model = new Binary();
    expect(() => Object.assign(model.functions, { 0: new ModelFunction() })).toThrow("use add and delete");
    expect(() => model.segments.get("0x0:Generic64")).toThrow("its keys have 2 parts");
  });
});

describe("a reference", () => {
  test("gives its target before it is in a model, and the copy's own after a clone", () => {
    const node = linkedList();
    expect(pointee(node)).toBe(node);
    const copy = new Binary({ typeDefinitions: [node] }).clone();
    expect(pointee(copy.typeDefinitions[0])).toBe(copy.typeDefinitions[0]);
    expect(pointee(node)).toBe(node);
  });

  test("that is copied into another model points into that model", () => {
    const [source, target] = [new Binary({ typeDefinitions: [linkedList()] }), new Binary()];
    const copy = target.typeDefinitions.add(source.typeDefinitions[0]);
    expect(copy).not.toBe(source.typeDefinitions[0]);
    source.typeDefinitions[0].id = 9n;
    expect(pointee(copy)).toBe(copy);
  });

  test("to a definition that has no ID yet waits for it", () => {
    const model = new Binary({ typeDefinitions: [linkedList(0n)] });
    const frame = new StructDefinition({ name: "frame" });
    const fn = model.functions.add(
      new ModelFunction({ entry: entry(1), stackFrameType: new DefinedType({ definition: frame }) }),
    );
    expect(model.verify().map(({ path }) => path)).toContain(`${pathOf(fn)}/StackFrameType/Definition`);
    model.typeDefinitions.add(frame);
    expect(fn.toData().StackFrameType.Definition).toBe("/TypeDefinitions/1-StructDefinition");
  });

  test("follows the replacement of its target through a key edit", () => {
    const model = new Binary({ typeDefinitions: [linkedList()] });
    const type = new DefinedType({ definition: model.typeDefinitions[0] });
    model.functions.add(new ModelFunction({ entry: entry(1), stackFrameType: type }));
    model.typeDefinitions.delete(1n);
    const replacement = model.typeDefinitions.add(linkedList());
    replacement.id = 2n;
    expect(type.definition).toBe(replacement);
  });
});

test("a constructor names a misspelt field, and an assignment names its place", () => {
  expect(() => new StructField({ ofset: 1n })).toThrow('there is no field "ofset"; did you mean "offset"?');
  const model = new Binary({ typeDefinitions: [linkedList()] });
  expect(() => Object.assign(model.typeDefinitions[0], { size: 2 ** 60 })).toThrow(
    "/TypeDefinitions/1-StructDefinition/Size: the number",
  );
  expect(() => new ModelFunction().signature.arguments.push("rdi:8")).toThrow(TypeError);
});

test("replacing a model's content keeps its objects, and marks only what differs", () => {
  const model = new Binary({ typeDefinitions: [linkedList(1n), linkedList(2n)] });
  const [stored, second] = [model.clone(), model.typeDefinitions[1]];
  second.fields[0].name = "edited";
  const mark = revisionOf(model);
  replaceContent(model, stored);
  expect(second.fields[0].name).toBe("next");
  expect(changedSince(model, mark).entities.map(pathOf)).toEqual([pathOf(second)]);
  expect(changedSince(model, mark).attributes).toEqual(new Set(["Name"]));
});

test("objects print their class and content", () => {
  expect(inspect(new StructField({ offset: 8n, name: "x" }))).toBe("StructField { offset: 8n, name: 'x' }");
  expect(inspect(linkedList().fields[0].type.pointeeType, { breakLength: 200 })).toBe(
    "DefinedType { definition: '/TypeDefinitions/1-StructDefinition' }",
  );
});

test("a keyed list has every method of an array that only reads, with the same results", () => {
  const list = World.fromData({ Tags: ["b", "a", "c"] }).get("/Tags");
  const [isLate, glue] = [(tag) => tag > "a", (all, tag) => all + tag];
  const calls = {
    ...Object.fromEntries(["at", "slice", "toSpliced"].map((name) => [name, [1]])),
    ...Object.fromEntries(
      ["concat", "includes", "indexOf", "join", "lastIndexOf"].map((name) => [name, ["b"]]),
    ),
    ...Object.fromEntries(
      ["entries", "flat", "keys", "toReversed", "toSorted", "toString", "values"].map((name) => [name, []]),
    ),
    reduce: [glue],
    reduceRight: [glue, "z"],
    with: [0, "z"],
  };
  const others =
    "constructor length copyWithin fill pop push reverse shift sort splice unshift toLocaleString";
  const listed = (result) => (result?.next ? [...result] : result);
  for (const name of Object.getOwnPropertyNames(Array.prototype).filter(
    (each) => !others.split(" ").includes(each),
  )) {
    const parameters = Object.hasOwn(calls, name) ? calls[name] : [isLate];
    expect(listed(list[name](...parameters)), name).toEqual(listed(["a", "b", "c"][name](...parameters)));
  }
});

test("a key too long for a plain YAML key reads back", () => {
  const key = "k".repeat(1100);
  const model = World.fromData({ Notes: { [key]: [{ [key]: 1, z: 2 }] }, Stock: { [key]: { Count: 1 } } });
  expect(World.fromYaml(model.toYaml()).toData()).toEqual(model.toData());
});

test("a map merges key by key, and keeps its comments", () => {
  const text = "Version: 1\nNotes:\n  a: 1 # one\n  b: 2 # two\nStock:\n  x:\n    Count: 1 # few\n";
  const [base, ours, theirs] = [0, 1, 2].map(() => World.fromYaml(text));
  ours.get("/Notes").set("a", [0]).set("c", false).delete("b");
  theirs.get("/Notes").set("c", 0).set("d", null);
  const { merged, conflicts } = merge(base, ours, theirs);
  expect(conflicts).toMatchObject([{ path: "/Notes/c", ours: false, theirs: 0 }]);
  expect(carryComments(merged, [text])).toBe(
    "Version: 1\nNotes:\n  a: # one\n    - 0\n  c: false\n  d: null\nStock:\n  x:\n    Count: 1 # few\n",
  );
});

test("a model that lacks what is required is not written, since it would not read back", () => {
  const model = new World();
  replaceAt(model, "/Board/Maker", { Name: "a" });
  expect(() => model.toYaml()).toThrow("/Board/Maker/Rating: it is required");
});
