/** Subtractions of pointers, and the division by an element's size that follows, as C's own `end - start`. */

import { asInteger, bitCast, convert, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import { binary, pointerDifference } from "../../c/tree/expressions.ts";
import type { Binary, Expression } from "../../c/tree/nodes.ts";
import { isInteger, isNativePointer, isSigned, pointeeOf, sameType, VOID } from "../../c/tree/types.ts";

/** `end - start + bytes`, in elements, if `divides` accepts their size. */
function inElements(difference: Expression, divides: (size: bigint) => boolean): Expression | undefined {
  let bytes = 0n;
  const withoutConstant = (expression: Expression): Expression => {
    const sum = withoutBitCast(expression);
    if (sum.kind !== "binary" || sum.right.kind !== "integer" || pointeeOf(sum.type) !== undefined)
      return sum;
    if (sum.operator !== "+" && sum.operator !== "-") return sum;
    bytes += BigInt.asIntN(8 * sum.type.size, sum.operator === "+" ? sum.right.value : -sum.right.value);
    return withoutBitCast(sum.left);
  };
  const core = withoutConstant(difference);
  if (core.kind !== "binary" || core.operator !== "-" || core.left.type.resolved.kind === "pointer")
    return undefined;
  const [end, start] = [withoutBitCast(core.left), withoutBitCast(core.right)];
  const pointer = [end, start].find(({ type }) => divides(BigInt(pointeeOf(type)?.size ?? 0)));
  const element = pointer && pointeeOf(pointer.type);
  if (pointer === undefined || element === undefined || bytes % BigInt(element.size) !== 0n) return undefined;
  if (!isNativePointer(end.type) || !isNativePointer(start.type)) return undefined;
  const like = (other: Expression): Expression =>
    sameType(pointeeOf(other.type) ?? VOID, element) ? other : bitCast(other, pointer.type);
  const count = pointerDifference(like(end), like(start));
  return bytes === 0n ? count : binary("+", count, integer(bytes / BigInt(element.size), count.type));
}

/** The dividend and the count, if it is an arithmetic shift to the right by a constant. */
function shiftOf(expression: Expression): [Expression, bigint] {
  const shift = withoutBitCast(expression);
  const isShift = shift.kind === "binary" && shift.operator === ">>" && isSigned(shift.type);
  return isShift && shift.right.kind === "integer" ? [shift.left, shift.right.value] : [shift, 0n];
}

/** Compilers divide exactly by shifting out the factors of two, and multiplying by the inverse of the rest. */
export function countElements(expression: Binary): Expression | undefined {
  const { operator, left, right, type } = expression;
  if (right.kind !== "integer" || (operator !== ">>" && operator !== "*")) return undefined;
  const [difference, shift] = shiftOf(operator === "*" ? left : expression);
  const inverse = operator === "*" ? right.value : 1n;
  if (shift === 0n && inverse === 1n) return undefined;
  const count = inElements(
    difference,
    (size) =>
      size > 0n &&
      BigInt.asUintN(8 * type.size, (size >> shift) * inverse) === 1n &&
      (size >> shift) << shift === size,
  );
  return count && bitCast(count, type);
}

/** The pointer of which it is all the bits, or the low ones. */
function pointerIn(number: Expression): Expression | undefined {
  let inner = number;
  while (inner.kind === "conversion" && (inner.conversion === "bitCast" || inner.conversion === "truncate"))
    inner = inner.operand;
  return isNativePointer(inner.type) ? inner : undefined;
}

/** `(int)end + 3 - (int)start` as `end - start + 3`. Compilers narrow and reorder the terms. */
export function pairPointers({ operator, left, right, type }: Binary): Expression | undefined {
  const start = operator === "-" && isInteger(type) && isInteger(left.type) ? pointerIn(right) : undefined;
  if (start === undefined) return undefined;
  const distanceTo = (end: Expression): Expression =>
    convert(binary("-", asInteger(end, true), asInteger(start, true)), type);
  const alone = pointerIn(left);
  if (alone !== undefined) return type.size < start.type.size ? distanceTo(alone) : undefined;
  const sum = withoutBitCast(left);
  if (sum.kind !== "binary" || (sum.operator !== "+" && sum.operator !== "-") || !isInteger(sum.left.type))
    return undefined;
  const [first, second] = [pointerIn(sum.left), pointerIn(sum.right)];
  if (first && !second) return binary(sum.operator, distanceTo(first), sum.right);
  return second && !first && sum.operator === "+" ? binary("+", distanceTo(second), sum.left) : undefined;
}
