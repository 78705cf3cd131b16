/** Machines that convert only signed integers to floats need a trick for 64 unsigned bits. */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import { F64 } from "../types.ts";
import type { Value } from "../value.ts";
import { hasConstant, same, shiftAmount } from "./facts.ts";

/** The upper halves of the doubles 2^84 and 2^52, whose last places are worth 2^32 and 1. */
const HIGH_EXPONENT = 0x4530_0000n;
const LOW_EXPONENT = 0x4330_0000n;

/** Each half of the integer is placed in a double's significand, and the two exact parts are added. */
export function recoverUnsignedToFloat(b: Builder, high: Value, low: Value): Value | null {
  const upper = placedHalf(high, HIGH_EXPONENT);
  const lower = upper && placedHalf(low, LOW_EXPONENT);
  if (upper?.op !== Op.Trunc || lower?.op !== Op.Trunc) return null;
  const [whole] = lower.operands;
  const [shifted] = upper.operands;
  const isWhole =
    whole.type.size === 8 && shiftAmount(shifted, Op.LShr) === 32 && same(shifted.operands[0], whole);
  return isWhole ? b.convert(Op.UToF, whole, F64) : null;
}

function placedHalf(value: Value, exponent: bigint): Value | null {
  if (value.type !== F64 || !hasConstant(value, Op.FSub)) return null;
  const [biased, bias] = value.operands;
  if (bias.bits !== exponent << 32n || biased.op !== Op.BitCast || biased.operands[0].op !== Op.Concat)
    return null;
  const [top, half] = biased.operands[0].operands;
  return top.op === Op.Const && top.bits === exponent ? half : null;
}
