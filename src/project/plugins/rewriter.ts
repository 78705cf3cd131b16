// A plug-in's pass sees a function as scripts do, through schema/code.yml, and never holds the IR itself.
import type { Block, FunctionCode, Value } from "../../../generated/typescript/code.ts";
import type { Binary, Function, GlobalVariable } from "../../../generated/typescript/project-model.ts";

/** One function on its way through a pass. Edits take effect when the pass returns, so `code` never changes. */
export interface Rewriter {
  /** A pass may read it, but not change it. Its accessors show the code without any plug-in's passes. */
  readonly model: Binary;
  readonly function: Function;
  /** The optimised code, as earlier passes left it. Its values have no types or fields yet. */
  readonly code: FunctionCode;
  /**
   * Gives all uses of an instruction or a parameter to another value, a number, or the address of an entity.
   * An instruction with an effect, such as a call, stays unless it is removed too.
   */
  replace(value: Value, by: Value | bigint | number | boolean | Function | GlobalVariable): void;
  /** Deletes an instruction, such as a store or a call. It must have no uses left. */
  remove(instruction: Value): void;
  /** Makes a branch or a switch always go to one of its block's successors. For a branch, a boolean is its condition. */
  decide(branch: Value, outcome: boolean | Block): void;
  /** Gives an instruction's result a variable of this name in C, unless the model names that. */
  name(instruction: Value, name: string): void;
  /** Puts a comment before the instruction's statement in C, or where that was. */
  comment(instruction: Value, text: string): void;
}

/** Changes the IR of functions, before their types are recovered and their C is printed. */
export interface Pass {
  readonly name: string;
  /** One line, for `osteon list passes`. */
  readonly doc?: string;
  /** Runs whenever a function's code is needed, which may be several times. */
  rewrite(rewriter: Rewriter): void;
}
