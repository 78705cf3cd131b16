// The types that an index below 0x1000 spells: its low byte is the type, and the next may make it a pointer.
import type { PrimitiveKind } from "../../../generated/typescript/model.ts";
import { spellPointer, spellPrimitive, type TypeChain, VOID } from "../types/shape.ts";
import type { TypeIndex } from "./type-records.ts";

const CODES: readonly (readonly [PrimitiveKind, size: number, ...codes: number[]])[] = [
  ["Char", 1, 0x70],
  ["Signed", 1, 0x10, 0x68],
  ["Signed", 2, 0x11, 0x72],
  // The first is HRESULT.
  ["Signed", 4, 0x08, 0x12, 0x74],
  ["Signed", 8, 0x13, 0x76],
  ["Signed", 16, 0x14, 0x78],
  ["Unsigned", 1, 0x20, 0x69, 0x7c],
  ["Unsigned", 2, 0x21, 0x31, 0x71, 0x73, 0x7a],
  ["Unsigned", 4, 0x22, 0x32, 0x75, 0x7b],
  ["Unsigned", 8, 0x23, 0x33, 0x77],
  ["Unsigned", 16, 0x24, 0x79],
  ["Bool", 1, 0x30],
  ["Float", 2, 0x46],
  ["Float", 4, 0x40],
  ["Float", 8, 0x41],
  // clang gives mingw's `long double` either code, and it takes 16 bytes.
  ["Float", 16, 0x42, 0x43],
  ["Complex", 8, 0x50],
  ["Complex", 16, 0x51],
];

export interface BuiltInType {
  readonly spelling: TypeChain;
  readonly size: number;
}

const PRIMITIVES = new Map(
  CODES.flatMap(([kind, size, ...codes]) =>
    codes.map((code): [number, BuiltInType] => [code, { spelling: spellPrimitive(kind, size), size }]),
  ),
);

const WIDE_POINTER = 6;

export function builtInType(index: TypeIndex, pointerSize: number): BuiltInType {
  const primitive = PRIMITIVES.get(index & 0xff) ?? { spelling: VOID, size: 0 };
  const mode = index >> 8;
  if (mode === 0) return primitive;
  // `nullptr_t` is spelled as a 16-bit pointer.
  const size = mode === WIDE_POINTER ? 8 : mode === 1 ? pointerSize : 4;
  return { spelling: spellPointer(size, primitive.spelling), size };
}
