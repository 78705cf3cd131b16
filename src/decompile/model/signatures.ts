/** The prototype that spells a machine signature: the model's if it fits, else one made from the places. */
import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { PassedPlaces } from "../../abi/passed-places.ts";
import {
  formatPlace,
  joinWideVectors,
  PART_SIZE,
  type Place,
  parsePlace,
  splitWideVectors,
} from "../../abi/place.ts";
import {
  type CType,
  DOUBLE,
  FLOAT,
  FloatType,
  FunctionType,
  I64,
  integerType,
  LONG_DOUBLE,
  VOID,
} from "../../c/tree/types.ts";
import { InputError } from "../../support/errors.ts";
import {
  type Binding,
  bind,
  type Extra,
  type MachinePlaces,
  machineBinding,
  type Piece,
  type Trust,
} from "../emit/binding.ts";
import { stackBytesType } from "../emit/helpers.ts";
import type { Passings } from "../emit/passing.ts";

/** By size, what travels in a vector register. `__float128` is the one 16-byte scalar that does. */
const VECTORS: Readonly<Record<number, CType>> = {
  16: new FloatType(16, "__float128"),
  32: new FloatType(32, "vector256_t"),
  64: new FloatType(64, "vector512_t"),
};

const EXTENDED_COMPLEX = new FloatType(2 * LONG_DOUBLE.size, "long double _Complex");

/** The places of a call or a function. `fixed` counts the named arguments, or is -1 if all are. */
export interface CallShape {
  readonly arguments: readonly string[];
  readonly results: readonly string[];
  readonly fixed: number;
}

export function shapeOfSignature({ arguments: args, results }: PassedPlaces, isVariadic: boolean): CallShape {
  const parts = splitWideVectors(args);
  return { arguments: parts, results: splitWideVectors(results), fixed: isVariadic ? parts.length : -1 };
}

/** More than discovery can leave between two arguments: a struct on the stack is listed up to 64 KiB. */
const MAX_FILLERS = 1 << 13;

function placeOf(label: string): Place {
  const place = parsePlace(label);
  if (place === undefined) throw new InputError(`a signature has "${label}", which is no place`);
  return place;
}

export class Signatures {
  private readonly machine = new Map<string, Binding>();
  private readonly bound = new Map<FunctionType, Map<string, Binding | string>>();

  constructor(
    private readonly convention: CallingConvention,
    readonly passings: Passings,
  ) {}

  /** The prototype laid on the places, or why it does not fit them. */
  bind(type: FunctionType, shape: CallShape, trust: Trust): Binding | string {
    if (shape.fixed >= 0 && !type.isVariadic) return "it lacks the `...`";
    const known = this.bound.get(type) ?? new Map<string, Binding | string>();
    this.bound.set(type, known);
    const key = `${keyOf(shape)} ${trust}`;
    const binding = known.get(key) ?? this.lay(type, placesOf(shape), trust);
    known.set(key, binding);
    return binding;
  }

  /** A prototype of plain numbers that passes values in just these places. */
  ofPlaces(shape: CallShape): Binding {
    const key = keyOf(shape);
    const binding = this.machine.get(key) ?? this.derive(shape);
    this.machine.set(key, binding);
    return binding;
  }

  /** An inferred prototype may leave out what the code only passes on. Those places get plain numbers. */
  complete(type: FunctionType, shape: CallShape, trust: Trust): Binding | string {
    const fitted = this.bind(type, shape, trust);
    if (typeof fitted === "object" && type.isVariadic && shape.fixed >= 0) {
      const named = placesOf(shape).arguments.slice(0, shape.fixed);
      const own = this.passings
        .of(type)
        .arguments.flat()
        .map(({ place }) => place);
      if (this.stackSize(own) !== this.stackSize(named)) return "its unnamed arguments would start elsewhere";
    }
    if (typeof fitted !== "string" || type.isVariadic) return fitted;
    const taken = this.passings.of(type).arguments.flat();
    const isFree = ({ register, offset }: Place): boolean =>
      !taken.some(
        ({ place }) => place.register === register && (register !== undefined || place.offset === offset),
      );
    const parameters = this.withTypes(type.parameters, shape.arguments.map(placeOf).filter(isFree));
    const extended = this.bind(new FunctionType(type.result, parameters, false), shape, trust);
    if (typeof extended !== "string") return extended;
    return this.bind(new FunctionType(this.ofPlaces(shape).type.result, parameters, false), shape, trust);
  }

  private derive(shape: CallShape): Binding {
    const places = placesOf(shape);
    const typeAt = (place: Place): CType => this.typeAt(place);
    const whole = this.wholeResult(places.results);
    const plain = {
      ...machineBinding(
        places.arguments.map(typeAt),
        whole ? [whole.type] : places.results.map(typeAt),
        shape.fixed,
      ),
      ...(whole && { result: whole.pieces }),
    };
    const named = places.arguments.slice(0, plain.parameters.length);
    const parameters = shape.fixed < 0 ? this.withTypes([], named) : this.namedTypes(named);
    const filled = new FunctionType(plain.type.result, parameters, plain.type.isVariadic);
    const withoutResult = new FunctionType(VOID, parameters, filled.isVariadic);
    const binding = this.lay(withoutResult, { arguments: places.arguments, results: [] }, "compiler");
    // A place outside the convention, such as a nested function's chain, is shown as a further parameter.
    return typeof binding === "string" ||
      binding.extras.some(({ index = shape.fixed }) => index < shape.fixed)
      ? plain
      : { ...plain, type: filled, parameters: binding.parameters, extras: binding.extras };
  }

  /** The one type that comes back in these places, where a struct of their types would not. */
  private wholeResult(places: readonly Place[]): { type: CType; pieces: Piece[] } | undefined {
    const [first] = joinWideVectors(places);
    if (first?.size > PART_SIZE)
      return { type: this.typeAt(first), pieces: places.map(({ offset }, index) => ({ index, offset })) };
    if (places.length !== 2 || first.size !== this.convention.floatStackSize) return undefined;
    return {
      type: EXTENDED_COMPLEX,
      pieces: places.map((_, index) => ({ index, offset: index * LONG_DOUBLE.size })),
    };
  }

  /** Before `...`, fillers would take the registers of the unnamed arguments, so what is on the stack is one struct. */
  private namedTypes(places: readonly Place[]): CType[] {
    const inRegisters = places.filter(({ register }) => register !== undefined);
    const size = this.stackSize(places);
    const integers = inRegisters.filter((place) => !this.isVector(place)).length;
    if (size === 0 || integers === this.convention.integerArguments.length) return this.withTypes([], places);
    return [...this.withTypes([], inRegisters), stackBytesType(size)];
  }

  private stackSize(places: readonly Place[]): number {
    const { wordSize } = this.convention;
    const last = places.findLast(({ register }) => register === undefined);
    return last === undefined ? 0 : Math.ceil((last.offset + last.size) / wordSize) * wordSize;
  }

  /** After the `first` types, those for these places, with a filler wherever one is skipped. */
  private fillGaps(first: readonly CType[], places: readonly Place[]): Extra[] {
    const { integerArguments, vectorArguments, registerNames, wordSize } = this.convention;
    const types = [...first];
    const added: Extra[] = [];
    const add = (index: number | undefined, type: CType): void => {
      types.push(type);
      added.push({ index, type });
    };
    const nextPlace = (type: CType): Place =>
      this.passings.of(new FunctionType(I64, [...types, type], false)).arguments[types.length][0].place;
    places.forEach((place, index) => {
      const type = this.typeAt(place);
      const pool = this.isVector(place) ? vectorArguments : integerArguments;
      const position = ({ register, offset }: Place): number =>
        register === undefined
          ? pool.length + offset / wordSize
          : pool.indexOf(registerNames.indexOf(register));
      if (position(place) > position(nextPlace(type)) + MAX_FILLERS)
        throw new InputError(
          `a signature has "${formatPlace(place)}", which is too far past its other places`,
        );
      while (position(nextPlace(type)) < position(place)) add(undefined, this.isVector(place) ? DOUBLE : I64);
      add(index, type);
    });
    return added;
  }

  private withTypes(first: readonly CType[], places: readonly Place[]): CType[] {
    return [...first, ...this.fillGaps(first, joinWideVectors(places)).map(({ type }) => type)];
  }

  /** Binds, and makes each argument for `...` arrive in its own place. */
  private lay(type: FunctionType, places: MachinePlaces, trust: Trust): Binding | string {
    const binding = bind(type, places, trust, this.passings);
    if (typeof binding === "string" || binding.extras.length === 0) return binding;
    const indices = binding.extras.flatMap(({ index }) => index ?? []);
    const extras = this.fillGaps(
      binding.type.parameters,
      indices.map((index) => places.arguments[index]),
    ).map(({ index, type: own }) => ({
      index: index === undefined ? undefined : indices[index],
      type: own === FLOAT ? DOUBLE : own,
    }));
    return { ...binding, extras };
  }

  private isVector({ register }: Place): boolean {
    const { registerNames, vectorArguments } = this.convention;
    return register !== undefined && vectorArguments.includes(registerNames.indexOf(register));
  }

  private typeAt(place: Place): CType {
    if (place.size === this.convention.floatStackSize) return LONG_DOUBLE;
    if (this.isVector(place)) return place.size <= 4 ? FLOAT : place.size <= 8 ? DOUBLE : VECTORS[place.size];
    if (![1, 2, 4, 8, 16].includes(place.size))
      throw new InputError(`a signature has "${formatPlace(place)}", but C has no integer of that size`);
    return integerType(place.size, place.size >= 4);
  }
}

function keyOf(shape: CallShape): string {
  return `${shape.arguments.join()} ${shape.results.join()} ${shape.fixed}`;
}

function placesOf(shape: CallShape): MachinePlaces {
  return { arguments: shape.arguments.map(placeOf), results: shape.results.map(placeOf) };
}
