// Microsoft's x64 convention, which `__attribute__((ms_abi))` asks for. Types that Microsoft's own compiler lacks
// are placed as gcc does it.

import type { CallingConvention } from "./calling-convention.ts";
import type { Place, PlaceAssignment } from "./place.ts";
import { RegisterSet } from "./register-set.ts";
import type { ValueShape } from "./value-shape.ts";
import { firstVectors, inRegister, register, registers, WORD, X64 } from "./x64.ts";

export const MICROSOFT_X64: CallingConvention = {
  ...X64,
  abi: "Microsoft_x86_64",
  attribute: "ms_abi",
  builtinPrefix: "ms_",
  integerArguments: registers("rcx rdx r8 r9"),
  vectorArguments: firstVectors(4),
  sharesPositions: true,
  shadowSpace: 4 * WORD,
  resultPointer: register("rcx"),
  staticChain: register("r10"),
  variadic: { kind: "row of words" },
  integerResults: registers("rax"),
  // Only clang uses the last two: for a wide vector without AVX, and for a `long double`.
  vectorResults: firstVectors(2),
  floatStackResults: ["st0"],
  resultGroups: [firstVectors(2)],
  hasQuadInVector: false,
  callerSaved: RegisterSet.of(...registers("rax rcx rdx r8 r9 r10 r11"), ...firstVectors(6)),
  assign,
  canReturn: (places) =>
    places.length <= 1 && places.every(({ register, size }) => register !== "st0" && size <= 2 * WORD),
};

const fitsWord = ({ size }: ValueShape): boolean => [1, 2, 4, WORD].includes(size);
const isReal = ({ form, scalars }: ValueShape): boolean => form === "number" && scalars[0].kind !== "integer";
/** A decimal, a struct of one float, a complex number and an 8-byte vector travel as integers. */
const isFloat = (shape: ValueShape): boolean =>
  isReal(shape) && !shape.isDecimal && (shape.size === 4 || shape.size === WORD);
/** An `__int128` or a vector of that size is passed by reference, but comes back in a register. */
const fillsVector = (shape: ValueShape): boolean =>
  shape.size === 2 * WORD && (shape.form === "vector" || (shape.form === "number" && !isReal(shape)));

function assign(shapes: readonly ValueShape[], result: ValueShape | undefined): PlaceAssignment {
  const { integerArguments, vectorArguments, integerResults, vectorResults, resultPointer } = MICROSOFT_X64;
  const isInMemory = result !== undefined && result.size > 0 && !fitsWord(result) && !fillsVector(result);
  const placeAt = (position: number, shape: ValueShape): Place => {
    const size = fitsWord(shape) ? shape.size : WORD;
    if (position >= integerArguments.length) return { register: undefined, offset: position * WORD, size };
    return inRegister((isFloat(shape) ? vectorArguments : integerArguments)[position], size);
  };
  const [resultRegister] =
    result && (isFloat(result) || fillsVector(result)) ? vectorResults : integerResults;
  return {
    arguments: shapes.map((shape, index) => [
      { offset: 0, place: placeAt(index + Number(isInMemory), shape) },
    ]),
    byReference: shapes.flatMap((shape, index) => (fitsWord(shape) ? [] : index)),
    result:
      result?.size && !isInMemory ? [{ offset: 0, place: inRegister(resultRegister, result.size) }] : [],
    resultPointer: isInMemory
      ? { argument: inRegister(resultPointer, WORD), result: inRegister(integerResults[0], WORD) }
      : undefined,
    isDisputed: (result ? [result, ...shapes] : shapes).some(isDisputed),
  };
}

/** gcc and clang differ on much that Microsoft's own compiler lacks. */
function isDisputed(shape: ValueShape): boolean {
  const { size, form, scalars } = shape;
  if (form === "record") return size === 0 || (scalars.length === 0 && fitsWord(shape));
  return form === "vector" || (form === "number" && (size > WORD || (isReal(shape) && !isFloat(shape))));
}
