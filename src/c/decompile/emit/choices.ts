import { convert, withoutBitCast } from "../../tree/conversions.ts";
import { conditional, logical, not } from "../../tree/expressions.ts";
import type { Expression, IntegerLiteral } from "../../tree/nodes.ts";
import { BOOL, isInteger } from "../../tree/types.ts";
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
  const [truth, otherTruth] = [asTruth(whenTrue), asTruth(whenFalse)];
  if (truth !== undefined && isBit(whenFalse))
    return convert(whenFalse.value === 0n ? logical("&&", condition, truth) : logical("||", not(condition), truth), whenTrue.type);
  if (otherTruth !== undefined && isBit(whenTrue)) return convert(either(not(condition), whenFalse, whenTrue), whenTrue.type);
  return isNegative(condition)
    ? choose(not(condition), whenFalse, whenTrue)
    : choose(condition, whenTrue, whenFalse);
}

/** The test whose outcome a number is, if it is that. */
function asTruth(value: Expression): Expression | undefined {
  if (value.kind === "conversion" && value.conversion !== "numeric" && isInteger(value.type)) return asTruth(value.operand);
  return value.type === BOOL && (value.kind === "binary" || (value.kind === "unary" && value.operator === "!")) ? value : undefined;
}

function isBit(value: Expression): value is IntegerLiteral {
  return value.kind === "integer" && (value.value === 0n || value.value === 1n);
}

/** `?:`, in the more telling of its arms' types. */
function choose(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const prefersSecond =
    whenTrue.kind === "integer" ||
    (whenFalse.kind !== "integer" && rank(withoutBitCast(whenFalse).type) > rank(whenTrue.type));
  return conditional(condition, prefersSecond ? convert(whenTrue, whenFalse.type) : whenTrue, whenFalse);
}
