// How a function uses its stack frame. Offsets are from the stack pointer on entry.
import { RegisterSet } from "../../abi/register-set.ts";

/** Larger offsets are taken for something other than arguments. */
export const MAX_STACK_ARGUMENT_BYTES = 4096;

export class FrameUse {
  /** Offsets that are read, with the largest size. */
  readonly loads = new Map<number, number>();
  /** Only in Go: offsets that are written, and those that are read before that, with the largest size. */
  readonly stores = new Map<number, number>();
  readonly incoming = new Map<number, number>();
  /** Offsets whose address is taken. */
  readonly taken = new Set<number>();
  /** Those of them that are taken as a plain copy of the stack pointer, as for filling in arguments. */
  readonly tops = new Set<number>();
  /** Those of them that are stored somewhere in the frame, as into a `va_list`. */
  readonly storedAddresses = new Set<number>();
  /** Where each callee-saved register is kept, of those that are stored rather than pushed. */
  readonly saves = new Map<number, number>();
  /** Offsets that receive an argument register as it was on entry, with its slot. */
  readonly spills = new Map<number, number>();
  /** Those of them that receive all of a vector register. */
  readonly wholeSpills = new Set<number>();
  /** Offsets that receive a small constant. */
  readonly constants = new Map<number, number>();
  /** Whether it stores a register, outside the frame, to the place of its last load. */
  writesBack = false;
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

  /** The slot counts as read, even in a function that never returns. */
  noteSave(register: number, offset: number, size: number): void {
    this.saves.set(register, offset);
    this.loads.set(offset, size);
  }

  /** The first offset above `offset` that the function itself has a use for, with or without the `tops`. */
  nextUsedAbove(offset: number, countsTops = true): number {
    let next = this.savesStart;
    for (const used of this.taken)
      if (used > offset && used < next && (countsTops || !this.tops.has(used))) next = used;
    for (const used of this.loads.keys()) if (used > offset && used < next) next = used;
    return next;
  }
}
