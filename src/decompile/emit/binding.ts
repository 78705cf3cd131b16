/** How a C prototype lies on the machine's arguments and results. */

import { formatPlace, PART_SIZE, type Place, type PlacedPart } from "../../abi/place.ts";
import {
  type CType,
  FLOAT,
  FunctionType,
  integerType,
  isFloat,
  isInteger,
  isValueType,
  pointerTo,
  VOID,
} from "../../c/tree/types.ts";
import { tupleType } from "./helpers.ts";
import type { Passings } from "./passing.ts";

/** A machine argument or result, by its index, as the bytes of a C value from `offset`. */
export interface BoundPiece {
  readonly index: number;
  readonly offset: number;
}

/** A machine argument in the type that takes it to its place. With no index, it only fills a place. */
export interface Extra {
  readonly index: number | undefined;
  readonly type: CType;
  /** Whether a `double` would go to the same place as that integer. */
  readonly takesDouble?: boolean;
}

export interface Binding {
  readonly type: FunctionType;
  /** For each parameter. One that the code ignores has none. */
  readonly parameters: readonly (readonly BoundPiece[])[];
  readonly result: readonly BoundPiece[];
  /** What goes to `...`. */
  readonly extras: readonly Extra[];
  /** Whether the first parameter stands for the convention's hidden pointer to the result. */
  readonly hasResultPointer: boolean;
  /** Where that pointer has a register of its own: the type that was bound, whose parameters do not include it. */
  readonly declared?: FunctionType;
}

export interface MachinePlaces {
  readonly arguments: readonly Place[];
  readonly results: readonly Place[];
}

/** Spells machine values as they are, one parameter each. `fixed` is negative unless it is variadic. */
export function machineBinding(
  args: readonly CType[],
  results: readonly CType[],
  fixed: number,
  isDense = false,
): Binding {
  const named = fixed < 0 ? args : args.slice(0, fixed);
  const tuple = results.length > 1 ? tupleType(results, isDense) : undefined;
  return {
    type: new FunctionType(tuple ?? results[0] ?? VOID, named, fixed >= 0),
    parameters: named.map((_, index) => [{ index, offset: 0 }]),
    result: results.map((_, index) => ({ index, offset: tuple?.fields[index].offset ?? 0 })),
    extras: args.slice(named.length).map((type, index) => ({ index: named.length + index, type })),
    hasResultPointer: false,
  };
}

/**
 * How far a prototype is believed where the code moves more bytes than it says. A compiler's is right. A user's
 * may rely on the extension of small values to 32 bits, which is checked against each function's IR.
 */
export type Trust = "compiler" | "user" | "none";

/** Lays a prototype on the places that code uses, or says why it does not fit. */
export function bind(
  type: FunctionType,
  places: MachinePlaces,
  trust: Trust,
  passings: Passings,
): Binding | string {
  const { pointerSize } = passings.table.dataModel;
  if (type.convention === "unknown") return "its calling convention is unknown";
  if (!type.parameters.every(isPassable)) return "a parameter has no size";
  if (type.result.resolved.kind !== "void" && !isPassable(type.result)) return "its result has no size";
  const passing = passings.of(type);
  const { resultPointer, byReference } = passing;
  if (
    resultPointer !== undefined ||
    byReference.length > 0 ||
    (type.result.size === 0 && type.result.resolved.kind !== "void")
  ) {
    // Returning the value would copy it, and an object may hold its own address.
    // A pointer that does not come back has a register of its own, which `withResultPointer` spells.
    const isFirst = resultPointer?.result !== undefined;
    const result = isFirst
      ? pointerTo(type.result, pointerSize)
      : type.result.size === 0 || resultPointer
        ? VOID
        : type.result;
    const parameters = type.parameters.map((each, position) =>
      byReference.includes(position) ? pointerTo(each, pointerSize) : each,
    );
    const explicit = new FunctionType(
      result,
      isFirst ? [result, ...parameters] : parameters,
      type.isVariadic,
      type.convention,
    );
    const binding = bind(explicit, places, trust, passings);
    return typeof binding === "string" ? binding : { ...binding, hasResultPointer: isFirst };
  }
  const parameters: BoundPiece[][] = type.parameters.map(() => []);
  const extras: Extra[] = [];
  const lastOnStack = passing.arguments.flat().findLast(({ place }) => place.register === undefined)?.place;
  for (const [index, place] of places.arguments.entries()) {
    const position = passing.arguments.findIndex((parts) => parts.some((part) => covers(part, place)));
    if (position >= 0) {
      const piece = pieceOf(passing.arguments[position], type.parameters[position], place, index, trust);
      if (piece === undefined) return `parameter ${position + 1} is smaller than ${formatPlace(place)}`;
      parameters[position].push(piece);
    } else if (!type.isVariadic) return `it has no parameter for ${formatPlace(place)}`;
    // A word between named arguments only aligns the next.
    else if (place.register !== undefined || place.offset > (lastOnStack?.offset ?? -1))
      extras.push({ index, type: integerType(pointerSize, false) });
  }
  const result: BoundPiece[] = [];
  for (const [index, place] of places.results.entries()) {
    const piece = pieceOf(passing.result, type.result, place, index, trust);
    if (piece === undefined) return `its result does not cover ${formatPlace(place)}`;
    result.push(piece);
  }
  // Only such a place shows that the code was built with AVX, and gets the C built so.
  const lacksWidePlace = (parts: readonly PlacedPart[], pieces: readonly BoundPiece[]) =>
    parts.some(({ place }) => place.size > PART_SIZE && pieces.length < place.size / PART_SIZE);
  if (
    lacksWidePlace(passing.result, result) ||
    passing.arguments.some((parts, position) => lacksWidePlace(parts, parameters[position]))
  )
    return "a wide vector is not in its register";
  return { type, parameters, result, extras, hasResultPointer: false };
}

/**
 * Gives the `plain` binding of some places the types of a prototype that has one number or pointer for each, in turn.
 * No C compiler passes values as Go does, so their order is all that counts. Undefined if the prototype is no such.
 */
export function bindInOrder(type: FunctionType, plain: Binding): Binding | undefined {
  const fits = (given: CType, own: CType | undefined) =>
    given.resolved.kind !== "record" && given.size === own?.size && isFloat(given) === isFloat(own);
  const { parameters, result } = plain.type;
  if (!type.parameters.every((each, index) => fits(each, parameters[index]))) return undefined;
  const membersOf = (whole: CType) =>
    whole.resolved.kind === "record" ? whole.resolved.fields : [{ type: whole, offset: 0 }];
  const [given, own] = [membersOf(type.result), membersOf(result)];
  const keepsResult =
    plain.result.length > 0 &&
    given.length === own.length &&
    given.every((each, index) => fits(each.type, own[index].type));
  return {
    ...plain,
    type: new FunctionType(
      keepsResult ? type.result : result,
      [...type.parameters, ...parameters.slice(type.parameters.length)],
      false,
      type.convention,
    ),
    result: keepsResult ? given.map(({ offset }, index) => ({ index, offset })) : plain.result,
  };
}

/** Puts a first parameter, for the first machine argument, before a binding that was made without that argument. */
export function withResultPointer(binding: Binding, pointer: CType, declared: FunctionType): Binding {
  const { result, parameters, isVariadic, convention } = binding.type;
  return {
    type: new FunctionType(result, [pointer, ...parameters], isVariadic, convention),
    parameters: [
      [{ index: 0, offset: 0 }],
      ...binding.parameters.map((pieces) =>
        pieces.map(({ index, offset }) => ({ index: index + 1, offset })),
      ),
    ],
    result: binding.result,
    extras: binding.extras.map((extra) =>
      extra.index === undefined ? extra : { ...extra, index: extra.index + 1 },
    ),
    hasResultPointer: true,
    declared,
  };
}

/** An empty struct has no size, and passes nothing. */
function isPassable(type: CType): boolean {
  const { resolved } = type;
  return isValueType(type) && (type.size > 0 || (resolved.kind === "record" && !resolved.isIncomplete));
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
  trust: Trust,
): BoundPiece | undefined {
  const part = parts.find((candidate) => covers(candidate, place));
  if (part === undefined) return undefined;
  const within = place.offset - part.place.offset;
  const isOnStack = place.register === undefined;
  // On the stack, one value of the code's may span several parts, as a `long double` in a struct does.
  const room = isOnStack ? Math.max(part.place.size, type.size - part.offset) : part.place.size;
  const isNumber = isInteger(type) || isFloat(type);
  const movesWholeWords =
    !isNumber ||
    (trust === "compiler"
      ? isOnStack || (isFloat(type) && type.resolved !== FLOAT)
      : isInteger(type) && type.size < 4);
  const padded = trust === "none" ? 0 : movesWholeWords ? 8 : 4;
  return within + place.size <= Math.max(room, padded) ? { index, offset: part.offset + within } : undefined;
}
