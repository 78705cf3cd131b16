/** Joins a step with the statement beside it: `*p++ = c`, `n = s->count++` and `n = ++s->count`. */
import { convert, withoutBitCast } from "../../c/tree/conversions.ts";
import { assign, postfix } from "../../c/tree/expressions.ts";
import type { Binary, Expression, Statement } from "../../c/tree/nodes.ts";
import { BOOL, isInteger, isPointer, sameType } from "../../c/tree/types.ts";
import {
  forEachBody,
  hasSideEffects,
  isSamePure,
  mapOperands,
  operandsOf,
  rebuiltFrom,
} from "../../c/tree/walk.ts";
import { countMentions, definitionIn, isVariable, mentions } from "./walk.ts";

export function joinIncrements(outermost: Statement[]): void {
  forEachBody(outermost, (body) => {
    let kept = 0;
    for (const statement of body) {
      const previous = body[kept - 1];
      const joined =
        previous?.kind === "expression" && statement.kind === "expression"
          ? join(previous.expression, statement.expression)
          : undefined;
      if (joined === undefined) body[kept++] = statement;
      else body[kept - 1] = { kind: "expression", expression: joined, address: previous.address };
    }
    body.length = kept;
  });
}

function join(first: Expression, second: Expression): Expression | undefined {
  if (
    first.kind !== "binary" ||
    first.operator !== "=" ||
    second.kind !== "binary" ||
    second.operator !== "="
  )
    return undefined;
  return second.left.kind === "variable" ? afterAccess(first, second) : inMemory(first, second);
}

/** `++` or `--`, if the value is one more or less than its left operand. */
function stepOf(value: Expression): { operator: "++" | "--"; from: Expression } | undefined {
  const sum = withoutBitCast(value);
  if (sum.kind !== "binary" || sum.right.kind !== "integer" || (sum.operator !== "+" && sum.operator !== "-"))
    return undefined;
  const step = BigInt.asIntN(sum.right.type.size * 8, sum.right.value) * (sum.operator === "+" ? 1n : -1n);
  return step === 1n || step === -1n ? { operator: step === 1n ? "++" : "--", from: sum.left } : undefined;
}

function afterAccess(first: Binary, second: Binary): Expression | undefined {
  const variable = definitionIn(second)?.variable;
  const step = stepOf(second.right);
  if (variable === undefined || step?.from.kind !== "variable" || step.from.variable !== variable)
    return undefined;
  if (!isPointer(variable.type) || countMentions(first, variable) !== 1 || isConditional(first))
    return undefined;
  let isDone = false;
  const replace = (part: Expression): Expression => {
    if (part.kind === "member") return part;
    if (
      part.kind !== "unary" ||
      part.operator !== "*" ||
      part.operand.kind !== "variable" ||
      part.operand.variable !== variable
    )
      return mapOperands(part, replace);
    isDone = true;
    return rebuiltFrom(part, { ...part, operand: postfix(step.operator, part.operand) });
  };
  const joined = replace(first);
  return isDone ? joined : undefined;
}

function isConditional(expression: Expression): boolean {
  if (expression.kind === "binary" && (expression.operator === "&&" || expression.operator === "||"))
    return true;
  return expression.kind === "conditional" || operandsOf(expression).some(isConditional);
}

function inMemory(first: Binary, { left: place, right: stored }: Binary): Expression | undefined {
  const definition = definitionIn(first);
  if (definition === undefined || mentions(place, definition.variable) || hasSideEffects(place))
    return undefined;
  const isBitField = place.kind === "member" && place.field.bitSize > 0;
  const isNumber =
    isInteger(place.type) && place.type.resolved !== BOOL && place.type.resolved.kind !== "enum";
  const { variable } = definition;
  if (isBitField || !(isNumber || (isPointer(place.type) && sameType(place.type, variable.type))))
    return undefined;
  const value = withoutBitCast(definition.value);
  const later = stepOf(stored);
  if (
    later !== undefined &&
    isSamePure(value, place) &&
    isVariable(later.from, variable) &&
    (isNumber ? !isPointer(later.from.type) : sameType(later.from.type, place.type))
  )
    return assign(first.left, postfix(later.operator, place));
  const earlier = stepOf(value);
  if (
    earlier === undefined ||
    !isVariable(stored, variable) ||
    !isSamePure(withoutBitCast(earlier.from), place)
  )
    return undefined;
  return assign(first.left, assign(place, convert(value, place.type)));
}
