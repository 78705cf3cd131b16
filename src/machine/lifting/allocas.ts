// The ways in which compilers grow the stack at run time. gcc subtracts from the stack pointer; clang copies it,
// subtracts, and moves it back; both may first touch each new page in a loop. Each becomes one `alloca`.

import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { InstructionSet } from "../architecture.ts";
import type { MachineBlock } from "../blocks.ts";
import { type Content, Piece, ZERO } from "../registers/content.ts";
import type { Processor } from "./processor.ts";

export const PAGE = 4096;
/** The step of probes where pages may be this large. */
export const LARGE_PAGE = 0x10000;
/** How many additions and subtractions may lie between reading the stack pointer and writing it back. */
const MAX_ARITHMETIC = 3;

export class Allocas {
  /** The bytes that the code keeps free for arguments at the top of the stack, and skips to reach what it allocates. */
  reserved = 0;
  private hasProbeLoop: boolean | undefined;
  /** The part of the next alloca that a loop of probes has already taken. */
  private probed: Value | undefined;
  private lastCopy: Piece | undefined;
  /** The addresses just past allocas, which stand for the stack pointer before each. */
  private readonly formerTops: Value[] = [];
  /** A small alloca at the entry, which lies above all others. */
  private first: Value | undefined;

  constructor(private readonly machine: Processor) {}

  private get top(): Value {
    return this.machine.stack.addressAt(0);
  }

  /** The stack pointer, as another register's content. */
  copyPointer(): Content {
    this.lastCopy = new Piece(0, this.top, ZERO);
    return this.lastCopy;
  }

  allocate(size: Value): void {
    const { builder } = this.machine;
    const total = this.probed === undefined ? size : builder.binary(Op.Add, this.probed, size);
    this.setTop(builder.alloca(this.reserved > 0 ? builder.binaryWith(Op.Add, total, this.reserved) : total));
  }

  /** Allocates, and points the registers that hold `address` at the new memory. */
  allocateInPlaceOf(address: Value, size: number): void {
    const { fn, state } = this.machine;
    const bytes = fn.constant(this.machine.word, size);
    const former = this.top;
    this.allocate(bytes);
    this.moveLastCopy(former, this.top, bytes);
    this.replaceRegisters(
      (content) => content instanceof Piece && content.value === address,
      state.registers[this.machine.registerFile.stackPointer],
    );
  }

  /** If `value` is the stack pointer less some size, perhaps aligned, makes it the address of new memory. */
  allocateDownTo(value: Value): boolean {
    const { builder } = this.machine;
    const former = this.top;
    if (value.block === null || value === former || this.formerTops.includes(value)) return false;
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
    if (size === undefined) return false;
    if (!isAligned) this.moveLastCopy(former, value, size);
    this.setTop(value);
    return true;
  }

  /** Returns to an earlier top of the stack, which is either in the fixed frame or an alloca. */
  restore(top: Value, stackOffset: number): void {
    const { builder, state } = this.machine;
    this.release((first) => builder.select(builder.binary(Op.ULt, top, first), top, first));
    state.stackOffset = stackOffset;
    this.setTop(top);
  }

  releaseAll(): void {
    this.release((first) => first);
  }

  /**
   * Whether comparing the stack pointer with `limit` ends a loop that touches each new page. If so, the
   * loop's work is done here, and the two count as equal.
   */
  skipProbes(limit: Value): boolean {
    const { state, blocks, architecture } = this.machine;
    this.hasProbeLoop ??= blocks.some((block) => isProbeLoop(architecture, block));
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

  /** Allocas last until the function returns, which is too long only in a loop. There, this frees those below a bound. */
  private release(boundFrom: (first: Value) => Value): void {
    const { builder, blocks, fn, block, stack } = this.machine;
    const closesLoop = ({ order, successors }: MachineBlock) =>
      order >= block.order && successors.some((successor) => successor.order <= block.order);
    if (block.successors.length === 0 || !blocks.some(closesLoop)) return;
    const { block: current, address } = builder;
    this.first ??= builder
      .before(fn.entry.first as Value)
      .alloca(fn.constant(this.machine.word, stack.frame.stackAlignment));
    builder.atEnd(current).address = address;
    builder.intrinsic("release_stack", [boundFrom(this.first)], []);
  }

  private setTop(top: Value): void {
    const { state } = this.machine;
    state.registers[this.machine.registerFile.stackPointer] = new Piece(0, top, ZERO);
    state.allocaOffset = state.stackOffset;
    this.probed = undefined;
  }

  /** clang reaches new memory from its copy of the former stack pointer, so that must lie just past it. */
  private moveLastCopy(former: Value, start: Value, size: Value): void {
    const { builder, state } = this.machine;
    const { lastCopy } = this;
    if (lastCopy?.value !== former || !state.registers.includes(lastCopy)) return;
    const end = builder.binary(Op.Add, start, size);
    this.formerTops.push(end);
    this.replaceRegisters((content) => content === lastCopy, new Piece(0, end, ZERO));
  }

  private replaceRegisters(matches: (content: Content) => boolean, replacement: Content): void {
    const { registers } = this.machine.state;
    for (const [register, content] of registers.entries())
      if (matches(content)) registers[register] = replacement;
  }

  /** How far below the stack pointer `value` lies, if it was computed from the stack pointer. */
  private distanceBelow(value: Value, steps: number): Value | undefined {
    const { builder, fn, state } = this.machine;
    if (value === this.top) return fn.constant(this.machine.word, 0);
    if (value.op === Op.Frame && value.imm < state.stackOffset)
      return fn.constant(this.machine.word, state.stackOffset - value.imm);
    if (steps === 0 || (value.op !== Op.Add && value.op !== Op.Sub)) return undefined;
    const [left, right] = value.operands;
    const first = this.distanceBelow(left, steps - 1);
    if (first !== undefined) return builder.binary(value.op === Op.Sub ? Op.Add : Op.Sub, first, right);
    const second = value.op === Op.Add ? this.distanceBelow(right, steps - 1) : undefined;
    return second && builder.binary(Op.Sub, second, left);
  }
}

function isProbeLoop(
  architecture: InstructionSet,
  { instructions, successors, order }: MachineBlock,
): boolean {
  return (
    successors.some((successor) => successor.order <= order) &&
    instructions.some((each) => [PAGE, LARGE_PAGE].includes(architecture.meaningOf(each).growth(each)))
  );
}
