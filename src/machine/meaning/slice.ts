// Backward slices over machine code: where the value in a register or in memory comes from.
import type { CallingConvention } from "../../abi/calling-convention.ts";
import { Op } from "../../ir/opcodes.ts";
import { I32 } from "../../ir/types.ts";
import { type InstructionSet, isCall, type MachineInstruction } from "../architecture.ts";
import { baseOf, isSameSum, type MachineExpression, type MachineSum } from "./expression.ts";

/** Instructions that one query may visit. */
const BUDGET = 100_000;
/** The longest chain of copies and sums that is followed. */
const MAX_CHAIN = 8;
const ALL = Number.POSITIVE_INFINITY;

/** The control flow of one function, as far as it is known. */
export interface FlowView {
  /** The instructions that can run just before this one. */
  predecessors(instruction: MachineInstruction): readonly MachineInstruction[];
}

/** A register by its number, or memory by its address. */
export type Location = number | MachineSum;

/** What an instruction writes to a location. Undefined if that is not known, as after a call. */
export type ReachingDefinition = MachineExpression | undefined;

/** Where a value is read from, if it is no more than that. */
export function locationOf(value: MachineExpression): Location | undefined {
  return value.register >= 0 ? value.register : value.source?.sum;
}

export class Slice {
  private budget = BUDGET;

  constructor(
    readonly architecture: InstructionSet,
    private readonly convention: CallingConvention,
    private readonly view: FlowView,
  ) {}

  predecessors(instruction: MachineInstruction): readonly MachineInstruction[] {
    return this.budget-- > 0 ? this.view.predecessors(instruction) : [];
  }

  /** A call writes only its first result: compilers keep other values across calls that they know to leave them alone. */
  writes(at: MachineInstruction, location: Location): boolean {
    const { architecture } = this;
    if (typeof location !== "number") return this.storeTo(at, location) !== undefined;
    if (isCall(at)) return location === this.convention.integerResults[0];
    return architecture.meaningOf(at).writes(at, location);
  }

  definitionBy(at: MachineInstruction, location: Location): ReachingDefinition {
    if (typeof location !== "number") return this.storeTo(at, location)?.value;
    const meaning = this.architecture.meaningOf(at);
    return meaning.movesStack ? undefined : meaning.resultIn(at, location);
  }

  /** For a value that is read from a register or a slot of the stack, what was last written there, nearest first. */
  definitions(value: MachineExpression, limit = ALL): ReachingDefinition[] | undefined {
    const location = locationOf(value);
    if (location === undefined || (typeof location !== "number" && !this.isStackSlot(location)))
      return undefined;
    return this.definitionsIn(location, value.at, limit);
  }

  definitionsIn(location: Location, at: MachineInstruction, limit: number): ReachingDefinition[] {
    const writers = this.nearest(at, limit, (each) => this.writes(each, location));
    return writers.map((writer) => this.definitionBy(writer, location));
  }

  isStackSlot(address: MachineSum): boolean {
    const { stackPointer, framePointer } = this.architecture.registerFile;
    const base = baseOf(address);
    return address.terms.length === 1 && (base === stackPointer || base === framePointer);
  }

  /** The constants that a value can be, nearest first. Other values are left out. */
  constants(value: ReachingDefinition, limit: number, chain = 0): number[] {
    if (value === undefined || value.size < I32.size) return [];
    const constant = value.size === I32.size ? value.unsigned : value.constant;
    if (constant !== undefined) return [constant];
    if (value.op === Op.ZExt) return this.constants(value.operand(0), limit, chain);
    const definitions = chain < MAX_CHAIN ? this.definitions(value, limit) : undefined;
    return [...new Set(definitions?.flatMap((each) => this.constants(each, limit, chain + 1)))];
  }

  /** The one constant that a register holds before `at`, on every path and across no call that may change it. */
  soleConstant(register: number, at: MachineInstruction): number | undefined {
    let isOpen = this.predecessors(at).length === 0;
    const writers = this.nearest(at, ALL, (each) => {
      if (isCall(each) ? this.convention.callerSaved.has(register) : this.writes(each, register)) return true;
      isOpen ||= this.predecessors(each).length === 0;
      return false;
    });
    const { wordSize } = this.architecture.registerFile;
    const definitions = writers.map((writer) => this.definitionBy(writer, register));
    const values = new Set(definitions.map((each) => (each?.size === wordSize ? each.constant : undefined)));
    return isOpen || values.size !== 1 ? undefined : [...values][0];
  }

  /** A push is none, as its address counts from another stack pointer than those that follow. */
  private storeTo(at: MachineInstruction, address: MachineSum) {
    const meaning = this.architecture.meaningOf(at);
    return meaning.movesStack
      ? undefined
      : meaning.stores(at).find((store) => isSameSum(store.address.sum, address));
  }

  /** Searches backwards, breadth first, and stops each path at its first match. */
  private nearest(
    at: MachineInstruction,
    limit: number,
    matches: (each: MachineInstruction) => boolean,
  ): MachineInstruction[] {
    const found: MachineInstruction[] = [];
    const seen = new Set(this.predecessors(at));
    for (const instruction of seen) {
      if (!matches(instruction)) for (const earlier of this.predecessors(instruction)) seen.add(earlier);
      else if (found.push(instruction) >= limit) break;
    }
    return found;
  }
}
