/** Constant folding: on numbers where they are exact, and otherwise on bit patterns. */
import { evaluateBinary, evaluateUnary, holds } from "../evaluate.ts";
import { isNaNBits } from "../float.ts";
import type { IRFunction } from "../function.ts";
import { isComparison, isSignedComparison, Op } from "../opcodes.ts";
import { followsRoundingMode } from "../rounding.ts";
import type { IRType } from "../types.ts";
import type { Value } from "../value.ts";

/** Null where the operation is undefined, depends on the rounding mode, or gives a NaN, whose bits are the machine's to choose. */
export function foldBinary(fn: IRFunction, op: Op, type: IRType, x: Value, y: Value): Value | null {
  const a = x.imm;
  const b = y.imm;
  if ((a | 0) === a && (b | 0) === b) {
    if (isComparison(op)) return fn.bool(holds(op, isSignedComparison(op) || (a ^ b) >= 0 ? a - b : b - a));
    const exact = foldNumbers(op, a, b);
    if (Number.isSafeInteger(exact)) return fn.constant(type, exact);
  }
  if (followsRoundingMode(fn, op)) return null;
  return constantOf(fn, type, evaluateBinary(op, x.type, x.bits, y.bits));
}

function foldNumbers(op: Op, a: number, b: number): number {
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return a * b;
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    default:
      return Number.NaN;
  }
}

export function foldUnary(fn: IRFunction, op: Op, type: IRType, x: Value): Value | null {
  if (x.isSmallConstant) {
    if (op === Op.Trunc || op === Op.SExt || (op === Op.ZExt && x.imm >= 0)) return fn.constant(type, x.imm);
    if (op === Op.Neg) return fn.constant(type, -x.imm);
  }
  // A conversion to a wider type is exact.
  if (followsRoundingMode(fn, op) && type.size <= x.type.size) return null;
  const bits = evaluateUnary(op, x.type, type, x.bits);
  return op === Op.BitCast ? fn.constantBits(type, bits) : constantOf(fn, type, bits);
}

function constantOf(fn: IRFunction, type: IRType, bits: bigint | undefined): Value | null {
  return bits === undefined || (type.isFloat && isNaNBits(type, bits)) ? null : fn.constantBits(type, bits);
}
