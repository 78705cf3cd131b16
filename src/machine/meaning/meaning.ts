// What an instruction does, as discovery asks it. All of it is read from the IR that the lifter's handler builds, so an
// architecture writes each instruction's meaning once.
import type { RegisterSet } from "../../abi/register-set.ts";
import { Op } from "../../ir/opcodes.ts";
import { integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { EffectSink, InstructionSet, MachineInstruction } from "../architecture.ts";
import { Merge, Piece, ZERO } from "../registers/content.ts";
import { effectsOf } from "./effects.ts";
import { MachineExpression } from "./expression.ts";
import { type Hints, InstructionOutcome } from "./outcome.ts";
import { type Effect, layersOf } from "./reads.ts";
import type { Sample } from "./sample.ts";

export interface MachineStore {
  readonly address: MachineExpression;
  readonly size: number;
  readonly value: MachineExpression | undefined;
}

/** One serves all the instructions of a shape, so its methods take the instruction `at` hand. */
export class Meaning {
  readonly movesStack: boolean;
  readonly setsFlags: boolean;
  /** For a branch on the flags, the condition under which it is taken. */
  readonly condition: string | undefined;
  private readonly outcome: InstructionOutcome;
  private readonly sample: Sample;
  private effects: readonly Effect[] | undefined = undefined;
  /** The sample's registers that it changes. */
  private readonly changed: readonly number[];
  private readonly results = new Map<number, Value | undefined>();
  private readonly tests = new Map<string, Value | undefined>();

  /** `instruction` has a `standIn` for each number that its shape leaves open. */
  constructor(architecture: InstructionSet, instruction: MachineInstruction, hints: Hints) {
    const outcome = new InstructionOutcome(architecture, instruction, hints);
    this.outcome = outcome;
    this.sample = outcome.sample;
    this.changed = [...outcome.results.keys()];
    this.movesStack = outcome.movesStack;
    this.setsFlags = outcome.flags !== undefined;
    this.condition =
      instruction.flow === "branch" && outcome.control?.op === Op.Param ? outcome.control.name : undefined;
  }

  /** For a call, jump or return, only what it reads to find its destination. */
  describe(at: MachineInstruction, sink: EffectSink): void {
    if (at.parts !== undefined) {
      for (const [index, part] of at.parts.entries()) {
        if (index > 0) sink.endInstruction();
        this.outcome.architecture.meaningOf(part).describe(part, sink);
      }
      return;
    }
    this.effects ??= effectsOf(this.outcome);
    const { effects } = this;
    for (let index = 0; index < effects.length; index++) effects[index](sink, at);
  }

  /** Whether it may change a register other than the stack pointer. Calls count as changing nothing. */
  writes(at: MachineInstruction, register: number): boolean {
    return this.writtenAs(at, register) !== undefined;
  }

  /** The registers that it `writes`. */
  written(at: MachineInstruction): number[] {
    return this.changed.map((register) => this.sample.register(at, register));
  }

  /** Some registers, together with those that it `writes`. */
  addWrites(at: MachineInstruction, registers: RegisterSet): RegisterSet {
    const { changed, sample } = this;
    let all = registers;
    for (let index = 0; index < changed.length; index++) all = all.with(sample.register(at, changed[index]));
    return all;
  }

  /** The value that it gives the stack pointer, if any. Its `frame` addresses count from that. */
  newStack(at: MachineInstruction): MachineExpression | undefined {
    return this.bind(at, this.outcome.newStack);
  }

  /** What it adds to the stack pointer, after any `newStack`. */
  stackChange(at: MachineInstruction): number {
    return this.sample.number(at, this.outcome.stackChange);
  }

  /** The bytes by which it grows the stack; NaN if unknown. Calls count as neutral. */
  growth(at: MachineInstruction): number {
    return this.outcome.newStack === undefined ? 0 - this.stackChange(at) : Number.NaN;
  }

  /** The bytes of stack in use after it, given those before it; NaN if unknown. Popping the frame pointer ends any frame. */
  depthAfter(at: MachineInstruction, depth: number): number {
    if (!this.movesStack) return depth;
    const after = depth + this.growth(at);
    return Number.isNaN(after) && this.writes(at, this.outcome.architecture.registerFile.framePointer)
      ? 0
      : after;
  }

  /** The low bytes that it writes to a register: a whole word, unless it keeps or fills the rest. */
  resultIn(at: MachineInstruction, register: number): MachineExpression | undefined {
    const own = this.writtenAs(at, register);
    if (own === undefined) return undefined;
    if (!this.results.has(own)) this.results.set(own, this.lowValueOf(own));
    return this.bind(at, this.results.get(own));
  }

  stores(at: MachineInstruction): MachineStore[] {
    return this.outcome.stores.map(({ address, size, value }) => ({
      size,
      address: new MachineExpression(this.outcome, address, at),
      value: this.bind(at, value),
    }));
  }

  /** Where an indirect call or jump goes, or what a branch tests. */
  control(at: MachineInstruction): MachineExpression | undefined {
    return this.bind(at, this.outcome.control);
  }

  /** What a branch on a condition would test, if it came next. No rule turns `x > 127` into a test of the sign. */
  test(at: MachineInstruction, condition: string): MachineExpression | undefined {
    const { flags, builder } = this.outcome;
    if (!this.tests.has(condition))
      this.tests.set(
        condition,
        builder.literally(() => flags?.test(builder, condition)),
      );
    return this.bind(at, this.tests.get(condition));
  }

  private bind(at: MachineInstruction, value: Value | undefined): MachineExpression | undefined {
    return value && new MachineExpression(this.outcome, value, at);
  }

  private writtenAs(at: MachineInstruction, register: number): number | undefined {
    const { changed, sample } = this;
    for (let index = 0; index < changed.length; index++)
      if (sample.register(at, changed[index]) === register) return changed[index];
    return undefined;
  }

  private lowValueOf(register: number): Value | undefined {
    const { results, reader, builder, architecture } = this.outcome;
    const word = integerType(architecture.registerFile.wordSize);
    const content = results.get(register) ?? ZERO;
    if (content instanceof Merge || register >= architecture.registerFile.generalCount)
      return reader.parts(content, 0, word.size)[0];
    const low = layersOf(content).layers.find(({ offset }) => offset === 0);
    if (!(low instanceof Piece)) return undefined;
    const isWidened =
      low === content && low.rest === ZERO && low.value.type.isInteger && low.size < word.size;
    return isWidened ? builder.emit(Op.ZExt, word, [low.value]) : low.value;
  }
}
