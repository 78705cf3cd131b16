import type { Builder } from "../builder.ts";
import { isComparison, Op } from "../opcodes.ts";
import { BOOL } from "../types.ts";
import type { Value } from "../value.ts";
import { fitsSigned, fitsUnsigned, isExtension, same } from "./facts.ts";

export function simplifySelect(b: Builder, condition: Value, x: Value, y: Value): Value | null {
  if (condition.op === Op.Const) return condition.imm ? x : y;
  if (same(x, y) || y.op === Op.Undef || condition.op === Op.Undef) return x;
  if (x.op === Op.Undef) return y;
  if (condition.op === Op.Not) return b.select(condition.operands[0], y, x);
  if (x.op === Op.Select && same(x.operands[0], condition)) return b.select(condition, x.operands[1], y);
  if (y.op === Op.Select && same(y.operands[0], condition)) return b.select(condition, x, y.operands[2]);
  const { type } = x;
  if (type === BOOL) {
    if (x.op === Op.Const)
      return x.imm ? b.binary(Op.Or, condition, y) : b.binary(Op.And, not(b, condition), y);
    if (y.op === Op.Const)
      return y.imm ? b.binary(Op.Or, not(b, condition), x) : b.binary(Op.And, condition, x);
    return null;
  }
  if (x.is(1) && y.is(0)) return b.convert(Op.ZExt, condition, type);
  if (x.is(0) && y.is(1)) return b.convert(Op.ZExt, not(b, condition), type);
  if (x.is(0) && y.is(-1) && isComparison(condition.op)) return b.select(not(b, condition), y, x);
  if (condition.op === Op.Eq || condition.op === Op.Ne) {
    const [left, right] = condition.operands;
    if ((same(left, x) && same(right, y)) || (same(left, y) && same(right, x)))
      return condition.op === Op.Eq ? y : x;
  }
  return absoluteValue(b, condition, x, y) ?? beforeConversion(b, condition, x, y);
}

function not(b: Builder, condition: Value): Value {
  return b.unary(Op.Not, condition);
}

/** `-v < 0 ? v : -v` is `v < 0 ? -v : v`. */
function absoluteValue(b: Builder, condition: Value, x: Value, y: Value): Value | null {
  if ((condition.op !== Op.SLt && condition.op !== Op.SGe) || !condition.operands[1].is(0)) return null;
  const [plain, negated] = condition.op === Op.SLt ? [x, y] : [y, x];
  if (negated.op !== Op.Neg || !same(negated, condition.operands[0]) || !same(negated.operands[0], plain))
    return null;
  return b.select(b.binaryWith(Op.SLt, plain, 0), negated, plain);
}

/** Selects first, and converts once. */
function beforeConversion(b: Builder, condition: Value, x: Value, y: Value): Value | null {
  const model = x.op === Op.Const ? y : x;
  if (!isExtension(model) && model.op !== Op.BitCast) return null;
  const { type } = model.operands[0];
  const other = model === x ? y : x;
  let inner: Value;
  if (other.op === model.op && other.operands[0].type === type) inner = other.operands[0];
  else if (
    other.op !== Op.Const ||
    !(type.isFloat || type.size >= 4 || type === BOOL) ||
    !other.type.isInteger
  )
    return null;
  else if (model.op === Op.SExt ? fitsSigned(other, type.bits) : fitsUnsigned(other, type.bits))
    inner = b.fn.constantBits(type, other.bits);
  else return null;
  const [source] = model.operands;
  return b.convert(
    model.op,
    model === x ? b.select(condition, source, inner) : b.select(condition, inner, source),
    x.type,
  );
}

/** The bool `c`, if the value is all ones when `c` holds and zero otherwise. */
export function maskCondition(value: Value): Value | null {
  const isMask = value.op === Op.Select && value.operands[1].is(-1) && value.operands[2].is(0);
  return isMask ? value.operands[0] : null;
}

/** Applies an operation with the constant `y` to both sides of a choice between constants. */
export function intoConstantSelect(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (x.op !== Op.Select || !(isComparison(op) || b.isPrivate(x) || maskCondition(x))) return null;
  const [condition, ifTrue, ifFalse] = x.operands;
  if (ifTrue.op !== Op.Const || ifFalse.op !== Op.Const) return null;
  return b.select(condition, b.binary(op, ifTrue, y), b.binary(op, ifFalse, y));
}
