/** Questions about C trees that the tidying passes share. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import type { Binary, Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { bodiesOf, hasSideEffects, mapExpressions, operandsOf, someOperand } from "../../c/tree/walk.ts";
import { Local } from "../emit/locals.ts";

export type Of<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

/** Calls `visit` for each mention of a variable, from left to right. */
export function forEachVariable(expression: Expression, visit: (variable: Variable) => void): void {
  switch (expression.kind) {
    case "variable":
      visit(expression.variable);
      break;
    case "conversion":
    case "unary":
      forEachVariable(expression.operand, visit);
      break;
    case "binary":
      forEachVariable(expression.left, visit);
      forEachVariable(expression.right, visit);
      break;
    case "member":
      forEachVariable(expression.record, visit);
      break;
    case "integer":
      break;
    default:
      for (const operand of operandsOf(expression)) forEachVariable(operand, visit);
  }
}

/** Visits a statement's own expressions, not those of its bodies. */
export function forEachExpression(statement: Statement, visit: (expression: Expression) => void): void {
  if (statement.kind === "expression") visit(statement.expression);
  else
    mapExpressions(statement, (expression) => {
      visit(expression);
      return expression;
    });
}

export function countMentions(expression: Expression, variable: Variable): number {
  let count = 0;
  forEachVariable(expression, (other) => {
    if (other === variable) count++;
  });
  return count;
}

/** The calls of functions, as opposed to helpers. */
export function countCalls(expression: Expression): number {
  if (expression.kind === "variable" || expression.kind === "integer") return 0;
  let count = 0;
  for (const operand of operandsOf(expression)) count += countCalls(operand);
  if (expression.kind !== "call") return count;
  const callee = expression.callee.kind === "conversion" ? expression.callee.operand : expression.callee;
  return callee.kind === "variable" && callee.variable.role === "helper" ? count : count + 1;
}

export function mentions(expression: Expression, variable: Variable): boolean {
  const isMention = (part: Expression): boolean =>
    part.kind === "variable" ? part.variable === variable : someOperand(part, isMention);
  return isMention(expression);
}

export function isLargerThan(expression: Expression, limit: number): boolean {
  let size = 0;
  const isPastLimit = (part: Expression): boolean => ++size > limit || someOperand(part, isPastLimit);
  return isPastLimit(expression);
}

function isAccess(expression: Expression): boolean {
  return expression.kind === "unary"
    ? expression.operator === "*"
    : expression.kind === "member" || expression.kind === "subscript";
}

export function readsOnlyRegisters(expression: Expression): boolean {
  if (expression.kind === "variable") return isRegister(expression.variable);
  return (
    !isAccess(expression) && !hasSideEffects(expression) && operandsOf(expression).every(readsOnlyRegisters)
  );
}

/** Whether only its own name reaches it, so that no call or store changes it. */
export function isRegister(variable: Variable): boolean {
  return variable instanceof Local
    ? !variable.isInMemory
    : variable.role === "parameter" && variable.type.resolved.kind !== "record";
}

/** An assignment to a variable that only its name reaches. */
export interface LocalAssignment {
  readonly variable: Variable;
  readonly value: Expression;
  readonly assignment: Binary;
}

export function definitionIn(expression: Expression): LocalAssignment | undefined {
  if (expression.kind !== "binary" || expression.operator !== "=") return undefined;
  const { left, right } = expression;
  return left.kind === "variable" && isRegister(left.variable)
    ? { variable: left.variable, value: right, assignment: expression }
    : undefined;
}

export function definitionOf(statement: Statement | undefined): LocalAssignment | undefined {
  return statement?.kind === "expression" ? definitionIn(statement.expression) : undefined;
}

export function isVariable(expression: Expression, variable: Variable): boolean {
  const bare = withoutBitCast(expression);
  return bare.kind === "variable" && bare.variable === variable;
}

/** Roughly how many lines the statements print as. It stops counting above `limit`. */
export function countLines(body: readonly Statement[], limit = 200): number {
  let lines = 0;
  for (const statement of body) {
    if (lines > limit) break;
    lines++;
    for (const inner of bodiesOf(statement)) lines += countLines(inner, limit - lines);
  }
  return lines;
}

/** Whether any of the statements, at any depth, passes the test. `enters` can keep the search out of some. */
export function someStatement(
  body: readonly Statement[],
  test: (statement: Statement) => boolean,
  enters?: (statement: Statement) => boolean,
): boolean {
  return body.some(
    (statement) =>
      test(statement) ||
      ((enters?.(statement) ?? true) &&
        bodiesOf(statement).some((inner) => someStatement(inner, test, enters))),
  );
}
