/** Small constructions on the bits of C values. */

import type { DataModel } from "../../abi/data-model.ts";
import { bitCast, convert, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import { binary, dereference } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { printExpression } from "../../c/tree/printer.ts";
import {
  CHAR,
  type CType,
  DOUBLE,
  I32,
  integerType,
  isFloat,
  isInteger,
  pointerTo,
} from "../../c/tree/types.ts";
import type { Extra } from "./binding.ts";

/** An address some bytes from a pointer, in the form that field accesses are found in. */
export function displaced(pointer: Expression, offset: number): Expression {
  const word = integerType(pointer.type.size, false);
  return offset === 0 ? pointer : binary("+", convert(pointer, word), integer(offset, word));
}

export function accessAt(address: Expression, type: CType): Expression {
  return dereference(bitCast(address, pointerTo(type, address.type.size)));
}

/** As `convert`, but narrowing an extension gives back what was extended. */
export function resized(value: Expression, type: CType): Expression {
  const inner = withoutBitCast(value);
  const isExtension = inner.kind === "conversion" && inner.conversion === "extend";
  if (isExtension && type.size < value.type.size && isInteger(type)) return convert(inner.operand, type);
  return convert(value, type);
}

/** An `int` constant as a character constant, for the `c` of `strchr` and its like. */
export function asCharacter(value: Expression, dataModel: DataModel): Expression {
  if (value.kind !== "integer" || value.type.resolved !== I32 || value.value < 0n || value.value > 126n)
    return value;
  return { kind: "verbatim", type: value.type, text: printExpression(integer(value.value, CHAR), dataModel) };
}

/** A value for `...`. Only one that C would promote, or pass elsewhere, needs the given type. */
export function asExtra(value: Expression, { type, takesDouble }: Extra): Expression {
  if (takesDouble && withoutBitCast(value).type.resolved === DOUBLE) return withoutBitCast(value);
  return isFloat(type) ? convert(value, type) : value;
}
