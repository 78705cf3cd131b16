/** Gives each `if` the shape that reads best. */
import { bitCast, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import { assign, logical, not } from "../../c/tree/expressions.ts";
import type { Binary, Expression, Statement } from "../../c/tree/nodes.ts";
import { isInteger, isScalar } from "../../c/tree/types.ts";
import { hasSideEffects, isSamePure, operandsOf } from "../../c/tree/walk.ts";
import { either, isNegative } from "../emit/choices.ts";
import { takeDefaults } from "./defaults.ts";
import { endsInJump, isJump, isSameJump } from "./jumps.ts";
import { commonEnding, isSameTest } from "./sameness.ts";
import {
  countLines,
  definitionOf,
  isLargerThan,
  isVariable,
  mentions,
  type Of,
  readsOnlyRegisters,
} from "./walk.ts";

const MAX_CONDITION_SIZE = 60;
const MAX_ARM_SIZE = 14;
/** An arm this many times as long as the other comes second, so that the `else` is not lost. */
const LOPSIDED = 4;

/** Appends an `if` whose arms are tidy, with whatever comes out of them. */
export function appendIf(out: Statement[], statement: Of<"if">): void {
  const { condition, body, otherwise } = statement;
  if (condition.kind === "binary" && (condition.operator === "==" || condition.operator === "!="))
    dropKnownValue(condition, condition.operator === "==" ? body : otherwise);
  const shared = commonEnding(body, otherwise);
  const ending = body.splice(body.length - shared);
  otherwise.length -= shared;
  out.push(...takeDefaults(statement));
  appendDistinct(out, statement);
  for (const following of ending) out.push(following);
}

/** Where a variable has just been found equal to a constant, it need not be set to that. */
function dropKnownValue({ left, right }: Binary, arm: Statement[]): void {
  const definition = definitionOf(arm[0]);
  if (definition?.value.kind !== "integer" || right.kind !== "integer") return;
  if (isVariable(left, definition.variable) && definition.value.value === right.value) arm.shift();
}

function appendDistinct(out: Statement[], statement: Of<"if">): void {
  if (statement.body.length === 0) invert(statement);
  if (statement.body.length === 0) {
    if (hasSideEffects(statement.condition))
      out.push({ kind: "expression", expression: statement.condition, address: statement.address });
    return;
  }
  const choice = asChoice(statement) ?? asWhile(statement);
  if (choice !== undefined) {
    out.push(choice);
    return;
  }
  const rest = flatten(statement);
  joinNested(statement);
  returnTested(statement);
  if (!joinWithPrevious(out.at(-1), statement) && !joinUpdates(out.at(-1), statement)) out.push(statement);
  for (const following of rest) out.push(following);
}

export function invert(statement: Of<"if">): void {
  statement.condition = not(statement.condition);
  [statement.body, statement.otherwise] = [statement.otherwise, statement.body];
}

export function soleIf(body: readonly Statement[]): Of<"if"> | undefined {
  return body.length === 1 && body[0].kind === "if" ? body[0] : undefined;
}

/** Takes the `else` from after an arm that ends in a jump, and returns its statements. */
function flatten(statement: Of<"if">): Statement[] {
  const { body, otherwise } = statement;
  if (otherwise.length === 0) return [];
  const [bodyLeaves, otherLeaves] = [endsInJump(body), endsInJump(otherwise)];
  const [bodyLines, otherLines] = [countLines(body), countLines(otherwise)];
  if (!bodyLeaves && !otherLeaves) {
    const [chain, otherChain] = [soleIf(body), soleIf(otherwise)];
    let isSwapped = isNegative(statement.condition);
    if (chain !== undefined || otherChain !== undefined)
      isSwapped = chain !== undefined && (otherChain === undefined || bodyLines > otherLines);
    else if (Math.max(bodyLines, otherLines) > LOPSIDED * (Math.min(bodyLines, otherLines) + 1))
      isSwapped = bodyLines > otherLines;
    if (isSwapped) invert(statement);
    return [];
  }
  if (otherLeaves && (!bodyLeaves || otherLines < bodyLines)) invert(statement);
  return statement.otherwise.splice(0);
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

/** `if (!p) return p;` as `if (!p) return NULL;`, where the `return` is a copy of one that other paths share. */
function returnTested({ condition, body }: Of<"if">): void {
  const [exit] = body;
  if (exit.kind !== "return" || exit.value === undefined || condition.kind !== "binary") return;
  const [tested, constant] = [withoutBitCast(condition.left), condition.right];
  if (condition.operator !== "==" || constant.kind !== "integer" || !readsOnlyRegisters(tested)) return;
  if (isSamePure(withoutBitCast(exit.value), tested))
    body[0] = { ...exit, value: bitCast(constant, exit.value.type) };
}

/** The jump that is all that an `if` does. */
export function soleJump(statement: Statement | undefined): Statement | undefined {
  if (statement?.kind !== "if" || statement.otherwise.length > 0 || statement.body.length !== 1)
    return undefined;
  return isJump(statement.body[0]) ? statement.body[0] : undefined;
}

export function joinWithPrevious(previous: Statement | undefined, statement: Of<"if">): boolean {
  if (previous?.kind !== "if" || !isSameJump(soleJump(previous), soleJump(statement))) return false;
  if (!isJoinable(previous.condition, statement.condition)) return false;
  previous.condition = logical("||", previous.condition, statement.condition);
  return true;
}

/** `if (c) x = a; if (!c) y = b;` as one `if`, where `c` reads nothing that they set. */
function joinUpdates(previous: Statement | undefined, { condition, body, otherwise }: Of<"if">): boolean {
  if (previous?.kind !== "if" || !readsOnlyRegisters(condition)) return false;
  const isSame = isSamePure(previous.condition, condition);
  if (!isSame && !isSamePure(previous.condition, not(condition))) return false;
  const keepsFlag = (statement: Statement): boolean => {
    const definition = definitionOf(statement);
    return (
      definition !== undefined &&
      !mentions(condition, definition.variable) &&
      !hasSideEffects(definition.value)
    );
  };
  if (![...previous.body, ...previous.otherwise].every(keepsFlag)) return false;
  previous.body.push(...(isSame ? body : otherwise));
  previous.otherwise.push(...(isSame ? otherwise : body));
  return true;
}

function isPlainArm(value: Expression): boolean {
  const hasChoice = (part: Expression): boolean =>
    part.kind === "conditional" || operandsOf(part).some(hasChoice);
  return !isLargerThan(value, MAX_ARM_SIZE) && !hasChoice(value);
}

function hasCondition(loop: Statement | undefined, condition: Expression): boolean {
  const isTested =
    loop?.kind === "do" || loop?.kind === "while" || (loop?.kind === "for" && loop.start === undefined);
  return isTested && loop.condition !== undefined && isSameTest(loop.condition, condition);
}

/** `if (!c) return; while (c) s; return;` without its `if`. */
export function dropLoopGuard(body: Statement[]): void {
  const [guard, loop, exit] = body.slice(-3);
  if (guard?.kind !== "if" || !isSameJump(soleJump(guard), exit)) return;
  const merged = asWhile({ ...guard, condition: not(guard.condition), body: [loop] });
  if (merged !== undefined) body.splice(-3, 2, merged);
}

/** `if (c) do s while (c);` as `while (c) s`. */
function asWhile({ condition, body, otherwise, address }: Of<"if">): Statement | undefined {
  const [loop] = body;
  if (body.length !== 1 || otherwise.length > 0 || !hasCondition(loop, condition)) return undefined;
  return loop.kind === "do" ? { kind: "while", condition, body: loop.body, address } : loop;
}

/** `if (c) x = a; else x = b;` as `x = c ? a : b;`. */
export function asChoice({ condition, body, otherwise, address }: Of<"if">): Statement | undefined {
  const [first, second] = [soleAssignment(body), soleAssignment(otherwise)];
  if (first === undefined || second === undefined || !isSamePure(first.left, second.left)) return undefined;
  if (!isPlainArm(first.right) || !isPlainArm(second.right) || isLargerThan(condition, MAX_CONDITION_SIZE))
    return undefined;
  // C may work out where to store before it tests the condition.
  const isMovable = isScalar(first.type) && ![condition, first.right, second.right].some(hasSideEffects);
  if (definitionOf(body[0]) === undefined && !isMovable) return undefined;
  return {
    kind: "expression",
    expression: assign(first.left, either(condition, first.right, second.right)),
    address,
  };
}

function soleAssignment(body: readonly Statement[]): Binary | undefined {
  const only = body.length === 1 && body[0].kind === "expression" ? body[0].expression : undefined;
  return only?.kind === "binary" && only.operator === "=" ? only : undefined;
}

/** `if (c) return 1; return 0;` as `return c;`. */
export function returnCondition(body: Statement[]): void {
  const [test, last] = [body.at(-2), body.at(-1)];
  const early = soleJump(test);
  if (test?.kind !== "if" || early?.kind !== "return" || last?.kind !== "return") return;
  if (early.value?.kind !== "integer" || last.value?.kind !== "integer" || !isInteger(last.value.type))
    return;
  if (early.value.value + last.value.value !== 1n || early.value.value * last.value.value !== 0n) return;
  const value = either(test.condition, early.value, integer(last.value.value, early.value.type));
  body.splice(-2, 2, { kind: "return", value, address: test.address });
}

/** `x = c ? y : x;` as `if (c) x = y;`. */
export function asUpdate(statement: Statement): Of<"if"> | undefined {
  const definition = definitionOf(statement);
  const choice = definition && withoutBitCast(definition.value);
  if (definition === undefined || choice?.kind !== "conditional") return undefined;
  const isKeptIfTrue = isVariable(choice.whenTrue, definition.variable);
  if (!isKeptIfTrue && !isVariable(choice.whenFalse, definition.variable)) return undefined;
  const { address } = statement;
  const expression = assign(definition.assignment.left, isKeptIfTrue ? choice.whenFalse : choice.whenTrue);
  const condition = isKeptIfTrue ? not(choice.condition) : choice.condition;
  return {
    kind: "if",
    condition,
    body: [{ kind: "expression", expression, address }],
    otherwise: [],
    address,
  };
}
