/** Which subscripts a compiler must not take to be within their array's length. */
import type { Expression, Subscript } from "./nodes.ts";
import { isSigned } from "./types.ts";

/**
 * Whether gcc must be kept from concluding anything about the `i` of `s->v[i]`. That is so if the
 * length is a guess and more of the object follows. `distrustsAll` extends it to every array.
 */
export function mayLeaveArray({ pointer, index }: Subscript, distrustsAll: boolean): boolean {
  const array = arrayBehind(pointer);
  if (array === undefined || index.kind === "integer") return false;
  if (distrustsAll) return true;
  const type = array.type.resolved;
  return type.kind === "array" && type.count > 0 && greatestOf(index) >= type.count && hasGuessedEnd(array);
}

function arrayBehind(pointer: Expression): Expression | undefined {
  return pointer.kind === "conversion" && pointer.conversion === "decay" ? pointer.operand : undefined;
}

/** Compilers let an array at the very end of an object run on, unless that is a variable. */
function hasGuessedEnd(array: Expression): boolean {
  let isGuess = false;
  let isFollowed = false;
  for (let place: Expression | undefined = array; place !== undefined; ) {
    if (place.kind === "member") {
      const { field } = place;
      if (!isGuess && !field.isGuess) return false;
      isGuess = true;
      isFollowed ||= field.offset + field.type.size < place.record.type.size;
      place = place.record;
    } else if (place.kind === "subscript") {
      place = arrayBehind(place.pointer);
      isFollowed ||= place !== undefined;
    } else {
      isFollowed ||= place.kind === "variable";
      break;
    }
  }
  return isGuess && isFollowed;
}

/** Infinity if it may be negative. */
function greatestOf(index: Expression): number {
  if (index.kind === "binary" && index.operator === "&" && index.right.kind === "integer") {
    const mask = BigInt.asIntN(index.type.size * 8, index.right.value);
    if (mask >= 0n) return Number(mask);
  }
  if (index.kind === "conversion" && index.conversion === "extend") return greatestOf(index.operand);
  return isSigned(index.type) ? Number.POSITIVE_INFINITY : 2 ** (index.type.size * 8) - 1;
}
