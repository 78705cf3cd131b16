/**
 * The algebraic rules, which both the builder and the `simplify` pass apply. A rule gets the operands of
 * an operation that need not exist yet. It returns an equal value, built with the builder, or null having
 * built nothing. "Equal" allows choosing a value for an unspecified result, and any other operand's
 * value for `undef`, but `undef` never becomes a constant: a reader would take that for the code's own.
 */
import type { Builder } from "../builder.ts";
import { isCommutative, isComparison, isShift, Op, swappedComparison } from "../opcodes.ts";
import { BOOL, type IRType } from "../types.ts";
import type { Value } from "../value.ts";
import { simplifyAdd, simplifyMul, simplifyNeg, simplifySub } from "./arithmetic.ts";
import { simplifyAnd, simplifyNot, simplifyOr, simplifyXor } from "./bitwise.ts";
import { simplifyComparison } from "./comparison.ts";
import { simplifyConcat, simplifyConversion } from "./conversion.ts";
import { simplifyDivision } from "./division.ts";
import { same } from "./facts.ts";
import { foldBinary, foldUnary } from "./fold.ts";
import { simplifyLogic } from "./logic.ts";
import { simplifyShift } from "./shift.ts";
import { recoverUnsignedToFloat } from "./unsigned-float.ts";

export { simplifySelect } from "./select.ts";

/** `type` is the result's. */
export function simplifyBinary(b: Builder, op: Op, type: IRType, x: Value, y: Value): Value | null {
  if (x.op === Op.Const) {
    if (y.op === Op.Const) return foldBinary(b.fn, op, type, x, y);
    if (isCommutative(op)) return b.binary(op, y, x);
    if (isComparison(op)) return b.binary(swappedComparison(op), y, x);
  }
  if (x.op === Op.Undef || y.op === Op.Undef) return withUndef(b, op, type, x, y);
  // Bits that are put into a word with no value need nothing around them.
  if (op === Op.Or && isMaskedUndef(x) !== isMaskedUndef(y)) return isMaskedUndef(x) ? y : x;
  if (x.type === BOOL) return simplifyLogic(b, op, x, y);
  if (op >= Op.FEq) return simplifyFloat(b, op, x, y);
  if (!x.type.isInteger) return null;
  switch (op) {
    case Op.Add:
      return simplifyAdd(b, x, y);
    case Op.Sub:
      return simplifySub(b, x, y);
    case Op.Mul:
      return simplifyMul(b, x, y);
    case Op.And:
      return simplifyAnd(b, x, y);
    case Op.Or:
      return simplifyOr(b, x, y);
    case Op.Xor:
      return simplifyXor(b, x, y);
    case Op.Concat:
      return simplifyConcat(b, type, x, y);
    case Op.SAddOverflow:
    case Op.SSubOverflow:
      return y.is(0) ? b.fn.bool(false) : null;
    default:
      if (isComparison(op)) return simplifyComparison(b, op, x, y);
      if (isShift(op)) return simplifyShift(b, op, x, y);
      return op <= Op.SRem ? simplifyDivision(b, op, x, y) : null;
  }
}

export function simplifyUnary(b: Builder, op: Op, type: IRType, x: Value): Value | null {
  if (x.op === Op.Const) return foldUnary(b.fn, op, type, x);
  if (x.op === Op.Undef) {
    const reachesAll = op === Op.Trunc || op === Op.BitCast || op === Op.Neg;
    return reachesAll ? b.fn.undef(type) : null;
  }
  switch (op) {
    case Op.Neg:
      return simplifyNeg(b, x);
    case Op.Not:
      return simplifyNot(b, x);
    case Op.ByteSwap:
    case Op.FNeg:
      return x.op === op ? x.operands[0] : null;
    default:
      return op >= Op.ZExt ? simplifyConversion(b, op, type, x) : null;
  }
}

/**
 * Bits with no value are still the same bits at each read, so they can cancel: `((u ^ v) & 0xff) ^ u` has the low
 * byte of `v`. Hence `undef` swallows no operand of a sum or an exclusive or.
 */
function withUndef(b: Builder, op: Op, type: IRType, x: Value, y: Value): Value | null {
  const keepsUndef = op === Op.Concat || op === Op.And || op === Op.Or || op === Op.Add;
  if (op === Op.Eq || op === Op.Ne || (x === y && keepsUndef)) return b.fn.undef(type);
  const other = x.op === Op.Undef ? y : x;
  if (op === Op.Or || (op === Op.And && other.is(0))) return other;
  // Bytes with no value above a value need no more than the value.
  return op === Op.Concat && other === y ? b.convert(Op.ZExt, y, type) : null;
}

function isMaskedUndef({ op, operands }: Value): boolean {
  return (op === Op.And || op === Op.ZExt) && operands[0].op === Op.Undef;
}

const MIRRORED_FLOAT_TESTS = [Op.FGt, Op.FGe, Op.FLt, Op.FLe];

function simplifyFloat(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (x.op === Op.Const && op >= Op.FLt && op <= Op.FGe)
    return b.binary(MIRRORED_FLOAT_TESTS[op - Op.FLt], y, x);
  if (x.op === Op.Const && (op === Op.FAdd || op === Op.FMul)) return b.binary(op, y, x);
  if (y.op === Op.FNeg && (op === Op.FAdd || op === Op.FSub))
    return b.binary(op === Op.FAdd ? Op.FSub : Op.FAdd, x, y.operands[0]);
  if (op === Op.FAdd && !b.fn.hasDynamicRounding) {
    const converted = recoverUnsignedToFloat(b, x, y) ?? recoverUnsignedToFloat(b, y, x);
    if (converted) return converted;
  }
  return op === Op.FUnordered && same(x, y) ? b.binary(Op.FNe, x, y) : null;
}
