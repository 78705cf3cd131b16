import { firstVisits, postorder } from "../../support/graph.ts";
import type { Block } from "../block.ts";
import type { IRFunction } from "../function.ts";

/** The reachable blocks in reverse post-order. The edges themselves are on the blocks. */
export class Cfg {
  /** Starts with the entry. A block's first successor comes before its second, where the order is free. */
  readonly order: readonly Block[];
  /** Each block's place in `order`, by ID; -1 if it is unreachable. */
  readonly position: Int32Array;

  constructor(fn: IRFunction) {
    this.order = orderBlocks(fn, successorsOf);
    this.position = new Int32Array(fn.blockCount).fill(-1);
    for (let index = 0; index < this.order.length; index++) this.position[this.order[index].id] = index;
  }

  isReachable(block: Block): boolean {
    return this.position[block.id] >= 0;
  }

  /** Whether the edge goes against the order. Every cycle has such an edge. */
  isRetreating(source: Block, target: Block): boolean {
    return this.position[target.id] <= this.position[source.id];
  }
}

function successorsOf(block: Block): readonly Block[] {
  return block.successors;
}

/** Searches each block's `targets` from last to first, so that the first tends to come first. */
export function orderBlocks(fn: IRFunction, targets: (block: Block) => readonly Block[]): Block[] {
  const lists = new Array<readonly Block[]>(fn.blockCount);
  const targetAt = (block: Block, index: number): Block | undefined => {
    if (index === 0) lists[block.id] = targets(block);
    const list = lists[block.id];
    return index < list.length ? list[list.length - 1 - index] : undefined;
  };
  return postorder(
    fn.entry,
    targetAt,
    firstVisits<Block>(new Uint8Array(fn.blockCount), ({ id }) => id),
  ).reverse();
}
