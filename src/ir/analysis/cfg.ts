import type { Block } from "../block.ts";
import type { IRFunction } from "../function.ts";

/** The reachable blocks in reverse post-order. The edges themselves are on the blocks. */
export class Cfg {
  /** Starts with the entry. A block's first successor comes before its second, where the order is free. */
  readonly order: readonly Block[];
  /** Each block's place in `order`, by ID; -1 if it is unreachable. */
  readonly position: Int32Array;

  constructor(fn: IRFunction) {
    this.order = reversePostOrder(fn, successorsOf);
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
export function reversePostOrder(fn: IRFunction, targets: (block: Block) => readonly Block[]): Block[] {
  const order: Block[] = [];
  const seen = new Uint8Array(fn.blockCount);
  const path = [fn.entry];
  const lists = [targets(fn.entry)];
  const remaining = [lists[0].length];
  seen[fn.entry.id] = 1;
  while (path.length > 0) {
    const top = path.length - 1;
    if (remaining[top] === 0) {
      order.push(path[top]);
      path.pop();
      lists.pop();
      remaining.pop();
      continue;
    }
    const target = lists[top][--remaining[top]];
    if (seen[target.id]) continue;
    seen[target.id] = 1;
    const list = targets(target);
    path.push(target);
    lists.push(list);
    remaining.push(list.length);
  }
  return order.reverse();
}
