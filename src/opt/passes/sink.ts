/**
 * Moves each computation down to the block that needs it. Compilers start work early, ahead of branches, to
 * hide its latency; in C that costs a variable, and parts the expression from its use.
 */
import type { Block } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { isPure, Op, writesMemory } from "../../ir/opcodes.ts";
import { followsRoundingMode } from "../../ir/rounding.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

/** How many blocks a load passes at most. */
const MAX_LOAD_DISTANCE = 4;

export const sink: Pass = {
  name: "sink",
  summary: "move computations and loads down to the block that uses them",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const { fn, cfg } = context;
    if (cfg.order.length === 1 || cfg.order.length < fn.blocks.length) return false;
    /** The nearest block that dominates all the uses seen so far. */
    const homes = new Array<Block | undefined>(fn.valueCount);
    const useIn = (value: Value, block: Block): void => {
      const home = homes[value.id];
      if (value.block === null || home === block || home === value.block) return;
      homes[value.id] =
        home === undefined || block === value.block
          ? block
          : (context.dominators.commonDominator(home, block) as Block);
    };
    for (const block of cfg.order)
      for (let phi = block.first; phi !== null && phi.op === Op.Phi; phi = phi.next)
        for (let edge = 0; edge < phi.operands.length; edge++)
          useIn(phi.operands[edge], block.predecessors[edge]);
    const writes = new Uint8Array(fn.blockCount);
    let changed = false;
    for (let index = cfg.order.length - 1; index >= 0; index--) {
      const block = cfg.order[index];
      for (
        let value = block.last, previous: Value | null;
        value !== null && value.op !== Op.Phi;
        value = previous
      ) {
        previous = value.previous;
        if (writesMemory(value.op) || value.isVolatile) writes[block.id] = 1;
        const home = homes[value.id] ?? block;
        const target = home === block ? block : destination(context, value, home, writes);
        if (target !== block) {
          block.remove(value);
          target.insert(value, target.first);
          changed = true;
        }
        for (const operand of value.operands) useIn(operand, target);
      }
    }
    return changed;
  },
};

/** `writes` marks the later blocks that write memory, and the value's own if it does so after the value. */
function destination(context: IRContext, value: Value, home: Block, writes: Uint8Array): Block {
  const origin = value.block as Block;
  if ((value.op === Op.Load && !value.isVolatile) || followsRoundingMode(context.fn, value.op))
    return isClearPath(origin, home, writes) ? home : origin;
  if (!isPure(value.op)) return origin;
  // Leaving its operands behind would only give them the variables.
  const isRoot = value.operands.every(({ op, block }) => block !== origin || op === Op.Phi);
  if (!isRoot) return isClearPath(origin, home, writes) ? home : origin;
  const { loops, dominators } = context;
  let target = home;
  for (let loop = loops.loopOf(target); loop && !loops.contains(loop, origin); loop = loops.loopOf(target))
    target = dominators.parent(loop.header) as Block;
  return target;
}

function isClearPath(origin: Block, home: Block, writes: Uint8Array): boolean {
  let block = home;
  for (let distance = 0; block !== origin; distance++) {
    if (block.predecessors.length !== 1 || distance === MAX_LOAD_DISTANCE) return false;
    [block] = block.predecessors;
    if (writes[block.id] === 1) return false;
  }
  return true;
}
