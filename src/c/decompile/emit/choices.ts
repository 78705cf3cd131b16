import { convert, withoutBitCast } from "../../tree/conversions.ts";
import { conditional, not } from "../../tree/expressions.ts";
import type { Expression } from "../../tree/nodes.ts";
import { isInteger } from "../../tree/types.ts";
import { rank } from "../values/inference.ts";

/** Whether its opposite is the plainer test. */
export function isNegative(condition: Expression): boolean {
  if (condition.kind === "unary") return condition.operator === "!";
  if (condition.kind !== "binary") return false;
  const isZero = condition.right.kind === "integer" && condition.right.value === 0n;
  return condition.operator === (isZero ? "==" : "!=");
}

/** The value that is one thing or another: as the condition itself, for 1 and 0. */
export function either(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  if (whenTrue.kind === "integer" && whenFalse.kind === "integer" && isInteger(whenTrue.type)) {
    if (whenTrue.value === 1n && whenFalse.value === 0n) return convert(not(not(condition)), whenTrue.type);
    if (whenTrue.value === 0n && whenFalse.value === 1n) return convert(not(condition), whenTrue.type);
  }
  return isNegative(condition)
    ? choose(not(condition), whenFalse, whenTrue)
    : choose(condition, whenTrue, whenFalse);
}

/** `?:`, in the more telling of its arms' types. */
function choose(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const prefersSecond =
    whenTrue.kind === "integer" ||
    (whenFalse.kind !== "integer" && rank(withoutBitCast(whenFalse).type) > rank(whenTrue.type));
  return conditional(condition, prefersSecond ? convert(whenTrue, whenFalse.type) : whenTrue, whenFalse);
}
