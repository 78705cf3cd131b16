// Finds a function's memory accesses, and whether byte arithmetic produced the address of each.
//
// An access is a read or a write through a pointer, or of a member or an element of a variable. Plain
// variables do not count. Byte arithmetic is a sum of integers that becomes a pointer, a step whose result is
// cast to another type, or a step on a cast pointer, as in `((int *)p)[2]`. The value is followed through
// every variable that is given such a value anywhere in the function.
import type { Expression, FunctionDefinition, Variable } from "../../src/c/tree/nodes.ts";
import { isPointer, pointeeOf } from "../../src/c/tree/types.ts";
import { forEachBody, mapExpressions, operandsOf } from "../../src/c/tree/walk.ts";

export interface ClassifiedAccess {
  readonly access: Expression;
  readonly isStrictlyTyped: boolean;
}

const isCast = (expression: Expression): boolean =>
  expression.kind === "conversion" && expression.conversion !== "decay";

/** Masks and shifts only unpack a pointer, so they count as what is under them. */
function isArithmetic(value: Expression, spoiled: ReadonlySet<Variable>): boolean {
  switch (value.kind) {
    case "variable":
      return spoiled.has(value.variable);
    case "conversion": {
      const { operand } = value;
      if (value.conversion === "decay") return isSpoiledPlace(operand, spoiled);
      const isStep = operand.kind === "binary" && (operand.operator === "+" || operand.operator === "-");
      const keepsUnit =
        !isPointer(value.type) || pointeeOf(value.type)?.size === pointeeOf(operand.type)?.size;
      return (isStep && !keepsUnit) || isArithmetic(operand, spoiled);
    }
    case "unary":
      return value.operator === "&"
        ? isSpoiledPlace(value.operand, spoiled)
        : value.operator !== "*" && isArithmetic(value.operand, spoiled);
    case "conditional":
      return isArithmetic(value.whenTrue, spoiled) || isArithmetic(value.whenFalse, spoiled);
    case "binary":
      if (value.operator === "=" || value.operator === ",") return isArithmetic(value.right, spoiled);
      if (value.operator !== "+" && value.operator !== "-") return isArithmetic(value.left, spoiled);
      return !isPointer(value.type) || isCast(value.left) || isArithmetic(value.left, spoiled);
    default:
      return false;
  }
}

function isSpoiledPlace(place: Expression, spoiled: ReadonlySet<Variable>): boolean {
  if (place.kind === "member") return isSpoiledPlace(place.record, spoiled);
  if (place.kind === "subscript") return isCast(place.pointer) || isArithmetic(place.pointer, spoiled);
  return place.kind === "unary" && isArithmetic(place.operand, spoiled);
}

function isAccess(expression: Expression): boolean {
  const isPlace =
    expression.kind === "member" ||
    expression.kind === "subscript" ||
    (expression.kind === "unary" && expression.operator === "*");
  return isPlace && expression.type.size > 0;
}

export function classifyAccesses({ body }: FunctionDefinition): ClassifiedAccess[] {
  const accesses: Expression[] = [];
  const definitions: [Variable, Expression][] = [];
  const visit = (expression: Expression, isAccessed: boolean): void => {
    if (isAccessed && isAccess(expression)) accesses.push(expression);
    if (expression.kind === "binary" && expression.operator === "=" && expression.left.kind === "variable")
      definitions.push([expression.left.variable, expression.right]);
    const onlyLocates =
      expression.kind === "member" ||
      (expression.kind === "unary" && expression.operator === "&") ||
      (expression.kind === "conversion" && expression.conversion === "decay");
    for (const operand of operandsOf(expression)) visit(operand, !onlyLocates);
  };
  forEachBody(body, (statements) => {
    for (const statement of statements) {
      for (const part of [statement, statement.kind === "for" ? statement.start : undefined])
        if (part?.kind === "declaration" && part.initializer)
          definitions.push([part.variable, part.initializer]);
      mapExpressions(statement, (expression) => {
        visit(expression, true);
        return expression;
      });
    }
  });
  const variables = spoiledBy(definitions);
  return accesses.map((access) => ({
    access,
    isStrictlyTyped: !isSpoiledPlace(access, variables),
  }));
}

function spoiledBy(definitions: readonly [Variable, Expression][]): Set<Variable> {
  const spoiled = new Set<Variable>();
  for (let known = -1; known < spoiled.size; ) {
    known = spoiled.size;
    for (const [variable, value] of definitions) if (isArithmetic(value, spoiled)) spoiled.add(variable);
  }
  return spoiled;
}
