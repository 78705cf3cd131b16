import type { Block } from "../block.ts";
import type { IRFunction } from "../function.ts";
import { orderBlocks } from "./cfg.ts";
import type { Loops } from "./loops.ts";

/**
 * A reverse post-order in which each loop's blocks are consecutive: its body, then its latches, and only
 * then what follows it. The search gets that by visiting a loop's exits first, from its header.
 */
export function structuredOrder(fn: IRFunction, loops: Loops): Block[] {
  return orderBlocks(fn, (block) => {
    const loop = loops.loopOf(block);
    if (loop?.header !== block) return block.successors;
    const exits = loops.exitTargets(loop).sort((left, right) => depth(right) - depth(left));
    const ownLatches = loop.latches.filter(
      (latch) => latch.successors.length === 1 && loops.loopOf(latch) === loop,
    );
    return [...block.successors, ...ownLatches, ...exits];
  });

  function depth(block: Block): number {
    return loops.loopOf(block)?.depth ?? 0;
  }
}
