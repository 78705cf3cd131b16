import { convert, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import { compare, conditional, logical, not } from "../../c/tree/expressions.ts";
import type { ComparisonOperator, Expression, IntegerLiteral } from "../../c/tree/nodes.ts";
import { BOOL, isInteger, sameType } from "../../c/tree/types.ts";
import { hasSideEffects, isSamePure } from "../../c/tree/walk.ts";
import { isLargerThan } from "../tidy/walk.ts";
import { rank } from "../values/rank.ts";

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
  const merged = asOneCall(condition, whenTrue, whenFalse);
  if (merged !== undefined) return merged;
  const [truth, otherTruth] = [asTruth(whenTrue), asTruth(whenFalse)];
  if (truth !== undefined && isBit(whenFalse))
    return convert(
      whenFalse.value === 0n ? logical("&&", condition, truth) : logical("||", not(condition), truth),
      whenTrue.type,
    );
  if (otherTruth !== undefined && isBit(whenTrue))
    return convert(either(not(condition), whenFalse, whenTrue), whenTrue.type);
  return isNegative(condition)
    ? choose(not(condition), whenFalse, whenTrue)
    : choose(condition, whenTrue, whenFalse);
}

/** `c ? f(x, a) : f(x, b)` as `f(x, c ? a : b)`. */
function asOneCall(
  condition: Expression,
  whenTrue: Expression,
  whenFalse: Expression,
): Expression | undefined {
  const [first, second] = [withoutBitCast(whenTrue), withoutBitCast(whenFalse)];
  if (first.kind !== "call" || second.kind !== "call" || first.operands.length !== second.operands.length)
    return undefined;
  if (
    !isSamePure(first.callee, second.callee) ||
    [condition, ...first.operands, ...second.operands].some(hasSideEffects)
  )
    return undefined;
  const differing = first.operands.filter((operand, index) => !isSamePure(operand, second.operands[index]));
  const index = first.operands.indexOf(differing[0]);
  if (differing.length !== 1 || !sameType(differing[0].type, second.operands[index].type)) return undefined;
  const chosen = convert(either(condition, differing[0], second.operands[index]), differing[0].type);
  return convert({ ...first, operands: first.operands.with(index, chosen) }, whenTrue.type);
}

/** The test whose outcome a number is, if it is that. */
function asTruth(value: Expression): Expression | undefined {
  if (value.kind === "conversion" && value.conversion !== "numeric" && isInteger(value.type))
    return asTruth(value.operand);
  return value.type === BOOL &&
    (value.kind === "binary" || (value.kind === "unary" && value.operator === "!"))
    ? value
    : undefined;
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

const MAX_REPEATED_SIZE = 8;

/** The unsigned `x - 48 <= 9` as `x >= 48 && x <= 57`, and likewise for its opposite. */
export function asRange(
  operator: ComparisonOperator,
  sum: Expression,
  bound: Expression,
): Expression | undefined {
  if (sum.kind !== "binary" || sum.right.kind !== "integer" || bound.kind !== "integer") return undefined;
  const subject = withoutBitCast(sum.left);
  if (!isInteger(subject.type) || hasSideEffects(subject) || isLargerThan(subject, MAX_REPEATED_SIZE))
    return undefined;
  const bits = subject.type.size * 8;
  const { value: low } = integer(-sum.right.value, subject.type);
  const high = low + BigInt.asUintN(bits, bound.value) - (operator === "<" || operator === ">=" ? 1n : 0n);
  if (high <= low || integer(high, subject.type).value !== high || BigInt.asIntN(bits, bound.value) < 0n)
    return undefined;
  const test = (comparison: ComparisonOperator, value: bigint): Expression =>
    compare(comparison, subject, integer(value, subject.type));
  const inside =
    high === low + 1n
      ? logical("||", test("==", low), test("==", high))
      : logical("&&", test(">=", low), test("<=", high));
  return operator.startsWith("<") ? inside : not(inside);
}
