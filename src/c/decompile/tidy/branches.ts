/** Gives each `if` the shape that reads best. */
import { convert, integer } from "../../tree/conversions.ts";
import { assign, logical, not } from "../../tree/expressions.ts";
import type { Expression, Statement } from "../../tree/nodes.ts";
import { isInteger } from "../../tree/types.ts";
import { hasSideEffects, operandsOf } from "../../tree/walk.ts";
import { choose } from "../emit/expressions.ts";
import { endsInJump, isJump, isSameJump } from "./jumps.ts";
import { countLines, definitionOf, isLargerThan, type Of } from "./walk.ts";

const MAX_CONDITION_SIZE = 60;
const MAX_ARM_SIZE = 14;
/** Up to this many lines are as clear inside an `if` as after an early exit. */
const SHORT = 4;
const MAX_COMPARED_LINES = 200;

/** Appends an `if` whose arms are tidy, with whatever comes out of them. */
export function appendIf(out: Statement[], statement: Of<"if">): void {
  if (statement.body.length === 0) invert(statement);
  if (statement.body.length === 0) {
    if (hasSideEffects(statement.condition))
      out.push({ kind: "expression", expression: statement.condition, address: statement.address });
    return;
  }
  const choice = asChoice(statement);
  if (choice !== undefined) {
    out.push(choice);
    return;
  }
  const rest = flatten(statement);
  joinNested(statement);
  if (!joinWithPrevious(out.at(-1), statement)) out.push(statement);
  for (const following of rest) out.push(following);
}

function invert(statement: Of<"if">): void {
  statement.condition = not(statement.condition);
  [statement.body, statement.otherwise] = [statement.otherwise, statement.body];
}

function soleIf(body: readonly Statement[]): Of<"if"> | undefined {
  return body.length === 1 && body[0].kind === "if" ? body[0] : undefined;
}

/** Takes the `else` from after an arm that ends in a jump, and returns its statements. */
function flatten(statement: Of<"if">): Statement[] {
  const { body, otherwise } = statement;
  if (otherwise.length === 0) return [];
  const [bodyLeaves, otherLeaves] = [endsInJump(body), endsInJump(otherwise)];
  const [bodyLines, otherLines] = [countLines(body, MAX_COMPARED_LINES), countLines(otherwise, MAX_COMPARED_LINES)];
  if (!bodyLeaves && !otherLeaves) {
    const [chain, otherChain] = [soleIf(body), soleIf(otherwise)];
    const isChainBetter = chain !== undefined && (otherChain === undefined || bodyLines > otherLines);
    if (isChainBetter || (otherChain === undefined && isNegative(statement.condition))) invert(statement);
    return [];
  }
  if (otherLeaves && (!bodyLeaves || otherLines < bodyLines)) invert(statement);
  return statement.otherwise.splice(0);
}

/** Whether its opposite is the plainer test. */
function isNegative(condition: Expression): boolean {
  if (condition.kind === "unary") return condition.operator === "!";
  if (condition.kind !== "binary") return false;
  const isZero = condition.right.kind === "integer" && condition.right.value === 0n;
  return condition.operator === (isZero ? "==" : "!=");
}

function isJoinable(first: Expression, second: Expression): boolean {
  return !isLargerThan(first, MAX_CONDITION_SIZE) && !isLargerThan(second, MAX_CONDITION_SIZE);
}

function joinNested(statement: Of<"if">): void {
  const inner = soleIf(statement.body);
  if (inner === undefined || statement.otherwise.length + inner.otherwise.length > 0) return;
  if (!isJoinable(statement.condition, inner.condition)) return;
  statement.condition = logical("&&", statement.condition, inner.condition);
  statement.body = inner.body;
}

/** The jump that is all that an `if` does. */
export function soleJump(statement: Statement | undefined): Statement | undefined {
  if (statement?.kind !== "if" || statement.otherwise.length > 0 || statement.body.length !== 1) return undefined;
  return isJump(statement.body[0]) ? statement.body[0] : undefined;
}

function joinWithPrevious(previous: Statement | undefined, statement: Of<"if">): boolean {
  if (previous?.kind !== "if" || !isSameJump(soleJump(previous), soleJump(statement))) return false;
  if (!isJoinable(previous.condition, statement.condition)) return false;
  previous.condition = logical("||", previous.condition, statement.condition);
  return true;
}

function isPlainArm(value: Expression): boolean {
  const hasChoice = (part: Expression): boolean => part.kind === "conditional" || operandsOf(part).some(hasChoice);
  return !isLargerThan(value, MAX_ARM_SIZE) && !hasChoice(value);
}

/** The value that is one thing or another: as the condition itself, for 1 and 0. */
export function either(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  if (whenTrue.kind === "integer" && whenFalse.kind === "integer" && isInteger(whenTrue.type)) {
    if (whenTrue.value === 1n && whenFalse.value === 0n) return convert(not(not(condition)), whenTrue.type);
    if (whenTrue.value === 0n && whenFalse.value === 1n) return convert(not(condition), whenTrue.type);
  }
  return isNegative(condition) ? choose(not(condition), whenFalse, whenTrue) : choose(condition, whenTrue, whenFalse);
}

/** `if (c) x = a; else x = b;` as `x = c ? a : b;`. */
function asChoice({ condition, body, otherwise, address }: Of<"if">): Statement | undefined {
  const [first, second] = [definitionOf(body[0]), definitionOf(otherwise[0])];
  if (body.length !== 1 || otherwise.length !== 1 || first === undefined || first.variable !== second?.variable) return undefined;
  if (!isPlainArm(first.value) || !isPlainArm(second.value) || isLargerThan(condition, MAX_CONDITION_SIZE)) return undefined;
  return { kind: "expression", expression: assign(first.assignment.left, either(condition, first.value, second.value)), address };
}

/**
 * Reshapes the end of a list of statements, which does the same as the jump `exit` if it runs off: a long
 * last `if` becomes an early exit, and an early exit from a few lines becomes an `if` around them.
 */
export function shapeEnding(body: Statement[], exit: Statement): void {
  const guard = body.findLastIndex((statement, index) => index >= body.length - 1 - SHORT && statement.kind === "if");
  const statement = body[guard];
  if (statement?.kind !== "if") return;
  const rest = body.slice(guard + 1);
  if (rest.length === 0) {
    if (isSameJump(statement.body.at(-1), exit) && statement.otherwise.length === 0) {
      statement.body.pop();
      body.pop();
      appendIf(body, statement);
    }
    if (body.at(-1) === statement) exitEarly(body, statement, exit);
    return;
  }
  const isShort = countLines(rest, SHORT) <= SHORT && countLines(statement.body, SHORT + 1) <= SHORT + 1;
  if (!isShort || statement.otherwise.length > 0 || !isSameJump(statement.body.at(-1), exit)) return;
  if (rest.some(({ kind }) => kind === "label") || endsInJump(rest)) return;
  statement.body.pop();
  statement.otherwise = rest;
  body.length = guard;
  appendIf(body, statement);
}

function exitEarly(body: Statement[], statement: Of<"if">, exit: Statement): void {
  const lines = (arm: readonly Statement[]): number => countLines(arm, MAX_COMPARED_LINES);
  const isBodyLong = lines(statement.body) > lines(statement.otherwise);
  const [long, short] = isBodyLong ? [statement.body, statement.otherwise] : [statement.otherwise, statement.body];
  if (endsInJump(long) || lines(long) <= 2 * SHORT + 2 * lines(short) || (short.length > 0 && soleIf(long))) return;
  if (isBodyLong) invert(statement);
  statement.otherwise = [];
  short.push({ ...exit, address: statement.address });
  body.pop();
  appendIf(body, statement);
  const ending = [...long];
  shapeEnding(ending, exit);
  const [first] = ending;
  if (first.kind === "if" && joinWithPrevious(body.at(-1), first)) ending.shift();
  for (const following of ending) body.push(following);
}

/** `if (c) return 1; return 0;` as `return c;`. */
export function returnCondition(body: Statement[]): void {
  const [test, last] = [body.at(-2), body.at(-1)];
  const early = soleJump(test);
  if (test?.kind !== "if" || early?.kind !== "return" || last?.kind !== "return") return;
  if (early.value?.kind !== "integer" || last.value?.kind !== "integer" || !isInteger(last.value.type)) return;
  if (early.value.value + last.value.value !== 1n || early.value.value * last.value.value !== 0n) return;
  const value = either(test.condition, early.value, integer(last.value.value, early.value.type));
  body.splice(-2, 2, { kind: "return", value, address: test.address });
}
