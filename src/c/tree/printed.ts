/**
 * An expression as printed, and what C's own rules make of it.
 *
 * The printer's invariant: the C value of an integer or a pointer equals the tree's value modulo the width
 * of the tree's type, though its C type may be any. So conversions print as nothing, and a cast appears
 * only where a consumer needs more than that.
 */

import type { Expression } from "./nodes.ts";
import { BOOL, type CType, I32, type IntegerType, integerType, isNativePointer, isSigned } from "./types.ts";

export const Precedence = {
  comma: 1,
  assignment: 2,
  conditional: 3,
  "||": 4,
  "&&": 5,
  "|": 6,
  "^": 7,
  "&": 8,
  "==": 9,
  "!=": 9,
  "<": 10,
  "<=": 10,
  ">": 10,
  ">=": 10,
  "<<": 11,
  ">>": 11,
  "+": 12,
  "-": 12,
  "*": 13,
  "/": 13,
  "%": 13,
  prefix: 14,
  postfix: 15,
} as const;

export type InfixOperator = Exclude<
  keyof typeof Precedence,
  "comma" | "assignment" | "conditional" | "prefix" | "postfix"
>;

export class Printed {
  /** An integer's C value is less than 2^bits, and at least -2^bits if it `mayBeNegative`, else 0. */
  bits: number;
  mayBeNegative: boolean;
  /** The value, if the text is an integer literal. */
  literal: bigint | undefined;
  /** The expression, if the text is an lvalue. */
  lvalue: Expression | undefined;
  /** The parts of `left operator right`, from which an assignment may make `left operator= right`. */
  parts: { operator: InfixOperator; left: Printed; right: Printed } | undefined;
  /** For a numeric cast, its operand, which does as well wherever C converts to this type anyway. */
  uncast: Printed | undefined;
  /** For `x != 0`, the `x`, which does as well in a condition. */
  truth: Printed | undefined;

  /** `type` is the type that C gives the text. */
  constructor(
    readonly text: string,
    readonly precedence: number,
    readonly type: CType,
  ) {
    this.mayBeNegative = isSigned(type);
    this.bits = type.resolved === BOOL ? 1 : type.size * 8 - (this.mayBeNegative ? 1 : 0);
  }

  /** Records the range of the mathematical result, which is C's too if its type can hold it. */
  within(bits: number, mayBeNegative: boolean): this {
    if (rangeFits(bits, mayBeNegative, this.type)) {
      this.bits = bits;
      this.mayBeNegative = mayBeNegative;
    }
    return this;
  }

  fits(type: CType): boolean {
    return rangeFits(this.bits, this.mayBeNegative, type);
  }

  /** The text, in parentheses if it binds less tightly than `precedence`. */
  at(precedence: number): string {
    return this.precedence < precedence ? `(${this.text})` : this.text;
  }

  get isPointer(): boolean {
    return isNativePointer(this.type);
  }

  /** gcc computes in the very width of a bit-field that is wider than an `int`. */
  get isWideBitField(): boolean {
    return this.lvalue?.kind === "member" && this.lvalue.field.bitSize > 32;
  }

  /** The type after the integer promotions. */
  get promoted(): IntegerType {
    return this.type.size < 4 ? I32 : integerType(this.type.size, isSigned(this.type));
  }
}

export function rangeFits(bits: number, mayBeNegative: boolean, type: CType): boolean {
  return isSigned(type) ? bits < type.size * 8 : !mayBeNegative && bits <= type.size * 8;
}

/** The usual arithmetic conversions, for integers. */
export function commonType(left: Printed, right: Printed): IntegerType {
  const a = left.promoted;
  const b = right.promoted;
  if (a.size !== b.size) return a.size > b.size ? a : b;
  return a.signed ? b : a;
}

/** `left operator right`, with the parentheses that C needs and those that compilers ask for. */
export function infix(operator: InfixOperator, left: Printed, right: Printed, type: CType): Printed {
  const precedence = Precedence[operator];
  const first = isConfusing(precedence, left) ? `(${left.text})` : left.at(precedence);
  const isAssociative = operator === "&&" || operator === "||" || regroupsFreely(operator, left, right);
  const second = isConfusing(precedence, right)
    ? `(${right.text})`
    : right.at(isAssociative ? precedence : precedence + 1);
  const printed = new Printed(`${first} ${operator} ${second}`, precedence, type);
  printed.parts = { operator, left, right };
  return printed;
}

/** Whether `a | (b | c)` is `a | b | c`, as it is where no operand is widened. */
function regroupsFreely(operator: InfixOperator, left: Printed, right: Printed): boolean {
  const { parts } = right;
  if (parts?.operator !== operator || !["|", "&", "^"].includes(operator)) return false;
  const isAsWide = (part: Printed): boolean =>
    part.promoted.size === left.promoted.size &&
    (part.parts?.operator !== operator || (isAsWide(part.parts.left) && isAsWide(part.parts.right)));
  return isAsWide(right);
}

function isConfusing(outer: number, operand: Printed): boolean {
  const inner = operand.precedence;
  if (outer === Precedence["||"]) return inner >= Precedence["&&"] && inner <= Precedence["&"];
  if (outer === Precedence["&&"]) return inner >= Precedence["|"] && inner <= Precedence["&"];
  if (outer >= Precedence["+"]) return false;
  if (inner === Precedence.prefix) return operand.type === BOOL && operand.text.startsWith("!");
  if (outer === Precedence["=="] || outer === Precedence["<"])
    return inner === Precedence["=="] || inner === Precedence["<"];
  return inner > outer && inner < Precedence.prefix;
}

/** `operator operand`, kept from running together into another token. */
export function prefixed(operator: string, operand: Printed, type: CType): Printed {
  const runsTogether = operator === "-" && operand.text.startsWith("-");
  const text = runsTogether ? `(${operand.text})` : operand.at(Precedence.prefix);
  return new Printed(operator + text, Precedence.prefix, type);
}
