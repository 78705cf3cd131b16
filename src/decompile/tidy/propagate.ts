/**
 * Removes variables that structuring made needless: those that carried values into a tail that has since
 * been copied, and those that only hold a `?:` or a result for the next statement.
 */
import { convert, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { BOOL, isInteger } from "../../c/tree/types.ts";
import { forEachBody, hasSideEffects, isSamePure, mapExpressions, mapOperands } from "../../c/tree/walk.ts";
import { replaceFirstRead, setsInside } from "./embed.ts";
import { hasLabel, isLoop } from "./jumps.ts";
import {
  countMentions,
  definitionOf,
  forEachExpression,
  forEachVariable,
  isLargerThan,
  isRegister,
  type LocalAssignment,
} from "./walk.ts";

/** How many statements after a definition are searched for its reads. */
const MAX_REACH = 8;
const MAX_FORWARDED_SIZE = 30;

/** How often a variable is mentioned, and how often in a definition or the straight run after one. */
interface Tally {
  mentions: number;
  definitions: number;
  covered: number;
}

export function propagateDefinitions(outermost: Statement[]): void {
  const tallies = new Map<Variable, Tally>();
  const tallyOf = (variable: Variable): Tally => {
    const tally = tallies.get(variable) ?? { mentions: 0, definitions: 0, covered: 0 };
    tallies.set(variable, tally);
    return tally;
  };
  const note = (expression: Expression): void =>
    forEachVariable(expression, (variable) => {
      tallyOf(variable).mentions++;
    });
  const bodies: Statement[][] = [];
  forEachBody(outermost, (body) => {
    bodies.push(body);
    for (const statement of body) {
      forEachExpression(statement, note);
      const definition = definitionOf(statement);
      if (definition !== undefined) tallyOf(definition.variable).definitions++;
    }
  });
  const isCandidate = ({ variable, value }: LocalAssignment, next: Statement | undefined): boolean =>
    variable.name === "" &&
    (tallyOf(variable).definitions > 1 || isNew(value) || updatedPlace(next, variable) !== undefined);
  for (const body of bodies)
    body.forEach((statement, position) => {
      const definition = definitionOf(statement);
      if (definition !== undefined && isCandidate(definition, body[position + 1]))
        tallyOf(definition.variable).covered +=
          1 + countReads(readersOf(body, position, definition), definition.variable);
    });
  for (const body of bodies)
    for (let position = body.length - 2; position >= 0; position--) {
      const definition = definitionOf(body[position]);
      if (definition === undefined) continue;
      const { mentions, covered } = tallyOf(definition.variable);
      const isLastUse =
        mentions === covered ||
        (definition.variable.name === "" && isBeforeReturn(body, position, definition));
      if (isLastUse && substitute(body, position, definition)) body.splice(position, 1);
    }
  for (const body of bodies.toReversed())
    for (let position = body.length - 1; position >= 0; position--) {
      const statement = body[position];
      if (statement.kind === "if" && isFalse(statement.condition) && !hasLabel(statement.body))
        body.splice(position, 1, ...statement.otherwise);
    }
}

/** A flag that was set just before a copied tail's test leaves `0` or `!1` there. */
function isFalse(test: Expression): boolean {
  if (test.kind !== "binary" || (test.operator !== "==" && test.operator !== "!=")) return false;
  const [left, right] = [constantIn(test.left), constantIn(test.right)];
  return left !== undefined && right === 0n && (left === 0n) === (test.operator === "!=");
}

function isBeforeReturn(body: readonly Statement[], position: number, definition: LocalAssignment): boolean {
  const isNearEnd = body.length - position <= MAX_REACH + 1 && body[body.length - 1].kind === "return";
  return isNearEnd && readersOf(body, position, definition).at(-1)?.kind === "return";
}

/** Whether tidying may have made it, after the IR's values were folded. */
function isNew(value: Expression): boolean {
  if (value.kind === "conversion") return isNew(value.operand);
  if (value.kind === "unary")
    return value.operator === "++" || value.operator === "--" || value.operator === "!";
  if (value.kind === "binary" && value.operator === "=") return true;
  return value.kind === "conditional" || value.type === BOOL;
}

/** What a statement such as `p->count += n` updates, if the variable leads there. It is printed once. */
function updatedPlace(statement: Statement | undefined, variable: Variable): Expression | undefined {
  const assignment = statement?.kind === "expression" ? statement.expression : undefined;
  if (assignment?.kind !== "binary" || assignment.operator !== "=" || assignment.left.kind === "variable")
    return undefined;
  const { left } = assignment;
  const right = withoutBitCast(assignment.right);
  if (right.kind !== "binary" || !isSamePure(left, withoutBitCast(right.left))) return undefined;
  return countMentions(left, variable) === 1 && !hasSideEffects(right) ? left : undefined;
}

/** The statements whose own expressions surely see this definition, if they read its variable. */
function readersOf(body: readonly Statement[], position: number, { variable }: LocalAssignment): Statement[] {
  const readers: Statement[] = [];
  for (const statement of body.slice(position + 1, position + 1 + MAX_REACH)) {
    if (statement.kind === "label" || isLoop(statement) || isSetInside(statement, variable)) break;
    readers.push(statement);
    if (statement.kind !== "expression") break;
  }
  return readers;
}

function isSetInside(statement: Statement, variable: Variable): boolean {
  let isSet = false;
  forEachExpression(statement, (expression) => {
    isSet ||= setsInside(expression, variable);
  });
  return isSet;
}

function countReads(readers: readonly Statement[], variable: Variable): number {
  let count = 0;
  for (const reader of readers)
    forEachExpression(reader, (expression) => {
      count += countMentions(expression, variable);
    });
  return count;
}

/** Whether it is a constant, an address that is one, or a plain variable. */
function isAtom(expression: Expression): boolean {
  switch (expression.kind) {
    case "integer":
    case "float":
    case "string":
      return true;
    case "variable":
      return isRegister(expression.variable);
    case "conversion":
      return expression.conversion === "decay"
        ? isFixedPlace(expression.operand)
        : isAtom(expression.operand);
    default:
      return expression.kind === "unary" && expression.operator === "&" && isFixedPlace(expression.operand);
  }
}

function isFixedPlace(place: Expression): boolean {
  return place.kind === "variable" || (place.kind === "member" && isFixedPlace(place.record));
}

function constantIn(term: Expression): bigint | undefined {
  if (term.kind === "integer") return term.value;
  const inner = term.kind === "conversion" && isInteger(term.type) ? constantIn(term.operand) : undefined;
  return inner === undefined ? undefined : integer(inner, term.type).value;
}

/** Keeps a constant that has just arrived from showing as `0 + x` or `1 + 2`. */
function foldSum(expression: Expression): Expression {
  if (expression.kind !== "binary" || expression.operator !== "+") return expression;
  const { left, right, type } = expression;
  const [first, second] = [constantIn(left), constantIn(right)];
  if (second === 0n) return convert(left, type);
  if (first === undefined || !isInteger(type)) return expression;
  if (second !== undefined) return integer(first + second, type);
  return first === 0n ? convert(right, type) : expression;
}

/** Puts the value where the variable is read. Returns whether that was possible. */
function substitute(body: readonly Statement[], position: number, definition: LocalAssignment): boolean {
  const { variable } = definition;
  const value = convert(definition.value, variable.type);
  const readers = readersOf(body, position, definition);
  const reads = countReads(readers, variable);
  if (readers.length === 0) return false;
  const replace = (part: Expression): Expression =>
    part.kind === "variable" && part.variable === variable ? value : foldSum(mapOperands(part, replace));
  if (reads === 2 && updatedPlace(readers[0], variable) !== undefined && !hasSideEffects(value)) {
    mapExpressions(readers[0], replace);
    return true;
  }
  if (isAtom(value)) {
    let isStable = true;
    forEachVariable(value, (source) => {
      isStable &&= !readers.some((reader) => isSetInside(reader, source));
    });
    if (isStable) for (const reader of readers) mapExpressions(reader, replace);
    return isStable;
  }
  if (reads === 0) return !hasSideEffects(value);
  if (reads > 1) return false;
  let isDone = false;
  mapExpressions(readers[0], (user) => {
    const replaced = isLargerThan(user, MAX_FORWARDED_SIZE)
      ? undefined
      : replaceFirstRead(user, variable, value);
    isDone = replaced !== undefined;
    return replaced ?? user;
  });
  return isDone;
}
