import type { Block } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import {
  absorbSuccessor,
  jumpOnlyTo,
  phiInputs,
  redirectEdge,
  removeUnreachableBlocks,
} from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

export const cleanCfg: Pass = {
  name: "clean-cfg",
  summary: "fold decided branches, and remove empty, unreachable and needlessly split blocks",
  preserves: Analyses.None,
  run(context: IRContext): boolean {
    const { fn } = context;
    let changed = false;
    for (const block of fn.blocks) changed = simplifyTerminator(block) || changed;
    if (changed) context.keepOnly(Analyses.None);
    changed = removeUnreachableBlocks(fn, context.cfg) || changed;
    const { order } = context.cfg;
    for (let index = order.length - 1; index > 0; index--) changed = bypassIfEmpty(order[index]) || changed;
    for (const block of order)
      while (block.successors.length === 1 && block.successors[0].predecessors.length === 1) {
        absorbSuccessor(fn, block);
        changed = true;
      }
    if (changed) fn.blocks = fn.blocks.filter((block) => block === fn.entry || block.predecessors.length > 0);
    return changed;
  },
};

function simplifyTerminator(block: Block): boolean {
  const { terminator, successors } = block;
  if (terminator.op !== Op.Branch && terminator.op !== Op.Switch) return false;
  const [selector] = terminator.operands;
  if (selector.op === Op.Const || selector.op === Op.Undef || successors.length === 1) {
    jumpOnlyTo(block, successors[successorFor(terminator, selector)]);
    return true;
  }
  if (selector.op !== Op.Not || terminator.op !== Op.Branch) return false;
  terminator.operands[0] = selector.operands[0];
  successors.reverse();
  return true;
}

/** The successor that a branch or a switch takes on a constant. */
export function successorFor(terminator: Value, constant: Value): number {
  if (terminator.op === Op.Branch) return constant.imm === 0 ? 1 : 0;
  return terminator.cases.find(({ value }) => value === constant.imm)?.successor ?? 0;
}

/** Sends the predecessors of a block that only jumps straight to its target. */
function bypassIfEmpty(block: Block): boolean {
  if (block.first?.op !== Op.Jump) return false;
  const [target] = block.successors;
  if (target === block) return false;
  const inputs = phiInputs(target, block);
  let changed = false;
  for (const source of [...block.predecessors])
    changed = redirectEdge(source, block, target, inputs) || changed;
  if (block.predecessors.length > 0) return changed;
  target.removePredecessor(block);
  block.successors = [];
  return true;
}
