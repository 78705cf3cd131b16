/** Cheap questions that rules ask of a value. Each looks only a few instructions deep. */

import { partitionPoint } from "../../support/search.ts";
import type { Builder } from "../builder.ts";
import { isPure, Op } from "../opcodes.ts";
import { BOOL } from "../types.ts";
import type { Value } from "../value.ts";

const DEPTH = 4;
/** The stack is aligned to 16 bytes. */
const ALLOCA_ZERO_BITS = 4;

/** Whether two values are the same computation, numbered alike or not. */
export function same(x: Value, y: Value, depth = 3): boolean {
  if (x === y) return true;
  if (x.op !== y.op || x.type !== y.type || depth === 0 || !isPure(x.op)) return false;
  for (let index = 0; index < x.operands.length; index++)
    if (!same(x.operands[index], y.operands[index], depth - 1)) return false;
  return true;
}

/** Whether the value is this binary operation with a constant on the right. */
export function hasConstant(value: Value, op: Op): boolean {
  return value.op === op && value.operands[1].op === Op.Const;
}

/** The amount, if the value is this shift by a constant below its width; otherwise -1. */
export function shiftAmount(value: Value, op: Op): number {
  if (!hasConstant(value, op)) return -1;
  const { imm } = value.operands[1];
  return imm >= 0 && imm < value.type.bits ? imm : -1;
}

export function isExtension(value: Value): boolean {
  return value.op === Op.ZExt || value.op === Op.SExt;
}

/** `k` if the constant is 2^k, read as unsigned; otherwise -1. */
export function exactLog2(constant: Value): number {
  const { imm } = constant;
  if (imm >= 0 && imm <= 0x7fffffff) return imm & (imm - 1) ? -1 : 31 - Math.clz32(imm);
  const { bits } = constant;
  return bits & (bits - 1n) ? -1 : bits.toString(2).length - 1;
}

/** Whether all of a constant's bits in [from, to) equal `bit`. */
export function bitsAre(constant: Value, from: number, to: number, bit: 0 | 1): boolean {
  const { imm } = constant;
  if ((imm | 0) === imm) {
    const rest = (bit ? ~imm : imm) >> Math.min(from, 31);
    return (to - from >= 32 ? rest : rest << (32 - (to - from))) === 0;
  }
  return BigInt.asIntN(to - from, constant.bits >> BigInt(from)) === (bit ? -1n : 0n);
}

/** Whether the integer's bits in [from, to) are known to be zero. Bits outside its width count as zero. */
export function areZero(value: Value, from: number, to: number, depth = DEPTH): boolean {
  const low = Math.max(from, 0);
  const high = Math.min(to, value.type.bits);
  if (low >= high) return true;
  if (value.op === Op.Const) return bitsAre(value, low, high, 0);
  if (value.op === Op.Alloca) return high <= ALLOCA_ZERO_BITS;
  if (depth === 0 || !isPure(value.op)) return false;
  const x = value.operands[0];
  const y = value.operands[value.operands.length - 1];
  const next = depth - 1;
  switch (value.op) {
    case Op.ZExt:
    case Op.Trunc:
      return areZero(x, low, high, next);
    case Op.SExt:
      return areZero(x, Math.min(low, x.type.bits - 1), high, next);
    case Op.And:
      return areZero(y, low, high, next) || areZero(x, low, high, next);
    case Op.Or:
    case Op.Xor:
      return areZero(y, low, high, next) && areZero(x, low, high, next);
    case Op.Select:
      return areZero(y, low, high, next) && areZero(value.operands[1], low, high, next);
    case Op.Concat:
      return areZero(y, low, high, next) && areZero(x, low - y.type.bits, high - y.type.bits, next);
    case Op.Shl: {
      const amount = shiftAmount(value, Op.Shl);
      return amount >= 0 && areZero(x, low - amount, high - amount, next);
    }
    case Op.LShr: {
      const amount = shiftAmount(value, Op.LShr);
      return amount >= 0 && areZero(x, low + amount, high + amount, next);
    }
    case Op.UDiv:
      return areZero(x, low, x.type.bits, next);
    case Op.URem:
      return areZero(y, low, y.type.bits, next);
    case Op.PopCount:
    case Op.Clz:
    case Op.Ctz:
      return low >= 8;
    default:
      return false;
  }
}

/** Whether the integer is known to be below 2^bits, read as unsigned. */
export function fitsUnsigned(value: Value, bits: number): boolean {
  return areZero(value, bits, value.type.bits);
}

export function isNonNegative(value: Value): boolean {
  return fitsUnsigned(value, value.type.bits - 1);
}

/** Whether the integer is known to be the sign extension of its low bits. */
export function fitsSigned(value: Value, bits: number): boolean {
  const width = value.type.bits;
  if (bits >= width || (value.op === Op.SExt && value.operands[0].type.bits <= bits)) return true;
  if (value.op === Op.Const && bitsAre(value, bits - 1, width, 1)) return true;
  return width - shiftAmount(value, Op.AShr) <= bits || fitsUnsigned(value, bits - 1);
}

/** The least `n` for which the integer is known to be below 2^n. */
export function significantBits(value: Value): number {
  return partitionPoint(value.type.bits, (bits) => !fitsUnsigned(value, bits));
}

/** Whether every bit of `sign` is known to be the top bit of `value`, which has the same type. */
export function isSignOf(sign: Value, value: Value): boolean {
  if (sign.op === Op.Const)
    return sign.imm === 0 ? isNonNegative(value) : sign.imm === -1 && value.op === Op.Const && value.imm < 0;
  const spread = sign.op === Op.SExt ? sign.operands[0] : sign;
  if (shiftAmount(spread, Op.AShr) !== spread.type.bits - 1) return false;
  let source = value;
  while (!same(source, spread.operands[0])) {
    if (source.op !== Op.SExt && shiftAmount(source, Op.AShr) < 0) return false;
    source = source.operands[0];
  }
  return true;
}

/** The `x` of `x + c`, if the constant only fills low bits, of which `x` has this many clear. */
export function beforeRounding(sum: Value, bits: number): Value | null {
  const isSmall = hasConstant(sum, Op.Add) && fitsUnsigned(sum.operands[1], bits);
  return isSmall && areZero(sum.operands[0], 0, bits) ? sum.operands[0] : null;
}

export function isWidenedBool(value: Value): boolean {
  return value.op === Op.ZExt && value.operands[0].type === BOOL;
}

/** The value before this extension, if it is one. */
export function unextended(value: Value, extension: Op): Value {
  return value.op === extension ? value.operands[0] : value;
}

/** What a value is a constant multiple of: itself, unless it is a product, a left shift or a negation. */
export function termOf(value: Value): Value {
  const isScaled = value.op === Op.Neg || hasConstant(value, Op.Mul) || shiftAmount(value, Op.Shl) >= 0;
  return isScaled ? value.operands[0] : value;
}

/** The constant that `termOf(value)` is multiplied by. */
export function factorOf(b: Builder, value: Value): Value {
  const { type } = value;
  if (hasConstant(value, Op.Mul)) return value.operands[1];
  const amount = shiftAmount(value, Op.Shl);
  if (amount > 30) return b.fn.constantBits(type, 1n << BigInt(amount));
  return b.fn.constant(type, amount >= 0 ? 1 << amount : value.op === Op.Neg ? -1 : 1);
}
