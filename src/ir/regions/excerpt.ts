import { Cfg } from "../analysis/cfg.ts";
import { DominatorTree } from "../analysis/dominators.ts";
import type { Block } from "../block.ts";
import { IRFunction } from "../function.ts";
import type { FlowAnalyses } from "./find-regions.ts";

/**
 * The control flow between an entry and an exit, copied into a function of its own, so that the usual
 * analyses can run on it in time that depends on its size alone.
 */
export class Excerpt implements FlowAnalyses {
  readonly cfg: Cfg;
  readonly dominators: DominatorTree;
  readonly postDominators: DominatorTree;
  /** By the ID of the copy. Copy 0 is a new start, and copy 1 the exit. */
  readonly #originals: Block[];

  /** `blocks` starts with the entry, and holds all that it leads to before the exit. */
  constructor(blocks: readonly Block[], exit: Block) {
    const fn = new IRFunction("");
    const start = fn.addBlock();
    this.#originals = [exit, exit, ...blocks];
    const copies = new Map([exit, ...blocks].map((block) => [block, fn.addBlock()]));
    const copyOf = (block: Block) => copies.get(block) as Block;
    start.addSuccessor(copyOf(blocks[0]));
    for (const block of blocks)
      for (const target of block.successors) copyOf(block).addSuccessor(copyOf(target));
    this.cfg = new Cfg(fn);
    this.dominators = DominatorTree.dominators(fn);
    this.postDominators = DominatorTree.postDominators(fn, this.cfg);
  }

  original(copy: Block): Block {
    return this.#originals[copy.id];
  }

  /** The originals of those copies that are inside the excerpt. */
  originals(copies: readonly Block[]): Block[] {
    return copies.filter((copy) => copy.id > 1).map((copy) => this.original(copy));
  }
}
