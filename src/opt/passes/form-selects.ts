/** Turns an `if` that only chooses between two values into a `select`, which C spells `c ? a : b`. */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs, redirectEdge } from "../../ir/edges.ts";
import { isDivision, isPure, Op } from "../../ir/opcodes.ts";
import type { Region } from "../../ir/regions/region.ts";
import { current } from "../../ir/value.ts";
import { overRegions } from "../region-pass.ts";

/** The most instructions of an arm that are run on both paths. */
const MAX_ARM_SIZE = 2;

export const formSelects = overRegions({
  name: "form-selects",
  summary: "turn an if that only chooses a value into a select",
  // An arm that ran on both paths could raise a flag.
  mayApply: (fn) => !fn.hasFloatFlags && fn.blocks.some((block) => chosenPhi(block) >= 0),
  filter: {
    selection: "minimal",
    region: (region) => region.exit !== null && joinOf(region.entry) === region.exit,
  },
  runOnRegion,
});

function isHarmlessArm(arm: Block): boolean {
  if (arm.predecessors.length !== 1 || arm.terminator.op !== Op.Jump) return false;
  let size = 0;
  for (let value = arm.first; value !== null && value !== arm.last; value = value.next)
    if (!isPure(value.op) || isDivision(value.op) || ++size > MAX_ARM_SIZE) return false;
  return true;
}

/** Where a branch's two sides meet, if each goes there at once or through one harmless block. */
function joinOf(head: Block): Block | undefined {
  if (head.terminator.op !== Op.Branch) return undefined;
  const [first, second] = head.successors.map((arm) => (isHarmlessArm(arm) ? arm.successors[0] : arm));
  return first === second && first !== head ? first : undefined;
}

function inputsBySide(head: Block, join: Block) {
  return head.successors.map((arm) => phiInputs(join, arm === join ? head : arm));
}

/**
 * The index of the one phi that depends on the branch, or -1. If a side leaves a variable as it was, or
 * returns a value of its own, the `if` reads better.
 */
function chosenPhi(head: Block): number {
  const join = joinOf(head);
  if (join?.first?.op !== Op.Phi) return -1;
  const [ifTrue, ifFalse] = inputsBySide(head, join);
  const index = ifTrue.findIndex((input, place) => input !== ifFalse[place]);
  if (index < 0 || ifTrue.findLastIndex((input, place) => input !== ifFalse[place]) !== index) return -1;
  const inputs = [ifTrue[index], ifFalse[index]];
  const isFresh = inputs.every(({ op, block }) =>
    block === null ? op !== Op.Param && op !== Op.Undef : block !== join && head.successors.includes(block),
  );
  const isTruth = inputs.every((input) => input.is(0) || input.is(1));
  return isTruth || (isFresh && join.predecessors.length === 2) ? index : -1;
}

function runOnRegion({ entry: head, exit }: Region, context: IRContext): boolean {
  const join = exit as Block;
  if (chosenPhi(head) < 0) return false;
  const [ifTrue, ifFalse] = inputsBySide(head, join);
  const { terminator } = head;
  for (const arm of head.successors) {
    if (arm === join) continue;
    for (const value of arm.instructions().slice(0, -1)) {
      arm.remove(value);
      head.insert(value, terminator);
    }
  }
  const builder = new Builder(context.fn).before(terminator);
  const condition = current(terminator.operands[0]);
  const inputs = ifTrue.map((input, index) => builder.select(condition, input, ifFalse[index]));
  const [first, second] = head.successors;
  const arm = first === join ? second : first;
  jumpOnlyTo(head, arm);
  redirectEdge(head, arm, join, inputs);
  return true;
}
