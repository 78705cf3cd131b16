import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import { I16, integerType } from "../types.ts";
import type { Value } from "../value.ts";
import { recoverUnsignedDivision } from "./division.ts";
import {
  areZero,
  beforeRounding,
  bitsAre,
  factorOf,
  fitsUnsigned,
  hasConstant,
  isNonNegative,
  shiftAmount,
} from "./facts.ts";
import { recoverPowerDivision } from "./remainder.ts";

/** A count that is shifted left by up to this is taken to be multiplied by an element's size. */
const MAX_SIZE_SHIFT = 6;

export function simplifyShift(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const { type } = x;
  if (x.is(0)) return x;
  if (y.op !== Op.Const) return simplifyAmount(b, op, x, y);
  const amount = y.imm;
  if (amount === 0) return x;
  if (amount < 0 || amount >= type.bits) return null;
  if (y.type !== type) return b.binaryWith(op, x, amount);
  if (op >= Op.RotL) return type === I16 && amount === 8 ? b.unary(Op.ByteSwap, x) : null;
  const inner = shiftAmount(x, op);
  if (inner >= 0) {
    if (inner + amount < type.bits) return b.binaryWith(op, x.operands[0], inner + amount);
    return op === Op.AShr ? b.binaryWith(op, x.operands[0], type.bits - 1) : b.fn.constant(type, 0);
  }
  if (op === Op.Shl) return shiftLeft(b, x, y);
  return op === Op.LShr ? shiftRight(b, x, amount) : shiftRightSigned(b, x, amount);
}

/** An amount may have any type, so the conversions that machines need around it can go. */
function simplifyAmount(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (y.op === Op.ZExt && y.operands[0].type.isInteger) return b.binary(op, x, y.operands[0]);
  if (!hasConstant(y, Op.And)) return null;
  const [amount, mask] = y.operands;
  const isModulo = mask.imm === x.type.bits - 1 && (mask.imm & x.type.bits) === 0;
  if (op >= Op.RotL && isModulo) return b.binary(op, x, amount);
  if (amount.op !== Op.Trunc || mask.imm < 0 || mask.imm > 127) return null;
  return b.binary(op, x, b.binaryWith(Op.And, amount.operands[0], mask.imm));
}

function shiftLeft(b: Builder, x: Value, y: Value): Value | null {
  const { type } = x;
  if (hasConstant(x, Op.Mul)) return b.binary(Op.Mul, x.operands[0], b.binary(Op.Shl, factorOf(b, x), y));
  if (y.imm <= MAX_SIZE_SHIFT && isCount(x))
    return b.binary(Op.Mul, x, b.binary(Op.Shl, b.fn.constant(type, 1), y));
  if (shiftAmount(x, Op.LShr) === y.imm || shiftAmount(x, Op.AShr) === y.imm)
    return b.isPrivate(x)
      ? b.binary(Op.And, x.operands[0], b.binary(Op.Shl, b.fn.constant(type, -1), y))
      : null;
  if (hasConstant(x, Op.And) && bitsAre(x.operands[1], 0, type.bits - y.imm, 1))
    return b.binary(Op.Shl, x.operands[0], y);
  return null;
}

/** Whether the value looks like a number of elements, and not like a set of bits. */
function isCount(value: Value): boolean {
  if (value.op === Op.Add || value.op === Op.Sub) return true;
  return (value.op === Op.SExt || value.op === Op.ZExt) && value.operands[0].type.size === 4;
}

function shiftRight(b: Builder, x: Value, amount: number): Value | null {
  const { type } = x;
  if (fitsUnsigned(x, amount)) return b.fn.constant(type, 0);
  const [inner, other] = x.operands;
  switch (x.op) {
    case Op.Shl: {
      const left = shiftAmount(x, Op.Shl);
      if (left < 0 || left > amount) return null;
      const mask = b.binaryWith(Op.LShr, b.fn.constant(type, -1), amount);
      return b.binary(Op.And, b.binaryWith(Op.LShr, inner, amount - left), mask);
    }
    case Op.AShr:
      return amount === type.bits - 1 && shiftAmount(x, Op.AShr) >= 0
        ? b.binaryWith(Op.LShr, inner, amount)
        : null;
    case Op.Concat:
      if (amount < inner.type.bits) return null;
      return b.convert(Op.ZExt, b.binaryWith(Op.LShr, inner, amount - inner.type.bits), type);
    case Op.Or:
      if (fitsUnsigned(other, amount)) return b.binaryWith(Op.LShr, inner, amount);
      return fitsUnsigned(inner, amount) ? b.binaryWith(Op.LShr, other, amount) : null;
    case Op.Add: {
      const aligned = beforeRounding(x, amount);
      return aligned ? b.binaryWith(Op.LShr, aligned, amount) : recoverUnsignedDivision(b, x, amount);
    }
    case Op.UDiv:
      if (other.op !== Op.Const || !areZero(other, type.bits - amount, type.bits)) return null;
      return b.binary(Op.UDiv, inner, b.binaryWith(Op.Shl, other, amount));
    case Op.ZExt:
      return b.convert(Op.ZExt, b.binaryWith(Op.LShr, inner, amount), type);
    default:
      return recoverUnsignedDivision(b, x, amount);
  }
}

function shiftRightSigned(b: Builder, x: Value, amount: number): Value | null {
  const { type } = x;
  if (isNonNegative(x)) return b.binaryWith(Op.LShr, x, amount);
  const kept = type.bits - amount;
  if (shiftAmount(x, Op.Shl) === amount && (kept === 8 || kept === 16 || kept === 32))
    return b.convert(Op.SExt, b.convert(Op.Trunc, x.operands[0], integerType(kept / 8)), type);
  if (x.op === Op.SExt) {
    const [inner] = x.operands;
    return b.convert(Op.SExt, b.binaryWith(Op.AShr, inner, Math.min(amount, inner.type.bits - 1)), type);
  }
  return recoverPowerDivision(b, x, amount);
}
