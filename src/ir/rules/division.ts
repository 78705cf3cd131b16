/**
 * Divisions, and their recovery from what compilers make of a constant divisor (Granlund and Montgomery,
 * "Division by Invariant Integers using Multiplication"). No table of idioms is trusted: the code is read
 * as `floor(x * multiplier / 2^shift)`, and replaced only if that is proved exact for every `x`.
 */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import {
  fitsUnsigned,
  hasConstant,
  isExtension,
  same,
  shiftAmount,
  significantBits,
  unextended,
} from "./facts.ts";

/** Stands for `floor(dividend * multiplier / 2^shift)`. */
interface Product {
  readonly dividend: Value;
  readonly multiplier: bigint;
  readonly shift: number;
}

const MAX_DEPTH = 7;
const power = (exponent: number): bigint => 1n << BigInt(exponent);

export function simplifyDivision(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const { type } = x;
  if (op === Op.UMulHigh)
    return y.op === Op.Const
      ? unsignedQuotient(b, { dividend: x, multiplier: y.bits, shift: type.bits }, x)
      : null;
  if (op === Op.SMulHigh) return null;
  if (y.is(1)) return op === Op.UDiv || op === Op.SDiv ? x : b.fn.constant(type, 0);
  if (op === Op.UDiv && y.op === Op.Const) {
    const amount = shiftAmount(x, Op.LShr);
    const inner = amount >= 0 ? power(amount) : hasConstant(x, Op.UDiv) ? x.operands[1].bits : 0n;
    if (inner * y.bits > 0n && inner * y.bits < power(type.bits))
      return b.binary(op, x.operands[0], b.fn.constantBits(type, inner * y.bits));
  }
  return narrowDivision(b, op, x, y);
}

/** A division of extended operands is one of the originals, unless it may be the least number over -1. */
function narrowDivision(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const isSigned = op === Op.SDiv || op === Op.SRem;
  const extension = isSigned ? Op.SExt : Op.ZExt;
  if (x.op !== extension) return null;
  const narrow = x.operands[0].type;
  if (!narrow.isInteger) return null;
  const fits =
    y.op === Op.Const
      ? isSigned
        ? y.imm !== -1 && BigInt.asIntN(narrow.bits, y.bits) === y.signedBits
        : fitsUnsigned(y, narrow.bits)
      : !isSigned && y.op === extension && y.operands[0].type.size <= narrow.size;
  if (!fits) return null;
  return b.convert(extension, b.binary(op, x.operands[0], b.resize(y, narrow)), x.type);
}

/** `lshr x, amount` as an unsigned division. */
export function recoverUnsignedDivision(b: Builder, x: Value, amount: number): Value | null {
  const product = unsignedProduct(x, MAX_DEPTH);
  return product && unsignedQuotient(b, { ...product, shift: product.shift + amount }, x);
}

function unsignedQuotient(b: Builder, product: Product, like: Value): Value | null {
  const { dividend } = product;
  const divisor = exactDivisor(product, power(significantBits(dividend)) - 1n, false);
  if (divisor === undefined) return null;
  return b.resize(b.binary(Op.UDiv, dividend, b.fn.constantBits(dividend.type, divisor)), like.type);
}

/** The divisor that the product divides by for all dividends up to `limit`, if any but a power of two. */
function exactDivisor({ multiplier, shift }: Product, limit: bigint, isSigned: boolean): bigint | undefined {
  if (multiplier <= 1n) return undefined;
  const divisor = power(shift) / multiplier + 1n;
  if (divisor > limit || (divisor & (divisor - 1n)) === 0n) return undefined;
  const error = multiplier * divisor - power(shift);
  const worst = limit - ((limit + 1n) % divisor);
  if (error * worst >= power(shift)) return undefined;
  // A negative dividend can reach one further, and there the bound is not strict.
  const isSafe = !isSigned || (limit + 2n) % divisor !== 0n || error * (limit + 1n) <= power(shift);
  return isSafe ? divisor : undefined;
}

/** The product that equals the value, read as unsigned. */
function unsignedProduct(value: Value, depth: number): Product | null {
  if (depth === 0 || value.operands.length === 0) return null;
  const x = value.operands[0];
  const { bits } = value.type;
  switch (value.op) {
    case Op.ZExt:
      return unsignedProduct(x, depth - 1);
    case Op.Trunc: {
      const product = unsignedProduct(x, depth - 1);
      return product && unsignedFits(product, bits) ? product : null;
    }
    case Op.LShr: {
      const amount = shiftAmount(value, Op.LShr);
      const product = amount < 0 ? null : unsignedProduct(x, depth - 1);
      return product && { ...product, shift: product.shift + amount };
    }
    case Op.Mul:
    case Op.UMulHigh: {
      if (value.operands[1].op !== Op.Const) return null;
      const product = {
        dividend: x,
        multiplier: value.operands[1].bits,
        shift: value.op === Op.Mul ? 0 : bits,
      };
      return unsignedFits(product, bits) ? product : null;
    }
    case Op.Add:
      return averagedProduct(x, value.operands[1], depth) ?? averagedProduct(value.operands[1], x, depth);
    default:
      return null;
  }
}

function unsignedFits({ dividend, multiplier, shift }: Product, bits: number): boolean {
  return ((power(significantBits(dividend)) - 1n) * multiplier) >> BigInt(shift + bits) === 0n;
}

/** `((x - t) >> 1) + t`, which gives the multiplier of `t` one more bit than a register has. */
function averagedProduct(half: Value, high: Value, depth: number): Product | null {
  if (shiftAmount(half, Op.LShr) !== 1) return null;
  const [difference] = half.operands;
  if (difference.op !== Op.Sub || !same(difference.operands[1], high)) return null;
  const product = unsignedProduct(high, depth - 1);
  if (!product || product.multiplier >= power(product.shift)) return null;
  if (!same(unextended(product.dividend, Op.ZExt), unextended(difference.operands[0], Op.ZExt))) return null;
  return { ...product, multiplier: product.multiplier + power(product.shift), shift: product.shift + 1 };
}

/** `q + (x < 0)`, spelled as a sum or a difference, where `q` rounds a signed quotient downwards. */
export function recoverSignedDivision(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const direct = correctedQuotient(b, x, signSource(y, op === Op.Add ? Op.LShr : Op.AShr));
  if (direct || op === Op.Add) return direct;
  const negated = correctedQuotient(b, y, signSource(x, Op.AShr));
  return negated && b.unary(Op.Neg, negated);
}

/** Such a sum before it is multiplied by an even `factor`, which lets a compiler get its top bits wrong. */
export function recoverScaledDivision(b: Builder, sum: Value, factor: Value): Value | null {
  if (sum.op !== Op.Add || factor.bits & 1n) return null;
  const bits = sum.type.bits - ((factor.bits & -factor.bits).toString(2).length - 1);
  const [x, y] = sum.operands;
  const quotient =
    correctedQuotient(b, x, signSource(y, Op.LShr), bits) ??
    correctedQuotient(b, y, signSource(x, Op.LShr), bits);
  return quotient && b.binary(Op.Mul, quotient, factor);
}

/** The value whose sign bit this spreads (`ashr`) or isolates (`lshr`). */
function signSource(value: Value, shift: Op): Value | null {
  const isResized = value.op === Op.Trunc || value.op === (shift === Op.LShr ? Op.ZExt : Op.SExt);
  const inner = isResized ? value.operands[0] : value;
  return inner.op === shift && shiftAmount(inner, shift) === inner.type.bits - 1 ? inner.operands[0] : null;
}

function correctedQuotient(
  b: Builder,
  floor: Value,
  signed: Value | null,
  bits = floor.type.bits,
): Value | null {
  if (signed === null) return null;
  const product = signedProduct(floor, bits, MAX_DEPTH);
  if (!product) return null;
  const { dividend } = product;
  const isNegative = product.multiplier < 0n;
  if (isNegative || !same(unextended(signed, Op.SExt), dividend)) {
    const other = exactSignedProduct(signed, MAX_DEPTH);
    if (!other || !same(other.dividend, dividend) || other.multiplier * product.multiplier <= 0n) return null;
  }
  const magnitude = { ...product, multiplier: isNegative ? -product.multiplier : product.multiplier };
  const limit = power(dividend.type.bits - 1) - (isNegative ? 0n : 1n);
  const divisor = exactDivisor(magnitude, limit, !isNegative);
  if (divisor === undefined) return null;
  const quotient = b.binary(
    Op.SDiv,
    dividend,
    b.fn.constantBits(dividend.type, isNegative ? -divisor : divisor),
  );
  return b.resize(quotient, floor.type, Op.SExt);
}

/** The product that equals the value, read as signed. */
function exactSignedProduct(value: Value, depth: number): Product | null {
  const product = signedProduct(value, value.type.bits, depth);
  if (!product) return null;
  const { dividend, multiplier, shift } = product;
  const reach = (multiplier < 0n ? -multiplier : multiplier) << BigInt(dividend.type.bits);
  return reach < power(shift + value.type.bits) ? product : null;
}

/** The product, of a dividend read as signed, that agrees with the value in its low `bits`. */
function signedProduct(value: Value, bits: number, depth: number): Product | null {
  if (depth === 0 || value.operands.length === 0) return null;
  const x = value.operands[0];
  const y = value.operands[value.operands.length - 1];
  switch (value.op) {
    case Op.Trunc:
      return signedProduct(x, bits, depth - 1);
    case Op.SExt:
    case Op.ZExt:
      if (bits <= x.type.bits) return signedProduct(x, bits, depth - 1);
      return value.op === Op.SExt ? exactSignedProduct(x, depth - 1) : null;
    case Op.LShr:
    case Op.AShr: {
      const amount = shiftAmount(value, value.op);
      const staysInside = amount + bits <= x.type.bits;
      if (amount < 0 || (!staysInside && value.op === Op.LShr)) return null;
      const product = staysInside
        ? signedProduct(x, amount + bits, depth - 1)
        : exactSignedProduct(x, depth - 1);
      return product && { ...product, shift: product.shift + amount };
    }
    case Op.Mul:
    case Op.SMulHigh:
      if (y.op !== Op.Const) return null;
      return {
        dividend: unextended(x, Op.SExt),
        multiplier: y.signedBits,
        shift: value.op === Op.Mul ? 0 : x.type.bits,
      };
    case Op.Add:
      return plusDividend(x, y, 1n, bits, depth) ?? plusDividend(y, x, 1n, bits, depth);
    case Op.Sub:
      return plusDividend(x, y, -1n, bits, depth);
    default:
      return null;
  }
}

function plusDividend(high: Value, addend: Value, sign: bigint, bits: number, depth: number): Product | null {
  const product = signedProduct(high, bits, depth - 1);
  if (!product) return null;
  const isUnaffected = isExtension(addend) && addend.operands[0].type.bits >= bits;
  if (!same(isUnaffected ? addend.operands[0] : unextended(addend, Op.SExt), product.dividend)) return null;
  return { ...product, multiplier: product.multiplier + sign * power(product.shift) };
}
