/** How a C prototype lies on the machine's arguments and results. */
import { formatPlace, type Place, type PlaceAssignment, type PlacedPart } from "../../../lift/place.ts";
import { assignPlaces } from "../../../lift/prototype-places.ts";
import type { Scalar, ValueShape } from "../../../lift/value-shape.ts";
import {
  type CType,
  FunctionType,
  isFloat,
  isInteger,
  isValueType,
  pointerTo,
  U64,
  VectorType,
  VOID,
} from "../../tree/types.ts";
import { tupleType } from "./helpers.ts";

/** A machine argument or result, by its index, as the bytes of a C value from `offset`. */
export interface Piece {
  readonly index: number;
  readonly offset: number;
}

/** A machine argument in the type that takes it to its place. With no index, it only fills a place. */
export interface Extra {
  readonly index: number | undefined;
  readonly type: CType;
}

export interface Binding {
  readonly type: FunctionType;
  /** For each parameter. One that the code ignores has none. */
  readonly parameters: readonly (readonly Piece[])[];
  readonly result: readonly Piece[];
  /** What goes to `...`. */
  readonly extras: readonly Extra[];
  /** Whether the first parameter stands for the convention's hidden pointer to the result. */
  readonly hasResultPointer: boolean;
}

export interface MachinePlaces {
  readonly arguments: readonly Place[];
  readonly results: readonly Place[];
}

/** Spells machine values as they are, one parameter each. `fixed` is negative unless it is variadic. */
export function machineBinding(args: readonly CType[], results: readonly CType[], fixed: number): Binding {
  const named = fixed < 0 ? args : args.slice(0, fixed);
  const tuple = results.length > 1 ? tupleType(results) : undefined;
  return {
    type: new FunctionType(tuple ?? results[0] ?? VOID, named, fixed >= 0),
    parameters: named.map((_, index) => [{ index, offset: 0 }]),
    result: results.map((_, index) => ({ index, offset: tuple?.fields[index].offset ?? 0 })),
    extras: args.slice(named.length).map((type, index) => ({ index: named.length + index, type })),
    hasResultPointer: false,
  };
}

/** Larger values travel in memory, whatever they consist of. */
const MAX_REGISTER_SIZE = 16;

const passings = new WeakMap<FunctionType, PlaceAssignment>();

export function passingOf(type: FunctionType): PlaceAssignment {
  let passing = passings.get(type);
  if (passing === undefined) {
    const result = type.result.size === 0 ? undefined : shapeOf(type.result);
    passing = assignPlaces(type.parameters.map(shapeOf), result);
    passings.set(type, passing);
  }
  return passing;
}

function shapeOf(type: CType): ValueShape {
  const scalars: Scalar[] = [];
  let alignment = 1;
  const pending = [{ type, offset: 0 }];
  for (const { type: part, offset } of pending) {
    const { resolved } = part;
    if (resolved instanceof VectorType) {
      scalars.push({ offset, size: resolved.size, kind: "float" });
      alignment = Math.max(alignment, resolved.size);
    } else if (resolved.kind === "record") {
      for (const field of resolved.fields)
        if (field.bitSize === 0) pending.push({ type: field.type, offset: offset + field.offset });
        else scalars.push({ offset: offset + field.offset, size: 1, kind: "integer" });
    } else if (resolved.kind === "array") {
      for (
        let index = 0;
        index < Math.min(resolved.count, type.size > MAX_REGISTER_SIZE ? 1 : MAX_REGISTER_SIZE);
        index++
      )
        pending.push({ type: resolved.element, offset: offset + index * resolved.element.size });
    } else if (resolved.size > 0) {
      const name = resolved.kind === "float" ? resolved.name : undefined;
      const size = name?.endsWith("_Complex") ? resolved.size / 2 : resolved.size;
      const kind = name === undefined ? "integer" : name.startsWith("long") ? "x87" : "float";
      for (let start = 0; start < resolved.size; start += size)
        scalars.push({ offset: offset + start, size, kind });
      alignment = Math.max(alignment, size);
    }
  }
  return { size: type.size, alignment, scalars };
}

/**
 * Lays a prototype on the places that code uses, or says why it does not fit. Compilers extend small
 * integers to 32 bits, which only a prototype that `isTrusted` may rely on.
 */
export function bind(type: FunctionType, places: MachinePlaces, isTrusted: boolean): Binding | string {
  if (type.parameters.some((parameter) => !isValueType(parameter) || parameter.size === 0))
    return "a parameter has no size";
  if (type.result.resolved.kind !== "void" && (!isValueType(type.result) || type.result.size === 0))
    return "its result has no size";
  const passing = passingOf(type);
  if (passing.resultPointer !== undefined) {
    // Returning the value would copy it, and an object may hold its own address.
    const pointer = pointerTo(type.result);
    const explicit = new FunctionType(pointer, [pointer, ...type.parameters], type.isVariadic);
    const binding = bind(explicit, places, isTrusted);
    return typeof binding === "string" ? binding : { ...binding, hasResultPointer: true };
  }
  const parameters: Piece[][] = type.parameters.map(() => []);
  const extras: Extra[] = [];
  for (const [index, place] of places.arguments.entries()) {
    const position = passing.arguments.findIndex((parts) => parts.some((part) => covers(part, place)));
    if (position < 0 && type.isVariadic) extras.push({ index, type: U64 });
    else if (position < 0) return `it has no parameter for ${formatPlace(place)}`;
    else {
      const piece = pieceOf(passing.arguments[position], type.parameters[position], place, index, isTrusted);
      if (piece === undefined) return `parameter ${position + 1} is smaller than ${formatPlace(place)}`;
      parameters[position].push(piece);
    }
  }
  const result: Piece[] = [];
  for (const [index, place] of places.results.entries()) {
    const piece = pieceOf(passing.result, type.result, place, index, isTrusted);
    if (piece === undefined) return `its result does not cover ${formatPlace(place)}`;
    result.push(piece);
  }
  return { type, parameters, result, extras, hasResultPointer: false };
}

function covers({ place: own }: PlacedPart, place: Place): boolean {
  return (
    own.register === place.register && place.offset >= own.offset && place.offset < own.offset + own.size
  );
}

function pieceOf(
  parts: readonly PlacedPart[],
  type: CType,
  place: Place,
  index: number,
  isTrusted: boolean,
): Piece | undefined {
  const part = parts.find((candidate) => covers(candidate, place));
  if (part === undefined) return undefined;
  const within = place.offset - part.place.offset;
  const isPadded = isTrusted && (isInteger(type) ? place.size <= 4 : !isFloat(type) && place.size <= 8);
  return within + place.size <= part.place.size || isPadded
    ? { index, offset: part.offset + within }
    : undefined;
}
