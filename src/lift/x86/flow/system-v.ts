// Parameter passing, as section 3.2.3 of the System V ABI for x86-64 lays it down.
import type { Place, PlaceAssignment, PlacedPart } from "../../place.ts";
import type { ValueShape } from "../../value-shape.ts";
import { SYSTEM_V } from "./convention.ts";

const WORD = 8;
/** A value in memory is listed word by word only up to this size. */
const MAX_STACK_BYTES = 1 << 16;

/** A stretch of a value that goes in one register. */
interface Piece {
  readonly offset: number;
  readonly size: number;
  readonly kind: "integer" | "float" | "x87";
}

export function assignPlaces(shapes: readonly ValueShape[], result: ValueShape | undefined): PlaceAssignment {
  const free = { integer: [...SYSTEM_V.integerArguments], float: [...SYSTEM_V.vectorArguments] };
  const resultPieces = result === undefined ? [] : classify(result);
  const resultPointer =
    resultPieces === undefined
      ? {
          argument: inRegister(free.integer.splice(0, 1)[0], WORD),
          result: inRegister(SYSTEM_V.integerResults[0], WORD),
        }
      : undefined;
  let stackSize = 0;
  const assigned = shapes.map((shape) => {
    const pieces = classify(shape);
    const count = (kind: Piece["kind"]) => pieces?.filter((piece) => piece.kind === kind).length ?? 0;
    if (
      pieces &&
      count("x87") === 0 &&
      count("integer") <= free.integer.length &&
      count("float") <= free.float.length
    )
      return inRegisters(pieces, free);
    const start = roundUp(stackSize, shape.alignment >= 16 ? 16 : WORD);
    stackSize = start + roundUp(shape.size, WORD);
    return onStack(shape, start, pieces?.[0]?.kind === "x87");
  });
  const resultRegisters = { integer: [...SYSTEM_V.integerResults], float: [...SYSTEM_V.vectorResults] };
  return { arguments: assigned, result: inRegisters(resultPieces ?? [], resultRegisters), resultPointer };
}

/** Undefined for a value that goes in memory. */
function classify({ size, scalars }: ValueShape): Piece[] | undefined {
  const isWhole = (kind: Piece["kind"]) =>
    scalars.length > 0 && scalars.every((scalar) => scalar.kind === kind && scalar.size >= 16);
  if (isWhole("x87") && size <= 32)
    return [0, 16]
      .filter((offset) => offset < size)
      .map((offset) => ({ offset, size: SYSTEM_V.floatStackSize, kind: "x87" }));
  if (isWhole("float") && scalars[0].size === size) return [{ offset: 0, size, kind: "float" }];
  if (size > 16 || scalars.some((scalar) => scalar.kind === "x87" || scalar.offset % scalar.size !== 0))
    return undefined;
  const pieces: Piece[] = [];
  for (let offset = 0; offset < size; offset += WORD) {
    const within = scalars.filter(
      (scalar) => scalar.offset < offset + WORD && scalar.offset + scalar.size > offset,
    );
    // A struct with no fields at all is one whose fields are unknown, or an empty C++ class.
    if (within.length === 0 && (scalars.length > 0 || size === 1)) continue;
    const isFloat = within.length > 0 && within.every((scalar) => scalar.kind === "float");
    pieces.push({ offset, size: partSize(size - offset), kind: isFloat ? "float" : "integer" });
  }
  return pieces;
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
  const parts: PlacedPart[] = [];
  for (let offset = 0; offset < Math.min(size, MAX_STACK_BYTES); offset += isExtended ? 16 : WORD) {
    const used = isExtended ? SYSTEM_V.floatStackSize : partSize(size - offset);
    parts.push({ offset, place: { register: undefined, offset: start + offset, size: used } });
  }
  return parts;
}

function inRegister(register: number, size: number): Place {
  return { register: SYSTEM_V.registerNames[register], offset: 0, size };
}

/** The size of the place for the next word of a value, of which `remaining` bytes are left. */
function partSize(remaining: number): number {
  return remaining > 4 ? WORD : remaining > 2 ? 4 : remaining;
}

function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
