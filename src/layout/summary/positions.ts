// Numbers the places of arguments, so that callers, callees and prototypes agree on which is which.

import type { CABIFunctionDefinition, Type } from "../../../generated/typescript/model.ts";
import { Alignments } from "../../abi/alignment.ts";
import { type CallingConvention, separateResultPointer } from "../../abi/calling-convention.ts";
import { alternativesTo, conventionOf, placesOf } from "../../abi/conventions.ts";
import { type Place, parsePlace } from "../../abi/place.ts";
import { type ArgumentPosition, argumentPosition } from "../../abi/positions.ts";
import type { Program } from "../../machine/program.ts";

export const RESULT_POSITION = -1;
/** Integer registers count from 0, then stack words follow. Vector registers count from here. */
export const FIRST_VECTOR_POSITION = 1 << 16;
/** For the address of a result, where that has a register of its own. */
export const RESULT_POINTER_POSITION = FIRST_VECTOR_POSITION - 1;
/** For a register that holds no argument in C. */
export const NO_POSITION = 1 << 17;

/** The positions of each further convention start at a multiple of this, with the two kinds in turn. */
const CONVENTION_STRIDE = 1 << 13;

export class Positions {
  private readonly labels = new Map<CallingConvention, Map<string, number>>();

  constructor(
    readonly usual: CallingConvention,
    private readonly alignments: Alignments,
  ) {}

  private static make(program: Program): Positions {
    return new Positions(program.platform.convention, new Alignments(program.platform.dataModel));
  }

  static of(program: Program): Positions {
    return program.singleton(Positions.make);
  }

  /** `owner` is the signature or the call that has the place. */
  ofLabel(label: string, owner: { readonly abi?: string | undefined }): number {
    const convention = conventionOf(owner, this.usual);
    const known = this.labels.get(convention) ?? new Map<string, number>();
    let position = known.get(label);
    if (position === undefined) {
      const place = parsePlace(label);
      position = place ? this.ofPlace(place, convention) : NO_POSITION;
      this.labels.set(convention, known.set(label, position));
    }
    return position;
  }

  /** The position of each argument. One that is split over several places has none. */
  ofArguments(prototype: CABIFunctionDefinition): number[] {
    const convention = conventionOf(prototype, this.usual);
    const assignment = placesOf(prototype, convention, this.alignments);
    return prototype.arguments.map((_, index) => {
      const parts = assignment?.arguments[index];
      return parts?.length === 1 ? this.ofPlace(parts[0].place, convention) : NO_POSITION;
    });
  }

  /** The position of one argument. With no prototype, arguments are taken to be integers. */
  ofArgument(type: Type | undefined, index: number): number {
    const prototype = type?.resolved();
    return (
      (prototype?.kind === "CABIFunctionDefinition" ? this.ofArguments(prototype).at(index) : undefined) ??
      index
    );
  }

  /** The types of the result and of the arguments, by position. */
  typesOf(prototype: CABIFunctionDefinition): Map<number, Type | undefined> {
    const types = new Map([[RESULT_POSITION, prototype.returnType]]);
    for (const [index, position] of this.ofArguments(prototype).entries())
      if (position !== NO_POSITION) types.set(position, prototype.arguments.at(index)?.type);
    return types;
  }

  /** Whether a call passes the address of its result. */
  returnsInMemory(prototype: CABIFunctionDefinition): boolean {
    return (
      placesOf(prototype, conventionOf(prototype, this.usual), this.alignments)?.resultPointer !== undefined
    );
  }

  /** What an argument's position stands for. */
  describe(position: number): ArgumentPosition & { readonly convention: CallingConvention } {
    const other = alternativesTo(this.usual)[Math.floor(position / CONVENTION_STRIDE) - 1];
    if (other !== undefined)
      return { convention: other, isVector: position % 2 === 1, index: (position % CONVENTION_STRIDE) >> 1 };
    const isVector = position >= FIRST_VECTOR_POSITION;
    return {
      convention: this.usual,
      isVector,
      index: position - (isVector ? FIRST_VECTOR_POSITION : 0),
    };
  }

  private ofPlace(place: Place, convention: CallingConvention): number {
    if (place.register !== undefined && place.register === separateResultPointer(convention))
      return RESULT_POINTER_POSITION;
    const { isVector, index } = argumentPosition(convention, place);
    if (index < 0 || 2 * index >= CONVENTION_STRIDE) return NO_POSITION;
    if (convention === this.usual) return isVector ? FIRST_VECTOR_POSITION + index : index;
    return (
      (alternativesTo(this.usual).indexOf(convention) + 1) * CONVENTION_STRIDE + 2 * index + Number(isVector)
    );
  }
}
