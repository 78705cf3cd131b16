// Tells from its frame whether a function is variadic, by the traces that `va_start` leaves in each convention.
import { returnAddressSize } from "../../abi/calling-convention.ts";
import type { Contract } from "./contract.ts";
import type { FrameUse } from "./frame-use.ts";
import type { RegisterCounts, Slots } from "./slots.ts";
import type { ValueGraph } from "./value-graph.ts";

/** In the register save area of a variadic function, the room for each vector register. */
const VECTOR_SAVE_SIZE = 16;

/** If the function is variadic, how many registers of each kind its named arguments take, at most. */
export function namedRegisters({ code, slots }: Contract, graph: ValueGraph): RegisterCounts | undefined {
  if (code === undefined) return undefined;
  const { frame, firstValue } = code;
  const { variadic, shadowSpace } = slots.convention;
  switch (variadic.kind) {
    case "save area":
      return namedBeforeArea(frame, slots);
    case "two save areas":
      return namedBeforeAreas(frame, slots);
    case "row of words":
      return shadowSpace > 0 ? namedBeforeRow(frame, slots) : namedBeforeOwnRow(frame, slots);
    case "stack":
      return namedBeforeStack(frame, slots, (slot) => graph.demands[firstValue + slot] > 0);
  }
}

/**
 * The other registers of each kind are stored in rising order, and the address past the last goes into the list. clang
 * stores them all, even for a list that it never uses. gcc may stop at the last that `va_arg` can reach, and puts the
 * integers at the very top of the frame.
 */
function namedBeforeAreas(frame: FrameUse, slots: Slots): RegisterCounts | undefined {
  const { firstVector, chain, convention } = slots;
  const takesOverflow = [...frame.taken].some((offset) => offset >= 0);
  const firstSaved = (
    first: number,
    end: number,
    stride: number,
    isEnd: (offset: number, slot: number) => boolean,
  ) => {
    for (const [offset, last] of frame.spills) {
      if (last < first || last >= end || !isEnd(offset + stride, last)) continue;
      let slot = last;
      while (slot > first && frame.spills.get(offset - (last - slot + 1) * stride) === slot - 1) slot--;
      return slot - first;
    }
    return undefined;
  };
  const isListed = (end: number) => frame.storedAddresses.has(end) && frame.storedAddresses.has(0);
  const integers = firstSaved(0, firstVector, convention.wordSize, (end, slot) =>
    slot === firstVector - 1
      ? !frame.loads.has(end - convention.wordSize) || frame.taken.has(end)
      : end === 0 && isListed(0),
  );
  const vectors = firstSaved(firstVector, chain, VECTOR_SAVE_SIZE, (end, slot) =>
    slot === chain - 1
      ? frame.wholeSpills.has(end - VECTOR_SAVE_SIZE)
      : isListed(end) && frame.wholeSpills.has(end - VECTOR_SAVE_SIZE),
  );
  const isSure = (integers ?? firstVector) < firstVector - 1 && (vectors ?? chain) < chain - firstVector - 1;
  const storesOverflow = [...frame.storedAddresses].some((offset) => offset >= 0);
  if (integers === undefined && vectors === undefined) return undefined;
  if (!isSure && !(takesOverflow && (storesOverflow || (integers !== undefined && vectors !== undefined))))
    return undefined;
  return { integers: integers ?? firstVector, vectors: vectors ?? chain - firstVector };
}

/** The other registers are stored at the very top of the frame, up to the last, and one's address is taken. */
function namedBeforeOwnRow(frame: FrameUse, { convention, firstVector }: Slots): RegisterCounts | undefined {
  const offsetOf = (position: number) => (position - firstVector) * convention.wordSize;
  let first = firstVector;
  while (first > 1 && frame.spills.get(offsetOf(first - 1)) === first - 1) first--;
  const isRow = first < firstVector && [...frame.taken].some((offset) => offset >= offsetOf(first));
  return isRow ? { integers: first, vectors: 0 } : undefined;
}

/** It keeps the address of stack arguments, or reads through that, although the registers have not run out. */
function namedBeforeStack(
  frame: FrameUse,
  { firstVector, chain }: Slots,
  isRead: (slot: number) => boolean,
): RegisterCounts | undefined {
  const hasOverflow = (offsets: Iterable<number>) => [...offsets].some((offset) => offset >= 0);
  const isListed =
    hasOverflow(frame.storedAddresses) || (hasOverflow(frame.taken) && hasOverflow(frame.loads.keys()));
  const isVariadic = isListed && !isRead(firstVector - 1) && !isRead(chain - 1);
  return isVariadic ? { integers: firstVector, vectors: chain - firstVector } : undefined;
}

/**
 * The other registers are stored in the shadow space, up to the last. Unoptimised code stores the named ones too,
 * and then only the address that it takes tells where they end.
 */
function namedBeforeRow(frame: FrameUse, { convention, firstVector }: Slots): RegisterCounts | undefined {
  const offsetOf = (position: number) => returnAddressSize(convention) + position * convention.wordSize;
  let first = firstVector;
  while (first > 0 && frame.spills.get(offsetOf(first - 1)) === first - 1) first--;
  if (first === firstVector) return undefined;
  // gcc also parks named arguments there across a call, and then fetches each of them back.
  const isParked = (position: number) => position < first || frame.loads.has(offsetOf(position));
  const takesRow = [...frame.taken].some((offset) => offset >= offsetOf(first));
  if (!takesRow && convention.integerArguments.every((_, position) => isParked(position))) return undefined;
  if (first > 0 && (frame.storedWords & ((1 << first) - 1)) === 0) return { integers: first, vectors: first };
  const start = Math.min(...[...frame.taken].filter((offset) => offset >= offsetOf(Math.max(first, 1))));
  const count = (start - offsetOf(0)) / convention.wordSize;
  const isRow =
    Number.isInteger(count) &&
    count < firstVector &&
    ![...frame.loads.keys()].some((offset) => offset >= start);
  return isRow ? { integers: count, vectors: count } : undefined;
}

/**
 * The other registers are stored at fixed places of one area, and the addresses of that area and of the
 * stack arguments are taken. Compilers leave out the registers that `va_arg` cannot reach, and then all count as named.
 */
function namedBeforeArea(frame: FrameUse, slots: Slots): RegisterCounts | undefined {
  const { wordSize, vectorArguments } = slots.convention;
  const integerCount = slots.firstVector;
  const takesOverflow = [...frame.taken].some((offset) => offset >= slots.firstStackArgument);
  if (!takesOverflow && !frame.readsVectorCount) return undefined;
  const lowestSaved = (first: number, count: number, area: number, stride: number) => {
    let index = count - 1;
    while (index >= 0 && frame.spills.get(area + index * stride) !== first + index) index--;
    if (index < 0) return count;
    while (index > 0 && frame.spills.get(area + (index - 1) * stride) === first + index - 1) index--;
    return index;
  };
  const recorded = recordedCounts(frame, wordSize, integerCount);
  // clang saves the registers even if it has no use for the list, and then takes no address.
  const lastVector = integerCount + vectorArguments.length - 1;
  const lastSave = integerCount * wordSize + (vectorArguments.length - 1) * VECTOR_SAVE_SIZE;
  const implied = [...frame.spills].flatMap(([offset, slot]) =>
    slot === lastVector && frame.readsVectorCount ? offset - lastSave : [],
  );
  for (const area of [...frame.taken, ...implied]) {
    const integers = lowestSaved(0, integerCount, area, wordSize);
    const vectorArea = area + integerCount * wordSize;
    const vectors = lowestSaved(integerCount, vectorArguments.length, vectorArea, VECTOR_SAVE_SIZE);
    const savesVectors = frame.readsVectorCount && vectors < vectorArguments.length;
    const startsList = [...frame.constants.values()].some(
      (bytes) => bytes >= integers * wordSize && bytes <= integerCount * wordSize,
    );
    if (savesVectors) return { integers, vectors };
    if (integers > 0 && integers < integerCount && startsList)
      return { integers, vectors: recorded?.vectors ?? vectors };
  }
  return frame.readsVectorCount && takesOverflow ? recorded : undefined;
}

/** The counts that `va_start` writes, as two neighbouring offsets into the save area. */
function recordedCounts(frame: FrameUse, wordSize: number, integerCount: number): RegisterCounts | undefined {
  for (const [offset, integerBytes] of frame.constants) {
    const vectors = ((frame.constants.get(offset + 4) ?? -1) - integerCount * wordSize) / VECTOR_SAVE_SIZE;
    const integers = integerBytes / wordSize;
    if (Number.isInteger(vectors) && vectors >= 0 && Number.isInteger(integers) && integers <= integerCount)
      return { integers, vectors };
  }
  return undefined;
}
