// The stack pointer is followed as a number, so it never appears in the IR. The fixed frame is one range of
// `frame` addresses. What is pushed after an alloca goes on below that, where calls look for their arguments.

import { RBP, RSP, XMM0 } from "../../arch/x86/flow/registers.ts";
import type { Machine } from "../../arch/x86/machine.ts";
import { Op } from "../../ir/opcodes.ts";
import { I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { LiftError } from "../lift-error.ts";
import { Blank, type Content, Piece, UNDEFINED, ZERO } from "../registers/content.ts";
import { Allocas } from "./allocas.ts";
import { FIRST_ARGUMENT, FrameFacts, SLOT, STACK_ALIGNMENT } from "./frame.ts";
import { CALL_CLOBBERED } from "./loops.ts";
import { UNSET } from "./state.ts";

/** What the callee-saved registers hold on entry. */
const CALLERS_VALUES = new Set<Content>(
  UNSET.slice(0, XMM0).filter((_, register) => !CALL_CLOBBERED.has(register)),
);
/** What a register holds between the load of the canary and its store. */
export const CANARY = new Blank(true);

export class Stack {
  readonly frame = new FrameFacts();
  readonly allocas: Allocas;
  private lastPush: number | undefined;
  /** Whether the stack pointer has been loaded with something unknown. */
  private isLost = false;

  constructor(
    private readonly machine: Machine,
    private readonly allocaSites: ReadonlySet<Address>,
  ) {
    this.allocas = new Allocas(machine);
  }

  /** The address that the stack pointer plus a displacement stands for. */
  addressAt(displacement: number): Value {
    const { state, builder, reader, fn } = this.machine;
    const offset = state.stackOffset + displacement;
    if (state.allocaOffset === undefined || offset < state.allocaOffset) return fn.frameAddress(offset);
    const top = reader.read(state.registers[RSP], 0, I64);
    return builder.binaryWith(Op.Add, top, offset - state.allocaOffset);
  }

  get hasFramePointer(): boolean {
    const content = this.machine.contentOf(RBP);
    return content instanceof Piece && content.value.op === Op.Frame;
  }

  push(content: Content): void {
    const { state, builder, reader } = this.machine;
    const { frame } = this;
    state.stackOffset -= SLOT;
    if (CALLERS_VALUES.has(content) && state.stackOffset === frame.lowestSaved - SLOT)
      frame.lowestSaved -= SLOT;
    else {
      this.lastPush = state.stackOffset;
      if (content === ZERO || !(content instanceof Blank))
        builder.store(this.addressAt(0), reader.read(content, 0, I64));
    }
  }

  /** `register` is the one that it goes to, if any. */
  pop(register: number): Content {
    const { state, builder } = this.machine;
    const isSaved = state.stackOffset >= this.frame.lowestSaved && state.stackOffset < 0;
    const content = isSaved
      ? (UNSET[register] ?? UNDEFINED)
      : new Piece(0, builder.load(I64, this.addressAt(0)), ZERO);
    this.move(SLOT);
    return content;
  }

  /** Adds a constant to the stack pointer. */
  move(bytes: number): void {
    const { state, builder, fn } = this.machine;
    if (bytes < 0 && this.allocaSites.has(builder.address)) {
      this.allocas.allocate(fn.constant(I64, -bytes));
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
      Math.floor((state.stackOffset - FIRST_ARGUMENT) / alignment) * alignment + FIRST_ARGUMENT;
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
      if (this.frame.alignment === STACK_ALIGNMENT) builder.intrinsic("set_stack_pointer", [value], []);
    }
  }

  /** Notes that a call takes this many bytes of arguments from the top of the stack. */
  noteArguments(bytes: number): void {
    const { stackOffset } = this.machine.state;
    if (bytes > 0 && this.lastPush === stackOffset)
      this.frame.pushedEnd = Math.max(this.frame.pushedEnd, stackOffset + bytes);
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
    const { fn, builder } = this.machine;
    if (offset === this.frame.canarySlot) return fn.constant(I64, 0);
    if (offset !== 0) return undefined;
    // A realigned frame starts with a copy of the return address, for debuggers.
    const isCopy = this.frame.alignment > STACK_ALIGNMENT && !this.hasFramePointer;
    return isCopy ? fn.undef(I64) : builder.intrinsic("return_address", [], [I64]);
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
