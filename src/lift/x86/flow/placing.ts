// What the calling conventions of x86-64 share.
import type { Place } from "../../place.ts";
import { REGISTER_NAMES } from "./registers.ts";

export const WORD = 8;

export function inRegister(register: number, size: number): Place {
  return { register: REGISTER_NAMES[register], offset: 0, size };
}

/** The size of the place for the next word of a value, of which `remaining` bytes are left. */
export function partSize(remaining: number): number {
  return remaining > 4 ? WORD : remaining > 2 ? 4 : remaining;
}
