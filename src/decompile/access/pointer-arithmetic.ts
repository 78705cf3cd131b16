/** Phase 1: an expression as a linear address. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { type CType, isInteger, isPointer, pointeeOf, sameType, VOID } from "../../c/tree/types.ts";
import { isSamePure } from "../../c/tree/walk.ts";
import {
  type Arithmetic,
  chooseBase,
  Likelihood,
  LinearSum,
  type Term as LinearTerm,
  type Sum,
} from "../../ir/analysis/linear-address.ts";

/** An index is an integer or a pointer, of a pointer's size. */
export type IndexTerm = LinearTerm<Expression>;

export interface PointerArithmetic extends Sum<Expression> {
  readonly base: Expression;
}

const NO_TERMS: readonly IndexTerm[] = [];

function constantOf(expression: Expression): number | undefined {
  if (expression.kind !== "integer") return undefined;
  const { value, type } = expression;
  const number = Number(value);
  return number < 2 ** 31 ? number : Number(BigInt.asIntN(type.size * 8, value));
}

function isWord({ type }: Expression, wordSize: number): boolean {
  return type.size === wordSize && (isInteger(type) || isPointer(type));
}

/** Whether `toSum` can take it apart, and it has the size of a word, if that is given. */
export function isSum(expression: Expression, wordSize = expression.type.size): boolean {
  if (expression.kind !== "binary" || !isWord(expression, wordSize)) return false;
  return expression.operator === "+" || expression.operator === "-";
}

const ARITHMETIC: Arithmetic<Expression> = {
  isSame: isSamePure,
  takeApart(expression, scale, sum) {
    const constant = constantOf(expression);
    if (constant !== undefined) return sum.addConstant(constant * scale);
    if (expression.kind === "conversion")
      return (
        expression.conversion === "bitCast" &&
        isWord(expression.operand, expression.type.size) &&
        sum.addMultiple(expression.operand, scale)
      );
    if (expression.kind === "unary")
      return expression.operator === "-" && sum.addMultiple(expression.operand, -scale);
    if (expression.kind !== "binary") return false;
    const { operator, left, right } = expression;
    if (operator === "*" || operator === "<<") {
      const factor = constantOf(right);
      if (factor !== undefined)
        return sum.addMultiple(left, scale * (operator === "*" ? factor : 2 ** Math.max(factor, 0)));
      return operator === "*" && sum.addMultiple(right, scale * (constantOf(left) ?? 0));
    }
    if ((operator !== "+" && operator !== "-") || !isWord(right, expression.type.size)) return false;
    // The difference of two pointers is a number, in which neither is a base.
    if (operator === "-" && isPointer(withoutBitCast(right).type)) return false;
    const step = (operator === "+" ? scale : -scale) * (pointeeOf(expression.type)?.size ?? 1);
    return sum.addBoth(left, scale, right, step);
  },
};

/** Crosses bit casts, sums, differences, and products and shifts by constants. The rest are indices. */
export function toSum(expression: Expression): Sum<Expression> {
  return new LinearSum(ARITHMETIC, expression);
}

function isPointerValue({ type, kind }: Expression): boolean {
  return isPointer(type) && kind !== "integer";
}

export function isBase({ stride, index }: IndexTerm): boolean {
  return stride === 1 && isPointerValue(index);
}

function isOfObject({ index }: IndexTerm): boolean {
  return index.kind === "conversion" || (index.kind === "unary" && index.operator === "&");
}

/**
 * Nothing unless one term is the base. Of two pointers, one is really a number: the one that does not point
 * to `wanted`, as the sum does. Beside an object's address, types do not say which.
 */
export function computePointerArithmetic(
  { offset, terms }: Sum<Expression>,
  wanted?: CType,
): PointerArithmetic | undefined {
  if (terms.length === 1)
    return isBase(terms[0]) ? { base: terms[0].index, offset, terms: NO_TERMS } : undefined;
  const preferred = terms.some((term) => isBase(term) && isOfObject(term)) ? undefined : wanted;
  const base = chooseBase(terms, (index) => {
    if (!isPointerValue(index)) return Likelihood.Never;
    const isPreferred = preferred !== undefined && sameType(pointeeOf(index.type) ?? VOID, preferred);
    return isPreferred ? Likelihood.Preferred : Likelihood.Pointer;
  });
  return base && { base: base.index, offset, terms: terms.filter((term) => term !== base) };
}
