/** Removes counted loops that have no effect and whose values nothing uses, such as delays. */
import type { Block } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { jumpOnlyTo } from "../../ir/edges.ts";
import { evaluateBinary, holds } from "../../ir/evaluate.ts";
import { isTerminator, negatedComparison, Op } from "../../ir/opcodes.ts";
import type { Region } from "../../ir/regions/region.ts";
import { regionShapeOf } from "../../ir/regions/shape.ts";
import { overRegions } from "../region-pass.ts";

export const removeIdleLoops = overRegions({
  name: "remove-idle-loops",
  summary: "remove counted loops that do nothing",
  mayApply: (fn) => fn.blocks.some((block) => block.first?.op === Op.Phi),
  filter: {
    selection: "maximal",
    quantifier: "every",
    instruction: (instruction) => !instruction.hasEffect || isTerminator(instruction.op),
    region: (region, isIdle, matches) => isIdle && region.children.every(matches) && surelyEnds(region),
  },
  runOnRegion,
});

/** Whether the region ends, given that its children do. */
function surelyEnds(region: Region): boolean {
  const shape = regionShapeOf(region);
  if (shape.kind !== "loop") return shape.kind === "if";
  const { counter, test } = shape;
  if (counter === undefined || test === null || Math.abs(counter.step) !== 1) return false;
  const isStraight = region.ownBlocks.every((block) => block === test || block.successors.length === 1);
  const [condition] = test.terminator.operands;
  const [left, bound] = condition.operands;
  if (!isStraight || left !== counter.phi || bound.block !== null) return false;
  // A counter that steps by one meets every number, so it ends unless the test passes them all.
  const goesOn = test.successors[0] === region.exit ? negatedComparison(condition.op) : condition.op;
  if (!holds(goesOn, 0)) return true;
  const { type } = bound;
  const failsAt = (value: bigint) =>
    evaluateBinary(goesOn, type, BigInt.asUintN(type.bits, value), bound.bits) === 0n;
  return bound.op === Op.Const && (failsAt(bound.bits - 1n) || failsAt(bound.bits + 1n));
}

function runOnRegion(region: Region, context: IRContext): boolean {
  if (regionShapeOf(region).kind !== "loop") return false;
  const { entry, exit } = region;
  const inside = new Set<Block | null>(region.blocks());
  const { defUse } = context;
  const isUsedOutside = region
    .blocks()
    .some((block) =>
      block.instructions().some((value) => defUse.users(value).some((user) => !inside.has(user.block))),
    );
  if (isUsedOutside) return false;
  jumpOnlyTo(entry, exit as Block);
  return true;
}
