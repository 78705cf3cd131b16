import { type CallingConvention, returnAddressSize } from "../../abi/calling-convention.ts";
import { RegisterSet } from "../../abi/register-set.ts";

/** A set of slots is a mask in one positive integer, since inference computes with their order. */
const MAX_SLOTS = 31;

/**
 * Numbers a convention's registers for use as indices. Argument slots are the integer registers, the
 * vector registers, then the static chain. Result slots are the integer registers, then the vector ones.
 */
export class Slots {
  readonly arguments: readonly number[];
  readonly results: readonly number[];
  readonly firstVector: number;
  readonly chain: number;
  readonly firstVectorResult: number;
  /** The offset of the first word of stack arguments, above any shadow space, from the stack pointer on entry. */
  readonly firstStackArgument: number;
  /** The registers whose values are followed exactly, as they may pass to or from a call. */
  readonly passable: RegisterSet;

  constructor(readonly convention: CallingConvention) {
    this.arguments = [...convention.integerArguments, ...convention.vectorArguments, convention.staticChain];
    this.results = [...convention.integerResults, ...convention.vectorResults];
    this.firstVector = convention.integerArguments.length;
    this.chain = this.arguments.length - 1;
    this.firstVectorResult = convention.integerResults.length;
    this.firstStackArgument = returnAddressSize(convention) + convention.shadowSpace;
    this.passable = RegisterSet.of(...this.arguments, ...this.results);
    const count = Math.max(this.arguments.length, this.results.length);
    if (count > MAX_SLOTS)
      throw new RangeError(`a convention has ${count} slots, and a mask holds ${MAX_SLOTS}`);
  }

  /** How many registers of each kind are taken, given the size in each argument slot. */
  countsIn(sizes: readonly number[]): RegisterCounts {
    const count = (first: number, end: number) =>
      sizes.slice(first, end).findLastIndex((size) => size > 0) + 1;
    return { integers: count(0, this.firstVector), vectors: count(this.firstVector, this.chain) };
  }
}

export interface RegisterCounts {
  readonly integers: number;
  readonly vectors: number;
}
