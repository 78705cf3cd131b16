// What a use of a type must satisfy, by the place where it stands.
import type { PrimitiveKind, Type } from "../../../generated/typescript/model.ts";
import { isPowerOfTwo } from "../../../src/support/numbers.ts";
import type { Entity, Report } from "../../../src/tree/index.ts";

const INTEGER_SIZES = [1, 2, 4, 8, 16];
const FLOAT_SIZES = [2, 4, 8, 10, 12, 16];
const PRIMITIVE_SIZES: Record<PrimitiveKind, readonly number[]> = {
  Invalid: [],
  Void: [0],
  Generic: [1, ...FLOAT_SIZES],
  PointerOrNumber: INTEGER_SIZES,
  Number: INTEGER_SIZES,
  Unsigned: INTEGER_SIZES,
  Signed: INTEGER_SIZES,
  Float: FLOAT_SIZES,
  Char: [1],
  Bool: [1],
  Quad: [16],
  Decimal: [4, 8, 16],
  Complex: FLOAT_SIZES.map((size) => size * 2),
};
const INTEGER_KINDS: readonly PrimitiveKind[] = [
  "Generic",
  "PointerOrNumber",
  "Number",
  "Unsigned",
  "Signed",
  "Char",
  "Bool",
];

/** Why a type cannot stand in some place, or nothing if it can. */
export type Demand = (type: Type) => string | undefined;

/** A type that values can have. A dangling reference passes, as `verify` reports that by itself. */
export const complete: Demand = (type) => {
  const resolved = type.resolved();
  if (resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Void") return "it cannot be void";
  if (resolved?.kind === "CABIFunctionDefinition") return "it cannot be a function, only a pointer to one";
  if (resolved && "isIncomplete" in resolved && resolved.isIncomplete)
    return `it cannot be the incomplete type "${resolved.name}", only a pointer to it`;
  return undefined;
};

/** A type that can be passed or returned. As in a C declaration, it may be incomplete. */
export const passable: Demand = (type) => {
  const resolved = type.resolved();
  if (resolved?.kind === "ArrayType" && !resolved.isVector)
    return "it cannot be an array, only a pointer to its element";
  return resolved && "isIncomplete" in resolved ? undefined : complete(type);
};

export const integer: Demand = (type) => {
  const resolved = type.resolved();
  if (!resolved || resolved.kind === "EnumDefinition") return undefined;
  const isInteger = resolved.kind === "PrimitiveType" && INTEGER_KINDS.includes(resolved.primitiveKind);
  return isInteger ? undefined : "it must be an integer type";
};

/** What a vector can consist of. */
export const lane: Demand = (type) => {
  const resolved = type.resolved();
  const isFloat = resolved?.kind === "PrimitiveType" && /^(Float|Quad)$/.test(resolved.primitiveKind);
  return (isFloat ? isPowerOfTwo(resolved.size) : integer(type) === undefined)
    ? undefined
    : "a vector holds integers or floating-point numbers";
};

export const prototype: Demand = (type) =>
  (type.resolved()?.kind ?? "CABIFunctionDefinition") === "CABIFunctionDefinition"
    ? undefined
    : "it must refer to a CABIFunctionDefinition";

export const struct: Demand = (type) =>
  (type.resolved()?.kind ?? "StructDefinition") === "StructDefinition"
    ? undefined
    : "it must refer to a StructDefinition";

export const anything: Demand = () => undefined;

/** Checks a type that may be absent, down to the definitions that it refers to. */
export function checkType(outermost: Type | undefined, demand: Demand, report: Report): void {
  for (let type = outermost, wanted = demand; type; ) {
    const unmet = wanted(type);
    if (unmet) report(type, unmet);
    if (type.kind === "PointerType") {
      if (type.pointerSize !== 4 && type.pointerSize !== 8)
        report(type, `a pointer has 4 or 8 bytes, not ${type.pointerSize}`, "PointerSize");
      if (!type.pointeeType) report(type, "a pointer needs a type to point to", "PointeeType");
      type = type.pointeeType;
      wanted = anything;
    } else if (type.kind === "ArrayType") {
      if (!type.elementType) report(type, "an array needs an element type", "ElementType");
      if (type.isVector && !isPowerOfTwo(Number(type.elementCount)))
        report(type, `a vector has a power of two of elements, not ${type.elementCount}`, "ElementCount");
      wanted = type.isVector ? lane : complete;
      type = type.elementType;
    } else {
      if (type.kind === "PrimitiveType") checkPrimitive(type, report);
      return;
    }
  }
}

function checkPrimitive(type: Extract<Type, { kind: "PrimitiveType" }>, report: Report): void {
  const { primitiveKind, size } = type;
  const sizes = PRIMITIVE_SIZES[primitiveKind];
  if (primitiveKind === "Invalid") report(type, "a primitive needs a kind", "PrimitiveKind");
  else if (!sizes.includes(size))
    report(type, `a ${primitiveKind} has ${sizes.join(" or ")} bytes, not ${size}`, "Size");
}

/** Checks a type that `owner` must have in its `field`. */
export function requireType(
  owner: Entity,
  field: string,
  type: Type | undefined,
  demand: Demand,
  report: Report,
): void {
  if (type) checkType(type, demand, report);
  else report(owner, "a type is needed here", field);
}
