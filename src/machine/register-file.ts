import type { CallingMachine } from "../abi/calling-convention.ts";
import { Blank } from "./registers/content.ts";

export const NO_REGISTER = -1;

/** A number names a whole register, and the general ones come first. */
export interface RegisterLayout extends CallingMachine {
  /** How many registers are general: each holds one integer, where the others hold lanes. */
  readonly generalCount: number;
  /** How many registers, from the first, a signature may name. */
  readonly passingCount: number;
  /** Registers that instructions name from the top of a stack, which every call empties. `count` is a power of two. */
  readonly floatStack?: { readonly first: number; readonly count: number };
}

export interface RegisterFile extends RegisterLayout {
  /** By number, what a register holds on entry if it is no argument, and after a call that changes it. */
  readonly unset: readonly Blank[];
}

export function registerFile(layout: RegisterLayout): RegisterFile {
  return { ...layout, unset: layout.registerNames.map((name) => new Blank(false, name)) };
}

export function isOnFloatStack({ floatStack }: RegisterLayout, register: number): boolean {
  return (
    floatStack !== undefined && register >= floatStack.first && register < floatStack.first + floatStack.count
  );
}

export function isGeneral({ registerNames, generalCount }: RegisterLayout, name: string): boolean {
  const register = registerNames.indexOf(name);
  return register >= 0 && register < generalCount;
}
