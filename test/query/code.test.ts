import { describe, expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";

const open = (name) => Project.openSync(packagePath("examples", name), { jobs: 1 });
const project = open("inventory");
const { model } = project;
const assign = model.functions.named("location_assign");

describe("code", () => {
  test("gives values their types, users and fields", () => {
    const code = assign.code();
    expect(code.parameters.map(({ name, type }) => `${type}|${name}`)[0]).toBe("struct location *|location");
    const stores = code.values.filter(({ opcode }) => opcode === "store");
    expect(stores.map(({ field }) => field.name)).toEqual(["shelf", "items_on_shelf", "position"]);
    for (const value of code.values)
      for (const operand of value.operands) expect(operand.users).toContain(value);
    expect(stores[0].function).toBe(assign);
    expect(() => Object.assign(stores[0], { opcode: "load" })).toThrow();
  });

  test("the tree has the text that decompile prints, and each call its own address and value", () => {
    for (const fn of model.functions) {
      const { root, nodes } = fn.syntax();
      expect(root.text).toBe(fn.decompile().text);
      expect(root.descendants).toHaveLength(nodes.length - 1);
      for (const node of nodes.filter(({ kind, entity }) => kind === "Call" && entity)) {
        expect(node.value.entity).toBe(node.entity);
        expect(node.address).toBe(node.value.address);
      }
    }
  });

  test("instructions are the bytes at their addresses", () => {
    const instructions = assign.instructions();
    expect(instructions.at(-1).flow).toBe("return");
    for (const { address, size, hex } of instructions) {
      expect(Buffer.from(model.read(address, size)).toString("hex")).toBe(hex);
      expect(model.functionContaining(address)).toBe(assign);
    }
    expect(assign.disassemble().data.Functions[0].Instructions).toHaveLength(instructions.length);
  });
});

describe("questions", () => {
  test("callers and callees agree with each other and with the calls", () => {
    for (const fn of model.functions)
      for (const callee of fn.callees()) expect(callee.callers()).toContain(fn);
    const calls = model.callsTo("printf");
    expect(calls.map(({ address }) => address)).toEqual(
      model.calls().flatMap(({ callee, address }) => (callee?.name === "printf" ? address : [])),
    );
    const [format] = calls[0].arguments;
    expect(model.readString(format.target)).toBe(format.string);
    expect(format.value.string).toBe(format.string);
    expect(model.referencesToString(format.string).map((use) => use.function)).toContain(calls[0].caller);
    expect(model.callsTo("no_such_function")).toEqual([]);
  });

  test("xrefs takes a field, and a rename reaches it", () => {
    const field = model.typeDefinitions.named("location").fields.named("position");
    const writes = field.uses().filter(({ kind }) => kind === "Write");
    expect(writes.map((use) => use.function)).toContain(assign);
    project.rename(field, "slot");
    const rows = project.getArtifact("xrefs", ["location.slot"]).data;
    expect(rows.filter(({ kind, to }) => kind === "write" && to === "location.slot")).toHaveLength(
      writes.length,
    );
    project.revert();
  });

  test("flows take a value of code(), unless an edit has since changed that code", () => {
    const { values, parameters } = assign.code();
    const stored = values.find(({ opcode }) => opcode === "store").operands[1];
    expect(model.flows([parameters[2]], [stored])).toHaveLength(1);
    const main = model.functions.named("main");
    const last = main.code().values.findLast(({ opcode }) => opcode === "call");
    model.functions.named("inventory_add").attributes.add("NoReturn");
    expect(() => model.flows([last], [stored])).toThrow("has changed");
    project.revert();
  });

  test("what cannot be answered is the user's error", () => {
    expect(() => model.read(0x7000000, 4)).toThrow("nothing is mapped at 0x7000000");
    expect(() => model.read(0, -1)).toThrow("a size must be");
    expect(() => model.referencesTo("location.nothing")).toThrow("nothing");
    expect(() => model.flows(model.callsTo("printf"), [])).toThrow("a source or a sink must be");
    expect(() => open("inventory-stripped").model.flows([model.callsTo("printf")[0].result], [])).toThrow(
      "not in",
    );
    expect(model.functionContaining(1)).toBeUndefined();
  });
});
