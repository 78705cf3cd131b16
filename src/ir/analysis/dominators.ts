import { Dominators } from "../../support/dominators.ts";
import type { Block } from "../block.ts";
import type { IRFunction } from "../function.ts";
import type { Cfg } from "./cfg.ts";

const successorsOf = (block: Block): readonly Block[] => block.successors;
const predecessorsOf = (block: Block): readonly Block[] => block.predecessors;

/** The dominators or the post-dominators of a function's blocks. */
export class DominatorTree extends Dominators<Block> {
  /** For post-dominators: whether some root stands for a loop that has no way out. */
  hasEndlessLoop = false;

  static dominators(fn: IRFunction): DominatorTree {
    return new DominatorTree(fn.blockCount, [fn.entry], successorsOf, predecessorsOf);
  }

  /** The roots are the blocks with no successors, and one block of each loop that has no way out. */
  static postDominators(fn: IRFunction, cfg: Cfg): DominatorTree {
    const exits = exitsOf(fn, cfg);
    const tree = new DominatorTree(fn.blockCount, exits, predecessorsOf, successorsOf);
    tree.hasEndlessLoop = exits.some((exit) => exit.successors.length > 0);
    return tree;
  }
}

/** Chooses the same block of an endless loop as LLVM does, so that region trees can be compared. */
function exitsOf(fn: IRFunction, cfg: Cfg): Block[] {
  const exits = cfg.order.filter((block) => block.successors.length === 0);
  const reachesExit = new Uint8Array(fn.blockCount);
  const markBackFrom = (pending: Block[]): void => {
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (reachesExit[block.id]) continue;
      reachesExit[block.id] = 1;
      for (const source of block.predecessors) pending.push(source);
    }
  };
  markBackFrom([...exits]);
  const endless = fn.blocks.filter((block) => cfg.isReachable(block) && !reachesExit[block.id]);
  const rank = new Map(endless.map((block, index) => [block, index]));
  const chosen = new Set<Block>();
  for (const block of endless) {
    if (reachesExit[block.id]) continue;
    const furthest = searchForwards(block, rank, reachesExit).at(-1) as Block;
    chosen.add(furthest);
    markBackFrom([furthest]);
  }
  for (const root of chosen)
    if (searchForwards(root, rank).some((block) => block !== root && chosen.has(block))) chosen.delete(root);
  return [...exits, ...chosen];
}

function searchForwards(start: Block, rank: ReadonlyMap<Block, number>, skipped?: Uint8Array): Block[] {
  const seen = new Set<Block>();
  const pending = [start];
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    if (seen.has(block) || skipped?.[block.id]) continue;
    seen.add(block);
    for (const target of block.successors.toSorted((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0)))
      pending.push(target);
  }
  return [...seen];
}
