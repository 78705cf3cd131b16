/** The code that a wide loop and its plain twin lie in, with what goes into it and what comes out. */
import type { Loop } from "../../ir/analysis/loops.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { isLeaf, isPure, isTest, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

/** An edit: `guard` always goes to `slow`, and `mask` keeps all bits. */
export interface Bypass {
  readonly wide: Block;
  readonly twin: Loop;
  readonly guard: Block;
  readonly fast: Block;
  readonly slow: Block;
  readonly mask?: Value;
}

const MAX_BLOCKS = 48;
/** What is computed before the stretch is worked out by recursion. */
const MAX_VALUES = 2000;

export const isAccess = ({ op }: Value): boolean => op === Op.Load || op === Op.Store;

/** Whether all that it does is to compute, and to read and write plain memory. */
export function isRunnable(block: Block): boolean {
  return block
    .instructions()
    .every((value) =>
      isAccess(value)
        ? !value.isVolatile
        : isPure(value.op) || value.op === Op.Phi || (value.op >= Op.Jump && value.op <= Op.Return),
    );
}

export function conditionsOf(blocks: Iterable<Block>): Value[] {
  return [...blocks].flatMap(({ terminator, successors }) =>
    successors.length > 1 ? terminator.operands : [],
  );
}

/** The values that these are computed from, through pure operations and the phis of some blocks. */
export function sliceOf(values: readonly Value[], blocks?: ReadonlySet<Block | null>): Set<Value> {
  const slice = new Set(values);
  for (const { op, block, operands } of slice)
    if (op === Op.Phi ? blocks?.has(block) : isPure(op)) for (const operand of operands) slice.add(operand);
  return slice;
}

export class Stretch {
  /** Those that the edit removes. */
  readonly dropped: Block[];
  /** The inputs: parameters, and earlier loads, calls and phis. */
  readonly inputs: Value[];
  /** Those that addresses start from, and the others that branches depend on. */
  readonly pointers: Value[];
  readonly counts: Value[];
  /** What later code reads. */
  readonly outputs: Value[];
  /** The tests of inputs alone that have led here, with how they came out. */
  readonly premises: [test: Value, holds: boolean][] = [];
  /** The numbers that anything in it is compared with. */
  readonly thresholds: number[];
  private readonly valueCount: number;

  /** `blocks` are those between the `start` and the `end`, which is null if they run to returns. */
  private constructor(
    readonly code: IRContext,
    readonly bypass: Bypass,
    readonly start: Block,
    readonly end: Block | null,
    readonly blocks: ReadonlySet<Block | null>,
    inside: readonly Block[],
  ) {
    const { dominators, defUse } = code;
    const instructions = instructionsIn(inside);
    this.dropped = inside.filter((block) => dominators.dominates(bypass.fast, block));
    const endPhis = end?.instructions().filter(({ op }) => op === Op.Phi) ?? [];
    const isLater = (user: Value): boolean =>
      user.block === start
        ? !isPure(user.op) && user !== start.terminator
        : !blocks.has(user.block) && !endPhis.includes(user);
    const made = [...start.instructions().filter(({ op }) => isPure(op)), ...instructions];
    this.outputs = [...made.filter((value) => defUse.users(value).some(isLater)), ...endPhis];
    const handedOn = endPhis.flatMap(({ operands }) =>
      operands.filter(
        (_, edge) => end?.predecessors[edge] === start || blocks.has(end?.predecessors[edge] ?? null),
      ),
    );
    const read = [...made, start.terminator].flatMap(({ operands }) => operands);
    const values = sliceOf([...read, ...handedOn]);
    this.valueCount = values.size;
    this.inputs = [...values].filter((value) => this.isInput(value));
    const bases = new Set(instructions.filter(isAccess).map(({ operands }) => operands[0]));
    for (const { op, block, operands } of bases)
      if (op === Op.Add || (op === Op.Phi && blocks.has(block))) for (const term of operands) bases.add(term);
    const control = sliceOf(conditionsOf([start, ...inside]), blocks);
    this.pointers = this.inputs.filter((input) => bases.has(input));
    this.counts = this.inputs.filter((input) => control.has(input) && !bases.has(input));
    this.thresholds = [...new Set(thresholdsOf([...control, ...instructions]))];
    for (
      let block = start, above = dominators.parent(block);
      above;
      block = above, above = dominators.parent(block)
    ) {
      const [test] = above.terminator.operands;
      if (above.terminator.op !== Op.Branch || block.predecessors.length > 1) continue;
      const slice = [...sliceOf([test])];
      if (slice.length < MAX_VALUES && slice.every((source) => control.has(source) || !this.isInput(source)))
        this.premises.push([test, above.successors[0] === block]);
    }
  }

  /** Nothing if the code cannot be run alone, or if trials could miss a difference. */
  static around(code: IRContext, bypass: Bypass): Stretch | undefined {
    const { dominators, postDominators } = code;
    const { guard, fast, twin, mask } = bypass;
    let start = dominators.commonDominator(guard, dominators.parent(twin.header) ?? guard);
    if (start && mask?.block) start = dominators.commonDominator(start, mask.block);
    if (start === null) return undefined;
    let end = postDominators.parent(start);
    const isInside = (block: Block): boolean =>
      block === guard || twin.blocks.includes(block) || dominators.dominates(fast, block);
    while (
      end &&
      (isInside(end) || ![guard, twin.header].every((block) => end && postDominators.dominates(end, block)))
    )
      end = postDominators.parent(end);
    const blocks = new Set(start.successors.filter((target) => target !== end));
    for (const block of blocks) {
      if (blocks.size > MAX_BLOCKS || dominators.dominates(block, start) || !isRunnable(block))
        return undefined;
      for (const target of block.successors) if (target !== end) blocks.add(target);
    }
    const stretch = new Stretch(code, bypass, start, end, blocks, [...blocks]);
    return stretch.isTestable() ? stretch : undefined;
  }

  private isInput({ op, block }: Value): boolean {
    return op === Op.Param || (!isLeaf(op) && !isPure(op) && !this.blocks.has(block));
  }

  /** Counts alone must steer the wide code, and the twin must not count in fewer bits than its guard does. */
  private isTestable(): boolean {
    const { blocks, bypass } = this;
    const guarded = sliceOf(conditionsOf([bypass.guard]), blocks);
    const steering = sliceOf(conditionsOf([bypass.guard, ...this.dropped]), blocks);
    const exits = bypass.twin.blocks.filter(({ successors }) =>
      successors.some((target) => !bypass.twin.blocks.includes(target)),
    );
    const counting = sliceOf(conditionsOf(exits), new Set(bypass.twin.blocks));
    const narrowest = Math.min(
      ...[...guarded].filter(({ type }) => type.isInteger).map(({ type }) => type.size),
    );
    return (
      this.valueCount <= MAX_VALUES &&
      ![...steering].some(({ op, block }) => op === Op.Load && blocks.has(block)) &&
      ![...counting].some(({ op, type }) => op === Op.Trunc && type.size < narrowest)
    );
  }
}

export function thresholdsOf(values: readonly Value[]): number[] {
  return values.flatMap(({ op, operands }) =>
    isTest(op) ? operands.filter((operand) => operand.op === Op.Const).map(({ imm }) => imm) : [],
  );
}
