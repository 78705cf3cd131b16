// How a function uses its stack frame. Offsets are from the stack pointer on entry.
import { returnAddressSize } from "../../abi/calling-convention.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import type { RegisterCounts, Slots } from "./slots.ts";

/** Larger offsets are taken for something other than arguments. */
export const MAX_STACK_ARGUMENT_BYTES = 4096;
/** In the register save area of a variadic function, the room for each vector register. */
const VECTOR_SAVE_SIZE = 16;

export class FrameUse {
  /** Offsets that are read, with the largest size. */
  readonly loads = new Map<number, number>();
  /** Offsets whose address is taken. */
  readonly taken = new Set<number>();
  /** Those of them that are taken as a plain copy of the stack pointer, as for filling in arguments. */
  readonly tops = new Set<number>();
  /** Offsets that receive an argument register as it was on entry, with its slot. */
  readonly spills = new Map<number, number>();
  /** Offsets that receive a small constant. */
  readonly constants = new Map<number, number>();
  /** The end of the highest store. */
  storesEnd = 0;
  /** The lowest offset at which a callee-saved register is kept. */
  savesStart = 0;
  /** Whether the number of vector arguments is read on entry. */
  readsVectorCount = false;
  /** The registers that it saves, of those that the usual convention would let it destroy. */
  saved = RegisterSet.NONE;
  /** Masks of the first words of the caller's stack: those that it writes, and those that it reads before that. */
  storedWords = 0;
  incomingWords = 0;
  /** The mask of the argument slots whose first reader also replaces them, as `and r9, rcx` does. */
  reworkedSlots = 0;

  /** The first offset above `offset` that the function itself has a use for, with or without the `tops`. */
  nextUsedAbove(offset: number, countsTops = true): number {
    let next = this.savesStart;
    for (const used of this.taken)
      if (used > offset && used < next && (countsTops || !this.tops.has(used))) next = used;
    for (const used of this.loads.keys()) if (used > offset && used < next) next = used;
    return next;
  }

  /** If the function is variadic, how many registers of each kind its named arguments take. */
  namedRegisters(slots: Slots): RegisterCounts | undefined {
    return slots.convention.variadic.kind === "save area"
      ? this.namedBeforeArea(slots)
      : this.namedBeforeRow(slots);
  }

  /**
   * The other registers are stored in the shadow space, up to the last. Unoptimised code stores the named ones too,
   * and then only the address that it takes tells where they end.
   */
  private namedBeforeRow({ convention, firstVector }: Slots): RegisterCounts | undefined {
    const offsetOf = (position: number) => returnAddressSize(convention) + position * convention.wordSize;
    let first = firstVector;
    while (first > 0 && this.spills.get(offsetOf(first - 1)) === first - 1) first--;
    if (first === firstVector) return undefined;
    if (first > 0 && (this.storedWords & ((1 << first) - 1)) === 0)
      return { integers: first, vectors: first };
    const start = Math.min(...[...this.taken].filter((offset) => offset >= offsetOf(Math.max(first, 1))));
    const count = (start - offsetOf(0)) / convention.wordSize;
    const isRow =
      Number.isInteger(count) &&
      count < firstVector &&
      ![...this.loads.keys()].some((offset) => offset >= start);
    return isRow ? { integers: count, vectors: count } : undefined;
  }

  /**
   * The other registers are stored at fixed places of one area, and the addresses of that area and of the
   * stack arguments are taken. Compilers leave out the registers that `va_arg` cannot reach, and then all count as named.
   */
  private namedBeforeArea(slots: Slots): RegisterCounts | undefined {
    const { wordSize, vectorArguments } = slots.convention;
    const integerCount = slots.firstVector;
    const takesOverflow = [...this.taken].some((offset) => offset >= slots.firstStackArgument);
    if (!takesOverflow && !this.readsVectorCount) return undefined;
    const lowestSaved = (first: number, count: number, area: number, stride: number) => {
      let index = count - 1;
      while (index >= 0 && this.spills.get(area + index * stride) !== first + index) index--;
      if (index < 0) return count;
      while (index > 0 && this.spills.get(area + (index - 1) * stride) === first + index - 1) index--;
      return index;
    };
    const recorded = this.recordedCounts(wordSize, integerCount);
    // clang saves the registers even if it has no use for the list, and then takes no address.
    const lastVector = integerCount + vectorArguments.length - 1;
    const lastSave = integerCount * wordSize + (vectorArguments.length - 1) * VECTOR_SAVE_SIZE;
    const implied = [...this.spills].flatMap(([offset, slot]) =>
      slot === lastVector && this.readsVectorCount ? offset - lastSave : [],
    );
    for (const area of [...this.taken, ...implied]) {
      const integers = lowestSaved(0, integerCount, area, wordSize);
      const vectorArea = area + integerCount * wordSize;
      const vectors = lowestSaved(integerCount, vectorArguments.length, vectorArea, VECTOR_SAVE_SIZE);
      const savesVectors = this.readsVectorCount && vectors < vectorArguments.length;
      const startsList = [...this.constants.values()].some(
        (bytes) => bytes >= integers * wordSize && bytes <= integerCount * wordSize,
      );
      if (savesVectors) return { integers, vectors };
      if (integers > 0 && integers < integerCount && startsList)
        return { integers, vectors: recorded?.vectors ?? vectors };
    }
    return this.readsVectorCount && takesOverflow ? recorded : undefined;
  }

  /** The counts that `va_start` writes, as two neighbouring offsets into the save area. */
  private recordedCounts(wordSize: number, integerCount: number): RegisterCounts | undefined {
    for (const [offset, integerBytes] of this.constants) {
      const vectors = ((this.constants.get(offset + 4) ?? -1) - integerCount * wordSize) / VECTOR_SAVE_SIZE;
      const integers = integerBytes / wordSize;
      if (Number.isInteger(vectors) && vectors >= 0 && Number.isInteger(integers) && integers <= integerCount)
        return { integers, vectors };
    }
    return undefined;
  }
}
