// What the calling conventions of AArch64 share.

import type { CallingMachine } from "./calling-convention.ts";
import { RegisterSet } from "./register-set.ts";

const FIRST_VECTOR = 32;

/** The numbers of the general registers from `x<first>` to `x<last>`. */
export function generals(first: number, last: number): number[] {
  return RegisterSet.range(first, last + 1).toArray();
}

/** The numbers of the vector registers from `v<first>` to `v<last>`. */
export function vectors(first: number, last: number): number[] {
  return generals(FIRST_VECTOR + first, FIRST_VECTOR + last);
}

export const AARCH64: CallingMachine = {
  architecture: "aarch64",
  registerNames: [
    ...generals(0, 30).map((number) => `x${number}`),
    "sp",
    ...vectors(0, 31).map((number) => `v${number - FIRST_VECTOR}`),
  ],
  registerCount: 64,
  wordSize: 8,
  stackPointer: 31,
  framePointer: 29,
  linkRegister: 30,
  stackAlignment: 16,
  vectors: RegisterSet.of(...vectors(0, 31)),
  vectorSize: 16,
  floatStackSize: 0,
  systemCallArguments: generals(0, 5),
  systemCallNumber: 8,
};
