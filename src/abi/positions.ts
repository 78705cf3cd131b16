import type { CallingConvention } from "./calling-convention.ts";
import type { Place } from "./place.ts";

/** Where a place comes among those that values of its kind take in turn. */
export interface ArgumentPosition {
  readonly isVector: boolean;
  /** Registers count from 0, and the words of the stack follow. It is -1 for a register that holds no argument in C. */
  readonly index: number;
}

/** The stack counts as the rest of the integer registers. */
export function argumentPosition(
  convention: CallingConvention,
  { register, offset }: Place,
): ArgumentPosition {
  const { registerNames, integerArguments, vectorArguments, shadowSpace, wordSize } = convention;
  if (register === undefined)
    return {
      isVector: false,
      index: integerArguments.length + Math.floor((offset - shadowSpace) / wordSize),
    };
  const number = registerNames.indexOf(register);
  const isVector = vectorArguments.includes(number);
  return { isVector, index: (isVector ? vectorArguments : integerArguments).indexOf(number) };
}
