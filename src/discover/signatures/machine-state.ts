// Follows the effects of instructions on the registers and the stack, and records them in the value graph.

import { type CallingConvention, returnAddressSize } from "../../abi/calling-convention.ts";
import { PART_SIZE } from "../../abi/place.ts";
import type { RegisterSet } from "../../abi/register-set.ts";
import type { Image } from "../../binary/image.ts";
import type { EffectSink } from "../../machine/architecture.ts";
import type { Address } from "../../support/address.ts";
import type { CallGraph } from "./call-graph.ts";
import { type Outgoing, PRESENT, type SignatureSite } from "./contract.ts";
import { type FrameUse, MAX_STACK_ARGUMENT_BYTES } from "./frame-use.ts";
import type { Slots } from "./slots.ts";
import {
  ANONYMOUS,
  ENTRY_COUNT,
  GARBAGE,
  Kind,
  SAVED,
  type ValueGraph,
  type ValueId,
} from "./value-graph.ts";

/** Where the stack pointer is put when it moves by an unknown amount: far from any known offset. */
export const UNKNOWN_DEPTH = -(1 << 28);
/** Stores further than this above the stack pointer are not taken for arguments. */
const MAX_OUTGOING_OFFSET = 512;
/** `va_start` stores no larger number. */
const MAX_SAVE_OFFSET = 176;

/** How many calls back the search for a destroyed value goes. */
const MAX_KEEPING_CALLS = 16;

const NO_COPY = -1;

/** What is not in registers, at some point of the code. */
export class StackState {
  /** The stack pointer's offset from its value on entry. */
  pointer = 0;
  /** Whether the stack holds only saved registers. */
  isInPrologue = true;
  /** What was put on the stack since the last call, latest first. */
  outgoing: Outgoing | undefined = undefined;
  floatDepth = 0;
  /** The last call, while its results may still be on the floating-point stack unseen. */
  lastCall: SignatureSite | undefined = undefined;
  /** How many such results have been seen. */
  floatResults = 0;

  copy(): StackState {
    const copy = new StackState();
    copy.pointer = this.pointer;
    copy.isInPrologue = this.isInPrologue;
    copy.outgoing = this.outgoing;
    copy.floatDepth = this.floatDepth;
    copy.lastCall = this.lastCall;
    copy.floatResults = this.floatResults;
    return copy;
  }
}

export class MachineState implements EffectSink {
  readonly registers: Int32Array;
  stack = new StackState();
  /** The value computed along with the flags. */
  flagsValue: ValueId = GARBAGE;
  /** Where the current call goes, if that is in a register. */
  destination: ValueId = GARBAGE;
  /** What was last pushed at each offset. A push reads its register only if the word is then used. */
  private readonly pushed = new Map<number, ValueId>();
  /** The register that this instruction copies another to, and that of the one before. */
  private copied = NO_COPY;
  private copiedBefore = NO_COPY;
  /** The entry values that those copies take, which do not yet count as read. */
  private source: ValueId = GARBAGE;
  private sourceBefore: ValueId = GARBAGE;
  /** An entry value that this instruction is the first to read. */
  private firstRead: ValueId = GARBAGE;
  /** The address of the last load. */
  private loadedBase: ValueId = GARBAGE;
  private loadedOffset = 0;
  /** Whether that load is the current instruction's. */
  loadsNow = false;
  private readonly convention: CallingConvention;
  private readonly graph: ValueGraph;
  /** Receives values that may be needed, with no firm evidence that they are. */
  private readonly doubtful: ValueId[];
  private readonly passable: RegisterSet;
  private readonly keptByOthers: RegisterSet;

  constructor(
    program: CallGraph,
    private readonly slots: Slots,
    private readonly frame: FrameUse,
  ) {
    this.graph = program.graph;
    this.doubtful = program.doubtful;
    this.passable = program.passable;
    this.keptByOthers = program.keptByOthers;
    this.convention = slots.convention;
    this.registers = new Int32Array(slots.convention.registerCount);
  }

  /**
   * A copy reads an argument unless the next instruction replaces it. Unoptimised gcc builds a pair by moving one
   * that is half set: in `mov rdi, r9; mov rdi, rax`, r9 holds nothing.
   */
  endInstruction(): void {
    if (this.sourceBefore !== GARBAGE && this.copied !== this.copiedBefore)
      this.graph.use(this.sourceBefore, this.convention.wordSize);
    this.copiedBefore = this.copied;
    this.sourceBefore = this.source;
    this.copied = NO_COPY;
    this.source = GARBAGE;
    this.firstRead = GARBAGE;
  }

  read(register: number, size: number): void {
    const value = this.registers[register];
    if (value === ENTRY_COUNT && size <= 4) this.frame.readsVectorCount = true;
    if (value === GARBAGE && size > 1) this.noteLostValue(register);
    if (this.graph.kinds[value] === Kind.entry && this.graph.demands[value] === 0) this.firstRead = value;
    this.graph.use(value, size);
  }

  overwrite(register: number): void {
    const { graph } = this;
    const [value, source] = [this.registers[register], graph.firsts[this.registers[register]]];
    const cleared = graph.kinds[value] === Kind.kept ? source : value;
    if (graph.kinds[cleared] === Kind.defined) graph.use(cleared, PRESENT);
  }

  define(register: number, size: number): void {
    if (this.firstRead !== GARBAGE && this.registers[register] === this.firstRead)
      this.frame.reworkedSlots |= 1 << this.graph.firsts[this.firstRead];
    this.set(register, this.isPassable(register) ? this.graph.add(Kind.defined, size, 0, 0) : ANONYMOUS);
  }

  defineInPassing(register: number, size: number): void {
    this.define(register, size);
    this.graph.use(this.registers[register], PRESENT);
  }

  constant(register: number, size: number, value: number): void {
    const upper = size < 4 ? this.registers[register] : GARBAGE;
    if ((value | 0) === value) this.set(register, this.graph.add(Kind.constant, size, value, upper));
    else this.set(register, this.graph.addWide(Kind.defined, size, value));
  }

  combine(register: number, size: number, first: number, second: number): void {
    if (this.registers[first] === GARBAGE) this.noteLostValue(first);
    if (this.registers[second] === GARBAGE) this.noteLostValue(second);
    const kind = this.convention.vectors.has(register) ? Kind.lanes : Kind.copy;
    this.set(
      register,
      this.graph.add(kind, size, this.registers[first], this.registers[second < 0 ? first : second]),
    );
  }

  computeLanes(register: number, size: number, first: number, second: number): void {
    this.combine(register, size, first, second);
    this.graph.kinds[this.registers[register]] = Kind.packed;
  }

  interleave(register: number, first: number, second: number): void {
    const { registers } = this;
    this.set(
      register,
      this.graph.add(Kind.interleaved, 8, registers[first], registers[second < 0 ? first : second]),
    );
  }

  merge(register: number, size: number, upper = register): void {
    this.set(register, this.graph.add(Kind.merged, size, this.registers[upper], 0));
  }

  setFlag(register: number): void {
    const kind = this.graph.kinds[this.registers[register]];
    const isPrepared = kind === Kind.constant || kind === Kind.join;
    if (isPrepared) this.graph.use(this.registers[register], PRESENT);
    this.define(register, isPrepared ? 4 : 1);
  }

  fetch(register: number, address: number): void {
    if (this.convention.vectors.has(register)) this.define(register, this.convention.wordSize);
    else this.set(register, this.graph.addWide(Kind.fetched, this.convention.wordSize, address));
  }

  callThrough(register: number): void {
    this.destination = this.registers[register];
  }

  /** The global that holds the destination of the current call, where a register has that or the global's address. */
  calledPointer(image: Image): Address | undefined {
    const { graph, destination, loadedBase } = this;
    if (destination !== GARBAGE || !this.loadsNow) return graph.placeOf(destination);
    const slot = graph.placeOf(loadedBase);
    const pointer = slot === undefined ? undefined : image.constantPointerAt(slot);
    const base = pointer?.importName === undefined ? (pointer?.address ?? graph.numberIn(loadedBase)) : slot;
    return base === undefined ? undefined : base + this.loadedOffset;
  }

  spoil(register: number): void {
    this.set(register, GARBAGE);
  }

  offset(register: number, base: number, offset: number, isOnlyBase = false): void {
    const { graph, convention } = this;
    const place = this.frameOffset(base) + offset;
    const isCopy = offset === 0 && register !== base && register !== convention.stackPointer;
    if (isCopy) this.copied = register;
    if (isCopy && graph.kinds[this.registers[base]] === Kind.entry) this.source = this.registers[base];
    else this.read(base, convention.wordSize);
    if (register === convention.stackPointer) {
      this.stack.pointer = Number.isNaN(place) ? UNKNOWN_DEPTH : place;
      // The size that was handed to a stack probe stays behind, and is no result.
      const probed = this.registers[convention.integerResults[0]];
      if (
        this.stack.lastCall === undefined &&
        graph.kinds[probed] === Kind.constant &&
        offset < 0 &&
        graph.firsts[probed] === -offset
      )
        graph.use(probed, PRESENT);
      this.stack.isInPrologue = false;
    } else if (!Number.isNaN(place)) {
      const isAtSave = register === convention.framePointer && this.frame.saves.get(register) === place;
      const isFrameSetUp = isAtSave || (register === convention.framePointer && this.stack.isInPrologue);
      if (!isFrameSetUp && !isOnlyBase) this.takeAddress(place);
      if (base === convention.stackPointer && offset === 0 && !isAtSave) this.frame.tops.add(place);
      this.registers[register] = graph.add(Kind.frame, convention.wordSize, place, 0);
    } else if (offset === 0) this.combine(register, convention.wordSize, base, -1);
    else this.define(register, convention.wordSize);
  }

  index(base: number, offset: number): void {
    const place = this.frameOffset(base) + offset;
    if (!Number.isNaN(place)) this.takeAddress(place);
  }

  load(base: number, offset: number, size: number): void {
    const place = this.frameOffset(base) + offset;
    this.loadedBase = this.registers[base];
    this.loadedOffset = offset;
    this.loadsNow = true;
    if (Number.isNaN(place)) return;
    if (this.convention.go !== undefined) this.noteGoLoad(place, size);
    this.frame.incomingWords |= this.callersWord(place) & ~this.frame.storedWords;
    if (size > (this.frame.loads.get(place) ?? 0)) this.frame.loads.set(place, size);
    this.graph.use(this.pushed.get(place) ?? GARBAGE, size);
  }

  store(base: number, offset: number, size: number, source: number, constant: number | undefined): void {
    const { graph, frame, stack } = this;
    const value = source < 0 ? ANONYMOUS : this.registers[source];
    graph.use(value, size);
    if (value === GARBAGE) this.noteLostValue(source);
    const place = this.frameOffset(base) + offset;
    if (Number.isNaN(place)) {
      frame.writesBack ||=
        source >= 0 && this.registers[base] === this.loadedBase && offset === this.loadedOffset;
      return;
    }
    if (this.convention.go !== undefined) {
      // A wide store counts for each of its words.
      const step = Math.min(size, this.convention.wordSize);
      for (let at = place; step > 0 && at < place + Math.min(size, MAX_STACK_ARGUMENT_BYTES); at += step)
        frame.stores.set(at, Math.max(step, frame.stores.get(at) ?? 0));
    } else if (this.isSave(source, value)) {
      frame.noteSave(source, place, size);
      return;
    }
    if (graph.kinds[value] === Kind.frame) frame.storedAddresses.add(graph.firsts[value]);
    frame.storedWords |= this.callersWord(place);
    if (size >= PART_SIZE && this.isAsOnEntry(source, value)) frame.saved = frame.saved.with(source);
    if (source === this.convention.stackPointer) this.takeAddress(stack.pointer);
    frame.storesEnd = Math.max(frame.storesEnd, place + size);
    if (graph.kinds[value] === Kind.entry) {
      frame.spills.set(place, graph.firsts[value]);
      if (size >= PART_SIZE) frame.wholeSpills.add(place);
    } else if (constant !== undefined) this.noteConstant(place, constant);
    else if (graph.kinds[value] === Kind.defined && graph.seconds[value] !== 0) {
      this.noteConstant(place, graph.firsts[value]);
      this.noteConstant(place + 4, graph.seconds[value]);
    }
    this.pushed.delete(place);
    const { stackPointer, framePointer } = this.convention;
    // Unoptimised code may spill the pointer through which it fills in the arguments.
    if (
      graph.kinds[value] === Kind.frame &&
      graph.firsts[value] === stack.pointer &&
      frame.tops.has(stack.pointer)
    )
      stack.outgoing = {
        offset: stack.pointer,
        size: 0,
        value: ANONYMOUS,
        how: "filled",
        earlier: stack.outgoing,
      };
    const isFromTop =
      base === stackPointer || (base !== framePointer && this.frameOffset(base) === stack.pointer);
    // With a link register, gcc fills each struct among the arguments through an address of its own.
    const isFromWithin = base !== framePointer && this.convention.linkRegister !== undefined;
    const distance = place - stack.pointer;
    if ((isFromTop || isFromWithin) && distance >= 0 && distance < MAX_OUTGOING_OFFSET)
      stack.outgoing = {
        offset: place,
        size,
        value,
        how: base === stackPointer ? "stored" : "copied",
        earlier: stack.outgoing,
      };
  }

  copyBlock(destination: number, count: number, elementSize: number): void {
    const { graph, registers } = this;
    const size =
      graph.kinds[registers[count]] === Kind.constant ? graph.firsts[registers[count]] * elementSize : 0;
    if (size > 0) this.store(destination, 0, size, -1, undefined);
    const { stack } = this;
    const offset = this.frameOffset(destination);
    if (offset >= stack.pointer && (size === 0 || stack.outgoing?.offset !== offset))
      stack.outgoing = {
        offset,
        size: size || elementSize,
        value: ANONYMOUS,
        how: size > 0 ? "copied" : "filled",
        earlier: stack.outgoing,
      };
  }

  push(register: number): void {
    const { stack, convention, graph } = this;
    const { wordSize } = convention;
    if (register === convention.stackPointer) this.takeAddress(stack.pointer);
    const value = register < 0 ? ANONYMOUS : this.registers[register];
    stack.pointer -= wordSize;
    this.pushed.set(stack.pointer, value);
    if (value === SAVED && stack.isInPrologue) {
      this.frame.savesStart = Math.min(this.frame.savesStart, stack.pointer);
      return;
    }
    const isAligned = (stack.pointer - returnAddressSize(convention)) % convention.stackAlignment === 0;
    const onlyAligns = stack.isInPrologue && isAligned && register >= 0;
    stack.isInPrologue = false;
    const kind = graph.kinds[value];
    if (
      kind !== Kind.entry &&
      kind !== Kind.result &&
      kind !== Kind.join &&
      kind !== Kind.kept &&
      !onlyAligns
    )
      graph.use(value, PRESENT);
    if (!onlyAligns)
      stack.outgoing = {
        offset: stack.pointer,
        size: wordSize,
        value,
        how: "pushed",
        earlier: stack.outgoing,
      };
  }

  pop(register: number): void {
    const { stack, graph, convention } = this;
    const value = this.pushed.get(stack.pointer) ?? ANONYMOUS;
    const isJustPushed = stack.outgoing?.offset === stack.pointer && stack.outgoing.how === "pushed";
    if (isJustPushed) stack.outgoing = stack.outgoing?.earlier;
    stack.pointer += convention.wordSize;
    if (register < 0) return;
    const isRestored = value !== GARBAGE && this.isAsOnEntry(register, value);
    if (isRestored) this.frame.saved = this.frame.saved.with(register);
    if (!isJustPushed || isRestored)
      this.set(register, value === SAVED ? SAVED : graph.add(Kind.popped, 0, value, 0));
    else {
      graph.use(value, convention.wordSize);
      this.set(register, graph.add(Kind.copy, convention.wordSize, value, value));
    }
  }

  readFlags(): void {
    this.graph.use(this.flagsValue, PRESENT);
  }

  writeFlags(register: number): void {
    this.flagsValue = register < 0 ? GARBAGE : this.registers[register];
  }

  /** The kernel reads the registers up to the last that was set for it, and perhaps those after. */
  systemCall(): void {
    const { graph, convention } = this;
    this.read(convention.systemCallNumber, convention.wordSize);
    const values = convention.systemCallArguments.map((register) => this.registers[register]);
    const last = values.findLastIndex((value) => graph.isSetAndUnused(value));
    for (const [index, value] of values.entries()) {
      const isChain = graph.kinds[value] === Kind.entry && graph.firsts[value] === this.slots.chain;
      if (value === GARBAGE || isChain) break;
      if (index <= last) graph.use(value, convention.wordSize);
      else this.doubtful.push(value);
    }
  }

  floatStack(needed: number, change: number): void {
    const { stack } = this;
    if (needed > stack.floatDepth && stack.lastCall !== undefined) {
      const { callee } = stack.lastCall;
      stack.floatResults = Math.min(
        stack.floatResults + needed - stack.floatDepth,
        this.convention.floatStackResults.length,
      );
      callee.floatStackResults = Math.max(callee.floatStackResults, stack.floatResults);
    }
    stack.floatDepth = Math.max(stack.floatDepth, needed) + change;
  }

  private set(register: number, value: ValueId): void {
    if (register !== this.convention.stackPointer) this.registers[register] = value;
    else {
      this.stack.pointer = UNKNOWN_DEPTH;
      this.stack.isInPrologue = false;
    }
  }

  /** Go's results may come back on the stack, so a read may be of what the caller or the last callee has left. */
  private noteGoLoad(place: number, size: number): void {
    const { frame, stack } = this;
    const isStored = frame.stores.has(place) || frame.stores.has(place & -this.convention.wordSize);
    if (place > 0 && !isStored) frame.incoming.set(place, Math.max(size, frame.incoming.get(place) ?? 0));
    const call = stack.lastCall;
    if (call === undefined || call.callee.routine !== undefined) return;
    for (let entry = stack.outgoing; entry !== undefined; entry = entry.earlier)
      if (place >= entry.offset && place < entry.offset + entry.size) return;
    call.readBack ??= new Map();
    call.readBack.set(place, Math.max(size, call.readBack.get(place) ?? 0));
  }

  /** A machine with a link register has no push: the first store of what the caller left in a register saves it. */
  private isSave(register: number, value: ValueId): boolean {
    return value === SAVED && this.convention.linkRegister !== undefined && !this.frame.saves.has(register);
  }

  /** Whether a register that only some conventions keep has the value that the caller left there. */
  private isAsOnEntry(register: number, value: ValueId): boolean {
    if (!this.keptByOthers.has(register)) return false;
    if (value === GARBAGE) return this.stack.lastCall === undefined;
    const { kinds, firsts } = this.graph;
    return (
      value === SAVED || (kinds[value] === Kind.entry && this.slots.arguments[firsts[value]] === register)
    );
  }

  /** A read of what the last calls have destroyed shows that their convention keeps the register. */
  private noteLostValue(register: number): void {
    if (!this.keptByOthers.has(register)) return;
    const calls: SignatureSite[] = [];
    for (let site = this.stack.lastCall; site && calls.length < MAX_KEEPING_CALLS; site = site.previous) {
      calls.push(site);
      if (!site.destroyed.has(register)) continue;
      for (const call of calls) call.isKeepingReliedOn = true;
      return;
    }
  }

  /** The bit for a place among the first words of the caller's stack, or 0. */
  private callersWord(place: number): number {
    const word = Math.floor((place - returnAddressSize(this.convention)) / this.convention.wordSize);
    return word >= 0 && word < 31 ? 1 << word : 0;
  }

  private isPassable(register: number): boolean {
    return this.passable.has(register);
  }

  /** NaN if the register does not point into the frame. */
  private frameOffset(register: number): number {
    if (register === this.convention.stackPointer) return this.stack.pointer;
    const value = this.registers[register];
    return this.graph.kinds[value] === Kind.frame ? this.graph.firsts[value] : Number.NaN;
  }

  private takeAddress(place: number): void {
    this.frame.taken.add(place);
    this.doubtful.push(this.pushed.get(place) ?? GARBAGE);
  }

  private noteConstant(place: number, constant: number): void {
    if (constant >= 0 && constant <= MAX_SAVE_OFFSET && constant % 8 === 0)
      this.frame.constants.set(place, constant);
  }
}
