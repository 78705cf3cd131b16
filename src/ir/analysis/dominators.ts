/**
 * Dominators and post-dominators, by Georgiadis's Semi-NCA algorithm. Both trees hang from a virtual
 * root, which queries show as null.
 */
import type { Block } from "../block.ts";
import type { IRFunction } from "../function.ts";
import type { Cfg } from "./cfg.ts";

const NO_BLOCKS: readonly Block[] = [];

export class DominatorTree {
  /** The blocks by search number, from 1. Number 0 is the virtual root. */
  readonly #blocks: (Block | null)[] = [null];
  /** Search numbers by block ID; 0 for a block outside the tree. */
  readonly #number: number[];
  readonly #parent: number[] = [0];
  /** A subtree is the interval of this size from this start, in a pre-order of the tree. */
  readonly #start: number[];
  readonly #size: number[];
  #children: Block[][] | undefined;
  /** For post-dominators: whether some root stands for a loop that has no way out. */
  readonly hasEndlessLoop: boolean;

  private constructor(fn: IRFunction, roots: readonly Block[], backwards: boolean) {
    this.#number = new Array(fn.blockCount).fill(0);
    this.hasEndlessLoop = backwards && roots.some((root) => root.successors.length > 0);
    this.#search(roots, backwards);
    this.#findParents(roots, backwards);
    const count = this.#blocks.length;
    const parent = this.#parent;
    const size = new Array<number>(count).fill(1);
    for (let node = count - 1; node > 0; node--) size[parent[node]] += size[node];
    const start = new Array<number>(count).fill(0);
    const nextFree = new Array<number>(count).fill(1);
    for (let node = 1; node < count; node++) {
      start[node] = nextFree[parent[node]];
      nextFree[parent[node]] += size[node];
      nextFree[node] = start[node] + 1;
    }
    this.#start = start;
    this.#size = size;
  }

  static dominators(fn: IRFunction): DominatorTree {
    return new DominatorTree(fn, [fn.entry], false);
  }

  /** The roots are the blocks with no successors, and one block of each loop that has no way out. */
  static postDominators(fn: IRFunction, cfg: Cfg): DominatorTree {
    return new DominatorTree(fn, exitsOf(fn, cfg), true);
  }

  /** The immediate dominator. Null for a root, and for a block outside the tree. */
  parent(block: Block): Block | null {
    return this.#blocks[this.#parent[this.#number[block.id]]];
  }

  children(block: Block): readonly Block[] {
    if (this.#children === undefined) {
      this.#children = this.#blocks.map(() => []);
      for (let node = 1; node < this.#blocks.length; node++)
        this.#children[this.#parent[node]].push(this.#blocks[node] as Block);
    }
    const node = this.#number[block.id];
    return node > 0 ? this.#children[node] : NO_BLOCKS;
  }

  /** In constant time. A block dominates itself; one outside the tree dominates nothing else. */
  dominates(above: Block, below: Block): boolean {
    if (above === below) return true;
    const top = this.#number[above.id];
    const bottom = this.#number[below.id];
    if (!(top > 0 && bottom > 0)) return false;
    const distance = this.#start[bottom] - this.#start[top];
    return distance > 0 && distance < this.#size[top];
  }

  /** The nearest block that dominates both, or null if only the virtual root does. */
  commonDominator(first: Block, second: Block): Block | null {
    let block: Block | null = first;
    while (block !== null && !this.dominates(block, second)) block = this.parent(block);
    return block;
  }

  /** All blocks of the tree, each directly followed by its descendants. */
  preOrder(): Block[] {
    const order = new Array<Block>(this.#blocks.length - 1);
    for (let node = 1; node < this.#blocks.length; node++)
      order[this.#start[node] - 1] = this.#blocks[node] as Block;
    return order;
  }

  /** Numbers the blocks depth first, and leaves the search's own tree in `#parent`. */
  #search(roots: readonly Block[], backwards: boolean): void {
    const pending = [...roots];
    const finders = roots.map(() => 0);
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const finder = finders.pop() as number;
      if (this.#number[block.id] > 0) continue;
      const node = this.#blocks.length;
      this.#number[block.id] = node;
      this.#blocks.push(block);
      this.#parent.push(finder);
      const targets = backwards ? block.predecessors : block.successors;
      for (let index = targets.length - 1; index >= 0; index--) {
        if (this.#number[targets[index].id] > 0) continue;
        pending.push(targets[index]);
        finders.push(node);
      }
    }
  }

  #findParents(roots: readonly Block[], backwards: boolean): void {
    const parent = this.#parent;
    const count = parent.length;
    const semi = parent.slice();
    const ancestor = parent.slice();
    /** The least semidominator on the compressed path from a node up to `ancestor`. */
    const least = parent.slice();
    const path: number[] = [];
    for (const root of roots) semi[this.#number[root.id]] = 0;
    for (let node = count - 1; node > 0; node--) {
      const block = this.#blocks[node] as Block;
      for (const source of backwards ? block.successors : block.predecessors) {
        const from = this.#number[source.id];
        if (from === 0) continue;
        if (from <= node) {
          if (from < semi[node]) semi[node] = from;
          continue;
        }
        for (let link = from; ancestor[link] > node; link = ancestor[link]) path.push(link);
        for (let link = path.pop(); link !== undefined; link = path.pop()) {
          least[link] = Math.min(least[link], least[ancestor[link]]);
          ancestor[link] = ancestor[ancestor[link]];
        }
        if (least[from] < semi[node]) semi[node] = least[from];
      }
      least[node] = semi[node];
    }
    for (let node = 1; node < count; node++)
      while (parent[node] > semi[node]) parent[node] = parent[parent[node]];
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
