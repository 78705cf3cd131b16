import type { Type, TypeDefinition } from "../../generated/typescript/model.ts";
import { present } from "../support/errors.ts";
import type { Alignments } from "./alignment.ts";
import type { DataModel } from "./data-model.ts";

/** A number within a value. An `x87` one is a `long double`; a `float` may be a whole vector. */
export interface ScalarPart {
  readonly offset: number;
  readonly size: number;
  readonly kind: "integer" | "float" | "x87";
  /** A bit-field may lie at any offset. */
  readonly isBitField?: boolean;
  readonly isVector?: boolean;
}

/** All that a calling convention needs to know of a type. */
export interface ValueShape {
  readonly size: number;
  readonly alignment: number;
  /** Of a record, the strictest alignment of a member, where that is less than its own. */
  readonly memberAlignment?: number | undefined;
  /** They may be left out of a value that is too large for registers. */
  readonly scalars: readonly ScalarPart[];
  /** A pointer or an enum is a `number` too. */
  readonly form: "number" | "complex" | "vector" | "record";
  /** Whether it is or holds a union, in which an unnamed bit-field leaves no gap to show for it. */
  readonly hasUnion?: boolean;
  /** Whether it holds something that gcc and clang class differently, such as a `__float128`. */
  readonly isExotic?: boolean;
  /** Whether it holds an array of several elements. Of a large value, only its own members are looked at. */
  readonly hasArray?: boolean;
  /** Whether the whole is one decimal float. */
  readonly isDecimal?: boolean;
}

/** No convention passes more than this in registers. */
export const MAX_REGISTER_BYTES = 64;
const MAX_NESTING = 32;
const MAX_PARTS = 4096;

/** One level of a type, in whatever form types are at hand. */
export type Makeup<T> = { readonly size: number } & (
  | { readonly form: "number" | "complex"; readonly kind: ScalarPart["kind"]; readonly isDecimal?: boolean }
  | { readonly form: "vector" }
  | { readonly form: "array"; readonly element: T; readonly stride: number }
  | { readonly form: "record"; readonly members: readonly Member<T>[] }
);

interface Member<T> {
  readonly type: T;
  readonly bitOffset: number;
  /** 0 unless it is a bit-field. */
  readonly bitSize: number;
}

const SMALLEST_FLOAT_VECTOR = 8;

/** Flattens a type. `makeupOf` is asked about the whole and each part, and may give nothing to leave a part out. */
export function buildShape<T>(
  whole: T,
  alignment: number,
  makeupOf: (type: T, offset: number, depth: number) => Makeup<T> | undefined,
): ValueShape {
  const outer = present(makeupOf(whole, 0, 0), "the makeup of a value");
  if (outer.form === "number" && outer.size > 0 && outer.size <= MAX_REGISTER_BYTES) {
    const { size, kind, isDecimal = false } = outer;
    return {
      hasArray: false,
      size,
      alignment,
      scalars: [{ offset: 0, size, kind }],
      form: "number",
      isDecimal,
    };
  }
  const scalars: ScalarPart[] = [];
  const parts = outer.size > MAX_REGISTER_BYTES ? [] : [{ part: outer, offset: 0, depth: 0 }];
  for (const { part, offset, depth } of parts) {
    const { size } = part;
    const within = (type: T, at: number) => {
      const inner = makeupOf(type, offset + at, depth + 1);
      if (inner !== undefined) parts.push({ part: inner, offset: offset + at, depth: depth + 1 });
    };
    if (part.form === "record") {
      for (const { type, bitOffset, bitSize } of part.members)
        if (bitSize > 0) scalars.push(bitField(8 * offset + bitOffset, bitSize));
        else within(type, bitOffset / 8);
    } else if (part.form === "array") {
      for (let at = 0; part.stride > 0 && at < size; at += part.stride) within(part.element, at);
    } else if (part.form === "vector") {
      scalars.push({
        offset,
        size,
        kind: size < SMALLEST_FLOAT_VECTOR ? "integer" : "float",
        isVector: true,
      });
    } else {
      const step = part.form === "complex" ? size / 2 : size;
      for (let at = 0; at < size; at += step)
        scalars.push({ offset: offset + at, size: step, kind: part.kind });
    }
  }
  const isDecimal = outer.form === "number" && outer.isDecimal === true;
  const inner =
    parts.length === 0 && outer.form === "record"
      ? outer.members.map(({ type, bitOffset }) => makeupOf(type, bitOffset / 8, 1))
      : parts.map(({ part }) => part);
  return {
    hasArray: inner.some((part) => part?.form === "array" && part.size > part.stride),
    size: outer.size,
    alignment,
    scalars,
    form: outer.form === "array" ? "vector" : outer.form,
    isDecimal,
  };
}

/** The bytes that a bit-field touches. */
function bitField(firstBit: number, bits: number): ScalarPart {
  const offset = Math.floor(firstBit / 8);
  return { offset, size: Math.ceil((firstBit + bits) / 8) - offset, kind: "integer", isBitField: true };
}

/** Undefined for `void`, and for a type that is incomplete or unknown. An empty struct has the size 0. */
export function valueShapeOf(type: Type | undefined, alignments: Alignments): ValueShape | undefined {
  const resolved = type?.resolved();
  if (resolved === undefined) return undefined;
  if ("isIncomplete" in resolved ? resolved.isIncomplete : resolved.byteSize() === 0n) return undefined;
  let [hasUnion, isExotic, count] = [false, false, 0];
  // Compilers pass a type as the one beneath its typedefs, whatever alignment those ask for.
  const shape = buildShape(type, alignments.of(resolved), (each, offset, depth) => {
    const part = each?.resolved();
    if (part === undefined || depth > MAX_NESTING || ++count > MAX_PARTS) return undefined;
    hasUnion ||= part.kind === "UnionDefinition";
    // gcc looks only at the numbers in a misplaced member, and clang at the member.
    isExotic ||=
      offset % alignments.of(part) !== 0 || (depth > 0 && each?.isAtomic === true) || isDisputed(part);
    return makeupOf(part, alignments.dataModel);
  });
  const isRecord = resolved.kind === "StructDefinition" || resolved.kind === "UnionDefinition";
  const memberAlignment = isRecord ? Math.min(alignments.implied(resolved), shape.alignment) : undefined;
  return shape.size > MAX_REGISTER_BYTES
    ? shape
    : Object.assign(shape, { hasUnion, isExotic, memberAlignment });
}

function makeupOf(part: Type | TypeDefinition, { isLongDoubleX87 }: DataModel): Makeup<Type | undefined> {
  const size = Number(part.byteSize());
  switch (part.kind) {
    case "StructDefinition": {
      const members = [
        ...part.bitFields.map(({ type, bitOffset, bitSize }) => ({
          type,
          bitOffset: Number(bitOffset),
          bitSize,
        })),
        ...part.fields.map(({ type, offset }) => ({ type, bitOffset: 8 * Number(offset), bitSize: 0 })),
      ];
      return { form: "record", size, members };
    }
    case "UnionDefinition":
      return {
        form: "record",
        size,
        members: part.fields.map(({ type, bitSize }) => ({ type, bitOffset: 0, bitSize })),
      };
    case "ArrayType":
      if (part.isVector) return { form: "vector", size };
      return {
        form: "array",
        size,
        element: part.elementType,
        stride: Number(part.elementType?.byteSize() ?? 0n),
      };
    case "PrimitiveType": {
      const real = (bytes: number) => (bytes > 8 && isLongDoubleX87 ? "x87" : "float");
      if (part.primitiveKind === "Complex") return { form: "complex", size, kind: real(size / 2) };
      if (part.primitiveKind === "Float") return { form: "number", size, kind: real(size) };
      const isDecimal = part.primitiveKind === "Decimal";
      return {
        form: "number",
        size,
        kind: isDecimal || part.primitiveKind === "Quad" ? "float" : "integer",
        isDecimal,
      };
    }
    default:
      return { form: "number", size, kind: "integer" };
  }
}

/** gcc and clang differ on `__float128`, on tiny vectors, and on a struct with a flexible array. */
function isDisputed(part: Type | TypeDefinition): boolean {
  if (part.kind !== "ArrayType") return part.kind === "PrimitiveType" && part.primitiveKind === "Quad";
  const size = part.byteSize();
  return part.isVector ? part.elementCount === 1n || size < SMALLEST_FLOAT_VECTOR : size === 0n;
}
