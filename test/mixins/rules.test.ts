import { describe, expect, test } from "vitest";
import {
  Argument,
  Binary,
  BitField,
  CABIFunctionDefinition,
  EnumDefinition,
  EnumEntry,
  Function,
  PointerType,
  Segment,
  StructDefinition,
  StructField,
  TypedefDefinition,
  UnionDefinition,
  UnionField,
} from "../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive, stableId } from "../../mixins/base/types.ts";

const int = primitive("Signed", 4);
const field = (offset, type, more = {}) => new StructField({ offset: BigInt(offset), type, ...more });
const bits = (bitOffset, bitSize, type = int) =>
  new BitField({ bitOffset: BigInt(bitOffset), bitSize, type });
const struct = (size, fields, more = {}) =>
  new StructDefinition({ id: 1n, size: BigInt(size), fields, ...more });
const messages = (init) => new Binary(init).verify().map(({ message }) => message);

describe("verify", () => {
  const code = new Segment({ startAddress: "0x1000:Generic64", virtualSize: 16n, isExecutable: true });

  test.each([
    [struct(8, [field(0, int), field(2, int)]), "overlaps"],
    [struct(2, [field(0, int)]), "does not fit"],
    [struct(4, [field(0, undefined)]), "a type is needed"],
    [struct(4, [field(0, primitive("Void", 0))]), "cannot be void"],
    [struct(4, [field(0, primitive("Signed", 3))]), "not 3"],
    [struct(8, [field(0, new PointerType({ pointerSize: 8 }))]), "needs a type to point to"],
    [struct(8, [field(0, int)], { bitFields: [bits(31, 2)] }), "overlaps"],
    [struct(8, [], { bitFields: [bits(0, 33)] }), "1 to 32 bits"],
    [struct(8, [], { bitFields: [bits(0, 3, primitive("Float", 4))] }), "must be an integer"],
    [struct(8, [], { isIncomplete: true }), "no size and no fields"],
    [struct(8, [], { alignment: 3 }), "power of two"],
    [
      new EnumDefinition({
        underlyingType: primitive("Unsigned", 1),
        entries: [new EnumEntry({ value: -1n })],
      }),
      "does not fit",
    ],
    [
      new CABIFunctionDefinition({ arguments: [new Argument({ index: 1, type: int })] }),
      "argument 0 is missing",
    ],
    [new CABIFunctionDefinition({ returnType: arrayOf(int, 2) }), "cannot be an array"],
  ])("finds the fault of definition %#", (definition, message) => {
    expect(messages({ typeDefinitions: [definition] })).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    [
      { segments: [code, new Segment({ startAddress: "0x1008:Generic64", virtualSize: 16n })] },
      "overlaps the segment",
    ],
    [
      { segments: [code], functions: [new Function({ entry: "0x2000:Code_x86_64" })] },
      "not in an executable segment",
    ],
    [
      { functions: [new Function({ entry: "0x2000:Code_x86_64", prototype: int })] },
      "CABIFunctionDefinition",
    ],
  ])("finds the fault of model %#", (init, message) => {
    expect(messages(init)).toEqual([expect.stringContaining(message)]);
  });

  test("a type may reach itself only through a pointer and a record", () => {
    const model = new Binary();
    const node = model.typeDefinitions.add(struct(8, []));
    const next = node.fields.add(field(0, pointerTo(definedAs(node), 8)));
    expect(model.verify()).toEqual([]);
    next.type = definedAs(node);
    expect(model.verify()[0].message).toContain("contains itself");

    next.type = int;
    const alias = model.typeDefinitions.add(new TypedefDefinition({ id: 2n }));
    alias.underlyingType = pointerTo(definedAs(alias), 8);
    expect(model.verify()[0].message).toContain("in terms of itself");
    alias.underlyingType = definedAs(alias);
    expect(alias.resolved()).toBeUndefined();
  });
});

describe("sizes", () => {
  test("members and holes", () => {
    const padded = struct(24, [field(0, primitive("Char", 1)), field(8, arrayOf(int, 2))], {
      bitFields: [bits(32, 9)],
    });
    expect(padded.members().map(({ bitOffset }) => bitOffset)).toEqual([0n, 32n, 64n]);
    expect(padded.holes().map(({ offset, size }) => [offset, size])).toEqual([
      [1n, 3n],
      [6n, 2n],
      [16n, 8n],
    ]);
  });

  test("a chain of 20,000 unions that each hold the last one twice has a size", () => {
    const model = new Binary();
    let type = arrayOf(int, 3);
    for (let id = 1n; id <= 20_000n; id++) {
      const fields = [0, 1].map((index) => new UnionField({ index, type }));
      type = definedAs(model.typeDefinitions.add(new UnionDefinition({ id, fields })));
    }
    expect(type.byteSize()).toBe(12n);
  });

  test("an ID follows its anchor, and is free", () => {
    const model = new Binary();
    const id = stableId(model, "anchor");
    expect(stableId(new Binary(), "anchor")).toBe(id);
    model.typeDefinitions.add(struct(0, [], { id }));
    expect(stableId(model, "anchor")).not.toBe(id);
  });
});
