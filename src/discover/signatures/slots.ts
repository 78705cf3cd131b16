import {
  type CallingConvention,
  returnAddressSize,
  separateResultPointer,
} from "../../abi/calling-convention.ts";

/** A set of slots is a mask in one positive integer, since inference computes with their order. */
const MAX_SLOTS = 31;

/**
 * Numbers a convention's registers for use as indices. Argument slots are the integer registers, the
 * vector registers, the static chain, then any register that only takes the address of a result. Result slots are the integer registers, then the vector ones.
 */
export class Slots {
  readonly arguments: readonly number[];
  readonly results: readonly number[];
  readonly firstVector: number;
  readonly chain: number;
  /** That last slot, and its mask. They are -1 and 0 where the address is an ordinary argument. */
  readonly resultPointer: number;
  readonly resultPointerMask: number;
  /** The argument slots that C can fill: all but the chain. */
  readonly passed: readonly number[];
  readonly firstVectorResult: number;
  /** The masks of the argument slots of each kind. */
  readonly integers: number;
  readonly vectors: number;
  /** The masks of the result slots in which one value can come back, where those are several. */
  readonly resultGroups: readonly number[];
  /** The offset of the first word of stack arguments, above any shadow space, from the stack pointer on entry. */
  readonly firstStackArgument: number;

  constructor(readonly convention: CallingConvention) {
    const { integerArguments, vectorArguments, staticChain } = convention;
    const pointer = separateResultPointer(convention) === undefined ? [] : [convention.resultPointer];
    this.arguments = [...integerArguments, ...vectorArguments, staticChain, ...pointer];
    this.results = [...convention.integerResults, ...convention.vectorResults];
    this.firstVector = convention.integerArguments.length;
    this.chain = integerArguments.length + vectorArguments.length;
    this.resultPointer = pointer.length > 0 ? this.chain + 1 : -1;
    this.resultPointerMask = pointer.length << (this.chain + 1);
    this.passed = [...this.arguments.keys()].filter((slot) => slot !== this.chain);
    this.firstVectorResult = convention.integerResults.length;
    this.integers = (1 << this.firstVector) - 1;
    this.vectors = ((1 << this.chain) - 1) & ~this.integers;
    this.resultGroups = convention.resultGroups.map((group) =>
      group.reduce((mask, register) => mask | (1 << this.results.indexOf(register)), 0),
    );
    this.firstStackArgument = returnAddressSize(convention) + convention.shadowSpace;
    const count = Math.max(this.arguments.length, this.results.length);
    if (count > MAX_SLOTS)
      throw new RangeError(`a convention has ${count} slots, and a mask holds ${MAX_SLOTS}`);
  }

  /** How many registers of each kind are taken or skipped, given the size in each argument slot. */
  countsIn(sizes: readonly number[]): RegisterCounts {
    const count = (first: number, end: number) =>
      sizes.slice(first, end).findLastIndex((size) => size > 0) + 1;
    const [integers, vectors] = [count(0, this.firstVector), count(this.firstVector, this.chain)];
    const positions = Math.max(integers, vectors);
    return this.convention.sharesPositions
      ? { integers: positions, vectors: positions }
      : { integers, vectors };
  }

  /** The slots of the other kind that share their positions with these. */
  rivalsOf(mask: number): number {
    if (!this.convention.sharesPositions) return 0;
    return ((mask & this.integers) << this.firstVector) | ((mask & this.vectors) >> this.firstVector);
  }

  /** These argument slots with those that must come before them. A position of unknown kind is an integer's. */
  withEarlier(mask: number): number {
    const rivals = this.rivalsOf(mask);
    const integers = upToLast((mask | rivals) & this.integers);
    if (this.convention.sharesPositions) return mask | (integers & ~rivals);
    return integers | (upToLast(mask & this.vectors) & this.vectors) | (mask & this.resultPointerMask);
  }

  /** The argument slots that can be in use, given that these are not. Arguments leave no gaps. */
  beforeGaps(missing: number): number {
    const { integers, vectors } = this;
    const gaps = this.convention.sharesPositions ? missing & this.rivalsOf(missing) : missing;
    const before = beforeFirst(gaps & integers, integers) | beforeFirst(gaps & vectors, vectors);
    return (before | this.resultPointerMask) & ~missing;
  }

  /** The argument slots that have the registers of some slots of another convention. */
  sameRegisters(mask: number, other: Slots): number {
    if (other === this) return mask;
    return this.arguments.reduce((same, register, slot) => {
      const there = other.arguments.indexOf(register);
      return there >= 0 && mask & (1 << there) ? same | (1 << slot) : same;
    }, 0);
  }

  /** What to add to the index of a word of another convention's stack arguments, for the same word here. */
  wordsFrom(other: Slots): number {
    return (other.firstStackArgument - this.firstStackArgument) / this.convention.wordSize;
  }
}

export interface RegisterCounts {
  readonly integers: number;
  readonly vectors: number;
}

/** The bits of `kind` below the lowest bit of `mask`. */
function beforeFirst(mask: number, kind: number): number {
  return ((mask & -mask) - 1) & kind;
}

/** All bits up to the highest of `mask`. */
export function upToLast(mask: number): number {
  return mask === 0 ? 0 : -1 >>> Math.clz32(mask);
}

/** The slots whose size is above zero. */
export function maskOf(sizes: readonly number[]): number {
  return sizes.reduce((mask, size, slot) => (size > 0 ? mask | (1 << slot) : mask), 0);
}
