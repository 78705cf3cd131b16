/**
 * Finds the `floor`, `ceil` and `trunc` that gcc inlines where the processor has no instruction for them:
 *
 *     if (fabs(x) < 0x1p52) {
 *       whole = (double)(long)x;
 *       x = (whole <= x ? whole : whole - 1) with the sign of x;
 *     }
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant } from "../../ir/rules/facts.ts";
import { F32, F64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isHarmless } from "./blocks.ts";
import { cleanUpCode } from "./clean-up.ts";

/** As bits: 1, and the number from which all are whole. */
const FORMATS = new Map([
  [F32, { one: 0x3f80_0000n, allWhole: 0x4b00_0000n }],
  [F64, { one: 0x3ff0_0000_0000_0000n, allWhole: 0x4330_0000_0000_0000n }],
]);

export function restoreRounding(code: IRContext): boolean {
  const hasChanged = code.fn.blocks.filter((guard) => restoreBehind(guard, code)).length > 0;
  if (hasChanged) cleanUpCode(code);
  return hasChanged;
}

const isBits = (value: Value, bits: bigint | undefined): boolean =>
  value.op === Op.Const && value.bits === bits;

function restoreBehind(guard: Block, code: IRContext): boolean {
  const { op, operands } = guard.terminator;
  if (op !== Op.Branch || operands[0].op !== Op.FLt) return false;
  const [magnitude, limit] = operands[0].operands;
  const [small, join] = guard.successors;
  if (magnitude.op !== Op.FAbs || !isBits(limit, FORMATS.get(limit.type)?.allWhole)) return false;
  if (small.predecessors.length > 1) return false;
  const [x] = magnitude.operands;
  for (const value of small.instructions()) {
    const rounding = roundingOf(value, x);
    if (rounding === undefined) continue;
    const isTriangle = small.successors.length === 1 && small.successors[0] === join && isHarmless(small);
    const skipped = phiInputs(join, guard);
    const onlyRounds = (input: Value, index: number) => skipped[index] === (input === value ? x : input);
    if (isTriangle && phiInputs(join, small).every(onlyRounds)) jumpOnlyTo(guard, small);
    code.replace(value, new Builder(code.fn).before(value).unary(rounding, x));
    return true;
  }
  return false;
}

function roundingOf(value: Value, x: Value): Op | undefined {
  const [bits] = value.operands;
  if (value.op !== Op.BitCast || bits.op !== Op.Or) return undefined;
  const isSign = (part: Value): boolean =>
    hasConstant(part, Op.And) &&
    part.operands[1].bits === 1n << BigInt(x.type.bits - 1) &&
    floatIn(part.operands[0]) === x;
  const sign = bits.operands.findIndex(isSign);
  const rounded = sign < 0 ? undefined : floatIn(bits.operands[1 - sign]);
  if (rounded === undefined) return undefined;
  if (isWholePart(rounded, x)) return Op.FTrunc;
  const isSwapped = rounded.op === Op.FAdd && rounded.operands[0].op === Op.Select;
  const [whole, step] = isSwapped ? rounded.operands.toReversed() : rounded.operands;
  if (step?.op !== Op.Select || !isWholePart(whole, x)) return undefined;
  const [test, none, one] = step.operands;
  if (test.op !== Op.FLe || !isBits(none, 0n) || !isBits(one, FORMATS.get(x.type)?.one)) return undefined;
  const [lower, upper] = test.operands;
  if (rounded.op === Op.FSub && lower === whole && upper === x) return Op.FFloor;
  return rounded.op === Op.FAdd && lower === x && upper === whole ? Op.FCeil : undefined;
}

const floatIn = ({ op, operands }: Value): Value | undefined => (op === Op.BitCast ? operands[0] : undefined);

function isWholePart({ op, type, operands: [number] }: Value, x: Value): boolean {
  return (
    op === Op.SToF &&
    type === x.type &&
    number.op === Op.FToS &&
    number.type.size >= type.size &&
    number.operands[0] === x
  );
}
