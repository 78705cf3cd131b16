/** Conversions, and the taking apart of values that were put together from smaller ones. */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import { BOOL, type IRType } from "../types.ts";
import type { Value } from "../value.ts";
import {
  areZero,
  bitsAre,
  fitsSigned,
  fitsUnsigned,
  hasConstant,
  isExtension,
  isNonNegative,
  isSignOf,
  same,
  shiftAmount,
} from "./facts.ts";
import { maskCondition } from "./select.ts";

const MAX_TRACE_STEPS = 12;

export function simplifyConversion(b: Builder, op: Op, type: IRType, x: Value): Value | null {
  const inner = x.operands[0];
  if (
    x.op === Op.Select &&
    x.operands[1].op === Op.Const &&
    x.operands[2].op === Op.Const &&
    op <= Op.BitCast &&
    (b.isPrivate(x) || maskCondition(x))
  )
    return b.select(inner, b.convert(op, x.operands[1], type), b.convert(op, x.operands[2], type));
  switch (op) {
    case Op.ZExt:
      if (x.op === Op.ZExt) return b.convert(op, inner, type);
      if (x.op === Op.Trunc && fitsUnsigned(inner, x.type.bits)) return b.resize(inner, type);
      return null;
    case Op.SExt: {
      if (isExtension(x)) return b.convert(x.op, inner, type);
      if (x.op === Op.Trunc && fitsSigned(inner, x.type.bits)) return b.resize(inner, type, Op.SExt);
      return isNonNegative(x) ? b.convert(Op.ZExt, x, type) : null;
    }
    case Op.Trunc:
      return traceBits(b, type, x) ?? narrowOperation(b, type, x);
    case Op.BitCast:
      if (x.op === Op.BitCast) return b.convert(op, inner, type);
      return type.isFloat ? floatOfBits(b, type, x) : null;
    case Op.SToF:
      return x.op === Op.SExt
        ? b.convert(op, inner, type)
        : x.op === Op.ZExt
          ? fromUnsigned(b, type, inner)
          : null;
    case Op.UToF:
      return x.op === Op.ZExt ? fromUnsigned(b, type, inner) : null;
    default:
      return null;
  }
}

function fromUnsigned(b: Builder, type: IRType, value: Value): Value | null {
  return value.type === BOOL ? null : b.convert(Op.UToF, value, type);
}

/** Changes to the sign bit of a float, made on its bits. */
function floatOfBits(b: Builder, type: IRType, x: Value): Value | null {
  if (x.op === Op.Select) {
    const [condition, ifTrue, ifFalse] = x.operands;
    if (!b.isPrivate(x) || (ifTrue.op !== Op.BitCast && ifFalse.op !== Op.BitCast)) return null;
    return b.select(condition, b.convert(Op.BitCast, ifTrue, type), b.convert(Op.BitCast, ifFalse, type));
  }
  const isNegation = hasConstant(x, Op.Xor);
  if (!isNegation && !hasConstant(x, Op.And)) return null;
  const [bits, mask] = x.operands;
  if (mask.imm < 0 !== isNegation || !bitsAre(mask, 0, type.bits - 1, isNegation ? 0 : 1)) return null;
  return b.unary(isNegation ? Op.FNeg : Op.FAbs, b.convert(Op.BitCast, bits, type));
}

/** Follows the low bits of `whole` back through shifts, masks and merges, to where they came from. */
function traceBits(b: Builder, type: IRType, whole: Value): Value | null {
  const width = type.bits;
  let source = whole;
  let offset = 0;
  let best = whole;
  let bestOffset = 0;
  for (let step = 0; step < MAX_TRACE_STEPS && source.operands.length > 0; step++) {
    const x = source.operands[0];
    const y = source.operands[source.operands.length - 1];
    const end = offset + width;
    const { op } = source;
    if (op === Op.ZExt || op === Op.SExt) {
      if (offset === 0) return b.resize(x, type, op);
      if (end > x.type.bits) break;
      source = x;
    } else if (op === Op.Trunc) source = x;
    else if (op === Op.Concat) {
      if (offset < y.type.bits && end > y.type.bits) break;
      source = offset < y.type.bits ? y : x;
      offset %= y.type.bits;
    } else if (op === Op.Or || op === Op.Xor) {
      if (areZero(y, offset, end)) source = x;
      else if (areZero(x, offset, end)) source = y;
      else break;
    } else if (op === Op.And && y.op === Op.Const && bitsAre(y, offset, end, 1)) source = x;
    else if (op === Op.LShr || op === Op.AShr) {
      const amount = shiftAmount(source, op);
      if (amount < 0 || end + amount > x.type.bits) break;
      source = x;
      offset += amount;
      // Passing a right shift gains nothing by itself, since it would only be built again.
      continue;
    } else if (op === Op.Shl && shiftAmount(source, op) >= 0 && y.imm <= offset) {
      source = x;
      offset -= y.imm;
    } else break;
    best = source;
    bestOffset = offset;
  }
  if (areZero(source, offset, offset + width, 2)) return b.fn.constant(type, 0);
  if (best === whole) return null;
  return b.resize(b.binaryWith(Op.LShr, best, bestOffset), type);
}

/** Whether truncating the value takes no new instruction. */
function truncatesFreely(value: Value, type: IRType): boolean {
  return value.op === Op.Const || (isExtension(value) && value.operands[0].type.bits <= type.bits);
}

/** Does an operation at the width that its operands had. The `narrow` pass goes further. */
function narrowOperation(b: Builder, type: IRType, x: Value): Value | null {
  const [left, right] = x.operands;
  switch (x.op) {
    case Op.UDiv:
    case Op.URem:
      if (!fitsUnsigned(left, type.bits) || !fitsUnsigned(right, type.bits)) return null;
      break;
    case Op.SDiv:
    case Op.SRem:
      if (!fitsSigned(left, type.bits) || !fitsSigned(right, type.bits)) return null;
      // The least number over -1 is defined only at the greater width.
      if (!fitsSigned(left, type.bits - 1) && (right.op !== Op.Const || right.imm === -1)) return null;
      break;
    case Op.LShr:
    case Op.AShr:
      if (
        left.op === Op.SExt &&
        left.operands[0].type === type &&
        shiftAmount(x, x.op) > 0 &&
        right.imm < type.bits &&
        right.imm + type.bits <= x.type.bits
      )
        return b.binaryWith(Op.AShr, left.operands[0], right.imm);
      return highProduct(b, type, x);
    case Op.Select: {
      const ifFalse = x.operands[2];
      if (!truncatesFreely(right, type) || !truncatesFreely(ifFalse, type) || !b.isPrivate(x)) return null;
      return b.select(left, b.convert(Op.Trunc, right, type), b.convert(Op.Trunc, ifFalse, type));
    }
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.And:
    case Op.Or:
    case Op.Xor:
      if (!isExtendedFrom(left, type) && !isExtendedFrom(right, type)) return null;
      if (!truncatesFreely(left, type) || !truncatesFreely(right, type)) return null;
      if (x.type.size <= 8 && !b.isPrivate(x)) return null;
      break;
    default:
      return null;
  }
  return b.binary(x.op, b.convert(Op.Trunc, left, type), b.convert(Op.Trunc, right, type));
}

function isExtendedFrom(value: Value, type: IRType): boolean {
  return isExtension(value) && (value.operands[0].type === type || value.operands[0].type === BOOL);
}

/** The upper half of a 128-bit product. */
function highProduct(b: Builder, type: IRType, shifted: Value): Value | null {
  const [product] = shifted.operands;
  if (type.size !== 8 || product.op !== Op.Mul || product.type.size !== 16) return null;
  if (shiftAmount(shifted, shifted.op) !== 64) return null;
  const [x, y] = product.operands;
  const isUnsigned = fitsUnsigned(x, 64) && fitsUnsigned(y, 64);
  if (!isUnsigned && !(fitsSigned(x, 64) && fitsSigned(y, 64))) return null;
  return b.binary(isUnsigned ? Op.UMulHigh : Op.SMulHigh, b.resize(x, type), b.resize(y, type));
}

export function simplifyConcat(b: Builder, type: IRType, high: Value, low: Value): Value | null {
  const half = low.type.bits;
  if (high.is(0)) return b.convert(Op.ZExt, low, type);
  if (isSignOf(high, low)) return b.convert(Op.SExt, low, type);
  if (high.op !== Op.Trunc || low.op !== Op.Trunc) return null;
  const [upper] = high.operands;
  const [lower] = low.operands;
  const start = Math.max(shiftAmount(lower, Op.LShr), 0);
  const whole = start > 0 ? lower.operands[0] : lower;
  if (shiftAmount(upper, Op.LShr) !== start + half || !same(upper.operands[0], whole)) return null;
  return b.resize(lower, type);
}
