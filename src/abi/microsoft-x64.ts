// Parameter passing in Microsoft's x64 convention, which `__attribute__((ms_abi))` asks for.

import { R8, R9, RAX, RCX, RDI, RDX, RSI, XMM0 } from "../arch/x86/flow/registers.ts";
import type { Place, PlaceAssignment } from "./place.ts";
import { inRegister, WORD } from "./placing.ts";
import { RegisterSet } from "./register-set.ts";
import type { ValueShape } from "./value-shape.ts";

/** Each argument has a position, which takes one of these or a vector register, and a word of the stack. */
const INTEGER_ARGUMENTS = [RCX, RDX, R8, R9];

/** The registers that a callee keeps, and that one under System V does not. */
export const MICROSOFT_KEEPS = RegisterSet.of(RSI, RDI).union(RegisterSet.range(XMM0 + 6, XMM0 + 16));

const fitsWord = ({ size }: ValueShape): boolean => [1, 2, 4, WORD].includes(size);
/** A struct of one float, a complex number and an 8-byte vector travel as integers. */
const isFloat = (shape: ValueShape): boolean =>
  shape.form === "number" && shape.scalars[0].kind === "float" && fitsWord(shape);

export function assignMicrosoftPlaces(
  shapes: readonly ValueShape[],
  result: ValueShape | undefined,
): PlaceAssignment {
  const isInMemory = result !== undefined && !fitsWord(result);
  const placeAt = (position: number, shape: ValueShape): Place => {
    const size = fitsWord(shape) ? shape.size : WORD;
    if (position >= INTEGER_ARGUMENTS.length) return { register: undefined, offset: position * WORD, size };
    return inRegister(isFloat(shape) ? XMM0 + position : INTEGER_ARGUMENTS[position], size);
  };
  const all = result ? [result, ...shapes] : shapes;
  return {
    arguments: shapes.map((shape, index) => [
      { offset: 0, place: placeAt(index + Number(isInMemory), shape) },
    ]),
    byReference: shapes.flatMap((shape, index) => (fitsWord(shape) ? [] : index)),
    result:
      result && !isInMemory
        ? [{ offset: 0, place: inRegister(isFloat(result) ? XMM0 : RAX, result.size) }]
        : [],
    resultPointer: isInMemory
      ? { argument: inRegister(RCX, WORD), result: inRegister(RAX, WORD) }
      : undefined,
    // gcc and clang differ on all that Microsoft's own compiler lacks.
    isDisputed:
      (isInMemory && result.form !== "record") ||
      all.some(
        (shape) =>
          shape.size === 0 ||
          shape.form === "vector" ||
          (shape.form === "number" && (shape.size > WORD || (isFloat(shape) && shape.size < 4))),
      ),
  };
}
