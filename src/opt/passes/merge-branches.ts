/**
 * Merges two branches in a row on the same operands. Machines need two to test floats for equality, one
 * of them for NaN; C needs one.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import { isDivision, isPure, Op } from "../../ir/opcodes.ts";
import { allRelations, buildTest, isPlainTest, modelFor, relationsOf } from "../../ir/rules/relations.ts";
import type { Pass } from "../pass.ts";

export const mergeBranches: Pass = {
  name: "merge-branches",
  summary: "merge consecutive branches on the same two values",
  preserves: Analyses.None,
  run(context: IRContext): boolean {
    const builder = new Builder(context.fn);
    let changed = false;
    for (const block of context.cfg.order) {
      if (block.predecessors.length !== 1 || block.terminator.op !== Op.Branch) continue;
      const [head] = block.predecessors;
      if (head.terminator.op === Op.Branch) changed = merge(builder, head, block) || changed;
    }
    return changed;
  },
};

function merge(builder: Builder, head: Block, block: Block): boolean {
  const [first] = head.terminator.operands;
  const { terminator } = block;
  const [second] = terminator.operands;
  const model = modelFor(first, second);
  const earlier = model === null ? -1 : relationsOf(first, model);
  const later = model === null || earlier < 0 ? -1 : relationsOf(second, model);
  if (model === null || later < 0) return false;
  const all = allRelations(model);
  const isFirstSide = head.successors[0] === block;
  /** The relations that get as far as the second branch. In the others, it may do anything. */
  const arriving = isFirstSide ? earlier : earlier ^ all;
  const choices = [later & arriving, later | (arriving ^ all)];
  const other = head.successors[isFirstSide ? 1 : 0];
  const side = block.successors.indexOf(other);
  builder.before(terminator);
  const canJoin = side >= 0 && isHarmless(block) && haveSameInputs(other, head, block);
  const joined = canJoin ? buildTest(builder, model, choices[1 - side]) : null;
  if (joined !== null) {
    terminator.operands[0] = joined;
    jumpOnlyTo(head, block);
    return true;
  }
  const decided = choices.find((relations) => relations === 0 || relations === all);
  const plain = isPlainTest(model, later)
    ? undefined
    : choices.find((relations) => isPlainTest(model, relations));
  const relations = decided ?? plain;
  if (relations === undefined) return false;
  terminator.operands[0] = buildTest(builder, model, relations) ?? second;
  return true;
}

function isHarmless(block: Block): boolean {
  for (let value = block.first; value !== null && value !== block.last; value = value.next)
    if (!isPure(value.op) || isDivision(value.op)) return false;
  return true;
}

function haveSameInputs(target: Block, first: Block, second: Block): boolean {
  const others = phiInputs(target, second);
  return phiInputs(target, first).every((input, index) => input === others[index]);
}
