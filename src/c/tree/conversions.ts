/** The conversions, each with its legality rule. Breaking a rule is a bug of ours, and throws. */
import type { ConversionKind, Expression, IntegerLiteral } from "./nodes.ts";
import { spellType } from "./spelling.ts";
import {
  type CType,
  DOUBLE,
  elementOf,
  FLOAT,
  integerType,
  isFloat,
  isInteger,
  isPointer,
  isSigned,
  isValueType,
  pointeeOf,
  pointerTo,
  sameType,
  U16,
  unqualified,
} from "./types.ts";

const BITS = new DataView(new ArrayBuffer(8));

export function illTyped(operation: string, ...types: CType[]): Error {
  return new Error(`ill-typed C: ${operation} of ${types.map((type) => spellType(type)).join(" and ")}`);
}

/** `value`, wrapped into the range of an integer, enum or pointer type. */
export function integer(value: bigint | number, type: CType): IntegerLiteral {
  if (!isInteger(type) && !isPointer(type)) throw illTyped("an integer literal", type);
  const exact = BigInt(value);
  if (exact >= 0n && exact < 128n) return { kind: "integer", type, value: exact };
  const bits = type.size * 8;
  return {
    kind: "integer",
    type,
    value: isSigned(type) ? BigInt.asIntN(bits, exact) : BigInt.asUintN(bits, exact),
  };
}

function conversion(kind: ConversionKind, operand: Expression, type: CType): Expression {
  if (operand.kind === "integer" && kind !== "numeric" && (isInteger(type) || isPointer(type)))
    return integer(operand.value, type);
  return { kind: "conversion", type: unqualified(type), conversion: kind, operand };
}

/** The size of the address of an lvalue or a function: that of the variable or the pointer that it starts from. */
export function pointerSizeOf(target: Expression): number {
  let root = target;
  while (root.kind === "member") root = root.record;
  if (root.kind === "variable") return root.variable.pointerSize;
  if (root.kind === "subscript") return root.pointer.type.size;
  if (root.kind === "unary" && root.operator === "*") return root.operand.type.size;
  throw illTyped("the address", target.type);
}

/** An array as a pointer to its first element, or a function as a pointer to it. Never printed. */
export function decay(operand: Expression): Expression {
  const target = operand.type.resolved.kind === "function" ? operand.type : elementOf(operand.type);
  if (target === undefined) throw illTyped("decay", operand.type);
  return conversion("decay", operand, pointerTo(target, pointerSizeOf(operand)));
}

/** The same bits as another value type of the same size. Bit casts in a row become one, or none. */
export function bitCast(operand: Expression, type: CType): Expression {
  if (operand.type === type) return operand;
  if (operand.type.size !== type.size || !isValueType(type) || !isValueType(operand.type))
    throw illTyped("a bit cast", operand.type, type);
  const source = withoutBitCast(operand);
  if (source.kind === "integer" && (type.resolved === FLOAT || type.resolved === DOUBLE)) {
    BITS.setBigUint64(0, source.value, true);
    const value = type.size === 4 ? BITS.getFloat32(0, true) : BITS.getFloat64(0, true);
    if (!Number.isNaN(value)) return { kind: "float", type, value };
  }
  if (source.kind === "string" && source.isAlsoWide && pointeeOf(type)?.resolved === U16)
    return bitCast({ kind: "string", type: pointerTo(U16, type.size), bytes: source.bytes }, type);
  return source.kind !== "integer" && sameType(source.type, type)
    ? source
    : conversion("bitCast", source, type);
}

/** The value under a bit cast, in the type that it has by nature. */
export function withoutBitCast(expression: Expression): Expression {
  return expression.kind === "conversion" && expression.conversion === "bitCast"
    ? expression.operand
    : expression;
}

export function withoutConversions(expression: Expression): Expression {
  let bare = expression;
  while (bare.kind === "conversion") bare = bare.operand;
  return bare;
}

/** An integer as a strictly wider one: with its sign if the operand's type is signed, else with zeros. */
export function extend(operand: Expression, type: CType): Expression {
  if (!isInteger(operand.type) || !isInteger(type) || type.size <= operand.type.size)
    throw illTyped("an extension", operand.type, type);
  return conversion("extend", operand, type);
}

export function signExtend(operand: Expression, type: CType): Expression {
  return extend(asInteger(operand, true), type);
}

export function zeroExtend(operand: Expression, type: CType): Expression {
  return extend(asInteger(operand, false), type);
}

/** The low bytes of an integer, as a strictly narrower one. */
export function truncate(operand: Expression, type: CType): Expression {
  if (!isInteger(operand.type) || !isInteger(type) || type.size >= operand.type.size)
    throw illTyped("a truncation", operand.type, type);
  return conversion("truncate", operand, type);
}

/** A pointer as one of another width to the same type. Widening fills with zeros. */
export function resizePointer(operand: Expression, size: number): Expression {
  const { resolved } = operand.type;
  if (resolved.kind !== "pointer" || resolved.size === size) throw illTyped("a pointer resize", operand.type);
  return conversion("resize", operand, pointerTo(resolved.pointee, resolved.nativeSize, size));
}

/** A number's value in another type, at least one of the two being floating. C's rounding applies. */
export function convertNumber(operand: Expression, type: CType): Expression {
  const from = operand.type;
  if (!(isFloat(from) ? isFloat(type) || isInteger(type) : isInteger(from) && isFloat(type)))
    throw illTyped("a numeric conversion", from, type);
  return sameType(from, type) ? operand : conversion("numeric", operand, type);
}

/** The same bits as an integer of that signedness. One that already is such keeps its type. */
export function asInteger(operand: Expression, signed: boolean): Expression {
  if (isInteger(operand.type) && isSigned(operand.type) === signed) return operand;
  return bitCast(operand, integerType(operand.type.size, signed));
}

/**
 * The bits of `operand` as any value type, by whichever conversions that takes. Widening goes by the
 * operand's signedness. It never converts numerically.
 */
export function convert(operand: Expression, type: CType): Expression {
  if (operand.type === type) return operand;
  const value = isValueType(operand.type) ? operand : decay(operand);
  if (value.type.size === type.size) return bitCast(value, type);
  if (isPointer(value.type) && isPointer(type)) return bitCast(resizePointer(value, type.size), type);
  const bits = asInteger(value, isSigned(value.type));
  const resized = isInteger(type) ? type : integerType(type.size, false);
  return bitCast(type.size > bits.type.size ? extend(bits, resized) : truncate(bits, resized), type);
}
