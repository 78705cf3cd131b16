import type { Type, TypeDefinition } from "../../generated/typescript/model.ts";

/** A number within a value. An `x87` one is a `long double`; a `float` may be a whole vector. */
export interface Scalar {
  readonly offset: number;
  readonly size: number;
  readonly kind: "integer" | "float" | "x87";
}

/** All that a calling convention needs to know of a type. */
export interface ValueShape {
  readonly size: number;
  readonly alignment: number;
  /** They may be left out of a value that is too large for registers. */
  readonly scalars: readonly Scalar[];
}

/** No convention passes more than this in registers. */
const MAX_REGISTER_BYTES = 32;
const MAX_NESTING = 32;
const MAX_PARTS = 4096;

/** Undefined for `void`, and for a type that is incomplete or unknown. */
export function shapeOf(type: Type | undefined): ValueShape | undefined {
  const resolved = type?.resolved();
  const size = Number(type?.byteSize() ?? 0n);
  if (resolved === undefined || size === 0) return undefined;
  // C passes no arrays, so this is a vector.
  if (resolved.kind === "ArrayType")
    return { size, alignment: size, scalars: [{ offset: 0, size, kind: "float" }] };
  const scalars: Scalar[] = [];
  let alignment = 1;
  const add = (offset: number, scalarSize: number, kind: Scalar["kind"]) => {
    alignment = Math.max(alignment, scalarSize);
    if (size <= MAX_REGISTER_BYTES) scalars.push({ offset, size: scalarSize, kind });
  };
  const parts: Part[] = [{ type, offset: 0, depth: 0 }];
  for (const { type: partType, offset, depth } of parts) {
    const part = partType?.resolved();
    if (part === undefined || depth > MAX_NESTING || parts.length > MAX_PARTS) continue;
    const partSize = Number(part.byteSize());
    if (part.kind === "StructDefinition" || part.kind === "UnionDefinition") {
      alignment = Math.max(alignment, part.alignment);
      if (part.kind === "StructDefinition")
        for (const { bitOffset, bitSize } of part.bitFields)
          for (const bit of [Number(bitOffset), Number(bitOffset) + bitSize - 1])
            add(offset + (bit >> 3), 1, "integer");
      for (const field of part.fields)
        parts.push({
          type: field.type,
          offset: offset + ("offset" in field ? Number(field.offset) : 0),
          depth: depth + 1,
        });
    } else if (part.kind === "ArrayType") {
      const stride = Number(part.elementType?.byteSize() ?? 0n);
      for (let at = 0; stride > 0 && at < Math.min(partSize, MAX_REGISTER_BYTES); at += stride)
        parts.push({ type: part.elementType, offset: offset + at, depth: depth + 1 });
    } else if (part.kind === "PrimitiveType" && part.primitiveKind === "Complex") {
      for (const at of [0, partSize / 2]) add(offset + at, partSize / 2, partSize > 16 ? "x87" : "float");
    } else if (partSize > 0) add(offset, partSize, kindOf(part, partSize));
  }
  return { size, alignment, scalars };
}

interface Part {
  readonly type: Type | undefined;
  readonly offset: number;
  readonly depth: number;
}

function kindOf(type: Type | TypeDefinition, size: number): Scalar["kind"] {
  if (type.kind !== "PrimitiveType") return "integer";
  if (type.primitiveKind === "Float") return size > 8 ? "x87" : "float";
  return type.primitiveKind === "Quad" ? "float" : "integer";
}
