/** `and`, `or`, `xor` and `not` on integers. */
import type { Builder } from "../builder.ts";
import { isComparison, negatedComparison, Op } from "../opcodes.ts";
import { BOOL } from "../types.ts";
import type { Value } from "../value.ts";
import { recoverUnsignedDivision } from "./division.ts";
import {
  areZero,
  beforeRounding,
  bitsAre,
  fitsUnsigned,
  hasConstant,
  isExtension,
  isWidenedBool,
  same,
  shiftAmount,
  significantBits,
} from "./facts.ts";
import { areOpposite } from "./logic.ts";
import { mergeChangedPart } from "./partial-registers.ts";
import { intoConstantSelect, maskCondition } from "./select.ts";
import { recoverFloatToUnsigned } from "./unsigned-float.ts";

export function simplifyAnd(b: Builder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) return applyMask(b, x, y);
  if (same(x, y)) return x;
  return (
    withoutUpperPart(b, x, y) ??
    withoutUpperPart(b, y, x) ??
    selectByMask(b, x, y) ??
    selectByMask(b, y, x) ??
    underExtensions(b, Op.And, x, y)
  );
}

export function simplifyOr(b: Builder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) {
    if (y.imm === 0) return x;
    if (y.imm === -1) return y;
    if (hasConstant(x, Op.Or)) return b.binary(Op.Or, x.operands[0], b.binary(Op.Or, x.operands[1], y));
    return intoConstantSelect(b, Op.Or, x, y);
  }
  if (same(x, y)) return x;
  return (
    mergeHalves(b, x, y) ??
    mergeHalves(b, y, x) ??
    mergeChangedPart(b, x, y) ??
    mergeChangedPart(b, y, x) ??
    mergeSelects(b, x, y) ??
    mergeFloatSelect(b, x, y) ??
    mergeFloatSelect(b, y, x) ??
    recoverFloatToUnsigned(b, x, y) ??
    recoverFloatToUnsigned(b, y, x) ??
    underExtensions(b, Op.Or, x, y)
  );
}

export function simplifyXor(b: Builder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) {
    if (y.imm === 0) return x;
    if (y.imm === -1) return b.unary(Op.Not, x);
    if (hasConstant(x, Op.Xor)) return b.binary(Op.Xor, x.operands[0], b.binary(Op.Xor, x.operands[1], y));
    if (y.imm === 1 && isWidenedBool(x)) return b.convert(Op.ZExt, b.unary(Op.Not, x.operands[0]), x.type);
    return intoConstantSelect(b, Op.Xor, x, y);
  }
  if (same(x, y)) return b.fn.constant(x.type, 0);
  if (x.op === Op.Xor && same(x.operands[0], y)) return x.operands[1];
  if (x.op === Op.Xor && same(x.operands[1], y)) return x.operands[0];
  return underExtensions(b, Op.Xor, x, y);
}

/** On integers and bools. */
export function simplifyNot(b: Builder, x: Value): Value | null {
  if (x.op === Op.Not) return x.operands[0];
  const [left, right] = x.operands;
  if (isComparison(x.op)) return b.binary(negatedComparison(x.op), left, right);
  if (x.op === Op.FEq || x.op === Op.FNe) return b.binary(x.op === Op.FEq ? Op.FNe : Op.FEq, left, right);
  if (x.type === BOOL && (x.op === Op.And || x.op === Op.Or) && negatesFreely(left) && negatesFreely(right))
    return b.binary(x.op === Op.And ? Op.Or : Op.And, b.unary(Op.Not, left), b.unary(Op.Not, right));
  const condition = maskCondition(x);
  return condition && b.select(condition, x.operands[2], x.operands[1]);
}

function negatesFreely(value: Value): boolean {
  return value.op === Op.Not || isComparison(value.op) || value.op === Op.FEq || value.op === Op.FNe;
}

/** The bounds of a constant's set bits: the lowest, and one past the highest. It must not be 0. */
function lowestBit(constant: Value): number {
  const low = constant.isSmallConstant ? constant.imm | 0 : 0;
  return low !== 0 ? 31 - Math.clz32(low & -low) : (constant.bits & -constant.bits).toString(2).length - 1;
}

function highestBit(constant: Value): number {
  const { imm } = constant;
  if (imm < 0) return constant.type.bits;
  return imm <= 0xffff_ffff ? 32 - Math.clz32(imm) : constant.bits.toString(2).length;
}

function applyMask(b: Builder, x: Value, mask: Value): Value | null {
  if (mask.imm === 0) return mask;
  if (mask.imm === -1) return x;
  const { type } = x;
  const low = lowestBit(mask);
  const high = highestBit(mask);
  if (areZero(x, low, high)) return b.fn.constant(type, 0);
  if (bitsAre(mask, low, high, 1) && fitsUnsigned(x, high) && areZero(x, 0, low)) return x;
  const [inner, other] = x.operands;
  switch (x.op) {
    case Op.And:
      return other.op === Op.Const ? b.binary(Op.And, inner, b.binary(Op.And, other, mask)) : null;
    case Op.Or:
    case Op.Xor:
      if (areZero(other, low, high)) return b.binary(Op.And, inner, mask);
      return areZero(inner, low, high) ? b.binary(Op.And, other, mask) : null;
    case Op.ZExt:
    case Op.SExt: {
      const { bits } = inner.type;
      if (high > bits && x.op === Op.SExt) return null;
      if (low === 0 && bitsAre(mask, 0, bits, 1)) return b.convert(Op.ZExt, inner, type);
      if (inner.type === BOOL) return null;
      return b.convert(Op.ZExt, b.binary(Op.And, inner, b.resize(mask, inner.type)), type);
    }
    case Op.Add: {
      const aligned = beforeRounding(x, low);
      return aligned && b.binary(Op.And, aligned, mask);
    }
    case Op.Shl: {
      // Source masks first, as in `(c & 0x3f) << 6`.
      const amount = shiftAmount(x, Op.Shl);
      if (amount <= 0 || low < amount || !isExtension(inner) || !b.isPrivate(x)) return null;
      return b.binary(Op.Shl, b.binary(Op.And, inner, b.binaryWith(Op.LShr, mask, amount)), other);
    }
    case Op.UMulHigh: {
      // Masking a product's low bits scales the quotient that shifting them out would give.
      const quotient = bitsAre(mask, low, type.bits, 1) ? recoverUnsignedDivision(b, x, low) : null;
      return quotient && b.binaryWith(Op.Shl, quotient, low);
    }
    default:
      return intoConstantSelect(b, Op.And, x, mask);
  }
}

/** `small & (upper | lower)` is `small & lower`. */
function withoutUpperPart(b: Builder, small: Value, merged: Value): Value | null {
  if (merged.op !== Op.Or || !areZero(merged.operands[0], 0, significantBits(small))) return null;
  return b.binary(Op.And, small, merged.operands[1]);
}

/** `(c ? -1 : 0) & y` is `c ? y : 0`. */
function selectByMask(b: Builder, mask: Value, y: Value): Value | null {
  if (mask.op !== Op.Select) return null;
  const [condition, ifTrue, ifFalse] = mask.operands;
  if (ifTrue.is(-1) && ifFalse.is(0)) return b.select(condition, y, ifFalse);
  return ifTrue.is(0) && ifFalse.is(-1) ? b.select(condition, ifTrue, y) : null;
}

/** `(c ? x : 0) | (c ? 0 : y)` is `c ? x : y`. */
function mergeSelects(b: Builder, x: Value, y: Value): Value | null {
  if (x.op !== Op.Select || y.op !== Op.Select) return null;
  const [condition, xTrue, xFalse] = x.operands;
  const [other, yTrue, yFalse] = y.operands;
  if (areOpposite(condition, other) && xFalse.is(0) && yFalse.is(0)) return b.select(condition, xTrue, yTrue);
  if (!same(condition, other)) return null;
  if (xFalse.is(0) && yTrue.is(0)) return b.select(condition, xTrue, yFalse);
  return xTrue.is(0) && yFalse.is(0) ? b.select(condition, yTrue, xFalse) : null;
}

/** The same, where one side chooses between floats. */
function mergeFloatSelect(b: Builder, cast: Value, other: Value): Value | null {
  const choice = cast.op === Op.BitCast ? cast.operands[0] : undefined;
  if (choice?.op !== Op.Select || other.op !== Op.Select || !same(choice.operands[0], other.operands[0]))
    return null;
  const isClear = (value: Value): boolean => value.op === Op.Const && value.bits === 0n;
  const [condition, ifTrue, ifFalse] = choice.operands;
  const bitsOf = (float: Value): Value => b.convert(Op.BitCast, float, cast.type);
  if (isClear(ifTrue) && isClear(other.operands[2]))
    return b.select(condition, other.operands[1], bitsOf(ifFalse));
  return isClear(ifFalse) && isClear(other.operands[1])
    ? b.select(condition, bitsOf(ifTrue), other.operands[2])
    : null;
}

/** Rotations, and a value put back together from its own two parts. */
function mergeHalves(b: Builder, upper: Value, lower: Value): Value | null {
  const { bits } = upper.type;
  const amount = shiftAmount(upper, Op.Shl);
  if (
    amount > 0 &&
    shiftAmount(lower, Op.LShr) === bits - amount &&
    same(upper.operands[0], lower.operands[0])
  )
    return b.binaryWith(Op.RotL, upper.operands[0], amount);
  if (lower.op !== Op.ZExt) return null;
  const [part] = lower.operands;
  const width = part.type.bits;
  if (amount === width && amount * 2 === bits && bits === 128)
    return b.binary(Op.Concat, b.resize(upper.operands[0], part.type), part);
  if (amount === width && part.op === Op.Trunc) {
    let high = upper.operands[0];
    if (high.op === Op.ZExt && high.operands[0].op === Op.Trunc && high.operands[0].type.bits >= bits - width)
      high = high.operands[0].operands[0];
    if (
      high.type === upper.type &&
      shiftAmount(high, Op.LShr) === width &&
      same(high.operands[0], part.operands[0])
    )
      return part.operands[0];
  }
  if (!hasConstant(upper, Op.And)) return null;
  const [whole, mask] = upper.operands;
  if (!bitsAre(mask, 0, width, 0) || !bitsAre(mask, width, bits, 1)) return null;
  if (isLowPart(part, whole)) return whole;
  const isMasking = hasConstant(part, Op.Or) || hasConstant(part, Op.Xor) || hasConstant(part, Op.And);
  if (!isMasking || !isLowPart(part.operands[0], whole)) return null;
  const constant = b.convert(Op.ZExt, part.operands[1], whole.type);
  return b.binary(part.op, whole, part.op === Op.And ? b.binary(Op.Or, constant, mask) : constant);
}

function isLowPart(part: Value, whole: Value): boolean {
  return part.op === Op.Trunc && same(part.operands[0], whole);
}

/** An operation on two zero extensions from one type is done before extending. */
function underExtensions(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (x.op !== Op.ZExt || y.op !== Op.ZExt) return null;
  if (x.operands[0].type !== y.operands[0].type) return null;
  return b.convert(Op.ZExt, b.binary(op, x.operands[0], y.operands[0]), x.type);
}
