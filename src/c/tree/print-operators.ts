/** Arithmetic, comparisons and `?:`: how their literals are spelled, and which operand takes a cast. */
import { isIntegral } from "./casts.ts";
import { integer } from "./conversions.ts";
import type { ArithmeticOperator, Binary, ComparisonOperator, Conditional, Expression } from "./nodes.ts";
import { equalitySign, floatOperands, printArithmetic, printComparison } from "./print-arithmetic.ts";
import type { ExpressionPrinter } from "./print-expression.ts";
import { commonType, infix, Precedence, Printed, prefixed } from "./printed.ts";
import {
  BOOL,
  I32,
  integerType,
  isChar,
  isFloat,
  isPointer,
  isScalar,
  isSigned,
  pointeeOf,
  qualified,
  qualifiersOf,
  unqualified,
  VOID,
} from "./types.ts";

const isZero = (expression: Expression): boolean => expression.kind === "integer" && expression.value === 0n;

export function printOperation(
  printer: ExpressionPrinter,
  operator: ArithmeticOperator,
  { left, right, type }: Binary,
): Printed {
  if (isFloat(type))
    return infix(operator, ...floatOperands(printer.print(left), printer.print(right)), type);
  if (isPointer(right.type)) return infix(operator, printer.pointer(left), printer.pointer(right), type);
  let shown = operator;
  let second = right;
  if ((operator === "+" || operator === "-") && right.kind === "integer") {
    const isModular = !isPointer(type) || isSigned(right.type) || right.type.size === type.size;
    const signed = isModular ? BigInt.asIntN(right.type.size * 8, right.value) : right.value;
    if (signed < 0n && signed > -(1n << BigInt(Math.min(right.type.size * 8 - 1, 31)))) {
      shown = operator === "+" ? "-" : "+";
      second = integer(-signed, right.type);
    }
  }
  if (isPointer(type)) {
    const pointer = printer.pointer(left);
    return infix(shown, pointer, printer.index(second), unqualified(pointer.type));
  }
  const isShift = operator === "<<" || operator === ">>";
  const style = "&|^".includes(operator) ? "mask" : "+-*".includes(operator) ? "number" : "exact";
  const a = left.kind === "integer" ? printer.constant(left, style, I32) : printer.print(left);
  if (isShift) return printArithmetic(printer.casts, shown, a, printer.exact(second), type);
  const isNamed =
    style === "mask" ? a.type.resolved.kind === "enum" : isChar(a.type) && startsAlphabet(second);
  const b =
    second.kind === "integer"
      ? printer.constant(second, style, isNamed ? a.type : I32)
      : printer.print(second);
  return printArithmetic(printer.casts, shown, a, b, type);
}

export function printTest(
  printer: ExpressionPrinter,
  operator: ComparisonOperator,
  left: Expression,
  right: Expression,
): Printed {
  const { type } = left;
  const a = printer.print(left);
  if (isFloat(type)) return infix(operator, ...floatOperands(a, printer.print(right)), BOOL);
  if (right.kind !== "integer")
    return printComparison(printer.casts, operator, a, printer.print(right), type);
  if (operator !== "==" && operator !== "!=") {
    // The 10 of `c - '0' < 10` is the length of a range, and no line feed.
    const isLength = isChar(a.type) && right.value < 32n;
    const b = printer.constant(right, "exact", a.isPointer || isLength ? I32 : a.type);
    return printComparison(printer.casts, operator, a, b, type);
  }
  if (isZero(right) && readsAsTruth(a)) {
    const value = printer.casts.testable(a, type.size);
    if (operator === "==") return prefixed("!", value, BOOL);
    if (value.bits <= 1 && !value.mayBeNegative) return value;
    const printed = printComparison(
      printer.casts,
      operator,
      a,
      printer.constant(right, "exact", a.type),
      type,
    );
    printed.truth = value;
    return printed;
  }
  const { value, spelling } = right;
  const literal = { ...integer(value, integerType(type.size, equalitySign(a, type))), spelling };
  const style = a.parts?.operator === "&" ? "mask" : type.size < 4 ? "exact" : "number";
  return printComparison(
    printer.casts,
    operator,
    a,
    printer.constant(literal, style, a.lvalue?.type ?? a.type),
    type,
  );
}

export function printChoice(
  printer: ExpressionPrinter,
  { condition, whenTrue, whenFalse, type }: Conditional,
): Printed {
  let a = printer.print(whenTrue);
  let b = printer.print(whenFalse);
  if (a.isPointer && whenFalse.kind === "integer") b = printer.constant(whenFalse, "number", a.type);
  if (b.isPointer && whenTrue.kind === "integer") a = printer.constant(whenTrue, "number", b.type);
  let common = type;
  if (a.isPointer && b.isPointer) {
    const isNull = isZero(whenTrue) || isZero(whenFalse);
    const pointer = isZero(whenTrue) ? b.type : a.type;
    if (!isNull) b = printer.casts.pointer(b, pointer);
    const qualifiers = qualifiersOf(pointeeOf(b.type) ?? VOID);
    common = printer.casts.pointerTo(qualified(pointeeOf(pointer) ?? VOID, qualifiers));
  } else if (isScalar(type)) {
    [a, b] = [printer.casts.integral(a), printer.casts.integral(b)];
    common = commonType(a, b);
    if (common.size < type.size && !(a.fits(common) && b.fits(common)))
      a = printer.casts.cast(a, integerType(type.size, isSigned(type)));
    common = commonType(a, b);
  }
  const arms = `${a.at(Precedence["||"])} : ${b.at(Precedence.conditional)}`;
  const test = printer.condition(condition);
  const isArithmetic = test.parts !== undefined && test.type !== BOOL;
  const text = `${test.at(isArithmetic ? Precedence.prefix : Precedence["||"])} ? ${arms}`;
  const printed = new Printed(text, Precedence.conditional, common);
  return isIntegral(common)
    ? printed.within(Math.max(a.bits, b.bits), a.mayBeNegative || b.mayBeNegative)
    : printed;
}

/** Whether it is '0', 'A' or 'a', which code subtracts from characters. */
function startsAlphabet(expression: Expression): boolean {
  return expression.kind === "integer" && [48n, 65n, 97n].includes(expression.value);
}

/** Whether people test such a value bare, as in `if (p)`, rather than against 0. */
function readsAsTruth(value: Printed): boolean {
  return value.type.resolved.kind !== "enum" && (value.parts === undefined || value.parts.operator === "&");
}
