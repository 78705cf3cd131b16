import { expect, test } from "vitest";
import { MICROSOFT_X64 } from "../../src/abi/microsoft-x64.ts";
import { unnameableArguments } from "../../src/abi/passed-places.ts";
import { formatPlace } from "../../src/abi/place.ts";
import { SYSTEM_V } from "../../src/abi/system-v-x64.ts";

/** A naturally aligned struct of scalars such as `i4`, `f8` and `x16`. */
function shape(text) {
  let [size, alignment] = [0, 1];
  const scalars = text.split(" ").map((scalar) => {
    const bytes = Number(scalar.slice(1));
    const offset = Math.ceil(size / bytes) * bytes;
    [size, alignment] = [offset + bytes, Math.max(alignment, bytes)];
    return { offset, size: bytes, kind: { i: "integer", f: "float", x: "x87" }[scalar[0]] };
  });
  return {
    size: Math.ceil(size / alignment) * alignment,
    alignment,
    scalars,
    form: scalars.length > 1 ? "record" : "number",
  };
}

const spell = (parts) => parts.map(({ place }) => formatPlace(place)).join(" ");

test("passes the ABI's own example", () => {
  const types = ["i4", "i4", "i4 i4 f8", "i4", "i4", "x16", "f8", "f8", "i4", "i4", "i4"];
  expect(SYSTEM_V.assign(types.map(shape), undefined).arguments.map(spell)).toEqual([
    ...["rdi:4", "rsi:4", "rdx:8 xmm0:8", "rcx:4", "r8:4", "stack+0:10"],
    ...["xmm1:8", "xmm2:8", "r9:4", "stack+16:4", "stack+24:4"],
  ]);
});

test("keeps a struct whole when the registers run out", () => {
  const types = [...Array(5).fill("i8"), "i8 i8", "i2"];
  expect(SYSTEM_V.assign(types.map(shape), undefined).arguments.slice(5).map(spell)).toEqual([
    "stack+0:8 stack+8:8",
    "r9:2",
  ]);
});

test.each([
  ["i1", "rax:1"],
  ["f4 f4 f4", "xmm0:8 xmm1:4"],
  ["f4 i4 f8", "rax:8 xmm0:8"],
  ["i16", "rax:8 rdx:8"],
  ["f16", "xmm0:16"],
  ["x16", "st0:10"],
])("returns %s in %s", (type, places) => {
  expect(spell(SYSTEM_V.assign([], shape(type)).result)).toBe(places);
});

test("returns a large struct through a hidden first argument", () => {
  const { arguments: parts, resultPointer } = SYSTEM_V.assign([shape("i4")], shape("i8 i8 i8"));
  expect([formatPlace(resultPointer.argument), spell(parts[0]), formatPlace(resultPointer.result)]).toEqual([
    "rdi:8",
    "rsi:4",
    "rax:8",
  ]);
});

test("returns two long doubles in memory, unless they are a complex number", () => {
  expect(SYSTEM_V.assign([], shape("x16 x16")).resultPointer).toBeDefined();
  expect(spell(SYSTEM_V.assign([], { ...shape("x16 x16"), form: "complex" }).result)).toBe("st0:10 st1:10");
});

test.each([
  ["f8 f8", false],
  ["i4 i8", false],
  ["f4 f8", true],
  ["f32", true],
])("whether compilers may differ on %s is %s", (type, isDisputed) => {
  expect(SYSTEM_V.assign([shape(type)], undefined).isDisputed).toBe(isDisputed);
});

test("Microsoft's convention gives each argument one position, whatever its kind", () => {
  const types = ["f8", "i4", "f4 f4", "i8 i8", "f4"];
  const { arguments: parts, byReference } = MICROSOFT_X64.assign(types.map(shape), shape("i8 i8"));
  expect(parts.map(spell)).toEqual(["xmm1:8", "r8:4", "r9:8", "stack+32:8", "stack+40:4"]);
  expect(byReference).toEqual([3]);
});

test("of two registers at one position, C names the integer", () => {
  const labels = ["rcx:8", "xmm0:8", "xmm1:8", "r8:8"];
  expect(unnameableArguments(labels, MICROSOFT_X64)).toEqual(["xmm0:8"]);
  expect(unnameableArguments(labels, SYSTEM_V)).toEqual([]);
});
