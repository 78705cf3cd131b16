/** The prototype that spells a machine signature: the model's if it fits, else one made from the places. */
import type { MachineSignature } from "../../../../generated/typescript/model.ts";
import { type Place, parsePlace } from "../../../lift/place.ts";
import type { Convention } from "../../../lift/target.ts";
import { InputError } from "../../../support/errors.ts";
import { type CType, DOUBLE, FLOAT, FloatType, FunctionType, I64, integerType, LONG_DOUBLE } from "../../tree/types.ts";
import { type Binding, bind, type MachinePlaces, machineBinding, passingOf } from "../emit/binding.ts";

/** The one 16-byte scalar that travels in a vector register. */
const VECTOR = new FloatType(16, "__float128");

/** The places of a call or a function. `fixed` counts the named arguments, or is -1 if all are. */
export interface CallShape {
  readonly arguments: readonly string[];
  readonly results: readonly string[];
  readonly fixed: number;
}

export function shapeOfSignature({ arguments: args, results, isVariadic }: MachineSignature): CallShape {
  return { arguments: args, results, fixed: isVariadic ? args.length : -1 };
}

function placeOf(label: string): Place {
  const place = parsePlace(label);
  if (place === undefined) throw new InputError(`a signature has "${label}", which is no place`);
  return place;
}

export class Signatures {
  private readonly machine = new Map<string, Binding>();

  constructor(private readonly convention: Convention) {}

  /** The prototype laid on the places, or why it does not fit them. */
  bind(type: FunctionType, shape: CallShape, isTrusted: boolean): Binding | string {
    if (shape.fixed >= 0 && !type.isVariadic) return "it lacks the `...`";
    return bind(type, placesOf(shape), isTrusted);
  }

  /** A prototype of plain numbers that passes values in just these places. */
  ofPlaces(shape: CallShape): Binding {
    const key = `${shape.arguments.join()} ${shape.results.join()} ${shape.fixed}`;
    const binding = this.machine.get(key) ?? this.derive(shape);
    this.machine.set(key, binding);
    return binding;
  }

  /** An inferred prototype may leave out what the code only passes on. Those places get plain numbers. */
  complete(type: FunctionType, shape: CallShape): Binding | string {
    const fitted = this.bind(type, shape, true);
    if (typeof fitted !== "string" || type.isVariadic) return fitted;
    const taken = passingOf(type).arguments.flat();
    const isFree = ({ register, offset }: Place): boolean =>
      !taken.some(({ place }) => place.register === register && place.offset === offset);
    const parameters = this.fillGaps(type.parameters, shape.arguments.map(placeOf).filter(isFree));
    const extended = this.bind(new FunctionType(type.result, parameters, false), shape, true);
    if (typeof extended !== "string") return extended;
    return this.bind(new FunctionType(this.ofPlaces(shape).type.result, parameters, false), shape, true);
  }

  private derive(shape: CallShape): Binding {
    const places = placesOf(shape);
    const typeAt = (place: Place): CType => this.typeAt(place);
    const plain = machineBinding(places.arguments.map(typeAt), places.results.map(typeAt), shape.fixed);
    const parameters = this.fillGaps([], places.arguments.slice(0, plain.parameters.length));
    const filled = new FunctionType(plain.type.result, parameters, plain.type.isVariadic);
    const binding = bind(filled, { arguments: places.arguments, results: [] }, true);
    // A place outside the convention, such as a nested function's chain, is shown as a further parameter.
    return typeof binding === "string" ? plain : { ...plain, type: filled, parameters: binding.parameters, extras: binding.extras };
  }

  /** After the `first` types, those for these places, with an unused parameter wherever one is skipped. */
  private fillGaps(first: readonly CType[], places: readonly Place[]): CType[] {
    const { integerArguments, vectorArguments, registerNames, wordSize } = this.convention;
    const types = [...first];
    const nextPlace = (type: CType): Place =>
      passingOf(new FunctionType(I64, [...types, type], false)).arguments[types.length][0].place;
    for (const place of places) {
      const type = this.typeAt(place);
      const pool = this.isVector(place) ? vectorArguments : integerArguments;
      const position = ({ register, offset }: Place): number =>
        register === undefined ? pool.length + offset / wordSize : pool.indexOf(registerNames.indexOf(register));
      while (position(nextPlace(type)) < position(place)) types.push(this.isVector(place) ? DOUBLE : I64);
      types.push(type);
    }
    return types;
  }

  private isVector({ register }: Place): boolean {
    const { registerNames, vectorArguments } = this.convention;
    return register !== undefined && vectorArguments.includes(registerNames.indexOf(register));
  }

  private typeAt(place: Place): CType {
    if (place.size === this.convention.floatStackSize) return LONG_DOUBLE;
    if (!this.isVector(place)) return integerType(place.size, place.size >= 4);
    return place.size <= 4 ? FLOAT : place.size <= 8 ? DOUBLE : VECTOR;
  }
}

function placesOf(shape: CallShape): MachinePlaces {
  return { arguments: shape.arguments.map(placeOf), results: shape.results.map(placeOf) };
}
