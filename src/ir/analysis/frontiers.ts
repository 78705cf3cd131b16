import type { Block } from "../block.ts";
import type { Cfg } from "./cfg.ts";
import type { DominatorTree } from "./dominators.ts";

const NO_BLOCKS: readonly Block[] = [];

/** A block's dominance frontier is where its dominance ends: the joins at which other paths come in. */
export class DominanceFrontiers {
  readonly #frontiers: (Block[] | undefined)[];

  constructor(cfg: Cfg, dominators: DominatorTree) {
    this.#frontiers = new Array(cfg.position.length);
    for (const join of cfg.order) {
      if (join.predecessors.length < 2) continue;
      const stop = dominators.parent(join);
      for (const source of join.predecessors) {
        let block = cfg.isReachable(source) ? source : stop;
        for (; block !== null && block !== stop; block = dominators.parent(block)) {
          const frontier = this.#frontiers[block.id];
          if (frontier === undefined) this.#frontiers[block.id] = [join];
          else if (frontier[frontier.length - 1] === join) break;
          else frontier.push(join);
        }
      }
    }
  }

  /** All frontiers are in the order of `cfg.order`. */
  of(block: Block): readonly Block[] {
    return this.#frontiers[block.id] ?? NO_BLOCKS;
  }
}
