// Vector code negates, takes magnitudes and selects by masking bits. This gives those back their meaning.
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { BitwiseOperation } from "./content.ts";

/** All ones where `condition` holds, else zero. */
export function maskOf(builder: Builder, condition: Value, size: number): Value {
  const type = integerType(size);
  return builder.select(condition, builder.fn.constant(type, -1), builder.fn.constant(type, 0));
}

/** A bitwise operation on two integers, or on two floats, of one type. */
export function combineBits(builder: Builder, operation: BitwiseOperation, left: Value, right: Value): Value {
  const { type } = left;
  const meant =
    recognize(builder, operation, left, right) ??
    (operation === "and-not" ? undefined : recognize(builder, operation, right, left));
  if (meant !== undefined) return meant;
  const bits = integerType(type.size);
  const first = builder.convert(Op.BitCast, left, bits);
  const result = builder.binary(
    operation === "or" ? Op.Or : operation === "xor" ? Op.Xor : Op.And,
    operation === "and-not" ? builder.unary(Op.Not, first) : first,
    builder.convert(Op.BitCast, right, bits),
  );
  return builder.convert(Op.BitCast, result, type);
}

function recognize(builder: Builder, operation: BitwiseOperation, mask: Value, other: Value) {
  const { type } = other;
  if (type.isFloat && mask.op === Op.Const) {
    const sign = signBit(type);
    if (operation === "xor" && mask.bits === sign) return builder.unary(Op.FNeg, other);
    if (operation === "and" && mask.bits === sign - 1n) return builder.unary(Op.FAbs, other);
    if (operation === "and-not" && mask.bits === sign) return builder.unary(Op.FAbs, other);
  }
  const choice = mask.op === Op.BitCast ? mask.operands[0] : mask;
  if (choice.op !== Op.Select || !isZero(choice.operands[2])) return undefined;
  const [condition, chosen, zero] = choice.operands;
  if (operation === "or") {
    const isOtherHalf =
      other.op === Op.Select && other.operands[0] === condition && isZero(other.operands[1]);
    return isOtherHalf && choice === mask ? builder.select(condition, chosen, other.operands[2]) : undefined;
  }
  if (operation === "xor" || !chosen.is(-1)) return undefined;
  const nothing = builder.convert(Op.BitCast, zero, type);
  return operation === "and"
    ? builder.select(condition, other, nothing)
    : builder.select(condition, nothing, other);
}

function signBit(type: IRType): bigint {
  return 1n << BigInt(type.bits - 1);
}

function isZero(value: Value): boolean {
  return value.op === Op.Const && value.bits === 0n;
}
