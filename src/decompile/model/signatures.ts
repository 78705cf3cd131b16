/** The prototype that spells a machine signature: the model's if it fits, else one made from the places. */

import type { CallingConvention } from "../../abi/calling-convention.ts";
import { alternativesTo } from "../../abi/conventions.ts";
import { type PassedPlaces, startsWithResultPointer, unnameableArguments } from "../../abi/passed-places.ts";
import {
  formatPlace,
  joinWideVectors,
  PART_SIZE,
  type Place,
  parsePlace,
  splitWideVectors,
} from "../../abi/place.ts";
import { argumentPosition } from "../../abi/positions.ts";
import { primitiveType } from "../../c/tree/primitives.ts";
import {
  type CType,
  DOUBLE,
  FLOAT,
  FloatType,
  FunctionType,
  integerType,
  LONG_DOUBLE,
  pointerTo,
  VOID,
} from "../../c/tree/types.ts";
import { InputError } from "../../support/errors.ts";
import {
  type Binding,
  type BoundPiece,
  bind,
  bindInOrder,
  type Extra,
  type MachinePlaces,
  machineBinding,
  type Trust,
  withResultPointer,
} from "../emit/binding.ts";
import { stackBytesType, VECTOR_128 } from "../emit/helpers.ts";
import type { Passings } from "../emit/passing.ts";

/** By size, what travels in a vector register. */
const VECTORS: Readonly<Record<number, CType>> = {
  16: VECTOR_128,
  32: new FloatType(32, "vector256_t"),
  64: new FloatType(64, "vector512_t"),
};

const EXTENDED_COMPLEX = new FloatType(2 * LONG_DOUBLE.size, "long double _Complex");

/** The places of a call or a function. `fixed` counts the named arguments, or is -1 if all are. */
export interface CallShape {
  readonly convention: CallingConvention;
  readonly arguments: readonly string[];
  readonly results: readonly string[];
  readonly fixed: number;
}

/** A definition reads its side arguments through an intrinsic. */
export function shapeOfSignature(passed: PassedPlaces, isVariadic: boolean, isDefined: boolean): CallShape {
  const { convention, sideArguments, results } = passed;
  const parts = splitWideVectors(
    passed.arguments.filter((label) => !(isDefined && sideArguments.includes(label))),
  );
  return {
    convention,
    arguments: parts,
    results: splitWideVectors(results),
    fixed: isVariadic ? parts.length : -1,
  };
}

/** More than discovery can leave between two arguments: a struct on the stack is listed up to 64 KiB. */
const MAX_FILLERS = 1 << 13;

function placeOf(label: string): Place {
  const place = parsePlace(label);
  if (place === undefined) throw new InputError(`a signature has "${label}", which is no place`);
  return place;
}

export class Bindings {
  private readonly machine = new Map<string, Binding>();
  private readonly bound = new Map<FunctionType, Map<string, Binding | string>>();
  private readonly usual: CallingConvention;
  /** The convention that can name every argument register at once. */
  private readonly widest: CallingConvention;

  constructor(readonly passings: Passings) {
    this.usual = passings.usual;
    this.widest =
      [this.usual, ...alternativesTo(this.usual)].find((each) => !each.sharesPositions) ?? this.usual;
  }

  /** A type that names no convention, or the platform's, as it would be in that of a call. */
  inConventionOf({ convention }: CallShape, type: FunctionType): FunctionType {
    return type.convention !== undefined || convention === this.usual
      ? type
      : new FunctionType(type.result, type.parameters, type.isVariadic, convention);
  }

  /** The prototype laid on the places, or why it does not fit them. */
  bind(type: FunctionType, shape: CallShape, trust: Trust): Binding | string {
    if (hasResultPointer(shape)) return this.afterPointer(type, this.bind(type, withoutFirst(shape), trust));
    if (hasClosureContext(shape))
      return this.beforeContext(this.bind(type, withoutLast(shape), trust), shape);
    if (shape.fixed >= 0 && !type.isVariadic) return "it lacks the `...`";
    const [unnameable] = unnameableArguments(shape.arguments, this.passings.conventionOf(type));
    if (unnameable !== undefined) return `it has no parameter for ${unnameable}`;
    const known = this.bound.get(type) ?? new Map<string, Binding | string>();
    this.bound.set(type, known);
    const key = `${keyOf(shape)} ${trust}`;
    const binding = known.get(key) ?? this.lay(type, placesOf(shape), trust);
    known.set(key, binding);
    return binding;
  }

  /** A prototype of plain numbers that passes values in just these places. */
  ofPlaces(shape: CallShape): Binding {
    if (hasResultPointer(shape)) {
      const rest = this.ofPlaces(withoutFirst(shape));
      return this.afterPointer<never>(rest.type, rest);
    }
    const key = keyOf(shape);
    const binding = this.machine.get(key) ?? this.derive(shape);
    this.machine.set(key, binding);
    return binding;
  }

  /** An inferred prototype may leave out what the code only passes on. Those places get plain numbers. */
  complete(type: FunctionType, shape: CallShape, trust: Trust): Binding | string {
    if (hasResultPointer(shape))
      return this.afterPointer(type, this.complete(type, withoutFirst(shape), trust));
    if (shape.convention.go !== undefined)
      return bindInOrder(type, this.ofPlaces(shape)) ?? this.bind(type, shape, trust);
    const fitted = this.bind(type, shape, trust);
    if (typeof fitted === "object" && type.isVariadic && shape.fixed >= 0) {
      const named = placesOf(shape).arguments.slice(0, shape.fixed);
      const own = this.passings
        .of(type)
        .arguments.flat()
        .map(({ place }) => place);
      if (
        this.stackSize(own) !== this.stackSize(named) ||
        (shape.convention.sharesPositions && own.length !== named.length)
      )
        return "its unnamed arguments would start elsewhere";
    }
    if (typeof fitted !== "string" || type.isVariadic) return fitted;
    const taken = this.passings.of(type).arguments.flat();
    const isFree = ({ register, offset }: Place): boolean =>
      !taken.some(
        ({ place }) => place.register === register && (register !== undefined || place.offset === offset),
      );
    const parameters = this.withTypes(
      type.parameters,
      shape.arguments.map(placeOf).filter(isFree),
      this.passings.conventionOf(type),
    );
    const returning = (result: CType) =>
      this.bind(new FunctionType(result, parameters, false, type.convention), shape, trust);
    const extended = returning(type.result);
    return typeof extended === "string" ? returning(this.ofPlaces(shape).type.result) : extended;
  }

  /** C has no parameter for a result's address in a register of its own. For a reader, it is the first. */
  private afterPointer<Failure extends string>(
    type: FunctionType,
    rest: Binding | Failure,
  ): Binding | Failure {
    if (typeof rest === "string") return rest;
    const isInMemory = this.passings.of(type).resultPointer !== undefined;
    const pointer = pointerTo(isInMemory ? type.result : VOID, this.passings.table.dataModel.pointerSize);
    const { parameters, isVariadic, convention } = rest.type;
    const declared = isInMemory
      ? new FunctionType(type.result, parameters, isVariadic, convention)
      : rest.type;
    return withResultPointer(rest, pointer, declared);
  }

  /** Nor has it one for the context of a Go closure. For a reader, that is the last. */
  private beforeContext(rest: Binding | string, shape: CallShape): Binding | string {
    if (typeof rest === "string") return rest;
    const { result, parameters, convention } = rest.type;
    const context = integerType(this.usual.wordSize, true);
    return {
      ...rest,
      type: new FunctionType(result, [...parameters, context], false, convention),
      parameters: [...rest.parameters, [{ index: shape.arguments.length - 1, offset: 0 }]],
    };
  }

  /** A call that its own convention cannot spell is spelled in the one whose registers include the other's. */
  private derive(shape: CallShape): Binding {
    const places = placesOf(shape);
    const isSpellable = unnameableArguments(shape.arguments, shape.convention).length === 0;
    const convention = isSpellable ? shape.convention : this.widest;
    const spelled = convention === this.usual ? undefined : convention;
    const typeAt = (place: Place): CType => this.typeAt(place, convention);
    const whole = this.wholeResult(places.results);
    const plain = {
      ...machineBinding(
        places.arguments.map(typeAt),
        whole ? [whole.type] : places.results.map(typeAt),
        shape.fixed,
        convention.hasHomogeneousResults && places.results.every((place) => this.isVector(place)),
      ),
      ...(whole && { result: whole.pieces }),
    };
    if (convention.go !== undefined) return plain;
    const named = places.arguments.slice(0, plain.parameters.length);
    const parameters =
      shape.fixed < 0
        ? this.withTypes([], isSpellable ? named : this.asWidest(named, shape.convention), convention)
        : this.namedTypes(named, convention);
    const filled = new FunctionType(plain.type.result, parameters, plain.type.isVariadic, spelled);
    const withoutResult = new FunctionType(VOID, parameters, filled.isVariadic, spelled);
    const binding = this.lay(withoutResult, { arguments: places.arguments, results: [] }, "compiler");
    // A place outside the convention, such as a nested function's chain, is shown as a further parameter.
    return typeof binding === "string" ||
      binding.extras.some(({ index = shape.fixed }) => index < shape.fixed)
      ? plain
      : { ...plain, type: filled, parameters: binding.parameters, extras: binding.extras };
  }

  /** The places of a call in another convention, in the order of the widest, up to the end of the shadow space at least. */
  private asWidest(places: readonly Place[], { shadowSpace, wordSize }: CallingConvention): Place[] {
    const order = (place: Place) => {
      const { isVector, index } = argumentPosition(this.widest, place);
      return isVector ? index - MAX_FILLERS : index;
    };
    const lastOfShadow = { register: undefined, offset: shadowSpace - wordSize, size: wordSize };
    return [...places, lastOfShadow].sort((left, right) => order(left) - order(right));
  }

  /** The one type that comes back in these places, where a struct of their types would not. */
  private wholeResult(places: readonly Place[]): { type: CType; pieces: BoundPiece[] } | undefined {
    const [first] = joinWideVectors(places);
    if (first?.size > PART_SIZE)
      return {
        type: this.typeAt(first, this.usual),
        pieces: places.map(({ offset }, index) => ({ index, offset })),
      };
    if (places.length !== 2 || first.size !== this.usual.floatStackSize) return undefined;
    return {
      type: EXTENDED_COMPLEX,
      pieces: places.map((_, index) => ({ index, offset: index * LONG_DOUBLE.size })),
    };
  }

  /** Before `...`, fillers would take the registers of the unnamed arguments, so what is on the stack is one struct. */
  private namedTypes(places: readonly Place[], convention: CallingConvention): CType[] {
    const inRegisters = places.filter(({ register }) => register !== undefined);
    const size = this.stackSize(places);
    const integers = inRegisters.filter((place) => !this.isVector(place)).length;
    if (size === 0 || convention.sharesPositions || integers === convention.integerArguments.length)
      return this.withTypes([], places, convention);
    const first = this.withTypes([], inRegisters, convention);
    if (convention.hasStackStructs) return [...first, stackBytesType(size)];
    // With integer registers to spare, the vector registers have run out.
    const skipped = convention.vectorArguments.length - (inRegisters.length - integers);
    return [...first, ...new Array(skipped + size / convention.wordSize).fill(DOUBLE)];
  }

  private stackSize(places: readonly Place[]): number {
    const { wordSize } = this.usual;
    const last = places.findLast(({ register }) => register === undefined);
    return last === undefined ? 0 : Math.ceil((last.offset + last.size) / wordSize) * wordSize;
  }

  /** After the `first` types, those for these places, with a filler wherever one is skipped. */
  private fillGaps(
    first: readonly CType[],
    places: readonly Place[],
    convention: CallingConvention,
    named?: number,
  ): Extra[] {
    const types = [...first];
    const added: Extra[] = [];
    const add = (index: number | undefined, type: CType): void => {
      types.push(type);
      added.push({ index, type });
    };
    const nextPlace = (type: CType): Place => this.passings.lastPlace([...types, type], convention, named);
    places.forEach((place, index) => {
      const type = this.typeAt(place, convention);
      // Once the vector registers have run out, the stack follows them.
      const skipped = this.isVector(place)
        ? convention.vectorArguments.length - convention.integerArguments.length
        : 0;
      const position = (each: Place): number =>
        argumentPosition(convention, each).index + (each.register === undefined ? skipped : 0);
      if (position(place) > position(nextPlace(type)) + MAX_FILLERS)
        throw new InputError(
          `a signature has "${formatPlace(place)}", which is too far past its other places`,
        );
      while (position(nextPlace(type)) < position(place))
        add(
          undefined,
          this.isVector(place) ? DOUBLE : integerType(this.passings.table.dataModel.pointerSize, true),
        );
      add(index, type);
    });
    return added;
  }

  private withTypes(
    first: readonly CType[],
    places: readonly Place[],
    convention: CallingConvention,
  ): CType[] {
    return [...first, ...this.fillGaps(first, joinWideVectors(places), convention).map(({ type }) => type)];
  }

  /** Binds, and makes each argument for `...` arrive in its own place. */
  private lay(type: FunctionType, places: MachinePlaces, trust: Trust): Binding | string {
    const binding = bind(type, places, trust, this.passings);
    if (typeof binding === "string" || binding.extras.length === 0) return binding;
    const indices = binding.extras.flatMap(({ index }) => index ?? []);
    const { variadic, sharesPositions } = this.passings.conventionOf(type);
    const takesDouble = variadic.kind === "stack" || (variadic.kind === "row of words" && !sharesPositions);
    const extras = this.fillGaps(
      binding.type.parameters,
      indices.map((index) => places.arguments[index]),
      this.passings.conventionOf(type),
      binding.type.parameters.length,
    ).map(({ index, type: own }) => ({
      index: index === undefined ? undefined : indices[index],
      type: own === FLOAT ? DOUBLE : own,
      takesDouble,
    }));
    return { ...binding, extras };
  }

  private isVector(place: Place): boolean {
    return argumentPosition(this.usual, place).isVector;
  }

  private typeAt(place: Place, { hasQuadInVector, sharesPositions }: CallingConvention): CType {
    if (place.size === this.usual.floatStackSize) return LONG_DOUBLE;
    if (this.isVector(place) && place.size === PART_SIZE && hasQuadInVector && this.usual.hasQuadInVector)
      return primitiveType({ primitiveKind: "Quad", size: PART_SIZE }, this.passings.table.dataModel);
    // Microsoft's x64 convention returns an `__int128` in a vector register.
    if (this.isVector(place) && (!sharesPositions || place.size !== PART_SIZE))
      return place.size <= 4 ? FLOAT : place.size <= 8 ? DOUBLE : VECTORS[place.size];
    if (![1, 2, 4, 8, 16].includes(place.size))
      throw new InputError(`a signature has "${formatPlace(place)}", but C has no integer of that size`);
    return integerType(place.size, place.size >= 4);
  }
}

function hasResultPointer(shape: CallShape): boolean {
  return startsWithResultPointer(shape.arguments, shape.convention);
}

function hasClosureContext({ arguments: labels, convention }: CallShape): boolean {
  const { go, registerNames, staticChain } = convention;
  return go !== undefined && parsePlace(labels.at(-1) ?? "")?.register === registerNames[staticChain];
}

function withoutLast(shape: CallShape): CallShape {
  return { ...shape, arguments: shape.arguments.slice(0, -1) };
}

function withoutFirst(shape: CallShape): CallShape {
  return { ...shape, arguments: shape.arguments.slice(1), fixed: Math.max(-1, shape.fixed - 1) };
}

function keyOf(shape: CallShape): string {
  return `${shape.convention.abi} ${shape.arguments.join()} ${shape.results.join()} ${shape.fixed}`;
}

function placesOf(shape: CallShape): MachinePlaces {
  return { arguments: shape.arguments.map(placeOf), results: shape.results.map(placeOf) };
}
