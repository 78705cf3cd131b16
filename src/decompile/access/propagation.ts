/** Propagation: a read of a whole field takes the field's type, so that what it points to resolves too. */
import { bitCast } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import {
  CONST,
  type CType,
  elementOf,
  isFloat,
  isInteger,
  isPointer,
  qualifiersOf,
  sameType,
} from "../../c/tree/types.ts";

/** A `long double` is left out: a copy of one need not keep its padding. */
function isPlainScalar(type: CType): boolean {
  return isInteger(type) || isPointer(type) || (isFloat(type) && type.size <= 8);
}

/** Whether assigning one copies all its bytes. C assigns no array, and no record that has a constant part. */
function isAssignable({ resolved }: CType): boolean {
  if (resolved.kind === "float") return isPlainScalar(resolved);
  return resolved.kind === "record"
    ? resolved.fields.every(({ type }) => isWritablePart(type))
    : resolved.kind !== "array";
}

function isWritablePart(type: CType): boolean {
  const element = elementOf(type);
  return element === undefined
    ? (qualifiersOf(type) & CONST) === 0 && isAssignable(type)
    : isWritablePart(element);
}

/** Whether a value of one type can stand for a value of the other, through a bit cast at most. */
export function areInterchangeable(a: CType, b: CType): boolean {
  return sameType(a, b) ? isAssignable(a) : a.size === b.size && isPlainScalar(a) && isPlainScalar(b);
}

/**
 * The typed indirection `place`, with the fix-up cast that gives readers the type that they had. Nothing
 * if the two differ by more than that. The caller sees to it that no offset is left over.
 */
export function propagate(place: Expression, readAs: CType): Expression | undefined {
  return areInterchangeable(place.type, readAs) ? bitCast(place, readAs) : undefined;
}
