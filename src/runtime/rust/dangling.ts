import { isPowerOfTwo } from "../../support/numbers.ts";

const MAX_ALIGNMENT = 16;

/** Whether Rust may keep this number in a pointer that leads to nothing. Any other small number is no pointer. */
export const isRustAlignment = (number: number): boolean =>
  number > 0 && number <= MAX_ALIGNMENT && isPowerOfTwo(number);
