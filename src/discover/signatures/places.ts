// Between the slots that inference works with, and the places that the model spells.
import type { Place, PlaceAssignment } from "../../abi/place.ts";
import { type Contract, Passing, PRESENT, type Site } from "./contract.ts";
import type { Slots } from "./slots.ts";

export function passingOf(assignment: PlaceAssignment, slots: Slots): Passing {
  const { registerNames, wordSize, floatStackResults } = slots.convention;
  const passing = new Passing(slots);
  const { resultPointer } = assignment;
  const slotOf = (registers: readonly number[], name: string) =>
    registers.indexOf(registerNames.indexOf(name));
  const places = assignment.arguments.flat().map(({ place }) => place);
  for (const { register, offset, size } of resultPointer ? [resultPointer.argument, ...places] : places) {
    if (register !== undefined) passing.arguments[slotOf(slots.arguments, register)] = size;
    else {
      while (passing.stack.length < offset / wordSize) passing.stack.push(0);
      passing.stack.push(size);
    }
  }
  for (const { register = "", size } of resultPointer
    ? [resultPointer.result]
    : assignment.result.map(({ place }) => place)) {
    if (floatStackResults.includes(register)) passing.floatStackResults++;
    else passing.results[slotOf(slots.results, register)] = size;
  }
  return passing;
}

/** Registers of each kind leave no gaps: one that is not used takes a whole word. */
function registerPlaces(slots: Slots, registers: readonly number[], sizes: readonly number[]): Place[] {
  const { registerNames, wordSize, vectors, vectorSize } = slots.convention;
  return sizes.slice(0, sizes.findLastIndex((size) => size > 0) + 1).map((size, index) => {
    const [smallest, largest] = vectors.has(registers[index]) ? [4, vectorSize] : [1, wordSize];
    return {
      register: registerNames[registers[index]],
      offset: 0,
      size: size > PRESENT ? Math.min(Math.max(smallest, size), largest) : wordSize,
    };
  });
}

function stackPlaces({ convention: { wordSize } }: Slots, sizes: readonly number[]): Place[] {
  const places: Place[] = [];
  for (let word = 0; word < sizes.length; word++) {
    const size = sizes[word] > PRESENT ? sizes[word] : wordSize;
    const onlyAligns = sizes[word] <= PRESENT && word % 2 === 1 && sizes[word + 1] > wordSize;
    if (!onlyAligns) places.push({ register: undefined, offset: word * wordSize, size });
    if (size > wordSize) word++;
  }
  return places;
}

export function argumentPlaces(slots: Slots, sizes: readonly number[], stack: readonly number[]): Place[] {
  const between = (first: number, end?: number) =>
    registerPlaces(slots, slots.arguments.slice(first, end), sizes.slice(first, end));
  return [
    ...between(0, slots.firstVector),
    ...between(slots.firstVector, slots.chain),
    ...stackPlaces(slots, stack),
    ...between(slots.chain),
  ];
}

export function resultPlaces(slots: Slots, { results, floatStackResults }: Passing): Place[] {
  const { convention, firstVectorResult } = slots;
  if (floatStackResults > 0)
    return convention.floatStackResults
      .slice(0, floatStackResults)
      .map((register) => ({ register, offset: 0, size: convention.floatStackSize }));
  return [
    ...registerPlaces(slots, convention.integerResults, results.slice(0, firstVectorResult)),
    ...registerPlaces(slots, convention.vectorResults, results.slice(firstVectorResult)),
  ];
}

/** All that a variadic call passes: the named arguments, then the others, in the order of its format if any. */
export function variadicPlaces(slots: Slots, { callee, order }: Site, own: Contract): Place[] {
  const isNamed = (slot: number) => callee.arguments[slot] > PRESENT;
  const sizes = own.arguments.map((size, slot) =>
    isNamed(slot) ? callee.arguments[slot] : Math.max(size, callee.arguments[slot]),
  );
  const stack = Array.from({ length: Math.max(own.stack.length, callee.stack.length) }, (_, word) =>
    Math.max(own.stack[word] ?? 0, callee.stack[word] ?? 0),
  );
  const places = argumentPlaces(slots, sizes, stack);
  if (order === undefined) return places;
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
    argumentPlaces(slots, callee.arguments, callee.stack).length;
  if (!isComplete) return places;
  return [...places.keys()]
    .sort((left, right) => positions[left] - positions[right])
    .map((index) => places[index]);
}
