// The plainest C prototype that passes values in given places. Layout analysis refines its types.

import {
  Argument,
  type Binary,
  CABIFunctionDefinition,
  StructDefinition,
  StructField,
  type Type,
} from "../../generated/typescript/model.ts";
import { definedAs, pointerTo, primitive, stableId, vectorOf } from "../../mixins/base/types.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { unnameableArguments } from "../abi/passed-places.ts";
import { formatLocation, formatPlace, PART_SIZE, type Place } from "../abi/place.ts";
import { printType } from "../binary/mangling/print.ts";
import { alignUp } from "../support/numbers.ts";
import type { Reading } from "./symbol-readings.ts";

export interface PlacedSignature {
  readonly arguments: readonly Place[];
  readonly results: readonly Place[];
  readonly isVariadic: boolean;
  /** As a prototype has it. The `arguments` then lack that one. */
  readonly dictionaryPosition?: number;
}

/** The name of a struct of more results only counts them. */
const MAX_SPELLED_RESULTS = 6;

export class PrototypeMaker {
  private readonly vectorNames: ReadonlySet<string | undefined>;

  constructor(
    private readonly model: Binary,
    private readonly convention: CallingConvention,
    private readonly sharedResults = new Map<string, StructDefinition>(),
  ) {
    this.vectorNames = new Set(
      convention.vectorArguments.map((register) => convention.registerNames[register]),
    );
  }

  /**
   * Adds a new definition to the model. `anchor` keeps its ID the same from one analysis to the next. A C++ symbol's
   * `reading` of the same places, and its `statedResult`, give their types.
   */
  make(anchor: string, signature: PlacedSignature, reading?: Reading, statedResult?: Type): Type {
    const unnameable = unnameableArguments(signature.arguments.map(formatPlace), this.convention);
    const named = signature.arguments.filter(
      (place) => unnameable.length === 0 || !unnameable.includes(formatPlace(place)),
    );
    const args = reading
      ? this.readArguments(reading, named)
      : this.argumentTypes(anchor, named).map((type, index) => new Argument({ index, type }));
    const [first, second] = signature.results;
    const result =
      statedResult && first && !second
        ? this.ifWideEnough(statedResult, first)
        : this.resultType(anchor, signature.results);
    return this.define(anchor, args, result, signature.isVariadic);
  }

  private readArguments(reading: Reading, places: readonly Place[]): Argument[] {
    const found = new Map(places.map((place) => [formatLocation(place), place]));
    return reading.arguments.map(({ type, name, source }, index) => {
      const [{ place }] = reading.places.arguments[index];
      return new Argument({
        index,
        name,
        type: this.ifWideEnough(type, found.get(formatLocation(place)) ?? place),
        sourceType: source && printType(source),
      });
    });
  }

  /** A type that would cut off bytes that the code uses gives way, in case the symbol was misread. */
  private ifWideEnough(type: Type, place: Place): Type {
    const isUnknown = type.kind === "PrimitiveType" && type.primitiveKind === "Generic";
    const isFloat = type.kind === "PrimitiveType" && type.primitiveKind === "Float";
    const isAlike = place.register === undefined || isFloat === this.vectorNames.has(place.register);
    return !isUnknown && isAlike && type.byteSize() >= place.size ? type.clone() : this.typeAt(place);
  }

  /** The prototype of `main`, with the first `count` of its arguments. */
  makeMain(anchor: string, count: number): Type {
    const { pointerSize } = dataModelOf(this.model);
    const strings = pointerTo(pointerTo(primitive("Char", 1), pointerSize), pointerSize);
    const int = primitive("Signed", 4);
    const names = ["argc", "argv", "envp"].slice(0, count);
    const args = names.map((name, index) => new Argument({ index, name, type: index === 0 ? int : strings }));
    return this.define(anchor, args, int, false);
  }

  private define(anchor: string, args: Argument[], returnType: Type | undefined, isVariadic: boolean): Type {
    const { model } = this;
    const definition = new CABIFunctionDefinition({
      id: stableId(model, `prototype of ${anchor}`),
      origin: "Inferred",
      abi: this.convention.abi,
      arguments: args,
      returnType,
      isVariadic,
    });
    return definedAs(model.typeDefinitions.add(definition));
  }

  private typeAt({ register, size }: Place): Type {
    if (size === this.convention.floatStackSize) return primitive("Float", 16);
    if (!this.vectorNames.has(register)) return primitive("Generic", size);
    if (size > PART_SIZE) return vectorOf(primitive("Float", 8), size / 8);
    if (size <= this.convention.wordSize) return primitive("Float", size);
    if (this.convention.hasQuadInVector) return primitive("Quad", 16);
    return this.convention.sharesPositions ? primitive("Generic", 16) : vectorOf(primitive("Float", 8), 2);
  }

  /** Words are on the stack because the registers of their kind ran out, or else as parts of a struct. */
  private argumentTypes(anchor: string, places: readonly Place[]): Type[] {
    const { integerArguments, vectorArguments, wordSize } = this.convention;
    if (this.convention.go !== undefined) return places.map((place) => this.typeAt(place));
    const inRegisters = places.filter(({ register }) => register !== undefined);
    const onStack = places.filter(({ register }) => register === undefined);
    const vectorCount = inRegisters.filter(({ register }) => this.vectorNames.has(register)).length;
    const integerCount = inRegisters.length - vectorCount;
    const types = inRegisters.map((place) => this.typeAt(place));
    const words = onStack.filter(({ size }) => size <= wordSize);
    if (this.convention.sharesPositions || integerCount === integerArguments.length || words.length === 0)
      return [...types, ...onStack.map((place) => this.typeAt(place))];
    const skipped = vectorArguments.length - vectorCount;
    if (skipped === 0 || !this.convention.hasStackStructs)
      return [
        ...types,
        ...Array.from({ length: skipped }, () => primitive("Float", wordSize)),
        ...onStack.map(({ size }) => primitive("Float", size > wordSize ? 16 : Math.max(4, size))),
      ];
    const [last] = onStack.slice(-1);
    const fitsRegisters = integerCount + words.length <= integerArguments.length;
    const size = Math.max(
      last.offset + Math.ceil(last.size / wordSize) * wordSize,
      fitsRegisters ? 3 * wordSize : 0,
    );
    return [...types, this.struct(`stack arguments of ${anchor}`, onStack, size)];
  }

  private resultType(anchor: string, places: readonly Place[]): Type | undefined {
    const { wordSize, floatStackSize } = this.convention;
    const [first, second] = places;
    if (second === undefined) return first && this.typeAt(first);
    if (this.convention.go !== undefined) return this.severalResults(places);
    if (first.size === floatStackSize) return primitive("Complex", 32);
    if (this.convention.hasHomogeneousResults && this.vectorNames.has(first.register)) {
      const members = places.map((place, index) => ({ ...place, offset: index * first.size }));
      return this.struct(`result of ${anchor}`, members, places.length * first.size);
    }
    const pair = [first, second].map(({ register, size }, index) => ({
      register,
      offset: index * wordSize,
      size: index === 0 ? wordSize : Math.min(size, wordSize),
    }));
    return this.struct(`result of ${anchor}`, pair, 2 * wordSize);
  }

  /** Go's results are the members of one struct, which all functions with such results share. */
  private severalResults(places: readonly Place[]): Type {
    const kinds = places.map(
      ({ register, size }) => `${this.vectorNames.has(register) ? "f" : "i"}${8 * size}`,
    );
    const name = `results_${kinds.length > MAX_SPELLED_RESULTS ? kinds.length : kinds.join("_")}`;
    const known = this.sharedResults.get(kinds.join());
    if (known !== undefined) return definedAs(known);
    let end = 0;
    const fields = places.map((place, index) => {
      const offset = alignUp(end, place.size);
      end = offset + place.size;
      return new StructField({ offset: BigInt(offset), name: `r${index}`, type: this.typeAt(place) });
    });
    const size = BigInt(alignUp(end, Math.max(...places.map((place) => place.size))));
    const id = stableId(this.model, `results ${kinds}`);
    const definition = new StructDefinition({ id, name, origin: "DebugInfo", size, fields });
    this.model.typeDefinitions.add(definition);
    this.sharedResults.set(kinds.join(), definition);
    return definedAs(definition);
  }

  private struct(anchor: string, places: readonly Place[], size: number): Type {
    const fields = places.map(
      (place) => new StructField({ offset: BigInt(place.offset), type: this.typeAt(place) }),
    );
    const id = stableId(this.model, anchor);
    return definedAs(
      this.model.typeDefinitions.add(
        new StructDefinition({ id, origin: "Inferred", size: BigInt(size), fields }),
      ),
    );
  }
}
