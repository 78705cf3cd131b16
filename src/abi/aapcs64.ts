// Parameter passing, as section 6.8 of Arm's procedure call standard lays it down, with the departures that Apple and
// Microsoft document.

import { alignUp } from "../support/numbers.ts";
import { AARCH64, generals, vectors } from "./aarch64.ts";
import type { CallingConvention } from "./calling-convention.ts";
import { type PlaceAssignment, type PlacedPart, wordsOnStack } from "./place.ts";
import { RegisterSet } from "./register-set.ts";
import { MAX_REGISTER_BYTES, type ValueShape } from "./value-shape.ts";

const { wordSize: WORD, registerNames } = AARCH64;
const PAIR = 2 * WORD;
/** Of each kind. */
const ARGUMENT_REGISTERS = 8;
const MAX_HOMOGENEOUS_MEMBERS = 4;
/** A callee keeps only the low halves of `v8` to `v15`, so no caller counts on more. */
const CALLER_SAVED = RegisterSet.of(...generals(0, 17), 30, ...vectors(0, 7), ...vectors(16, 31));

export const AAPCS64: CallingConvention = {
  ...AARCH64,
  abi: "AAPCS64",
  attribute: undefined,
  builtinPrefix: "",
  integerArguments: generals(0, 7),
  vectorArguments: vectors(0, 7),
  sharesPositions: false,
  alignsPairs: true,
  shadowSpace: 0,
  resultPointer: 8,
  staticChain: 18,
  variadic: { kind: "two save areas" },
  integerResults: generals(0, 1),
  vectorResults: vectors(0, 3),
  floatStackResults: [],
  resultGroups: [generals(0, 1), vectors(0, 1), vectors(0, 2), vectors(0, 3)],
  hasHomogeneousResults: true,
  hasQuadInVector: true,
  callerSaved: CALLER_SAVED.with(18),
  assign: (shapes, result, named) => assign(AAPCS64, shapes, result, named),
  canReturn: (places) =>
    places.every(({ register }, index) => register === `x${index}`) ||
    places.every(({ register, size }, index) => register === `v${index}` && size === places[0].size),
};

/** Apple and Microsoft keep `x18` for the system. */
const WITH_PLATFORM_REGISTER = {
  ...AAPCS64,
  staticChain: 15,
  callerSaved: CALLER_SAVED,
  hasQuadInVector: false,
};

export const APPLE_AAPCS64: CallingConvention = {
  ...WITH_PLATFORM_REGISTER,
  abi: "Apple_AAPCS64",
  alignsPairs: false,
  packsStack: true,
  variadic: { kind: "stack" },
  systemCallArguments: generals(0, 7),
  systemCallNumber: 16,
  assign: (shapes, result, named) => assign(APPLE_AAPCS64, shapes, result, named),
};

export const MICROSOFT_AAPCS64: CallingConvention = {
  ...WITH_PLATFORM_REGISTER,
  abi: "Microsoft_AAPCS64",
  variadic: { kind: "row of words" },
  assign: (shapes, result, named) => assign(MICROSOFT_AAPCS64, shapes, result, named),
};

const ADDRESS: ValueShape = {
  size: WORD,
  alignment: WORD,
  form: "number",
  scalars: [{ offset: 0, size: WORD, kind: "integer" }],
};

function assign(
  convention: CallingConvention,
  shapes: readonly ValueShape[],
  result: ValueShape | undefined,
  named: number | undefined,
): PlaceAssignment {
  const { alignsPairs, packsStack, variadic } = convention;
  // Microsoft's variadic functions take even their named floats as integers.
  const isRow = named !== undefined && variadic.kind === "row of words";
  const byReference: number[] = [];
  let [nextInteger, nextVector, stackSize] = [0, 0, 0];

  let isPlaceDisputed = false;

  const onStack = (shape: ValueShape, isPacked: boolean): PlacedPart[] => {
    const { size } = shape;
    isPlaceDisputed ||= stackSize % PAIR !== 0 && isAlignmentDisputed(shape);
    const unit = isPacked ? 1 : WORD;
    const start = alignUp(stackSize, Math.max(unit, Math.min(naturalAlignment(shape), PAIR)));
    stackSize = start + alignUp(size, unit);
    return wordsOnStack(size, start);
  };

  const assigned = shapes.map((declared, index) => {
    const member = isRow ? undefined : vectorMemberSize(declared);
    const isLarge = member === undefined && declared.size > PAIR;
    if (isLarge) byReference.push(index);
    const shape = isLarge ? ADDRESS : declared;
    if (shape.size === 0) return [];
    if (variadic.kind === "stack" && index >= (named ?? shapes.length)) return onStack(shape, false);
    if (member !== undefined) {
      const first = nextVector;
      nextVector += shape.size / member;
      if (nextVector <= ARGUMENT_REGISTERS) return inVectors(shape, member, first);
      return onStack(packsStack ? { ...shape, memberAlignment: member } : shape, packsStack === true);
    }
    isPlaceDisputed ||= nextInteger % 2 === 1 && isAlignmentDisputed(shape);
    const first = naturalAlignment(shape) >= PAIR && alignsPairs ? alignUp(nextInteger, 2) : nextInteger;
    nextInteger = first + Math.ceil(shape.size / WORD);
    if (nextInteger <= ARGUMENT_REGISTERS) return inIntegers(shape, first);
    if (isRow && first < ARGUMENT_REGISTERS) {
      const [rest] = onStack({ ...shape, size: shape.size - WORD }, false);
      return [inIntegers(shape, first)[0], { ...rest, offset: WORD }];
    }
    return onStack(shape, packsStack === true && shape.form === "number");
  });

  const resultMember = result && vectorMemberSize(result);
  const isInMemory = result !== undefined && resultMember === undefined && result.size > PAIR;
  const resultParts = () => {
    if (result === undefined || isInMemory) return [];
    return resultMember === undefined ? inIntegers(result, 0) : inVectors(result, resultMember, 0);
  };
  return {
    arguments: assigned,
    byReference,
    result: resultParts(),
    resultPointer: isInMemory
      ? { argument: { register: registerNames[convention.resultPointer], offset: 0, size: WORD } }
      : undefined,
    isDisputed: isPlaceDisputed || (result ? [result, ...shapes] : shapes).some(isDisputed),
  };
}

/**
 * For a value that travels in vector registers, the size of what each of them holds. That is a float, a short
 * vector, or a homogeneous aggregate: up to four of one such type, with nothing between them.
 */
function vectorMemberSize({ size, scalars }: ValueShape): number | undefined {
  const [first] = scalars;
  if (first === undefined || first.size > PAIR || size > MAX_HOMOGENEOUS_MEMBERS * first.size)
    return undefined;
  const isAlike = scalars.every(
    (each) => each.kind === "float" && each.size === first.size && each.isVector === first.isVector,
  );
  return isAlike && new Set(scalars.map(({ offset }) => offset)).size * first.size === size
    ? first.size
    : undefined;
}

function inVectors({ size }: ValueShape, member: number, first: number): PlacedPart[] {
  return Array.from({ length: size / member }, (_, index) => ({
    offset: index * member,
    place: { register: registerNames[AAPCS64.vectorArguments[first + index]], offset: 0, size: member },
  }));
}

function inIntegers({ size, scalars }: ValueShape, first: number): PlacedPart[] {
  return wordsOnStack(size, 0).map(({ offset, place }, index) => ({
    offset,
    place: { register: registerNames[first + index], offset: 0, size: place.size },
    // A struct with no fields at all is one whose fields are unknown.
    isPadding:
      scalars.length > 0 &&
      scalars.every((each) => each.offset + each.size <= offset || each.offset >= offset + WORD),
  }));
}

/** Whether gcc and clang, or members that debug info leaves out, may give it other registers. */
function isDisputed(shape: ValueShape): boolean {
  const { size, form, scalars, hasUnion, isExotic } = shape;
  if (form === "vector") return size < WORD;
  if (form !== "record" || size > MAX_REGISTER_BYTES) return false;
  // An unnamed bit-field may hide in any union, and makes it no aggregate of floats.
  if (vectorMemberSize(shape) !== undefined) return hasUnion === true || isExotic === true;
  return scalars.length === 0 && size > 0;
}

/** An attribute on a whole struct does not count, and one on a member does. */
function naturalAlignment({ alignment, memberAlignment }: ValueShape): number {
  return memberAlignment ?? alignment;
}

/** Debug info does not tell those two attributes apart, or show that a struct is packed. */
function isAlignmentDisputed({ form, alignment, scalars }: ValueShape): boolean {
  return form === "record" && (alignment >= PAIR || scalars.some(({ size }) => size === PAIR));
}
