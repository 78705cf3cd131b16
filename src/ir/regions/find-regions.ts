/**
 * Finds the canonical regions of a function from its dominators, post-dominators and dominance frontiers.
 * The definitions are those of LLVM's region analysis, so the two give the same tree.
 */
import type { Cfg } from "../analysis/cfg.ts";
import type { DominatorTree } from "../analysis/dominators.ts";
import { DominanceFrontiers } from "../analysis/frontiers.ts";
import type { Block } from "../block.ts";
import { Region } from "./region.ts";

export interface FlowAnalyses {
  readonly cfg: Cfg;
  readonly dominators: DominatorTree;
  readonly postDominators: DominatorTree;
}

/** Returns the root. Unreachable blocks are in no region. */
export function findRegions(analyses: FlowAnalyses): Region {
  return new RegionFinder(analyses).find();
}

class RegionFinder {
  readonly #frontiers: DominanceFrontiers;
  /** The furthest exit of a chain of regions from each block. Jumping over it is what rules out sequences. */
  readonly #chainEnd: (Block | undefined)[];
  /** The smallest region that starts at each block. */
  readonly #smallestFrom: (Region | undefined)[];

  constructor(readonly analyses: FlowAnalyses) {
    const { cfg, dominators } = analyses;
    this.#frontiers = new DominanceFrontiers(cfg, dominators);
    this.#chainEnd = new Array(cfg.position.length);
    this.#smallestFrom = new Array(cfg.position.length);
  }

  find(): Region {
    const { cfg, dominators } = this.analyses;
    const { order } = cfg;
    for (let index = order.length - 1; index >= 0; index--) this.#findFrom(order[index]);
    const root = new Region(order[0], null);
    const innermost = new Array<Region>(cfg.position.length);
    for (const block of order) {
      const dominator = dominators.parent(block);
      let region = dominator === null ? root : innermost[dominator.id];
      while (region.exit === block) region = region.parent as Region;
      const smallest = this.#smallestFrom[block.id];
      if (smallest !== undefined) {
        let largest = smallest;
        while (largest.parent !== null) largest = largest.parent;
        region.adopt(largest);
        region = smallest;
      }
      innermost[block.id] = region;
      region.ownBlocks.push(block);
    }
    return root;
  }

  /** Tries the entry's post-dominators as exits. The regions of one entry nest. */
  #findFrom(entry: Block): void {
    const { dominators, postDominators } = this.analyses;
    let inner: Region | undefined;
    let lastExit: Block | undefined;
    for (let exit = postDominators.parent(entry); exit !== null; ) {
      if (this.#isRegion(entry, exit)) {
        lastExit = exit;
        if (entry.successors.length > 1 || entry.successors[0] !== exit) {
          const region = new Region(entry, exit);
          if (inner === undefined) this.#smallestFrom[entry.id] = region;
          else region.adopt(inner);
          inner = region;
        }
      }
      if (!dominators.dominates(entry, exit)) break;
      exit = postDominators.parent(this.#chainEnd[exit.id] ?? exit);
    }
    if (lastExit !== undefined) this.#chainEnd[entry.id] = this.#chainEnd[lastExit.id] ?? lastExit;
  }

  #isRegion(entry: Block, exit: Block): boolean {
    const { dominators } = this.analyses;
    const reachesExitAlone = dominators.dominates(entry, exit);
    const beyondExit = this.#frontiers.of(exit);
    const beyondEntry = this.#frontiers.of(entry);
    // All of these but the two ends must be beyond the exit too. Counting spares deep loops a cubic search.
    if (beyondEntry.length - 2 > beyondExit.length) return false;
    let position = 0;
    for (const outside of beyondEntry) {
      if (outside === entry || outside === exit) continue;
      position = reachesExitAlone ? beyondExit.indexOf(outside, position) : -1;
      if (position < 0) return false;
      for (const source of outside.predecessors)
        if (dominators.dominates(entry, source) && !dominators.dominates(exit, source)) return false;
    }
    if (!reachesExitAlone) return true;
    for (const target of beyondExit)
      if (target !== exit && target !== entry && dominators.dominates(entry, target)) return false;
    return true;
  }
}
