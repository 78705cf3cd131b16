// Tells an instruction's outcome in the coarser terms of `EffectSink`, once for each shape.
import { Op } from "../../ir/opcodes.ts";
import { BOOL, I32, I128 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isOnFloatStack, NO_REGISTER } from "../register-file.ts";
import { Blank, type Content, Merge, Piece } from "../registers/content.ts";
import { baseOf, MachineExpression } from "./expression.ts";
import type { InstructionOutcome, MemoryEffect } from "./outcome.ts";
import { type Effect, isConstant, layersOf, Reads } from "./reads.ts";
import { vectorEffect } from "./vector-effects.ts";

export function effectsOf(outcome: InstructionOutcome): Effect[] {
  return new EffectWriter(outcome).write();
}

class EffectWriter {
  private readonly effects: Effect[] = [];
  private readonly reads: Reads;
  /** Those that are followed, and that no effect tells of yet. */
  private readonly results: Map<number, Content>;
  private loads: MemoryEffect[];
  private readonly stores: MemoryEffect[];

  constructor(private readonly outcome: InstructionOutcome) {
    const { registerCount } = outcome.architecture.registerFile;
    this.reads = new Reads(outcome);
    this.results = new Map([...outcome.results].filter(([register]) => register < registerCount));
    this.loads = this.joined(outcome.loads);
    this.stores = this.joined(outcome.stores);
  }

  write(): Effect[] {
    const { outcome, effects, reads, results } = this;
    const { sample, control } = outcome;
    const { registerCount } = outcome.architecture.registerFile;
    this.ignoreAbsorbed();
    this.describeOthers();
    const stackEffects = this.describeStack();
    for (const access of this.loads) this.describeAccess(access, false);
    for (const access of this.stores) this.describeAccess(access, true);
    effects.push(...stackEffects);
    this.describeFloatStack();
    const through = control === undefined ? NO_REGISTER : this.parse(control).register;
    if (through >= 0) effects.push((sink, at) => sink.callThrough(sample.register(at, through)));
    // Of a register that is not followed, only what it is made from matters.
    for (const [register, content] of outcome.results)
      if (register >= registerCount) this.resultEffect(register, content);
    for (const [register, content] of results) effects.push(this.resultEffect(register, content));
    if (outcome.flags !== undefined) {
      const main = [...results.keys()].find((each) => !outcome.hints.byProducts?.has(each)) ?? NO_REGISTER;
      effects.push((sink, at) => sink.writeFlags(sample.register(at, main)));
    }
    return [...reads.effects(), ...effects];
  }

  private parse(value: Value): MachineExpression {
    return new MachineExpression(this.outcome, value);
  }

  /** `or eax, -1` and its like load a constant, whatever they read. */
  private ignoreAbsorbed(): void {
    const { results, inputs, stores, loads, isOpaque } = this.outcome;
    const isAbsorbing =
      results.size + stores.length > 0 &&
      [...results.values()].every(isConstant) &&
      stores.every(({ value }) => value?.op === Op.Const);
    if (!isAbsorbing || isOpaque) return;
    const needed = [...stores, ...loads].flatMap(({ address }) => this.reads.leavesOf(address));
    for (const input of inputs.keys()) if (!needed.includes(input)) this.reads.excuse(input);
    this.loads = [];
  }

  private describeOthers(): void {
    const { sample, others } = this.outcome;
    for (const { op, operands, imm, name } of others)
      if (op === Op.MemCopy) {
        const [target, , count] = operands.map((operand) => this.parse(operand).register);
        this.effects.push((sink, at) =>
          sink.copyBlock(sample.register(at, target), sample.register(at, count), imm),
        );
      } else if (name === "syscall") {
        for (const operand of operands) this.reads.excuse(operand);
        this.effects.push((sink) => sink.systemCall());
      }
  }

  /** Stores that fill new room on the stack are pushes, and loads that empty it are pops. */
  private describeStack(): Effect[] {
    const { outcome, results } = this;
    const { sample, newStack, architecture } = outcome;
    const { stackPointer, wordSize } = architecture.registerFile;
    const effects: Effect[] = [];
    const move = (base: number, offset: number) =>
      effects.push((sink, at) =>
        sink.offset(stackPointer, sample.register(at, base), sample.number(at, offset)),
      );
    if (newStack !== undefined) {
      const { sum } = this.parse(newStack);
      if (sum.terms.length === 1 && baseOf(sum) >= 0) move(baseOf(sum), sum.offset);
      else effects.push((sink) => sink.define(stackPointer, wordSize));
    }
    const wordAt = (accesses: MemoryEffect[], offset: number) => {
      const index = accesses.findIndex(
        ({ address, size }) => address.op === Op.Frame && address.imm === offset && size === wordSize,
      );
      return index < 0 ? undefined : accesses.splice(index, 1)[0];
    };
    let moved = 0;
    for (; moved > outcome.stackChange; moved -= wordSize) {
      const store = wordAt(this.stores, moved - wordSize);
      if (store === undefined) break;
      const register = this.reads.takeRegister(store.value);
      effects.push((sink, at) => sink.push(sample.register(at, register)));
    }
    for (; moved < outcome.stackChange; moved += wordSize) {
      const load = wordAt(this.loads, moved);
      if (load === undefined) break;
      const holdsIt = (content: Content) =>
        content instanceof Piece && content.value.operands[0] === load.address;
      const register = [...results].find(([, content]) => holdsIt(content))?.[0] ?? NO_REGISTER;
      results.delete(register);
      effects.push((sink, at) => sink.pop(sample.register(at, register)));
    }
    if (moved !== outcome.stackChange) move(stackPointer, outcome.stackChange - moved);
    return effects;
  }

  /** The IR loads lanes beside their vector, and moves a wide vector in parts. Each is one access. */
  private joined(accesses: readonly MemoryEffect[]): MemoryEffect[] {
    if (accesses[0]?.size !== I128.size && accesses.at(-1)?.size !== I128.size) return [...accesses];
    const parts = accesses.filter(({ size }) => size === I128.size);
    const registers = new Set(parts.map(({ value }) => value && this.parse(value).register));
    return registers.size > 1 ? parts : [{ ...parts[0], size: parts.length * I128.size }];
  }

  private describeAccess({ address, size, value }: MemoryEffect, isStore: boolean): void {
    const { sample } = this.outcome;
    const base = this.plainBaseOf(address);
    if (base === NO_REGISTER) return;
    const { offset } = this.parse(address).sum;
    if (!isStore) {
      this.effects.push((sink, at) => sink.load(sample.register(at, base), sample.number(at, offset), size));
      return;
    }
    const source = this.reads.takeRegister(value);
    const constant = value?.op === Op.Const && value.type.isInteger ? value.imm : undefined;
    this.effects.push((sink, at) =>
      sink.store(
        sample.register(at, base),
        sample.number(at, offset),
        size,
        sample.register(at, source),
        constant && sample.number(at, constant),
      ),
    );
  }

  /** The base of an address that adds only a constant to it. Of one that adds more, this tells the sink. */
  private plainBaseOf(address: Value): number {
    const { sample } = this.outcome;
    const { sum } = this.parse(address);
    const [base, offset] = [baseOf(sum), sum.offset];
    if (base === NO_REGISTER || sum.terms.length === 1) return base;
    this.effects.push((sink, at) => sink.index(sample.register(at, base), sample.number(at, offset)));
    return NO_REGISTER;
  }

  private describeFloatStack(): void {
    const { architecture, inputs, results, floatChange } = this.outcome;
    const { registerFile } = architecture;
    if (registerFile.floatStack === undefined) return;
    const { first, count } = registerFile.floatStack;
    // The stack starts out empty, so its top is the last register, and what is pushed goes to the first.
    const depths = [...[...inputs.values()].map(({ register }) => register), ...results.keys()]
      .filter((register) => isOnFloatStack(registerFile, register) && register >= first + floatChange)
      .map((register) => first + count - register);
    // An instruction that saves the whole unit needs nothing.
    const needed = new Set(depths).size === count ? 0 : Math.max(0, -floatChange, ...depths);
    if (needed > 0 || floatChange !== 0) this.effects.push((sink) => sink.floatStack(needed, floatChange));
  }

  private resultEffect(register: number, content: Content): Effect {
    const { outcome, reads } = this;
    const { sample, hints, architecture } = outcome;
    const { generalCount, wordSize } = architecture.registerFile;
    const operand = sample.instruction.operands.find(
      (each) => each.kind === "register" && each.register === register,
    );
    if (register >= generalCount)
      return vectorEffect(outcome, reads, register, content, operand?.size ?? I128.size);
    const write =
      (method: "define" | "defineInPassing" | "merge", size: number): Effect =>
      (sink, at) =>
        sink[method](sample.register(at, register), size);
    if (content instanceof Blank || hints.leavesNothing)
      return (sink, at) => sink.spoil(sample.register(at, register));
    const isByProduct = hints.byProducts?.has(register);
    const define = isByProduct ? "defineInPassing" : "define";
    if (content instanceof Merge) {
      const source = content.register;
      if (isByProduct) reads.add(source, wordSize);
      return isByProduct
        ? write(define, wordSize)
        : (sink, at) => sink.offset(sample.register(at, register), sample.register(at, source), 0);
    }
    const { layers, base } = layersOf(content);
    const { value, offset } = content as Piece;
    if (base instanceof Merge) {
      if (!layers.some((layer) => layer.offset === 0)) reads.add(register, offset);
      const isFlag = value.op === Op.ZExt && value.operands[0].type === BOOL;
      if (offset === 0 && isFlag) return (sink, at) => sink.setFlag(sample.register(at, register));
      if (offset === 0 && value.op === Op.Const && register === hints.countRegister)
        return this.constantEffect(register, value.type.size, value.imm);
      return write("merge", Math.max(...layers.map((layer) => layer.offset + layer.size)));
    }
    const size = Math.max(value.type.size, operand?.size ?? 0);
    return (isByProduct ? undefined : this.knownValueEffect(register, size, value)) ?? write(define, size);
  }

  private constantEffect(register: number, size: number, constant: number): Effect {
    const { sample } = this.outcome;
    return (sink, at) => sink.constant(sample.register(at, register), size, sample.number(at, constant));
  }

  /** For a value that has an identity beyond being computed. */
  private knownValueEffect(register: number, size: number, value: Value): Effect | undefined {
    const { sample, architecture, flags } = this.outcome;
    const { generalCount, wordSize } = architecture.registerFile;
    const { constant, source, sum } = this.parse(value);
    // A register that cancels itself out says nothing of the width of its zero.
    if (constant === 0 && flags !== undefined) return this.constantEffect(register, I32.size, 0);
    if (constant !== undefined) return this.constantEffect(register, size, constant);
    if (source?.op === Op.Global && value.type.size === wordSize)
      return (sink, at) => sink.fetch(sample.register(at, register), sample.number(at, source.value.imm));
    // What sets the flags is arithmetic, even on an address.
    if (flags !== undefined || value.type.size < size) return undefined;
    const choices =
      value.op === Op.Select ? [value.operands[2], value.operands[1]] : size < wordSize ? [value] : [];
    const copied = choices.map((choice) => this.parse(choice).register);
    const [first, second = NO_REGISTER] = copied;
    if (copied.length > 0 && copied.every((each) => each >= 0 && each < generalCount))
      return (sink, at) =>
        sink.combine(
          sample.register(at, register),
          size,
          sample.register(at, first),
          sample.register(at, second),
        );
    const base = this.plainBaseOf(value);
    if (base === NO_REGISTER || base >= generalCount || size < wordSize) return undefined;
    this.reads.excuse(sum.terms[0].value.value);
    return (sink, at) =>
      sink.offset(
        sample.register(at, register),
        sample.register(at, base),
        sample.number(at, sum.offset),
        this.outcome.hints.isOnlyBase,
      );
  }
}
