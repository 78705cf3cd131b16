/** Moves a definition into the expression that follows it. */
import type { Expression, Variable } from "../../c/tree/nodes.ts";
import { hasSideEffects, mapOperands, operandsOf } from "../../c/tree/walk.ts";
import { definitionIn, isRegister, mentions } from "./walk.ts";

/** `x = f(), x != 0` as `(x = f()) != 0`, if that means the same. */
export function embedAssignment(assignment: Expression, condition: Expression): Expression | undefined {
  const definition = definitionIn(assignment);
  return definition && replaceFirstRead(condition, definition.variable, assignment);
}

/**
 * Puts `value` where `variable` is read, if that is before all else that could notice: what C may
 * evaluate earlier or at the same time must be made of constants and other plain variables.
 */
export function replaceFirstRead(
  expression: Expression,
  variable: Variable,
  value: Expression,
): Expression | undefined {
  if (expression.kind === "variable") return expression.variable === variable ? value : undefined;
  const operands = operandsOf(expression);
  const isSequenced =
    expression.kind === "conditional" ||
    (expression.kind === "binary" && ["&&", "||", ","].includes(expression.operator));
  const position = isSequenced ? 0 : operands.findIndex((operand) => mentions(operand, variable));
  const chosen = operands[position];
  if (chosen === undefined) return undefined;
  const isWritten =
    (expression.kind === "binary" && expression.operator === "=") ||
    (expression.kind === "unary" && (expression.operator === "++" || expression.operator === "--"));
  if (isWritten && position === 0 && chosen.kind === "variable") return undefined;
  if (
    !isSequenced &&
    operands.some((operand, index) => index !== position && !isInert(operand, variable, value))
  )
    return undefined;
  const replaced = replaceFirstRead(chosen, variable, value);
  let index = 0;
  return replaced && mapOperands(expression, (operand) => (index++ === position ? replaced : operand));
}

/** Whether it reads no memory, changes nothing, and neither reads `variable` nor anything that `value` sets. */
function isInert(expression: Expression, variable: Variable, value: Expression): boolean {
  switch (expression.kind) {
    case "variable": {
      const other = expression.variable;
      if (other.role === "function" || other.role === "helper") return true;
      return other !== variable && isRegister(other) && !setsInside(value, other);
    }
    case "member":
    case "subscript":
      return false;
    default:
      if (expression.kind === "unary" && expression.operator === "*") return false;
      return (
        !hasSideEffects(expression) &&
        operandsOf(expression).every((operand) => isInert(operand, variable, value))
      );
  }
}

export function setsInside(expression: Expression, variable: Variable): boolean {
  if (!mentions(expression, variable)) return false;
  const isStep =
    expression.kind === "unary" && (expression.operator === "++" || expression.operator === "--");
  return (
    isStep ||
    definitionIn(expression)?.variable === variable ||
    operandsOf(expression).some((operand) => setsInside(operand, variable))
  );
}
