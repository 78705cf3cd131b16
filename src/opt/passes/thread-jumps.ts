/**
 * Skips a block that only tests a phi, for the predecessors whose constant decides the test. This is how
 * unoptimised code spells `&&` and `||`. No instruction is ever copied.
 */
import type { DefUse } from "../../ir/analysis/def-use.ts";
import type { Block } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { phiInputs, redirectEdge, removeUnreachableBlocks } from "../../ir/edges.ts";
import { isComparison, Op } from "../../ir/opcodes.ts";
import { foldBinary } from "../../ir/rules/fold.ts";
import { BOOL } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";
import { successorFor } from "./clean-cfg.ts";

export const threadJumps: Pass = {
  name: "thread-jumps",
  summary: "go straight to where a test of a just-set constant leads",
  preserves: Analyses.None,
  run(context: IRContext): boolean {
    const { fn } = context;
    /** Blocks whose values have gained uses that the def-use analysis does not know of. */
    const touched = new Set<Block>();
    for (const block of context.cfg.order) {
      const phi = testedPhi(block);
      if (phi === undefined || touched.has(block)) continue;
      const isHeader = block.predecessors.some((source) => context.cfg.isRetreating(source, block));
      if (!isHeader && keepsValuesToItself(block, context.defUse)) thread(context, block, phi, touched);
    }
    if (touched.size === 0) return false;
    context.keepOnly(Analyses.None);
    removeUnreachableBlocks(fn, context.cfg);
    return true;
  },
};

/** The phi with a constant input that decides the block's branch, if the block does nothing else. */
function testedPhi(block: Block): Value | undefined {
  const { terminator } = block;
  if (block.first?.op !== Op.Phi || terminator.op !== Op.Branch) return undefined;
  const [condition] = terminator.operands;
  const isCompared = isComparison(condition.op) && condition.operands[1].op === Op.Const;
  if (block.firstAfterPhis !== (isCompared ? condition : terminator)) return undefined;
  if (isCompared && condition.next !== terminator) return undefined;
  const phi = isCompared ? condition.operands[0] : condition;
  return phi.op === Op.Phi && phi.block === block && phi.operands.some(({ op }) => op === Op.Const)
    ? phi
    : undefined;
}

/** Whether the block's values are used only in it, or by the phis on the edges that leave it. */
function keepsValuesToItself(block: Block, defUse: DefUse): boolean {
  for (let value = block.first; value !== null; value = value.next)
    for (const user of defUse.users(value)) {
      if (user.block === block) continue;
      if (user.op !== Op.Phi || value.op !== Op.Phi) return false;
      const { predecessors } = user.block as Block;
      if (user.operands.some((input, index) => input === value && predecessors[index] !== block))
        return false;
    }
  return true;
}

function thread(context: IRContext, block: Block, phi: Value, touched: Set<Block>): void {
  const { terminator } = block;
  const [condition] = terminator.operands;
  for (let edge = block.predecessors.length - 1; edge >= 0; edge--) {
    const input = phi.operands[edge];
    if (input.op !== Op.Const) continue;
    const outcome =
      condition === phi ? input : foldBinary(context.fn, condition.op, BOOL, input, condition.operands[1]);
    const target = block.successors[successorFor(terminator, outcome as Value)];
    const inputs = phiInputs(target, block).map((value) =>
      value.block === block ? value.operands[edge] : value,
    );
    if (!redirectEdge(block.predecessors[edge], block, target, inputs)) continue;
    touched.add(block);
    for (const value of inputs) if (value.block !== null) touched.add(value.block);
  }
}
