/** Remainders, and the signed divisions by a power of two that they share their spellings with. */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import {
  exactLog2,
  factorOf,
  fitsUnsigned,
  hasConstant,
  isExtension,
  same,
  shiftAmount,
  termOf,
  unextended,
} from "./facts.ts";

/** `ashr x, amount` as a signed division, if `x` is a value biased to round towards zero. */
export function recoverPowerDivision(b: Builder, x: Value, amount: number): Value | null {
  const dividend = unbiased(x, amount);
  return dividend && b.binary(Op.SDiv, dividend, b.fn.constantBits(x.type, 1n << BigInt(amount)));
}

/** The `x` of `x < 0 ? x + 2^k - 1 : x`, however that is spelled. */
function unbiased(value: Value, k: number): Value | null {
  if (k <= 0 || k >= value.type.bits - 1) return null;
  if (value.op === Op.Add) {
    const [x, y] = value.operands;
    return isBias(y, x, k) ? x : isBias(x, y, k) ? y : null;
  }
  if (value.op !== Op.Select) return null;
  const [test, ifTrue, ifFalse] = value.operands;
  if ((test.op !== Op.SLt && test.op !== Op.SGe) || !test.operands[1].is(0)) return null;
  const [biased, plain] = test.op === Op.SLt ? [ifTrue, ifFalse] : [ifFalse, ifTrue];
  if (!same(test.operands[0], plain) || !hasConstant(biased, Op.Add)) return null;
  const [base, offset] = hasConstant(plain, Op.Add)
    ? [plain.operands[0], plain.operands[1].bits]
    : [plain, 0n];
  const bias = BigInt.asUintN(value.type.bits, biased.operands[1].bits - offset);
  return same(biased.operands[0], base) && bias === (1n << BigInt(k)) - 1n ? plain : null;
}

/** Whether `bias` is 2^k - 1 for a negative `x`, and else 0. */
function isBias(bias: Value, x: Value, k: number): boolean {
  const { bits } = x.type;
  if (shiftAmount(bias, Op.LShr) !== bits - k) return false;
  const [sign] = bias.operands;
  return (k === 1 && same(sign, x)) || (shiftAmount(sign, Op.AShr) >= k - 1 && same(sign.operands[0], x));
}

/** `x - y` as a remainder. */
export function recoverRemainder(b: Builder, x: Value, y: Value): Value | null {
  if (hasConstant(y, Op.And)) {
    const divisor = b.unary(Op.Neg, y.operands[1]);
    const dividend = unbiased(y.operands[0], exactLog2(divisor));
    if (dividend && same(dividend, x)) return b.binary(Op.SRem, x, divisor);
  }
  const masked = unextended(x, Op.ZExt);
  if (hasConstant(masked, Op.And) && y.op === Op.LShr) {
    const [low, mask] = masked.operands;
    const divisor = b.binaryWith(Op.Add, b.resize(mask, x.type), 1);
    const dividend = biasedBy(low.op === Op.Trunc ? low.operands[0] : low, y);
    const k = exactLog2(divisor);
    if (dividend?.type === y.type && k > 0 && k < y.type.bits - 1 && isBias(y, dividend, k))
      return b.binary(Op.SRem, dividend, divisor);
  }
  if (y.op === Op.Mul && y.operands[1].op !== Op.Const)
    return remainder(b, x, y.operands[0], y.operands[1]) ?? remainder(b, x, y.operands[1], y.operands[0]);
  const term = termOf(y);
  if (term === y) return null;
  const factor = factorOf(b, y);
  if (!hasConstant(term, Op.And) || !hasConstant(term.operands[0], Op.UDiv))
    return remainder(b, x, term, factor);
  // `(x / 3 & -2) * 3` is `x / 6 * 6`.
  const [quotient, mask] = term.operands;
  const shift = exactLog2(b.unary(Op.Neg, mask));
  const isRounded = shift > 0 && fitsUnsigned(factor, x.type.bits - shift) && quotient.operands[1] === factor;
  return isRounded && same(quotient.operands[0], x)
    ? b.binary(Op.URem, x, b.binaryWith(Op.Shl, factor, shift))
    : null;
}

/** The `x` of `x + bias`, where the sum may have been truncated term by term. */
function biasedBy(sum: Value, bias: Value): Value | null {
  if (sum.op !== Op.Add) return null;
  const [x, y] = sum.operands.map((term) =>
    term.op === Op.Trunc && sum.type !== bias.type ? term.operands[0] : term,
  );
  return same(y, bias) ? x : same(x, bias) ? y : null;
}

/** `x - quotient * factor`, where the division may have been done at another width. */
function remainder(b: Builder, x: Value, quotient: Value, factor: Value): Value | null {
  const division = isExtension(quotient) || quotient.op === Op.Trunc ? quotient.operands[0] : quotient;
  if (division.op !== Op.UDiv && division.op !== Op.SDiv) return null;
  const extension = division.op === Op.UDiv ? Op.ZExt : Op.SExt;
  if (isExtension(quotient) && quotient.op !== extension) return null;
  const [dividend, divisor] = division.operands;
  if (!isResized(b, dividend, x, extension) || !isResized(b, divisor, factor, extension)) return null;
  return b.resize(
    b.binary(division.op === Op.UDiv ? Op.URem : Op.SRem, dividend, divisor),
    x.type,
    extension,
  );
}

/** Whether `resized` is `value` truncated or extended. */
function isResized(b: Builder, value: Value, resized: Value, extension: Op.ZExt | Op.SExt): boolean {
  if (value.op === Op.Const) return b.resize(value, resized.type, extension) === resized;
  if (same(value, resized) || (isExtension(value) && same(value.operands[0], resized))) return true;
  if (resized.op === Op.Trunc || resized.op === extension) return same(resized.operands[0], value);
  return false;
}
