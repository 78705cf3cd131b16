import type { Type, TypeDefinition } from "../../generated/typescript/model.ts";
import type { Alignments } from "../../mixins/base/alignment.ts";

/** A number within a value. An `x87` one is a `long double`; a `float` may be a whole vector. */
export interface Scalar {
  readonly offset: number;
  readonly size: number;
  readonly kind: "integer" | "float" | "x87";
  /** A bit-field may lie at any offset. */
  readonly isBitField?: boolean;
}

/** All that a calling convention needs to know of a type. */
export interface ValueShape {
  readonly size: number;
  readonly alignment: number;
  /** They may be left out of a value that is too large for registers. */
  readonly scalars: readonly Scalar[];
  /** A pointer or an enum is a `number` too. */
  readonly form: "number" | "complex" | "vector" | "record";
  /** Whether it is or holds a union, in which an unnamed bit-field leaves no gap to show for it. */
  readonly hasUnion?: boolean;
  /** Whether it holds something that gcc and clang class differently, such as a `__float128`. */
  readonly isExotic?: boolean;
}

/** No convention passes more than this in registers. */
export const MAX_REGISTER_BYTES = 64;
const MAX_NESTING = 32;
const MAX_PARTS = 4096;

interface Part {
  readonly type: Type | undefined;
  readonly offset: number;
  readonly depth: number;
}

/** Undefined for `void`, and for a type that is incomplete or unknown. An empty struct has the size 0. */
export function shapeOf(type: Type | undefined, alignments: Alignments): ValueShape | undefined {
  const resolved = type?.resolved();
  const size = Number(type?.byteSize() ?? 0n);
  const isRecord = resolved !== undefined && "isIncomplete" in resolved;
  if (resolved === undefined || (isRecord ? resolved.isIncomplete : size === 0)) return undefined;
  const scalars: Scalar[] = [];
  let [hasUnion, isExotic] = [false, false];
  const parts: Part[] = size > MAX_REGISTER_BYTES ? [] : [{ type, offset: 0, depth: 0 }];
  for (const { type: partType, offset, depth } of parts) {
    const part = partType?.resolved();
    if (part === undefined || depth > MAX_NESTING || parts.length > MAX_PARTS) continue;
    const partSize = Number(part.byteSize());
    const within = (inner: Type | undefined, at: number) =>
      parts.push({ type: inner, offset: offset + at, depth: depth + 1 });
    if (part.kind === "StructDefinition") {
      for (const { bitOffset, bitSize } of part.bitFields)
        scalars.push(bitField(8 * offset + Number(bitOffset), bitSize));
      for (const field of part.fields) within(field.type, Number(field.offset));
    } else if (part.kind === "UnionDefinition") {
      hasUnion = true;
      for (const { type: member, bitSize } of part.fields)
        if (bitSize > 0) scalars.push(bitField(8 * offset, bitSize));
        else within(member, 0);
    } else if (part.kind === "ArrayType" && part.isVector) {
      scalars.push(vector(offset, partSize));
      isExotic ||= part.elementCount === 1n || partSize < SMALLEST_FLOAT_VECTOR;
    } else if (part.kind === "ArrayType") {
      const stride = Number(part.elementType?.byteSize() ?? 0n);
      for (let at = 0; stride > 0 && at < partSize; at += stride) within(part.elementType, at);
      // clang passes a struct with a flexible array in memory.
      isExotic ||= partSize === 0;
    } else if (part.kind === "PrimitiveType" && part.primitiveKind === "Complex") {
      const half = partSize / 2;
      for (const at of [0, half])
        scalars.push({ offset: offset + at, size: half, kind: half > 8 ? "x87" : "float" });
    } else if (partSize > 0) {
      scalars.push({ offset, size: partSize, kind: kindOf(part, partSize) });
      isExotic ||= part.kind === "PrimitiveType" && part.primitiveKind === "Quad";
    }
    // gcc looks only at the numbers in a misplaced member, and clang at the member.
    isExotic ||= offset % alignments.of(part) !== 0 || (depth > 0 && partType?.isAtomic === true);
  }
  const form = isRecord
    ? "record"
    : resolved.kind === "ArrayType"
      ? "vector"
      : scalars.length > 1
        ? "complex"
        : "number";
  // Compilers pass a type as the one beneath its typedefs, whatever alignment those ask for.
  return { size, alignment: alignments.of(resolved), scalars, form, hasUnion, isExotic };
}

const SMALLEST_FLOAT_VECTOR = 8;

export function vector(offset: number, size: number): Scalar {
  return { offset, size, kind: size < SMALLEST_FLOAT_VECTOR ? "integer" : "float" };
}

/** The bytes that a bit-field touches. */
export function bitField(firstBit: number, bits: number): Scalar {
  const offset = Math.floor(firstBit / 8);
  return { offset, size: Math.ceil((firstBit + bits) / 8) - offset, kind: "integer", isBitField: true };
}

function kindOf(type: Type | TypeDefinition, size: number): Scalar["kind"] {
  if (type.kind !== "PrimitiveType") return "integer";
  if (type.primitiveKind === "Float") return size > 8 ? "x87" : "float";
  return type.primitiveKind === "Quad" || type.primitiveKind === "Decimal" ? "float" : "integer";
}
