/** Propagation: a read of a whole field takes the field's type, so that what it points to resolves too. */
import { bitCast } from "../tree/conversions.ts";
import type { Expression } from "../tree/nodes.ts";
import { type CType, isFloat, isInteger, isPointer, sameType } from "../tree/types.ts";

/** A `long double` is left out: a copy of one need not keep its padding. */
function isPlainScalar(type: CType): boolean {
  return isInteger(type) || isPointer(type) || (isFloat(type) && type.size <= 8);
}

/** Whether a value of one type can stand for a value of the other, through a bit cast at most. */
export function areInterchangeable(a: CType, b: CType): boolean {
  return sameType(a, b) || (a.size === b.size && isPlainScalar(a) && isPlainScalar(b));
}

/**
 * The typed indirection `place`, with the fix-up cast that gives readers the type that they had. Nothing
 * if the two differ by more than that. The caller sees to it that no offset is left over.
 */
export function propagate(place: Expression, readAs: CType): Expression | undefined {
  return areInterchangeable(place.type, readAs) ? bitCast(place, readAs) : undefined;
}
