/** Phase 1: an address as `base + offset + Σ stride · index`, modulo 2^64. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import {
  type CType,
  isInteger,
  isPointer,
  POINTER_SIZE,
  pointeeOf,
  sameType,
  VOID,
} from "../../c/tree/types.ts";
import { isSamePure } from "../../c/tree/walk.ts";

export interface Term {
  /** Never 0; negative where the index is subtracted. */
  readonly stride: number;
  /** An integer or a pointer, of a pointer's size. */
  readonly index: Expression;
}

export interface Sum {
  readonly offset: number;
  readonly terms: readonly Term[];
}

export interface PointerArithmetic extends Sum {
  readonly base: Expression;
}

/** Larger constants and factors stay inside an index, so that offsets and strides are exact as numbers. */
const LARGEST = 2 ** 40;
const MOST_TERMS = 16;
const NO_TERMS: readonly Term[] = [];

function smallConstant(expression: Expression): number | undefined {
  if (expression.kind !== "integer") return undefined;
  const { value: bits } = expression;
  const value = Number(
    bits > LARGEST && expression.type.size === POINTER_SIZE ? BigInt.asIntN(64, bits) : bits,
  );
  return Math.abs(value) <= LARGEST ? value : undefined;
}

function isWord(expression: Expression): boolean {
  return expression.type.size === POINTER_SIZE && (isInteger(expression.type) || isPointer(expression.type));
}

/** Whether `toSum` can take it apart. */
export function isSum(expression: Expression): boolean {
  if (expression.kind !== "binary" || !isWord(expression)) return false;
  return expression.operator === "+" || expression.operator === "-";
}

class SumBuilder {
  offset = 0;
  readonly terms: Term[] = [];

  add(expression: Expression, scale: number): void {
    const constant = smallConstant(expression);
    if (constant !== undefined && Math.abs(constant * scale) <= LARGEST) this.offset += constant * scale;
    else if (!this.addParts(expression, scale)) this.addTerm(expression, scale);
  }

  private addScaled(expression: Expression, scale: number): boolean {
    if (scale === 0 || Math.abs(scale) > LARGEST) return false;
    this.add(expression, scale);
    return true;
  }

  private addParts(expression: Expression, scale: number): boolean {
    if (expression.kind === "conversion")
      return (
        expression.conversion === "bitCast" &&
        isWord(expression.operand) &&
        this.addScaled(expression.operand, scale)
      );
    if (expression.kind === "unary")
      return expression.operator === "-" && this.addScaled(expression.operand, -scale);
    if (expression.kind !== "binary") return false;
    const { operator, left, right } = expression;
    if (operator === "*" || operator === "<<") {
      const factor = smallConstant(right);
      if (factor !== undefined)
        return this.addScaled(left, scale * (operator === "*" ? factor : 2 ** Math.max(factor, 0)));
      return operator === "*" && this.addScaled(right, scale * (smallConstant(left) ?? 0));
    }
    if ((operator !== "+" && operator !== "-") || !isWord(right)) return false;
    const step = (operator === "+" ? scale : -scale) * (pointeeOf(expression.type)?.size ?? 1);
    // The difference of two pointers is a number, in which neither is a base.
    if (Math.abs(step) > LARGEST || (operator === "-" && isPointer(withoutBitCast(right).type))) return false;
    this.add(left, scale);
    this.add(right, step);
    return true;
  }

  private addTerm(index: Expression, stride: number): void {
    const { terms } = this;
    const same =
      terms.length === 0 || terms.length > MOST_TERMS
        ? -1
        : terms.findIndex((term) => isSamePure(term.index, index));
    if (same < 0) terms.push({ stride, index });
    else if (terms[same].stride === -stride) terms.splice(same, 1);
    else terms[same] = { stride: terms[same].stride + stride, index };
  }
}

/** Crosses bit casts, sums, differences, and products and shifts by constants. The rest are indices. */
export function toSum(expression: Expression): Sum {
  const builder = new SumBuilder();
  builder.add(expression, 1);
  return builder;
}

export function isBase({ stride, index }: Term): boolean {
  return stride === 1 && isPointer(index.type) && index.kind !== "integer";
}

/** Of two pointers in a sum, one is really a number: the one that does not point to `wanted`. */
function chooseBase(bases: readonly Term[], wanted: CType | undefined): Term | undefined {
  if (bases.length === 1) return bases[0];
  const isAddress = ({ index }: Term): boolean =>
    index.kind === "conversion" || (index.kind === "unary" && index.operator === "&");
  if (wanted === undefined || bases.some(isAddress)) return undefined;
  const [first, second] = bases.filter(({ index }) => sameType(pointeeOf(index.type) ?? VOID, wanted));
  return second === undefined ? first : undefined;
}

/** Nothing unless just one term can be the base: an unscaled pointer. `wanted` is what the sum points to. */
export function computePointerArithmetic(
  { offset, terms }: Sum,
  wanted?: CType,
): PointerArithmetic | undefined {
  if (terms.length === 1)
    return isBase(terms[0]) ? { base: terms[0].index, offset, terms: NO_TERMS } : undefined;
  const base = terms.length > MOST_TERMS ? undefined : chooseBase(terms.filter(isBase), wanted);
  return base && { base: base.index, offset, terms: terms.filter((term) => term !== base) };
}
