/** Machines that convert only between floats and signed integers need tricks for 64 unsigned bits. */
import type { Builder } from "../builder.ts";
import { numberToFloat } from "../float.ts";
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

/**
 * `direct | (reduced & direct >> 63)` converts a float to an unsigned integer by relying on what an
 * overflowing conversion gives. C compilers assume that none overflows, so this spells out the choice.
 */
export function recoverFloatToUnsigned(b: Builder, direct: Value, masked: Value): Value | null {
  if (direct.op !== Op.FToS || masked.op !== Op.And) return null;
  const [first, second] = masked.operands;
  const [reduced, sign] = first.op === Op.FToS ? [first, second] : [second, first];
  const top = direct.type.bits - 1;
  if (reduced.op !== Op.FToS || shiftAmount(sign, Op.AShr) !== top || !same(sign.operands[0], direct))
    return null;
  const [source] = direct.operands;
  const [difference] = reduced.operands;
  if (!hasConstant(difference, Op.FSub) || !same(difference.operands[0], source)) return null;
  const limit = difference.operands[1];
  if (limit.bits !== numberToFloat(source.type, 2 ** top)) return null;
  const large = b.binary(Op.Or, reduced, b.fn.constantBits(direct.type, 1n << BigInt(top)));
  return b.select(b.binary(Op.FGe, source, limit), large, direct);
}
