// Between the slots that inference works with, and the places that the model spells.

import { type Place, type PlaceAssignment, partSize } from "../../abi/place.ts";
import { type Contract, Passing, PRESENT, type SignatureSite } from "./contract.ts";
import { maskOf, type Slots } from "./slots.ts";

export function passingOf(assignment: PlaceAssignment, slots: Slots): Passing {
  const { registerNames, wordSize, floatStackResults, shadowSpace } = slots.convention;
  const passing = new Passing(slots);
  const { resultPointer } = assignment;
  const slotOf = (registers: readonly number[], name: string) =>
    registers.indexOf(registerNames.indexOf(name));
  const places = assignment.arguments
    .flat()
    .map(({ place, isPadding }) => (isPadding ? { ...place, size: PRESENT } : place));
  for (const { register, offset, size } of resultPointer ? [resultPointer.argument, ...places] : places) {
    if (register !== undefined) passing.arguments[slotOf(slots.arguments, register)] = size;
    else addToStack(passing.stack, offset - shadowSpace, size, wordSize);
  }
  for (const { register = "", size } of resultPointer?.result
    ? [resultPointer.result]
    : assignment.result.map(({ place }) => place)) {
    if (floatStackResults.includes(register)) passing.floatStackResults++;
    else if (register !== "") passing.results[slotOf(slots.results, register)] = size;
  }
  return passing;
}

/** Where the stack is packed, several values may share a word, and one may run into the next. */
function addToStack(sizes: number[], offset: number, size: number, wordSize: number): void {
  const word = Math.floor(offset / wordSize);
  const end = (offset % wordSize) + size;
  while (sizes.length < word) sizes.push(0);
  sizes[word] = end === size ? size : partSize(end);
  if (end > size && end > wordSize) sizes.push(partSize(end - wordSize));
}

/** A register that is not used takes a whole word. */
function registerPlace({ convention }: Slots, register: number, size: number): Place {
  const { registerNames, wordSize, vectors, vectorSize } = convention;
  const [smallest, largest] = vectors.has(register) ? [4, vectorSize] : [1, wordSize];
  return {
    register: registerNames[register],
    offset: 0,
    size: size > PRESENT ? Math.min(Math.max(smallest, size), largest) : wordSize,
  };
}

/** Registers of each kind leave no gaps. */
function registerPlaces(slots: Slots, registers: readonly number[], sizes: readonly number[]): Place[] {
  return sizes
    .slice(0, sizes.findLastIndex((size) => size > 0) + 1)
    .map((size, index) => registerPlace(slots, registers[index], size));
}

/** The register of each position. One that is only handed on to unknown code may need both, and so may a whole vector. */
function positionPlaces(slots: Slots, sizes: readonly number[], count: number): Place[] {
  return Array.from({ length: count }, (_, position) => {
    const vector = slots.firstVector + position;
    if (sizes[vector] > slots.convention.wordSize) return [position, vector];
    const used = [position, vector].filter((slot) => sizes[slot] > PRESENT);
    return used.length > 0 ? used : sizes[vector] > sizes[position] ? vector : position;
  })
    .flat()
    .map((slot) => registerPlace(slots, slots.arguments[slot], sizes[slot]));
}

function stackPlaces(
  { convention: { wordSize, shadowSpace, packsStack } }: Slots,
  sizes: readonly number[],
): Place[] {
  const places: Place[] = [];
  for (let word = 0; word < sizes.length; word++) {
    // In C, a narrow value would be packed into the word before it.
    const mustFill = packsStack && sizes[word + 1] > PRESENT && sizes[word + 1] < wordSize;
    const size = sizes[word] > PRESENT && !mustFill ? sizes[word] : wordSize;
    const onlyAligns = sizes[word] <= PRESENT && word % 2 === 1 && sizes[word + 1] > wordSize;
    if (!onlyAligns) places.push({ register: undefined, offset: shadowSpace + word * wordSize, size });
    if (size > wordSize) word++;
  }
  return places;
}

/** A register that the `declared` arguments skip, to start a pair at an even one, is left out unless it is used. */
export function argumentPlaces(
  slots: Slots,
  sizes: readonly number[],
  stack: readonly number[],
  declared?: Passing,
): Place[] {
  const isSkipped = (slot: number) =>
    sizes[slot] === 0 && declared?.arguments[slot] === 0 && declared.arguments[slot + 1] > 0;
  const between = (first: number, end?: number) =>
    registerPlaces(slots, slots.arguments.slice(first, end), sizes.slice(first, end));
  const inRegisters = slots.convention.sharesPositions
    ? positionPlaces(slots, sizes, stack.length > 0 ? slots.firstVector : slots.countsIn(sizes).integers)
    : [
        ...between(0, slots.firstVector).filter((_, slot) => !isSkipped(slot)),
        ...between(slots.firstVector, slots.chain),
      ];
  const { chain } = slots;
  const pointer =
    sizes[slots.resultPointer] > 0 ? [registerPlace(slots, slots.convention.resultPointer, 0)] : [];
  return [...pointer, ...inRegisters, ...stackPlaces(slots, stack), ...between(chain, chain + 1)];
}

/**
 * Where the stack is packed, a word that the function reads piece by piece holds several arguments. It stays whole
 * unless C would put those pieces, and the next argument, in just these places.
 */
export function splitPackedWords({ slots, code, declared }: Contract, places: Place[]): Place[] {
  const { packsStack, wordSize } = slots.convention;
  if (!packsStack || code === undefined || declared !== undefined) return places;
  const { loads } = code.frame;
  return places.flatMap((place, index) => {
    const pieces: Place[] = [];
    let end = place.offset;
    for (let size = loads.get(end); size && size < wordSize && end % size === 0; size = loads.get(end)) {
      pieces.push({ register: undefined, offset: end, size });
      end += size;
      if (end % wordSize === 0) break;
    }
    const isRest = (offset: number) => offset > end && offset < place.offset + wordSize;
    const isLast = end % wordSize === 0 || index === places.length - 1;
    const isSplit = place.register === undefined && pieces.length > 1 && isLast;
    return isSplit && !code.frame.taken.has(place.offset) && ![...loads.keys()].some(isRest) ? pieces : place;
  });
}

export function resultPlaces({ slots, results, floatStackResults }: Passing): Place[] {
  const { convention, firstVectorResult } = slots;
  if (floatStackResults > 0)
    return convention.floatStackResults
      .slice(0, floatStackResults)
      .map((register) => ({ register, offset: 0, size: convention.floatStackSize }));
  const vectors = results.slice(firstVectorResult);
  if (convention.hasHomogeneousResults)
    vectors.fill(Math.max(...vectors), 0, vectors.findLastIndex((size) => size > 0) + 1);
  return [
    ...registerPlaces(slots, convention.integerResults, results.slice(0, firstVectorResult)),
    ...registerPlaces(slots, convention.vectorResults, vectors),
  ];
}

/** All that a variadic call passes: the named arguments, then the others, in the order of its format if any. */
export function variadicPlaces({ callee, order }: SignatureSite, own: Contract): Place[] {
  const { slots } = callee;
  const rivals = slots.rivalsOf(maskOf(callee.arguments));
  const isNamed = (slot: number) => callee.arguments[slot] > PRESENT || (rivals & (1 << slot)) !== 0;
  const sizes = own.arguments.map((size, slot) =>
    isNamed(slot) ? callee.arguments[slot] : Math.max(size, callee.arguments[slot]),
  );
  const stack = Array.from({ length: Math.max(own.stack.length, callee.stack.length) }, (_, word) =>
    Math.max(own.stack[word] ?? 0, callee.stack[word] ?? 0),
  );
  const places = argumentPlaces(slots, sizes, stack, callee.declared);
  if (order === undefined || slots.convention.sharesPositions) return places;
  const { registerNames, wordSize } = slots.convention;
  const positions = places.map(({ register, offset }) =>
    order.indexOf(
      register === undefined
        ? -1 - offset / wordSize
        : slots.arguments.indexOf(registerNames.indexOf(register)),
    ),
  );
  const isComplete =
    positions.filter((position) => position < 0).length ===
    argumentPlaces(slots, callee.arguments, callee.stack, callee.declared).length;
  if (!isComplete) return places;
  return [...places.keys()]
    .sort((left, right) => positions[left] - positions[right])
    .map((index) => places[index]);
}
