/** Operations that do more than give a result: a division may trap, and a float operation may raise a flag. */
import type { IRFunction } from "./function.ts";
import { isDivision, isFloatToInteger, Op } from "./opcodes.ts";
import { isRounded } from "./rounding.ts";
import { same } from "./rules/facts.ts";
import { NO_ADDRESS, type Value } from "./value.ts";

/** Only a constant other than 0 and -1 is sure to divide every number. */
export function mayDivisionTrap(op: Op, divisor: Value): boolean {
  const isSigned = op === Op.SDiv || op === Op.SRem;
  return isDivision(op) && (divisor.op !== Op.Const || divisor.is(0) || (isSigned && divisor.is(-1)));
}

/** Whether a program could tell that the instruction did not run, even if it ignores the result. */
export function mayTrap(fn: IRFunction, { op, operands }: Value): boolean {
  if (op === Op.Strict) return true;
  if (isDivision(op)) return mayDivisionTrap(op, operands[1]);
  return fn.hasFloatFlags && (isFloatToInteger(op) || isRounded(op));
}

/** Whether two divisions trap together, as the quotient and the remainder of one instruction do. */
export function trapsAlike(first: Value, second: Value): boolean {
  if (!isDivision(first.operation) || !isDivision(second.operation)) return false;
  const isOneInstruction = first.address === second.address && first.address !== NO_ADDRESS;
  return isOneInstruction || same(first.operands[1], second.operands[1]);
}
