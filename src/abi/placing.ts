// What the calling conventions of x86-64 share.

import { REGISTER_NAMES } from "../arch/x86/flow/registers.ts";
import type { Place } from "./place.ts";

export const WORD = 8;

export function inRegister(register: number, size: number): Place {
  return { register: REGISTER_NAMES[register], offset: 0, size };
}

/** The size of the place for the next word of a value, of which `remaining` bytes are left. */
export function partSize(remaining: number): number {
  return remaining > 4 ? WORD : remaining > 2 ? 4 : remaining;
}
