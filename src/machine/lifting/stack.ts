// The stack pointer is followed as a number, so it never appears in the IR. The fixed frame is one range of
// `frame` addresses. What is pushed after an alloca goes on below that, where calls look for their arguments.

import { returnAddressSize } from "../../abi/calling-convention.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { LiftError } from "../lift-error.ts";
import { Blank, type Content, Piece, UNDEFINED, ZERO } from "../registers/content.ts";
import { Allocas } from "./allocas.ts";
import { FrameFacts } from "./frame.ts";
import type { Processor } from "./processor.ts";

/** What a register holds between the load of the canary and its store. */
export const CANARY = new Blank(true);

export class Stack {
  readonly frame: FrameFacts;
  readonly allocas: Allocas;
  private lastPush: number | undefined;
  /** Whether the stack pointer has been loaded with something unknown. */
  private isLost = false;

  constructor(
    protected readonly machine: Processor,
    private readonly allocaSites: ReadonlySet<Address> = new Set(),
  ) {
    const { registerFile } = machine;
    this.frame = new FrameFacts(returnAddressSize(registerFile), registerFile.stackAlignment);
    this.allocas = new Allocas(machine);
  }

  /** The address that the stack pointer plus a displacement stands for. */
  addressAt(displacement: number): Value {
    const { state, builder, fn } = this.machine;
    const offset = state.stackOffset + displacement;
    if (state.allocaOffset === undefined || offset < state.allocaOffset) return fn.frameAddress(offset);
    const top = this.wordIn(state.registers[this.machine.registerFile.stackPointer]);
    return builder.binaryWith(Op.Add, top, offset - state.allocaOffset);
  }

  get hasFramePointer(): boolean {
    const content = this.machine.contentOf(this.machine.registerFile.framePointer);
    return content instanceof Piece && content.value.op === Op.Frame;
  }

  /** Stores a whole register at a displacement from the stack pointer. Saving the caller's value leaves no trace. */
  storeWord(displacement: number, content: Content): void {
    const { state, builder, word } = this.machine;
    const { frame } = this;
    const offset = state.stackOffset + displacement;
    if (offset === frame.lowestSaved - word.size && this.isCallers(content)) frame.lowestSaved = offset;
    else if (content === ZERO || !(content instanceof Blank))
      builder.store(this.addressAt(displacement), this.wordIn(content));
  }

  /** The inverse of `storeWord`. `register` is the one that it goes to, if any. */
  loadWord(displacement: number, register: number): Content {
    const { state, builder, word, registerFile } = this.machine;
    const offset = state.stackOffset + displacement;
    if (offset >= this.frame.lowestSaved && offset < 0) return registerFile.unset[register] ?? UNDEFINED;
    return new Piece(0, builder.load(word, this.addressAt(displacement)), ZERO);
  }

  push(content: Content): void {
    const { state, word } = this.machine;
    const { lowestSaved } = this.frame;
    state.stackOffset -= word.size;
    this.storeWord(0, content);
    if (this.frame.lowestSaved === lowestSaved) this.lastPush = state.stackOffset;
    if (state.stackOffset === lowestSaved - word.size) this.frame.lowestPushed = state.stackOffset;
  }

  pop(register: number): Content {
    const content = this.loadWord(0, register);
    this.move(this.machine.word.size);
    return content;
  }

  /** Adds a constant to the stack pointer. */
  move(bytes: number): void {
    const { state, builder, fn } = this.machine;
    if (bytes < 0 && this.allocaSites.has(builder.address)) {
      this.allocas.allocate(fn.constant(this.machine.word, -bytes));
      return;
    }
    state.stackOffset += bytes;
    if (bytes < 0) this.frame.growths.set(builder.address, state.stackOffset);
    else if (state.allocaOffset !== undefined && state.stackOffset > state.allocaOffset)
      state.allocaOffset = undefined;
  }

  /** Rounds the stack pointer down. Of all the frames that could result, this takes one, and states its alignment. */
  align(alignment: number): void {
    const { state, builder } = this.machine;
    if (state.allocaOffset !== undefined) {
      this.assign(builder.binaryWith(Op.And, this.addressAt(0), -alignment));
      return;
    }
    this.frame.alignment = Math.max(this.frame.alignment, alignment);
    state.stackOffset =
      Math.floor((state.stackOffset - this.frame.top) / alignment) * alignment + this.frame.top;
  }

  /** Moves a value into the stack pointer: an allocation, or a return to an earlier depth. */
  assign(value: Value): void {
    const { state, builder } = this.machine;
    const { allocas } = this;
    if (value.op === Op.Frame) this.moveTo(value);
    else if (allocas.allocateDownTo(value)) return;
    else if (state.allocaOffset !== undefined) allocas.restore(value, state.allocaOffset);
    else if (!this.hasFramePointer) {
      this.isLost = true;
      // A realigned frame ends by reloading the pointer that it saved.
      if (!this.frame.isRealigned) builder.intrinsic("set_stack_pointer", [value], []);
    }
  }

  /** Notes that a call takes this many bytes of arguments from the top of the stack. */
  noteArguments(bytes: number, shadowSpace: number): void {
    const { stackOffset, allocaOffset } = this.machine.state;
    // Where nothing is pushed, the bottom of the frame is kept for arguments.
    const { linkRegister, go } = this.machine.convention;
    const isReserved = (linkRegister !== undefined || go !== undefined) && allocaOffset === undefined;
    if (bytes > shadowSpace && (isReserved || this.lastPush === stackOffset + shadowSpace))
      this.frame.pushedEnd = Math.max(this.frame.pushedEnd, stackOffset + bytes);
    if (shadowSpace > 0 && allocaOffset === undefined)
      this.frame.shadowEnd = Math.min(this.frame.shadowEnd ?? 0, stackOffset + shadowSpace);
  }

  /** Throws unless a return or a tail call finds the stack as the function did. */
  requireBalance(): void {
    const { state, builder } = this.machine;
    if (state.stackOffset !== 0 && !this.isLost)
      throw new LiftError(`it leaves at ${formatAddress(builder.address)} with the stack pointer moved`);
  }

  keepCanaryAt(address: Value): void {
    if (address.op === Op.Frame) this.frame.canarySlot = address.imm;
  }

  /** What a slot that the IR does not keep in memory holds. */
  specialSlot(offset: number): Value | undefined {
    const { fn, builder, word } = this.machine;
    if (offset === this.frame.canarySlot) return fn.constant(word, 0);
    if (offset !== 0 || this.frame.top === 0) return undefined;
    // A realigned frame starts with a copy of the return address, for debuggers.
    const isCopy = this.frame.isRealigned && !this.hasFramePointer;
    return isCopy ? fn.undef(word) : builder.intrinsic("return_address", [], [word]);
  }

  private wordIn(content: Content): Value {
    return this.machine.reader.read(content, 0, this.machine.word);
  }

  /** Whether it is what the link register, or a general register that calls preserve, holds on entry. */
  private isCallers(content: Content): boolean {
    const { unset, generalCount, linkRegister } = this.machine.registerFile;
    const register = content instanceof Blank ? unset.indexOf(content) : -1;
    if (register < 0 || register >= generalCount) return false;
    return register === linkRegister || !this.machine.convention.callerSaved.has(register);
  }

  private moveTo(address: Value): void {
    const { state, builder } = this.machine;
    const bytes = address.imm - state.stackOffset;
    if (bytes < 0 && this.allocaSites.has(builder.address)) {
      this.allocas.allocateInPlaceOf(address, -bytes);
      return;
    }
    if (state.allocaOffset !== undefined && bytes >= 0) this.allocas.releaseAll();
    state.allocaOffset = undefined;
    this.move(bytes);
  }
}
