// The stack pointer is followed as a number, so it never appears in the IR. The fixed frame is one range of
// `frame` addresses. Growth by a computed amount is an `alloca`; what is pushed after one goes on below the
// fixed frame, where calls look for their stack arguments.
import { Op } from "../../ir/opcodes.ts";
import { I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { LiftError } from "../lift-error.ts";
import { Blank, type Content, Piece, ZERO } from "../registers/content.ts";
import type { MachineBlock } from "./blocks.ts";
import { RBP, RSP } from "./flow/registers.ts";
import type { Machine } from "./machine.ts";

export const SLOT = 8;
/** The frame offset of the first stack argument, just above the return address. */
export const FIRST_ARGUMENT = 8;
const PAGE = 4096;
const STACK_ALIGNMENT = 16;
/** How many additions and subtractions may lie between reading the stack pointer and writing it back. */
const MAX_ARITHMETIC = 3;

/** What a callee-saved register holds on entry. */
export const CALLERS_VALUE = new Blank(false);
/** What a register holds between the load of the canary and its store. */
export const CANARY = new Blank(true);

export class Stack {
  /** The frame offset that each constant growth of the stack reached, by its instruction. */
  readonly growths = new Map<Address, number>();
  /** The bottom of the registers saved just below the return address. */
  private lowestSaved = 0;
  private canarySlot: number | undefined;
  /** The part of the next alloca that a loop of probes has already taken. */
  private probed: Value | undefined;
  private hasProbeLoop: boolean | undefined;
  private bottom: Value | undefined;
  private lastCopy: Piece | undefined;
  /** The addresses just past allocas, which stand for the stack pointer before each. */
  private readonly formerTops = new Set<Value>();
  private lastPush: number | undefined;
  /** The top of the arguments that were pushed for calls. */
  private pushedEnd = Number.NEGATIVE_INFINITY;
  /** Whether the stack pointer has been loaded with something unknown. */
  private isLost = false;

  constructor(
    private readonly machine: Machine,
    private readonly allocaSites: ReadonlySet<Address>,
  ) {
    const { frame } = machine.fn;
    frame.alignment = STACK_ALIGNMENT;
    frame.alignedOffset = FIRST_ARGUMENT;
  }

  /** The address that the stack pointer plus a displacement stands for. */
  addressAt(displacement: number): Value {
    const { state, builder, reader, fn } = this.machine;
    const offset = state.stackOffset + displacement;
    if (state.allocaOffset === undefined || offset < state.allocaOffset) return fn.frameAddress(offset);
    const top = reader.read(state.registers[RSP], 0, I64);
    return builder.binaryWith(Op.Add, top, offset - state.allocaOffset);
  }

  /** The stack pointer, as another register's content. */
  copyPointer(): Content {
    this.lastCopy = new Piece(0, this.addressAt(0), ZERO);
    return this.lastCopy;
  }

  get hasFramePointer(): boolean {
    const content = this.machine.contentOf(RBP);
    return content instanceof Piece && content.value.op === Op.Frame;
  }

  push(content: Content): void {
    const { state, builder, reader } = this.machine;
    state.stackOffset -= SLOT;
    if (content === CALLERS_VALUE && state.stackOffset === this.lowestSaved - SLOT) this.lowestSaved -= SLOT;
    else {
      this.lastPush = state.stackOffset;
      if (content === ZERO || !(content instanceof Blank))
        builder.store(this.addressAt(0), reader.read(content, 0, I64));
    }
  }

  /** Notes that a call takes this many bytes of arguments from the top of the stack. */
  noteArguments(bytes: number): void {
    const { stackOffset } = this.machine.state;
    if (bytes > 0 && this.lastPush === stackOffset)
      this.pushedEnd = Math.max(this.pushedEnd, stackOffset + bytes);
  }

  /** Throws unless a return or a tail call finds the stack as the function did. */
  requireBalance(): void {
    const { state, builder } = this.machine;
    if (state.stackOffset !== 0 && !this.isLost)
      throw new LiftError(`it leaves at ${formatAddress(builder.address)} with the stack pointer moved`);
  }

  pop(): Content {
    const { state, builder } = this.machine;
    const isSaved = state.stackOffset >= this.lowestSaved && state.stackOffset < 0;
    const content = isSaved ? CALLERS_VALUE : new Piece(0, builder.load(I64, this.addressAt(0)), ZERO);
    this.move(SLOT);
    return content;
  }

  /** Adds a constant to the stack pointer. */
  move(bytes: number): void {
    const { state, builder, fn } = this.machine;
    if (bytes < 0 && this.allocaSites.has(builder.address)) {
      this.allocate(fn.constant(I64, -bytes));
      return;
    }
    state.stackOffset += bytes;
    if (bytes < 0) this.growths.set(builder.address, state.stackOffset);
    else if (state.allocaOffset !== undefined && state.stackOffset > state.allocaOffset)
      state.allocaOffset = undefined;
  }

  /** Subtracts a computed size from the stack pointer. */
  allocate(size: Value): void {
    const { builder } = this.machine;
    const total = this.probed === undefined ? size : builder.binary(Op.Add, this.probed, size);
    this.setTop(builder.alloca(total));
  }

  /** Rounds the stack pointer down. Of all the frames that could result, this takes one, and states its alignment. */
  align(alignment: number): void {
    const { state, fn, builder } = this.machine;
    if (state.allocaOffset !== undefined) {
      this.assign(builder.binaryWith(Op.And, this.addressAt(0), -alignment));
      return;
    }
    fn.frame.alignment = Math.max(fn.frame.alignment, alignment);
    state.stackOffset =
      Math.floor((state.stackOffset - FIRST_ARGUMENT) / alignment) * alignment + FIRST_ARGUMENT;
  }

  /** Moves a value into the stack pointer: an allocation, or a return to an earlier depth. */
  assign(value: Value): void {
    const { state, builder, fn } = this.machine;
    if (value.op === Op.Frame) {
      const growth = value.imm - state.stackOffset;
      if (growth < 0 && this.allocaSites.has(builder.address)) this.allocateInPlaceOf(value, -growth);
      else {
        if (state.allocaOffset !== undefined && growth >= 0) this.release(undefined);
        state.allocaOffset = undefined;
        this.move(growth);
      }
    } else if (this.turnIntoAlloca(value)) this.setTop(value);
    else if (state.allocaOffset !== undefined) {
      this.release(value);
      state.stackOffset = state.allocaOffset;
      this.setTop(value);
    } else if (!this.hasFramePointer) {
      this.isLost = true;
      // A realigned frame ends by reloading the pointer that it saved.
      if (fn.frame.alignment === STACK_ALIGNMENT) builder.intrinsic("set_stack_pointer", [value], []);
    }
  }

  /**
   * Whether comparing the stack pointer with `limit` ends a loop that touches each new page. If so, the
   * loop's work is done here, and the two count as equal.
   */
  skipProbes(limit: Value): boolean {
    const { state, code } = this.machine;
    this.hasProbeLoop ??= code.blocks.some(isProbeLoop);
    if (!this.hasProbeLoop) return false;
    if (limit.op !== Op.Frame) {
      const unaligned = limit.op === Op.And ? limit.operands[0] : limit;
      this.probed = unaligned.op === Op.Sub ? this.distanceBelow(unaligned, MAX_ARITHMETIC) : undefined;
      return this.probed !== undefined;
    }
    const distance = state.stackOffset - limit.imm;
    if (distance < PAGE || distance % PAGE !== 0) return false;
    state.stackOffset = limit.imm;
    return true;
  }

  keepCanaryAt(address: Value): void {
    if (address.op === Op.Frame) this.canarySlot = address.imm;
  }

  /** What a slot that the IR does not keep in memory holds. */
  specialSlot(offset: number): Value | undefined {
    const { fn, builder } = this.machine;
    if (offset === this.canarySlot) return fn.constant(I64, 0);
    if (offset !== 0) return undefined;
    // A realigned frame starts with a copy of the return address, for debuggers.
    const isCopy = fn.frame.alignment > STACK_ALIGNMENT && !this.hasFramePointer;
    return isCopy ? fn.undef(I64) : builder.intrinsic("return_address", [], [I64]);
  }

  /** States the frame's extent, once all of the function's code is known. */
  describeFrame(argumentBytes: number): void {
    const { fn } = this.machine;
    let low = 0;
    let lowestEscape = 0;
    let high = FIRST_ARGUMENT + argumentBytes;
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next)
        for (const operand of value.operands) {
          if (operand.op !== Op.Frame) continue;
          const accessed = value.op === Op.Store ? value.operands[1] : value;
          const isAccess = (value.op === Op.Load || value.op === Op.Store) && operand === value.operands[0];
          low = Math.min(low, operand.imm);
          if (!isAccess || operand === accessed) lowestEscape = Math.min(lowestEscape, operand.imm);
          high = Math.max(high, operand.imm + (isAccess ? accessed.type.size : 0));
        }
    for (const reached of this.growths.values()) low = Math.min(low, reached);
    low = Math.min(low, this.lowestSaved);
    fn.frame.objects = [{ offset: low, size: high - low }];
    const saved = { offset: this.lowestSaved, size: FIRST_ARGUMENT - this.lowestSaved };
    const { canarySlot, pushedEnd } = this;
    const slots = [saved];
    if (canarySlot !== undefined && canarySlot >= low && canarySlot + SLOT <= saved.offset)
      slots.unshift({ offset: canarySlot, size: SLOT });
    if (pushedEnd > low && pushedEnd <= Math.min(lowestEscape, slots[0].offset))
      slots.unshift({ offset: low, size: pushedEnd - low });
    fn.frame.privateSlots = slots;
  }

  /**
   * Allocas last until the function returns, which is too long only in a loop. There, `release_stack` frees
   * those below its operand: a former top of the stack or, for all of them, a small alloca at the entry.
   */
  private release(top: Value | undefined): void {
    const { builder, code, fn, block } = this.machine;
    const closesLoop = ({ order, successors }: MachineBlock) =>
      order >= block.order && successors.some((successor) => successor.order <= block.order);
    if (block.successors.length === 0 || !code.blocks.some(closesLoop)) return;
    const { block: current, address } = builder;
    this.bottom ??= builder.before(fn.entry.first as Value).alloca(fn.constant(I64, STACK_ALIGNMENT));
    builder.atEnd(current).address = address;
    const isAlloca = top && builder.binary(Op.ULt, top, this.bottom);
    builder.intrinsic(
      "release_stack",
      [top && isAlloca ? builder.select(isAlloca, top, this.bottom) : this.bottom],
      [],
    );
  }

  private setTop(top: Value): void {
    const { state } = this.machine;
    state.registers[RSP] = new Piece(0, top, ZERO);
    state.allocaOffset = state.stackOffset;
    this.probed = undefined;
  }

  /** Allocates, and points the registers that hold `address` at the new memory. */
  private allocateInPlaceOf(address: Value, size: number): void {
    const { registers } = this.machine.state;
    const bytes = this.machine.fn.constant(I64, size);
    const former = this.addressAt(0);
    this.allocate(bytes);
    this.moveLastCopy(former, this.addressAt(0), bytes);
    registers.forEach((content, register) => {
      if (content instanceof Piece && content.value === address) registers[register] = registers[RSP];
    });
  }

  /** clang reaches new memory from its copy of the former stack pointer, so that must lie just past it. */
  private moveLastCopy(former: Value, start: Value, size: Value): void {
    const { builder, state } = this.machine;
    if (this.lastCopy?.value !== former || !state.registers.includes(this.lastCopy)) return;
    const end = new Piece(0, builder.binary(Op.Add, start, size), ZERO);
    this.formerTops.add(end.value);
    state.registers.forEach((content, register) => {
      if (content === this.lastCopy) state.registers[register] = end;
    });
  }

  /** If `value` is the stack pointer less some size, perhaps aligned, makes it the address of new memory. */
  private turnIntoAlloca(value: Value): boolean {
    const { builder } = this.machine;
    const former = this.addressAt(0);
    if (value.block === null || value === former || this.formerTops.has(value)) return false;
    const { block, address } = builder;
    const isAligned = value.op === Op.And && value.operands[1].isSmallConstant && value.operands[1].imm < 0;
    builder.before(value);
    const size = this.distanceBelow(isAligned ? value.operands[0] : value, MAX_ARITHMETIC);
    if (size !== undefined && isAligned) {
      const slack = -value.operands[1].imm - 1;
      const start = builder.alloca(builder.binaryWith(Op.Add, size, slack));
      value.operands[0] = builder.binaryWith(Op.Add, start, slack);
    } else if (size !== undefined) {
      value.op = Op.Alloca;
      value.operands = [size];
    }
    builder.atEnd(block).address = address;
    if (size !== undefined && !isAligned) this.moveLastCopy(former, value, size);
    return size !== undefined;
  }

  /** How far below the stack pointer `value` lies, if it was computed from the stack pointer. */
  private distanceBelow(value: Value, steps: number): Value | undefined {
    const { builder, fn, state } = this.machine;
    if (value === this.addressAt(0)) return fn.constant(I64, 0);
    if (value.op === Op.Frame && value.imm < state.stackOffset)
      return fn.constant(I64, state.stackOffset - value.imm);
    if (steps === 0 || (value.op !== Op.Add && value.op !== Op.Sub)) return undefined;
    const [left, right] = value.operands;
    const first = this.distanceBelow(left, steps - 1);
    if (first !== undefined) return builder.binary(value.op === Op.Sub ? Op.Add : Op.Sub, first, right);
    const second = value.op === Op.Add ? this.distanceBelow(right, steps - 1) : undefined;
    return second && builder.binary(Op.Sub, second, left);
  }
}

function isProbeLoop({ instructions, successors, order }: MachineBlock): boolean {
  return (
    successors.some((successor) => successor.order <= order) &&
    instructions.some(
      ({ form, operands }) =>
        form.mnemonic === "sub" && operands[0].register === RSP && operands[1].value === PAGE,
    )
  );
}
