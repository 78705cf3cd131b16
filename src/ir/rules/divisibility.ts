/**
 * Tests for a zero remainder. Multiplying by the inverse of an odd divisor, modulo 2^width, sends exactly
 * its multiples to a small range; a rotation checks a further power of two.
 */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { hasConstant, shiftAmount } from "./facts.ts";

/** `op` is an unsigned ordering, and `bound` a constant. */
export function recoverDivisibility(b: Builder, op: Op, tested: Value, bound: Value): Value | null {
  const { type } = tested;
  const { bits } = type;
  const left = shiftAmount(tested, Op.RotL);
  const twos = left > 0 ? bits - left : Math.max(shiftAmount(tested, Op.RotR), 0);
  const sum = twos > 0 ? tested.operands[0] : tested;
  const isSigned = hasConstant(sum, Op.Add);
  const product = isSigned ? sum.operands[0] : sum;
  if (!hasConstant(product, Op.Mul) || (product.operands[1].bits & 1n) === 0n) return null;
  const odd = inverse(product.operands[1].bits, bits);
  const divisor = odd << BigInt(twos);
  if (odd === 1n || divisor >> BigInt(bits - 1) !== 0n) return null;
  const greatest = (1n << BigInt(isSigned ? bits - 1 : bits)) - 1n;
  const multiples = greatest / divisor;
  if (isSigned && sum.operands[1].bits !== multiples << BigInt(twos)) return null;
  const highestBelow = op === Op.ULe || op === Op.UGt ? bound.bits : bound.bits - 1n;
  if (highestBelow !== (isSigned ? 2n * multiples : multiples)) return null;
  const remainder = b.binary(
    isSigned ? Op.SRem : Op.URem,
    product.operands[0],
    b.fn.constantBits(type, divisor),
  );
  return b.binaryWith(op === Op.ULe || op === Op.ULt ? Op.Eq : Op.Ne, remainder, 0);
}

/** Newton's method: an odd number is its own inverse to three bits, and each step doubles them. */
function inverse(odd: bigint, bits: number): bigint {
  let result = odd;
  for (let known = 3; known < bits; known *= 2) result = BigInt.asUintN(bits, result * (2n - odd * result));
  return result;
}
