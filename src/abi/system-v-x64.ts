// Parameter passing, as section 3.2.3 of the System V ABI for x86-64 lays it down, and as gcc does it with AVX.
import { alignUp } from "../support/numbers.ts";
import type { CallingConvention } from "./calling-convention.ts";
import { type PlaceAssignment, type PlacedPart, partSize, wordsOnStack } from "./place.ts";
import { RegisterSet } from "./register-set.ts";
import { MAX_REGISTER_BYTES, type ScalarPart, type ValueShape } from "./value-shape.ts";
import { firstVectors, inRegister, register, registers, WORD, X64 } from "./x64.ts";

export const SYSTEM_V: CallingConvention = {
  ...X64,
  abi: "SystemV_x86_64",
  attribute: "sysv_abi",
  builtinPrefix: "sysv_",
  integerArguments: registers("rdi rsi rdx rcx r8 r9"),
  vectorArguments: firstVectors(8),
  sharesPositions: false,
  shadowSpace: 0,
  hasStackStructs: true,
  resultPointer: register("rdi"),
  staticChain: register("r10"),
  variadic: { kind: "save area", vectorCount: register("rax") },
  integerResults: registers("rax rdx"),
  vectorResults: firstVectors(2),
  floatStackResults: ["st0", "st1"],
  resultGroups: ["rax rdx", "xmm0 xmm1", "rax xmm0"].map(registers),
  hasQuadInVector: true,
  callerSaved: RegisterSet.of(...registers("rax rcx rdx rsi rdi r8 r9 r10 r11")).union(X64.vectors),
  assign,
  canReturn: (places) =>
    places.length <= 1 || (places.length === 2 && places.every(({ size }) => size < PAIR)),
};

/** Only a vector that is wider than this needs AVX to go in a register. */
const PAIR = 2 * WORD;

/** A stretch of a value that goes in one register. */
type Piece = Pick<ScalarPart, "offset" | "size" | "kind">;
/** The class of one word of a value. `rest` is what the ABI calls SSEUP and X87UP. */
type WordClass = ScalarPart["kind"] | "float rest" | "x87 rest" | "memory" | undefined;

function assign(shapes: readonly ValueShape[], result: ValueShape | undefined): PlaceAssignment {
  const free = { integer: [...SYSTEM_V.integerArguments], float: [...SYSTEM_V.vectorArguments] };
  const resultPieces = result === undefined ? [] : classify(result);
  const resultPointer =
    resultPieces === undefined
      ? {
          argument: inRegister(SYSTEM_V.resultPointer, WORD),
          result: inRegister(SYSTEM_V.integerResults[0], WORD),
        }
      : undefined;
  if (resultPointer !== undefined) free.integer.shift();
  let isDisputed = result !== undefined && isClassDisputed(result, resultPieces);
  let stackSize = 0;
  const assigned = shapes.map((shape) => {
    const pieces = classify(shape);
    const count = (kind: Piece["kind"]) => pieces?.filter((piece) => piece.kind === kind).length ?? 0;
    isDisputed ||= isClassDisputed(shape, pieces);
    if (
      pieces &&
      count("x87") === 0 &&
      count("integer") <= free.integer.length &&
      count("float") <= free.float.length
    )
      return inRegisters(pieces, free);
    // Before version 18, clang splits an `__int128` between the last register and the stack, and aligns it less.
    isDisputed ||= shape.form === "number" && count("integer") === 2;
    const start = alignUp(stackSize, Math.max(shape.alignment, WORD));
    // Debug info does not show that a struct or union is packed, unless that moves a member.
    isDisputed ||= shape.form === "record" && start > stackSize;
    stackSize = start + alignUp(shape.size, WORD);
    return onStack(shape, start, pieces?.[0]?.kind === "x87");
  });
  const resultRegisters = { integer: [...SYSTEM_V.integerResults], float: [...SYSTEM_V.vectorResults] };
  return {
    arguments: assigned,
    byReference: [],
    result: inRegisters(resultPieces ?? [], resultRegisters),
    resultPointer,
    isDisputed,
  };
}

/** Undefined for a value that goes in memory. */
function classify(shape: ValueShape): Piece[] | undefined {
  const { size, scalars, form } = shape;
  if (size > MAX_REGISTER_BYTES) return undefined;
  // Of the values with two `long double`s, only a complex number comes back in registers.
  if (form !== "record" && scalars[0]?.kind === "x87")
    return scalars.map(({ offset }) => ({ offset, size: SYSTEM_V.floatStackSize, kind: "x87" }));
  if (form === "number" && size <= WORD && scalars[0]?.size === size)
    return [{ offset: 0, size: partSize(size), kind: scalars[0].kind }];
  const classes = classesOf(shape);
  const [first, second] = classes;
  if (first === "x87" && second === "x87 rest" && size <= PAIR)
    return [{ offset: 0, size: SYSTEM_V.floatStackSize, kind: "x87" }];
  if (first === "float" && size > WORD && classes.slice(1).every((each) => each === "float rest"))
    return [{ offset: 0, size, kind: "float" }];
  if (size > PAIR || classes.some((each) => each === "memory" || each?.startsWith("x87"))) return undefined;
  return classes.flatMap((each, word): Piece[] => {
    const offset = word * WORD;
    return each ? [{ offset, size: partSize(size - offset), kind: each === "integer" ? each : "float" }] : [];
  });
}

function classesOf({ size, scalars }: ValueShape): WordClass[] {
  // A struct with no fields at all is one whose fields are unknown, or an empty C++ class.
  const blank = scalars.length === 0 && size > 1 ? "integer" : undefined;
  const classes: WordClass[] = new Array(Math.ceil(size / WORD)).fill(blank);
  for (const { offset, size: own, kind, isBitField } of scalars) {
    if (!isBitField && offset % own !== 0) return ["memory"];
    for (let word = Math.floor(offset / WORD); word < classes.length && word * WORD < offset + own; word++)
      classes[word] = merged(
        classes[word],
        kind !== "integer" && word * WORD > offset ? `${kind} rest` : kind,
      );
  }
  return classes;
}

function merged(first: WordClass, second: WordClass): WordClass {
  if (first === undefined || first === second) return second;
  if (first === "memory") return first;
  if (first === "integer" || second === "integer") return "integer";
  return first.startsWith("x87") || second?.startsWith("x87") ? "memory" : "float";
}

/** Whether compilers, their flags, or members that debug info leaves out, may give it other classes. */
function isClassDisputed(shape: ValueShape, pieces: readonly Piece[] | undefined): boolean {
  const { size, scalars, form, hasUnion, isExotic } = shape;
  const isRecord = form === "record";
  if (scalars.some((scalar) => scalar.kind === "float" && scalar.size === size && size > PAIR)) return true;
  // gcc gives no room on the stack to a struct that has only unnamed bit-fields.
  if (isRecord && scalars.length === 0) return size > 0 && size <= MAX_REGISTER_BYTES;
  if (size > PAIR) return false;
  if (isExotic || !isRecord) return isExotic === true;
  if (pieces === undefined) return hasUnion === true;
  // To gcc, an unnamed bit-field makes its word an integer. One may hide in any gap, and in any union.
  const isFilled = (byte: number) =>
    scalars.some(({ offset, size: own }) => offset <= byte && byte < offset + own);
  const hasGap = (word: number) =>
    Array.from({ length: Math.min(WORD, size - word * WORD) }, (_, byte) => word * WORD + byte).some(
      (byte) => !isFilled(byte),
    );
  return classesOf(shape).some((each, word) => each !== "integer" && (hasUnion || hasGap(word)));
}

function inRegisters(pieces: readonly Piece[], free: { integer: number[]; float: number[] }): PlacedPart[] {
  return pieces.map(({ offset, size, kind }, index) => ({
    offset,
    place:
      kind === "x87"
        ? { register: SYSTEM_V.floatStackResults[index], offset: 0, size }
        : inRegister(free[kind].splice(0, 1)[0], size),
  }));
}

function onStack({ size }: ValueShape, start: number, isExtended: boolean): PlacedPart[] {
  const words = wordsOnStack(size, start);
  if (!isExtended) return words;
  return words
    .filter(({ offset }) => offset % PAIR === 0)
    .map(({ offset, place }) => ({ offset, place: { ...place, size: SYSTEM_V.floatStackSize } }));
}
