/** The meaning of the pure opcodes, on unsigned bit patterns. The interpreter and folding share it. */
import {
  convertFloat,
  floatArithmetic,
  floatFunction,
  floatOrder,
  floatToInteger,
  integerToFloat,
  isNaNBits,
} from "./float.ts";
import { isTest, Op, opName } from "./opcodes.ts";
import type { IRType } from "./types.ts";

/** `type` is that of `a`. Gives undefined where the operation is undefined, or its result unspecified. */
export function evaluateBinary(op: Op, type: IRType, a: bigint, b: bigint): bigint | undefined {
  if (isTest(op)) return evaluateTest(op, type, a, b) ? 1n : 0n;
  if (op >= Op.FAdd) return floatArithmetic(op, type, a, b);
  if (op === Op.Concat) return (a << BigInt(type.bits)) | b;
  const exact = evaluateInteger(op, type.bits, a, b);
  return exact === undefined ? undefined : BigInt.asUintN(type.bits, exact);
}

function evaluateInteger(op: Op, bits: number, a: bigint, b: bigint): bigint | undefined {
  const width = BigInt(bits);
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return a * b;
    case Op.UMulHigh:
      return (a * b) >> width;
    case Op.SMulHigh:
      return (BigInt.asIntN(bits, a) * BigInt.asIntN(bits, b)) >> width;
    case Op.UDiv:
      return b === 0n ? undefined : a / b;
    case Op.URem:
      return b === 0n ? undefined : a % b;
    case Op.SDiv:
    case Op.SRem: {
      const [dividend, divisor] = [BigInt.asIntN(bits, a), BigInt.asIntN(bits, b)];
      if (divisor === 0n || overflows(bits, dividend / divisor)) return undefined;
      return op === Op.SDiv ? dividend / divisor : dividend % divisor;
    }
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return b < width ? a << b : undefined;
    case Op.LShr:
      return b < width ? a >> b : undefined;
    case Op.AShr:
      return b < width ? BigInt.asIntN(bits, a) >> b : undefined;
    case Op.RotL:
      return (a << (b % width)) | (a >> (width - (b % width)));
    case Op.RotR:
      return (a >> (b % width)) | (a << (width - (b % width)));
    default:
      throw new Error(`${opName(op)} is not an integer operation`);
  }
}

function overflows(bits: number, exact: bigint): boolean {
  return BigInt.asIntN(bits, exact) !== exact;
}

function evaluateTest(op: Op, type: IRType, left: bigint, right: bigint): boolean {
  if (op === Op.UMulOverflow) return (left * right) >> BigInt(type.bits) !== 0n;
  if (op >= Op.FEq) return holds(op, floatOrder(type, left, right));
  const a = op >= Op.SLt ? BigInt.asIntN(type.bits, left) : left;
  const b = op >= Op.SLt ? BigInt.asIntN(type.bits, right) : right;
  if (op === Op.SAddOverflow) return overflows(type.bits, a + b);
  if (op === Op.SSubOverflow) return overflows(type.bits, a - b);
  if (op === Op.SMulOverflow) return overflows(type.bits, a * b);
  return holds(op, a < b ? -1 : a > b ? 1 : 0);
}

/** Whether a comparison holds of operands whose difference has this sign, or is NaN. */
export function holds(op: Op, order: number): boolean {
  switch (op) {
    case Op.Eq:
    case Op.FEq:
      return order === 0;
    case Op.Ne:
    case Op.FNe:
      return order !== 0;
    case Op.ULt:
    case Op.SLt:
    case Op.FLt:
      return order < 0;
    case Op.ULe:
    case Op.SLe:
    case Op.FLe:
      return order <= 0;
    case Op.UGt:
    case Op.SGt:
    case Op.FGt:
      return order > 0;
    case Op.UGe:
    case Op.SGe:
    case Op.FGe:
      return order >= 0;
    default:
      return Number.isNaN(order);
  }
}

/** An operation or conversion on one operand, from one type to another or the same. */
export function evaluateUnary(op: Op, from: IRType, to: IRType, a: bigint): bigint {
  const { bits } = to;
  switch (op) {
    case Op.Neg:
      return BigInt.asUintN(bits, -a);
    case Op.Not:
      return BigInt.asUintN(bits, ~a);
    case Op.PopCount:
      return BigInt(a.toString(2).replaceAll("0", "").length);
    case Op.Clz:
      return BigInt(a === 0n ? bits : bits - a.toString(2).length);
    case Op.Ctz:
      return BigInt(a === 0n ? bits : (a & -a).toString(2).length - 1);
    case Op.ByteSwap: {
      let swapped = 0n;
      for (let shift = 0n; shift < bits; shift += 8n) swapped = (swapped << 8n) | ((a >> shift) & 0xffn);
      return swapped;
    }
    case Op.FNeg:
      return a ^ (1n << BigInt(bits - 1));
    case Op.FAbs:
      return BigInt.asUintN(bits - 1, a);
    case Op.ZExt:
    case Op.Trunc:
    case Op.BitCast:
      return BigInt.asUintN(bits, a);
    case Op.SExt:
      return BigInt.asUintN(bits, BigInt.asIntN(from.bits, a));
    case Op.SToF:
      return integerToFloat(to, BigInt.asIntN(from.bits, a));
    case Op.UToF:
      return integerToFloat(to, a);
    case Op.FToS: {
      const exact = floatToInteger(from, a);
      return exact === undefined || overflows(bits, exact)
        ? 1n << BigInt(bits - 1)
        : BigInt.asUintN(bits, exact);
    }
    case Op.FToSClamped:
    case Op.FToUClamped:
      return BigInt.asUintN(bits, clampedInteger(from, a, bits, op === Op.FToSClamped));
    case Op.FConvert:
      return convertFloat(from, to, a);
    default:
      return floatFunction(op, from, a);
  }
}

function clampedInteger(type: IRType, float: bigint, bits: number, isSigned: boolean): bigint {
  if (isNaNBits(type, float)) return 0n;
  const lowest = isSigned ? -(1n << BigInt(bits - 1)) : 0n;
  const highest = lowest + (1n << BigInt(bits)) - 1n;
  const exact = floatToInteger(type, float) ?? (float >> BigInt(type.bits - 1) ? lowest : highest);
  return exact < lowest ? lowest : exact > highest ? highest : exact;
}
