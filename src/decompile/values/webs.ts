/**
 * Joins the values that phis connect into webs, each of which is one C variable. Two values share a web
 * only if neither is live where the other is written, which rules out the lost copy and the swap; what
 * stays apart is copied on the edge.
 */
import type { Cfg } from "../../ir/analysis/cfg.ts";
import type { Block } from "../../ir/block.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import type { ValueUses } from "./uses.ts";

/** Past this many steps of liveness, the remaining values keep variables of their own. */
const LIVENESS_BUDGET = 1_500_000;
/** The position of the copies on a block's outgoing edges. Phis are written at position 0. */
const END = 2 ** 30;

class Web {
  readonly members: Value[];
  /** By block: pairs of the position of a write, and of the last read of what it wrote. */
  ranges = new Map<Block, number[]>();
  /** Where the first member is read, until `ranges` is known. */
  readonly readBlocks: Block[] = [];
  readonly readPositions: number[] = [];

  constructor(
    first: Value,
    public isNamed: boolean,
  ) {
    this.members = [first];
  }
}

export class Webs {
  /** Whether the budget ran out. */
  isCoarse = false;
  private readonly webs: (Web | undefined)[];
  private readonly positions: Int32Array;
  private work = 0;

  /**
   * `hasVariable` says which values are held in one; `mayShare` can keep two webs apart, and `isAlike` compares types.
   * A variable has one name, so no two values that are `isNamed` share one.
   */
  constructor(
    private readonly fn: IRFunction,
    cfg: Cfg,
    uses: ValueUses,
    private readonly hasVariable: (value: Value) => boolean,
    private readonly mayShare: (first: Value, second: Value) => boolean,
    private readonly isAlike: (first: Value, second: Value) => boolean,
    isNamed: (value: Value) => boolean,
  ) {
    this.webs = new Array(fn.valueCount);
    this.positions = new Int32Array(fn.valueCount);
    const phis = uses.instructions.filter((value) => value.op === Op.Phi);
    if (phis.length === 0) return;
    const all: Web[] = [];
    for (const phi of phis)
      for (let index = -1; index < phi.operands.length; index++) {
        const value = index < 0 ? phi : phi.operands[index];
        if (this.webs[value.id] !== undefined || !hasVariable(value)) continue;
        const web = new Web(value, isNamed(value));
        this.webs[value.id] = web;
        all.push(web);
      }
    this.findReads(uses);
    for (const web of all) this.findRanges(web);
    for (const call of uses.instructions)
      if (call.op === Op.Call && call.call.returnsTwice) this.isolateAcross(call, all);
    // A copy on a back edge runs most often and spoils the loop's shape, so those go first.
    for (const isBack of [true, false])
      for (const phi of phis) {
        const block = present(phi.block);
        for (let index = 0; index < phi.operands.length; index++)
          if (cfg.isRetreating(block.predecessors[index], block) === isBack)
            this.join(phi, phi.operands[index]);
      }
    // `x += 4` needs no new variable either, even if the old and the new value are in different loops.
    for (const value of uses.instructions) {
      const [before] = value.operands;
      if (
        isUpdate(value) &&
        this.webs[value.id] !== undefined &&
        before.op === Op.Phi &&
        this.isAlike(value, before)
      )
        this.join(value, before);
    }
  }

  /** The values that share a variable with this one, itself included. */
  membersWith(value: Value): readonly Value[] {
    return this.webs[value.id]?.members ?? [value];
  }

  /** `longjmp` may come back to a call from anywhere after it, so what lives across it stays live, and shares nothing. */
  private isolateAcross(call: Value, webs: readonly Web[]): void {
    const block = present(call.block);
    let statement = call;
    while (!this.hasVariable(statement)) statement = present(statement.next);
    const position = this.positions[statement.id];
    for (const { ranges } of webs) if (overlap([position, position], ranges.get(block))) ranges.clear();
  }

  private findReads({ instructions }: ValueUses): void {
    let position = 0;
    for (const value of instructions) {
      const block = present(value.block);
      if (value.op === Op.Phi) {
        for (let index = 0; index < value.operands.length; index++)
          this.noteRead(value.operands[index], block.predecessors[index], END);
      } else if (this.hasVariable(value)) {
        this.positions[value.id] = ++position;
        for (const operand of value.operands) this.noteRead(operand, block, position);
      }
    }
  }

  private noteRead(value: Value, block: Block, position: number): void {
    const web = this.webs[value.id];
    if (web !== undefined) {
      web.readBlocks.push(block);
      web.readPositions.push(position);
    } else if (!this.hasVariable(value))
      for (const operand of value.operands) this.noteRead(operand, block, position);
  }

  private findRanges({ members: [value], ranges, readBlocks, readPositions }: Web): void {
    if (this.work > LIVENESS_BUDGET) {
      this.isCoarse = true;
      return;
    }
    const home = value.block ?? this.fn.entry;
    const written = this.positions[value.id];
    // Even a value that nothing reads overwrites its variable.
    ranges.set(home, [written, written + 0.5]);
    while (readBlocks.length > 0) {
      const block = present(readBlocks.pop());
      const position = present(readPositions.pop());
      const range = ranges.get(block);
      this.work++;
      if (range !== undefined) range[1] = Math.max(range[1], position);
      else {
        ranges.set(block, [0, position]);
        for (const source of block.predecessors) {
          readBlocks.push(source);
          readPositions.push(END);
        }
      }
    }
  }

  private join(phi: Value, input: Value): void {
    const [first, second] = [this.webs[phi.id], this.webs[input.id]];
    if (first === undefined || second === undefined || first === second) return;
    if (first.isNamed && second.isNamed) return;
    const [small, large] = first.ranges.size < second.ranges.size ? [first, second] : [second, first];
    if (small.ranges.size === 0 || !this.mayShare(phi, input)) return;
    if (this.work > 2 * LIVENESS_BUDGET) {
      this.isCoarse = true;
      return;
    }
    for (const [block, ranges] of small.ranges) {
      this.work++;
      if (overlap(ranges, large.ranges.get(block))) return;
    }
    for (const [block, ranges] of small.ranges)
      large.ranges.set(block, large.ranges.get(block)?.concat(ranges) ?? ranges);
    large.isNamed ||= small.isNamed;
    for (const member of small.members) {
      large.members.push(member);
      this.webs[member.id] = large;
    }
  }
}

function isUpdate({ op, operands }: Value): boolean {
  return (
    (op === Op.Add && operands[1].op === Op.Const) ||
    op === Op.Sub ||
    op === Op.LShr ||
    op === Op.Or ||
    op === Op.Xor
  );
}

function overlap(first: readonly number[], second: readonly number[] | undefined): boolean {
  if (second === undefined) return false;
  for (let one = 0; one < first.length; one += 2)
    for (let other = 0; other < second.length; other += 2)
      if (first[one] < second[other + 1] && second[other] < first[one + 1]) return true;
  return false;
}
