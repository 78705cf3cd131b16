// The state at the start of a block, from the states in which its predecessors end.

import type { RegisterSet } from "../../abi/register-set.ts";
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { formatAddress } from "../../support/address.ts";
import type { Architecture } from "../architecture.ts";
import type { MachineBlock } from "../blocks.ts";
import { LiftError } from "../lift-error.ts";
import { Merge, Piece, UNDEFINED } from "../registers/content.ts";
import { MergedFlags, type PendingTest } from "./flags.ts";
import { LoopWrites } from "./loops.ts";
import type { State } from "./state.ts";

export class Joins {
  /** The state in which each IR block ends, by its ID. */
  readonly exits: State[] = [];
  /** The stack offset that each loop header assumed, by the ID of its IR block. */
  readonly assumedOffsets: (number | undefined)[] = [];
  private readonly tests: PendingTest[] = [];
  private loops: LoopWrites | undefined;

  constructor(
    private readonly architecture: Architecture,
    private readonly callerSaved: RegisterSet,
    private readonly blocks: readonly MachineBlock[],
  ) {}

  /** Every edge into `start` from an earlier block is lifted already. */
  enter(block: MachineBlock, start: Block): State {
    const { predecessors } = start;
    const state = this.exits[predecessors[0].id].copy();
    const { registers } = state;
    const { generalCount, framePointer } = this.architecture.registerFile;
    for (let index = 1; index < predecessors.length; index++) {
      const other = this.exits[predecessors[index].id];
      for (let register = 0; register < Math.max(registers.length, other.registers.length); register++) {
        const mine = registers[register];
        const theirs = other.registers[register];
        if (mine === theirs || (mine instanceof Merge && mine.block === start)) continue;
        if (!(mine instanceof Piece && theirs instanceof Piece && isSame(mine, theirs)))
          registers[register] = new Merge(start, register, register < generalCount);
      }
      if (other.flags !== state.flags) state.flags = new MergedFlags(start, this.tests);
      if (other.stackOffset !== state.stackOffset)
        reconcileStacks(block, start, state, this.exits, framePointer);
      if (other.allocaOffset !== undefined)
        state.allocaOffset = Math.min(other.allocaOffset, state.allocaOffset ?? 0);
      state.floatDepth = Math.max(state.floatDepth, other.floatDepth);
    }
    if (block.predecessors.some(({ order }) => order >= block.order)) this.enterLoop(block, start, state);
    return state;
  }

  /** Fills the phis of the conditions that were tested after a join. */
  finish(builder: Builder): void {
    for (let test = this.tests.pop(); test !== undefined; test = this.tests.pop())
      for (const source of (test.phi.block as Block).predecessors) {
        builder.atEnd(source).address = source.terminator.address;
        test.phi.operands.push(this.exits[source.id].flags.test(builder, test.condition));
      }
  }

  contentAtEnd(block: Block, register: number) {
    return this.exits[block.id].registers[register] ?? UNDEFINED;
  }

  private enterLoop(block: MachineBlock, start: Block, state: State): void {
    this.loops ??= new LoopWrites(this.architecture, this.callerSaved, this.blocks);
    const { generalCount, registerCount, stackPointer } = this.architecture.registerFile;
    // The last alloca stays as it is: the loop may make others, but reads back only its own.
    const written = this.loops.around(block);
    const { registers } = state;
    for (let register = 0; register < registers.length; register++)
      if (register >= registerCount || (register !== stackPointer && written.has(register)))
        registers[register] = new Merge(start, register, register < generalCount);
    state.flags = new MergedFlags(start, this.tests);
    this.assumedOffsets[start.id] = state.stackOffset;
  }
}

function isSame(left: Piece, right: Piece): boolean {
  return left.value === right.value && left.offset === right.offset && left.rest === right.rest;
}

/**
 * Paths meet at different stack depths when one falls out of a call that never returns, when a small alloca
 * lies on one of them, or when they only go on to stop the program.
 */
function reconcileStacks(
  block: MachineBlock,
  start: Block,
  state: State,
  exits: readonly State[],
  framePointer: number,
): void {
  const sources = start.predecessors.filter((source) => !endsInCall(source));
  const offsets = (sources.length > 0 ? sources : start.predecessors).map(({ id }) => exits[id].stackOffset);
  state.stackOffset = offsets.reduce((lowest, offset) => Math.min(lowest, offset));
  const frame = state.registers[framePointer];
  if (frame instanceof Piece && frame.value.op === Op.Frame) return;
  const stops = block.successors.length === 0 && block.instructions.at(-1)?.flow !== "return";
  if (!stops && offsets.some((offset) => offset !== state.stackOffset))
    throw new LiftError(`the stack has different depths on the paths to ${formatAddress(block.address)}`);
}

/** Whether nothing but a jump follows the last call of a block. */
export function endsInCall(block: Block): boolean {
  const last = block.last?.op === Op.Jump ? block.last.previous : block.last;
  return last?.op === Op.Call || last?.op === Op.Result;
}
