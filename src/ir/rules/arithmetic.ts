/**
 * Sums and products. Their canonical form is `base + index * stride + constant`: the constant is added
 * last, a scaled term comes after a plain one, and shifts and repeated terms become one multiplication.
 */
import type { Builder } from "../builder.ts";
import { isAddressLeaf, Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { recoverScaledDivision, recoverSignedDivision } from "./division.ts";
import {
  areZero,
  exactLog2,
  factorOf,
  hasConstant,
  isExtension,
  isWidenedBool,
  same,
  shiftAmount,
  termOf,
} from "./facts.ts";
import { recoverRemainder } from "./remainder.ts";
import { intoConstantSelect, maskCondition } from "./select.ts";

/** In a sum of addresses, a left shift up to this is taken for an array's stride. */
const MAX_STRIDE_SHIFT = 12;
/** In a narrower sum, only the shifts that addressing modes offer are taken for products. */
const MAX_FACTOR_SHIFT = 3;

export function simplifyAdd(b: Builder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) return addConstant(b, x, y);
  if (isAddressLeaf(y.op) && !isAddressLeaf(x.op)) return b.binary(Op.Add, y, x);
  const combined =
    combineTerms(b, Op.Add, x, y) ??
    recoverSignedDivision(b, Op.Add, x, y) ??
    recoverSignedDivision(b, Op.Add, y, x);
  if (combined) return combined;
  if (isNegated(y)) return b.binary(Op.Sub, x, b.unary(Op.Neg, y));
  if (isNegated(x)) return b.binary(Op.Sub, y, b.unary(Op.Neg, x));
  if (x.op === Op.Sub && same(x.operands[1], y)) return x.operands[0];
  if (y.op === Op.Sub && same(y.operands[1], x)) return y.operands[0];
  if (x.op === Op.Not && b.isPrivate(x)) return b.binaryWith(Op.Add, b.binary(Op.Sub, y, x.operands[0]), -1);
  if (y.op === Op.Not && b.isPrivate(y)) return b.binaryWith(Op.Add, b.binary(Op.Sub, x, y.operands[0]), -1);
  const rearranged = hoistConstant(b, Op.Add, x, y) ?? shiftsToProducts(b, Op.Add, x, y);
  if (rearranged) return rearranged;
  return isIndex(b, x) && !isIndex(b, y) ? b.binary(Op.Add, y, x) : null;
}

export function simplifySub(b: Builder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) return b.binary(Op.Add, x, b.unary(Op.Neg, y));
  if (same(x, y)) return b.fn.constant(x.type, 0);
  if (x.is(0)) return b.unary(Op.Neg, y);
  if (x.op === y.op && (x.op === Op.Frame || x.op === Op.Global) && Number.isSafeInteger(x.imm - y.imm))
    return b.fn.constant(x.type, x.imm - y.imm);
  const combined =
    combineTerms(b, Op.Sub, x, y) ?? recoverSignedDivision(b, Op.Sub, x, y) ?? recoverRemainder(b, x, y);
  if (combined) return combined;
  if (isNegated(y)) return b.binary(Op.Add, x, b.unary(Op.Neg, y));
  if (x.op === Op.Add && same(x.operands[0], y)) return x.operands[1];
  if (x.op === Op.Add && same(x.operands[1], y)) return x.operands[0];
  if (y.op === Op.Add && same(y.operands[0], x)) return b.unary(Op.Neg, y.operands[1]);
  if (y.op === Op.Sub && same(y.operands[0], x)) return y.operands[1];
  if (x.op === Op.Sub && same(x.operands[0], y)) return b.unary(Op.Neg, x.operands[1]);
  if (hasConstant(x, Op.Add) && hasConstant(y, Op.Add) && same(x.operands[0], y.operands[0]))
    return b.binary(Op.Sub, x.operands[1], y.operands[1]);
  if (x.op === Op.Const) {
    if (hasConstant(y, Op.Add) && b.isPrivate(y))
      return b.binary(Op.Sub, b.binary(Op.Sub, x, y.operands[1]), y.operands[0]);
    return null;
  }
  return hoistConstant(b, Op.Sub, x, y) ?? shiftsToProducts(b, Op.Sub, x, y);
}

export function simplifyMul(b: Builder, x: Value, y: Value): Value | null {
  if (y.op !== Op.Const) return null;
  if (y.imm === 0) return y;
  if (y.imm === 1) return x;
  if (y.imm === -1) return b.unary(Op.Neg, x);
  const term = termOf(x);
  if (term !== x) return b.binary(Op.Mul, term, b.binary(Op.Mul, factorOf(b, x), y));
  const amount = shiftAmount(x, Op.LShr);
  if (amount > 0 && exactLog2(y) === amount && areZero(x.operands[0], 0, amount)) return x.operands[0];
  return recoverScaledDivision(b, x, y) ?? intoConstantSelect(b, Op.Mul, x, y);
}

export function simplifyNeg(b: Builder, x: Value): Value | null {
  if (x.op === Op.Neg) return x.operands[0];
  if (isWidenedBool(x)) return b.select(x.operands[0], b.fn.constant(x.type, -1), b.fn.constant(x.type, 0));
  if (hasConstant(x, Op.Mul)) return b.binary(Op.Mul, x.operands[0], b.unary(Op.Neg, x.operands[1]));
  const condition = maskCondition(x);
  if (condition) return b.convert(Op.ZExt, condition, x.type);
  if (hasConstant(x, Op.SDiv) && x.operands[1].imm > 1 && b.isPrivate(x))
    return b.binary(Op.SDiv, x.operands[0], b.unary(Op.Neg, x.operands[1]));
  if (x.op === Op.Sub && b.isPrivate(x)) return b.binary(Op.Sub, x.operands[1], x.operands[0]);
  return null;
}

function addConstant(b: Builder, x: Value, y: Value): Value | null {
  if (y.imm === 0) return x;
  if (isAddressLeaf(x.op))
    return y.isSmallConstant && Number.isSafeInteger(x.imm + y.imm) ? b.fn.displaced(x, y.imm) : null;
  if (hasConstant(x, Op.Add)) return b.binary(Op.Add, x.operands[0], b.binary(Op.Add, x.operands[1], y));
  if (x.op === Op.Sub && x.operands[0].op === Op.Const && b.isPrivate(x))
    return b.binary(Op.Sub, b.binary(Op.Add, x.operands[0], y), x.operands[1]);
  if (x.op === Op.Not) return b.binary(Op.Sub, b.binaryWith(Op.Add, y, -1), x.operands[0]);
  if (
    x.op === (y.imm === 1 ? Op.Sub : Op.Add) &&
    Math.abs(y.imm) === 1 &&
    isWidenedBool(x.operands[1]) &&
    b.isPrivate(x)
  ) {
    // `a + c - 1` is `a - !c`, and `a - c + 1` is `a + !c`.
    const opposite = b.convert(Op.ZExt, b.unary(Op.Not, x.operands[1].operands[0]), x.type);
    return b.binary(y.imm === 1 ? Op.Add : Op.Sub, x.operands[0], opposite);
  }
  const selected = intoConstantSelect(b, Op.Add, x, y);
  if (selected) return selected;
  if (x.op === Op.Neg) return b.binary(Op.Sub, y, x.operands[0]);
  return y.imm === -1 && isWidenedBool(x) ? b.select(x.operands[0], b.fn.constant(x.type, 0), y) : null;
}

function isNegated(value: Value): boolean {
  if (value.op === Op.Neg || maskCondition(value)) return true;
  if (!hasConstant(value, Op.Mul)) return false;
  // A factor that fills its type is a hash's or a reciprocal's, and has no sign to speak of.
  const { imm } = value.operands[1];
  return imm < 0 && imm > -(2 ** (value.type.bits - 2));
}

/** Whether the value looks like an index, and not like a base. */
function isIndex(b: Builder, value: Value): boolean {
  return hasConstant(value, Op.Mul) || (value.type.size === b.fn.addressType.size && isExtension(value));
}

/** `t*a ± t*b` is `t*(a ± b)`, also when one of the two is the last term of a longer sum. */
function combineTerms(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const term = termOf(y);
  if (same(termOf(x), term)) return b.binary(Op.Mul, term, b.binary(op, factorOf(b, x), factorOf(b, y)));
  if ((x.op === Op.Add || x.op === Op.Sub) && b.isPrivate(x)) {
    const [first, last] = x.operands;
    if (same(termOf(last), term))
      return b.binary(x.op, first, b.binary(x.op === op ? Op.Add : Op.Sub, last, y));
    if (same(termOf(first), term) && (first !== term || y !== term))
      return b.binary(x.op, b.binary(op, first, y), last);
  }
  return null;
}

/** `(x + c) ± y` is `(x ± y) + c`, and likewise for a constant inside `y` or inside a scaled index. */
function hoistConstant(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (hasConstant(x, Op.Add) && b.isPrivate(x))
    return b.binary(Op.Add, b.binary(op, x.operands[0], y), x.operands[1]);
  if (!b.isPrivate(y)) return null;
  if (hasConstant(y, Op.Add)) return b.binary(op, b.binary(op, x, y.operands[0]), y.operands[1]);
  if (y.op === Op.Sub && y.operands[0].op === Op.Const)
    return b.binary(op, b.binary(op === Op.Add ? Op.Sub : Op.Add, x, y.operands[1]), y.operands[0]);
  if (y.type.size !== b.fn.addressType.size || !hasConstant(y, Op.Mul)) return null;
  const [index, stride] = y.operands;
  if (!hasConstant(index, Op.Add) || !b.isPrivate(index)) return null;
  const scaled = b.binary(Op.Mul, index.operands[0], stride);
  return b.binary(op, b.binary(op, x, scaled), b.binary(Op.Mul, index.operands[1], stride));
}

function shiftsToProducts(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (isScalingShift(b, y)) return b.binary(op, x, b.binary(Op.Mul, y.operands[0], factorOf(b, y)));
  return isScalingShift(b, x) ? b.binary(op, b.binary(Op.Mul, x.operands[0], factorOf(b, x)), y) : null;
}

function isScalingShift(b: Builder, value: Value): boolean {
  const amount = shiftAmount(value, Op.Shl);
  return (
    amount > 0 && amount <= (value.type.size === b.fn.addressType.size ? MAX_STRIDE_SHIFT : MAX_FACTOR_SHIFT)
  );
}
