import type { Flags } from "../../arch/x86/flags.ts";
import { REGISTER_NAMES } from "../../arch/x86/flow/registers.ts";
import { Blank, type Content } from "../registers/content.ts";

/** By number, what a register holds on entry if it is no argument, and after a call that changes it. */
export const UNSET: readonly Blank[] = REGISTER_NAMES.map((name) => new Blank(false, name));

/** What the lifter knows of the processor at one point of a function. */
export class State {
  constructor(
    /** By register number. x87 registers count from the bottom of their stack; rsp's holds the last alloca. */
    readonly registers: Content[],
    public flags: Flags,
    /** The stack pointer's distance from its value on entry, as if no alloca had happened. */
    public stackOffset: number,
    /** `stackOffset` at the last alloca that is still in force. */
    public allocaOffset: number | undefined,
    /** How many values the x87 stack holds. */
    public floatDepth: number,
  ) {}

  copy(): State {
    return new State(
      this.registers.slice(),
      this.flags,
      this.stackOffset,
      this.allocaOffset,
      this.floatDepth,
    );
  }
}
