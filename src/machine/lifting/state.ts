import type { Content } from "../registers/content.ts";
import type { Flags } from "./flags.ts";

/** What the lifter knows of the processor at one point of a function. */
export class State {
  constructor(
    /** By register number. A stack of floats counts from its bottom; the stack pointer's holds the last alloca. */
    readonly registers: Content[],
    public flags: Flags,
    /** The stack pointer's distance from its value on entry, as if no alloca had happened. */
    public stackOffset: number,
    /** `stackOffset` at the last alloca that is still in force. */
    public allocaOffset: number | undefined,
    /** How many values the stack of floats holds. */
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
