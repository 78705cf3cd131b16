/** Operators on printed operands: the fewest casts with which C computes what the tree does in `type`. */
import { areComparable, type Casts } from "./casts.ts";
import type { ArithmeticOperator, ComparisonOperator } from "./nodes.ts";
import { commonType, infix, type Printed, prefixed, rangeFits } from "./printed.ts";
import { BOOL, CHAR, type CType, integerType, isInteger, isSigned, pointeeOf } from "./types.ts";

export function printNegation(casts: Casts, operator: "-" | "~", value: Printed, type: CType): Printed {
  let operand = casts.integral(value);
  const bits = operand.bits + (operator === "-" && operand.mayBeNegative ? 1 : 0);
  const isTooNarrow = operand.promoted.size < type.size && !rangeFits(bits, true, operand.promoted);
  // Compilers take `~` on a truth value for a mistake.
  if (isTooNarrow || (operator === "~" && operand.type.resolved === BOOL))
    operand = casts.cast(operand, type);
  return prefixed(operator, operand, operand.promoted).within(bits, true);
}

export function printArithmetic(
  casts: Casts,
  operator: ArithmeticOperator,
  left: Printed,
  right: Printed,
  type: CType,
): Printed {
  if (operator === "<<" || operator === ">>") return printShift(casts, operator, left, right, type);
  if (operator === "/" || operator === "%") return printDivision(casts, operator, left, right, type);
  if (operator === "-" && left.isPointer && right.isPointer) {
    const bytes =
      [left, right].find((side) => pointeeOf(side.type)?.size === 1)?.type ?? casts.pointerTo(CHAR);
    return infix("-", casts.pointer(left, bytes), casts.pointer(right, bytes), integerType(bytes.size, true));
  }
  let a = casts.integral(left);
  let b = casts.integral(right);
  const bits = resultBits(operator, a, b);
  const mayBeNegative =
    operator === "&"
      ? a.mayBeNegative && b.mayBeNegative
      : operator === "-" || a.mayBeNegative || b.mayBeNegative;
  const common = commonType(a, b);
  if (common.size < type.size && !rangeFits(bits, mayBeNegative, common)) {
    if (b.literal !== undefined && b.literal >= 0n) b = casts.cast(b, type);
    else a = casts.cast(a, type);
  }
  return infix(operator, a, b, commonType(a, b)).within(bits, mayBeNegative);
}

function resultBits(operator: ArithmeticOperator, a: Printed, b: Printed): number {
  if (operator === "*") return a.bits + b.bits + (a.mayBeNegative && b.mayBeNegative ? 1 : 0);
  if (operator === "&" && !(a.mayBeNegative && b.mayBeNegative))
    return Math.min(a.mayBeNegative ? Infinity : a.bits, b.mayBeNegative ? Infinity : b.bits);
  return Math.max(a.bits, b.bits) + (operator === "+" || operator === "-" ? 1 : 0);
}

/** `count` is exact. */
function printShift(
  casts: Casts,
  operator: "<<" | ">>",
  value: Printed,
  count: Printed,
  type: CType,
): Printed {
  let left = operator === ">>" ? casts.exact(value, type) : casts.integral(value);
  const known = count.literal === undefined ? undefined : Number(count.literal);
  const { promoted } = left;
  if (promoted.size < type.size) {
    const isSafe =
      known !== undefined &&
      known < promoted.size * 8 &&
      (operator === ">>" || rangeFits(left.bits + known, left.mayBeNegative, promoted));
    if (!isSafe) left = casts.cast(left, type);
  }
  const bits = operator === ">>" ? Math.max(left.bits - (known ?? 0), 0) : left.bits + (known ?? Infinity);
  return infix(operator, left, count, left.promoted).within(bits, left.mayBeNegative);
}

/** The operands such that C's common type holds the exact value of each. */
function inExactCommonType(casts: Casts, left: Printed, right: Printed, type: CType): [Printed, Printed] {
  const isPlain = (value: Printed): boolean => !value.isPointer && !value.isWideBitField;
  if (isPlain(left) && isPlain(right)) {
    const common = commonType(left, right);
    const hidesSign = !common.signed && (left.literal ?? right.literal ?? 0n) < 0n;
    if (common.size === type.size && common.signed === isSigned(type) && !hidesSign) return [left, right];
  }
  let a = casts.exact(left, type);
  // One cast may bring the other operand along.
  if (isPlain(right) && commonType(a, right) === type.resolved) return [a, right];
  let b = casts.exact(right, type);
  const holdsBoth = (): boolean => a.fits(commonType(a, b)) && b.fits(commonType(a, b));
  if (!holdsBoth() && !a.promoted.signed) a = casts.cast(a, type);
  if (!holdsBoth()) b = casts.cast(b, type);
  return [a, b];
}

function printDivision(
  casts: Casts,
  operator: "/" | "%",
  left: Printed,
  right: Printed,
  type: CType,
): Printed {
  let [a, b] = inExactCommonType(casts, left, right, type);
  // The least `int` divided by -1 traps, where a wider division does not.
  if (commonType(a, b).size < type.size && a.mayBeNegative && b.mayBeNegative) a = casts.cast(a, type);
  const common = commonType(a, b);
  const result = infix(operator, a, b, common);
  if (!a.fits(common) || !b.fits(common)) return result;
  if (operator === "%") return result.within(Math.min(a.bits, b.bits), a.mayBeNegative);
  return result.within(a.bits + (b.mayBeNegative ? 1 : 0), a.mayBeNegative || b.mayBeNegative);
}

export function printComparison(
  casts: Casts,
  operator: ComparisonOperator,
  left: Printed,
  right: Printed,
  operandType: CType,
): Printed {
  const isEquality = operator === "==" || operator === "!=";
  if (left.isPointer && right.isPointer && operandType.size === left.type.size)
    if (isEquality || !isSigned(operandType)) {
      const canMeet = isEquality && areComparable(left.type, right.type);
      return infix(operator, left, canMeet ? right : casts.pointer(right, left.type), BOOL);
    }
  const { size } = operandType;
  if (!isEquality) {
    const type = integerType(size, isSigned(operandType));
    return infix(operator, ...inExactCommonType(casts, left, right, type), BOOL);
  }
  const a = casts.integral(left);
  const b = casts.integral(right);
  if (commonType(a, b).size === size) return infix(operator, a, b, BOOL);
  // Equality holds under either signedness, so take the one that the left already has.
  const type = integerType(size, equalitySign(a, operandType));
  return infix(operator, ...inExactCommonType(casts, a, b, type), BOOL);
}

/** The signedness in which to test `value` for equality. */
export function equalitySign(value: Printed, type: CType): boolean {
  const [signed, unsigned] = [
    value.fits(integerType(type.size, true)),
    value.fits(integerType(type.size, false)),
  ];
  return signed === unsigned || !isInteger(value.type) ? isSigned(type) : signed;
}

/** Both operands have one floating type; C converts one of them by itself if that widens it. */
export function floatOperands(left: Printed, right: Printed): [Printed, Printed] {
  const widens = ({ uncast, type }: Printed): Printed | undefined =>
    uncast !== undefined && (isInteger(uncast.type) || uncast.type.size < type.size) ? uncast : undefined;
  const first = widens(left);
  return first === undefined ? [left, widens(right) ?? right] : [first, right];
}
