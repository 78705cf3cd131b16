/** Integer comparisons. A constant is on the right, and is the rounder of the two that would do. */
import type { Builder } from "../builder.ts";
import { holds } from "../evaluate.ts";
import { isSignedComparison, negatedComparison, Op } from "../opcodes.ts";
import { BOOL } from "../types.ts";
import type { Value } from "../value.ts";
import { recoverDivisibility } from "./divisibility.ts";
import {
  areZero,
  bitsAre,
  exactLog2,
  fitsSigned,
  fitsUnsigned,
  hasConstant,
  isExtension,
  isNonNegative,
  same,
  shiftAmount,
} from "./facts.ts";
import { intoConstantSelect } from "./select.ts";

/** The distance from an unsigned ordering to its signed twin. */
const TO_SIGNED = Op.SLt - Op.ULt;

export function simplifyComparison(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (same(x, y)) return b.fn.bool(holds(op, 0));
  if (y.op === Op.Const) {
    const simpler = op <= Op.Ne ? equalityWithConstant(b, op, x, y) : orderingWithConstant(b, op, x, y);
    return simpler ?? intoConstantSelect(b, op, x, y) ?? beforeExtension(b, op, x, y);
  }
  if (op <= Op.Ne) {
    if (x.op === y.op && (x.op === Op.Frame || x.op === Op.Global)) return b.fn.bool(op === Op.Ne);
    if (hasConstant(x, Op.Add) && hasConstant(y, Op.Add) && x.operands[1] === y.operands[1])
      if (b.isPrivate(x) && b.isPrivate(y)) return b.binary(op, x.operands[0], y.operands[0]);
  }
  return y.op === x.op ? beforeExtension(b, op, x, y) : null;
}

/** Compares extended values at their own width. */
function beforeExtension(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (!isExtension(x)) return null;
  const [inner] = x.operands;
  const { type } = inner;
  if (type === BOOL && op > Op.Ne) return null;
  if (y.op === Op.Const) {
    const fits = x.op === Op.ZExt ? fitsUnsigned(y, type.bits) : fitsSigned(y, type.bits);
    if (!fits) return op <= Op.Ne ? b.fn.bool(op === Op.Ne) : null;
  } else if (y.operands[0].type !== type) return null;
  const other = y.op === Op.Const ? b.fn.constantBits(type, y.bits) : y.operands[0];
  return b.binary(x.op === Op.ZExt && isSignedComparison(op) ? op - TO_SIGNED : op, inner, other);
}

function equalityWithConstant(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const [inner, other] = x.operands;
  switch (x.op) {
    case Op.Frame:
      return y.imm === 0 ? b.fn.bool(op === Op.Ne) : null;
    case Op.ZExt:
      if (inner.type !== BOOL || (y.imm !== 0 && y.imm !== 1)) return null;
      return (op === Op.Eq) === (y.imm === 1) ? inner : b.unary(Op.Not, inner);
    case Op.Neg:
    case Op.Not:
    case Op.ByteSwap:
      return b.isPrivate(x) ? b.binary(op, inner, b.unary(x.op, y)) : null;
    case Op.Add:
      return other.op === Op.Const && b.isPrivate(x) ? b.binary(op, inner, b.binary(Op.Sub, y, other)) : null;
    case Op.Sub:
      if (!b.isPrivate(x)) return null;
      if (inner.op === Op.Const) return b.binary(op, other, b.binary(Op.Sub, inner, y));
      return y.imm === 0 ? b.binary(op, inner, other) : null;
    case Op.Xor:
      if (other.op === Op.Const) return b.binary(op, inner, b.binary(Op.Xor, y, other));
      return y.imm === 0 && b.isPrivate(x) ? b.binary(op, inner, other) : null;
    case Op.And:
      return other.op === Op.Const ? maskedEquality(b, op, x, y) : null;
    case Op.Or:
      // Compilers test two values at once to save a branch.
      if (y.imm !== 0 || other.op === Op.Const || !b.isPrivate(x)) return null;
      return b.binary(op === Op.Eq ? Op.And : Op.Or, b.binary(op, inner, y), b.binary(op, other, y));
    case Op.LShr:
      if (shiftAmount(x, Op.LShr) !== x.type.bits - 1 || y.imm !== 0) return null;
      return b.binary(op === Op.Eq ? Op.SGe : Op.SLt, inner, y);
    case Op.Trunc:
      return fitsUnsigned(inner, x.type.bits) ? b.binary(op, inner, b.convert(Op.ZExt, y, inner.type)) : null;
    default:
      return null;
  }
}

/** Bit tests are made on the whole value, with the mask where the bits are. */
function maskedEquality(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const [inner, mask] = x.operands;
  if (y === mask && exactLog2(mask) >= 0) return b.binaryWith(negatedComparison(op), x, 0);
  if (!b.isPrivate(x)) return null;
  if (inner.op === Op.Trunc) {
    const [whole] = inner.operands;
    if (whole.type.size > 8) return null;
    const widened = b.binary(Op.And, whole, b.convert(Op.ZExt, mask, whole.type));
    return b.binary(op, widened, b.convert(Op.ZExt, y, whole.type));
  }
  if (y.imm !== 0) return null;
  if (inner.op === Op.Not && exactLog2(mask) >= 0)
    return b.binary(negatedComparison(op), b.binary(Op.And, inner.operands[0], mask), y);
  const amount = Math.max(shiftAmount(inner, Op.LShr), shiftAmount(inner, Op.AShr));
  const { bits } = x.type;
  if (amount <= 0 || !areZero(mask, bits - amount, bits) || !b.isPrivate(inner)) return null;
  return b.binary(op, b.binary(Op.And, inner.operands[0], b.binaryWith(Op.Shl, mask, amount)), y);
}

function orderingWithConstant(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const isSigned = isSignedComparison(op);
  const plain = isSigned ? op - TO_SIGNED : op;
  const { bits } = x.type;
  /** Whether the constant itself falls with the greater values: `x < c` and `x >= c`. */
  const splitsBelow = plain === Op.ULt || plain === Op.UGe;
  const isLess = plain === Op.ULt || plain === Op.ULe;
  const edge = splitsBelow ? 0 : 1;
  const isExtreme = isSigned ? bitsAre(y, 0, bits - 1, edge) && y.imm < 0 === splitsBelow : y.imm === -edge;
  if (isExtreme) return b.fn.bool(isLess !== splitsBelow);
  if (!isSigned && y.imm === 1 - edge) return b.binaryWith(isLess ? Op.Eq : Op.Ne, x, 0);
  if (isSigned && y.imm === -edge) {
    if (isNonNegative(x)) return b.fn.bool(!isLess);
    if (x.op === Op.Not && splitsBelow) return b.binary(negatedComparison(op), x.operands[0], y);
  }
  const divisibility = isSigned ? null : recoverDivisibility(b, op, x, y);
  if (divisibility || !y.isSmallConstant) return divisibility;
  const lowestAbove = y.imm + edge;
  if (prefersLowestAbove(lowestAbove, bits, splitsBelow) === splitsBelow) return null;
  // Each strict ordering is directly followed by its inclusive twin.
  return b.binaryWith(splitsBelow === isLess ? op + 1 : op - 1, x, y.imm + (splitsBelow ? -1 : 1));
}

const FIRST_CHARACTERS = [..."0Aa"].map((character) => character.charCodeAt(0));
const LAST_CHARACTERS = [..."9FZfz"].map((character) => character.charCodeAt(0));

/** Whether a person would name a bound by the lowest value above it (`< 10`), and not the highest below (`<= 9`). */
function prefersLowestAbove(lowest: number, bits: number, otherwise: boolean): boolean {
  if (bits === 8 && FIRST_CHARACTERS.includes(lowest)) return true;
  if (lowest === 1 || (bits === 8 && LAST_CHARACTERS.includes(lowest - 1))) return false;
  return lowest === 0 || lowest === 4 || (lowest > 0 && (lowest % 10 === 0 || lowest % 8 === 0)) || otherwise;
}
