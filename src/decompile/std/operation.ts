/** How an operation of the standard library is described, so that it can be found where it was inlined. */
import type { Block } from "../../ir/block.ts";
import type { Value } from "../../ir/value.ts";
import type { Bits, Content } from "./trial.ts";

/** `value + offset`, which the code may not compute anywhere. */
export interface Operand {
  readonly value: Value;
  readonly offset: number;
}

export interface ExpectedCall {
  /** The address of a virtual function; or what a direct callee's symbol must match, if it has one. */
  readonly to: Bits | RegExp;
  /** A callee may be seen to take fewer, or more. */
  readonly arguments: readonly bigint[];
  readonly result?: bigint;
  readonly writes?: readonly Content[];
}

/** For where the code around the call leaves no doubt, and the callee may be linked in without a name. */
export const ANY_CALLEE = /(?:)/;

/** One state of the object, and what the operation does in it. */
export interface Case {
  /** The values of operands, by position, where they matter. */
  readonly operands?: Readonly<Record<number, bigint>>;
  readonly flag?: bigint;
  readonly before: readonly Content[];
  readonly calls?: readonly ExpectedCall[];
  /** What it leaves in memory. Where that is undefined, the code may write anything, and must not read it again. */
  readonly after?: readonly Content[];
  /** What the helper leaves too, and a compiler may have found to be of no use. */
  readonly optional?: readonly Content[];
}

/** Spells a call of the function that the inlined code calls directly. */
export type SpellCall = (...operands: string[]) => string;

/** The function that the C defines. */
export interface LibraryHelper {
  readonly name: string;
  /** `object` points to `objectSize` bytes, and `text` to as many as a `size` says. */
  readonly parameters: readonly ("object" | "text" | "size")[];
  readonly objectSize: number;
  readonly result?: "text" | "size" | "pointer";
  define(call: SpellCall): string;
}

/** One that only reads its object. */
export interface Accessor extends LibraryHelper {
  read(word: (offset: number, size?: number) => bigint, object: bigint): bigint;
}

export interface Operation {
  /** Absent for code that only reads, and computes the results of `accessors`. */
  readonly helper?: LibraryHelper;
  readonly accessors?: readonly Accessor[];
  /** The operands, if the operation may start with this test, which ends `head`. It is asked often, and must be quick. */
  find(test: Value, head: Block): Operand[] | undefined;
  /** Between them they must take every branch of the code. Those that call most come first. */
  cases(operands: readonly bigint[], test: Value): Case[];
  /** Stores before the test that are part of it. */
  preparations?(head: Block, operands: readonly Operand[]): Value[];
}
