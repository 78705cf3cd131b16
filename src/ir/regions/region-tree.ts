import type { Block } from "../block.ts";
import { Excerpt } from "./excerpt.ts";
import { type FlowAnalyses, findRegions } from "./find-regions.ts";
import { Region } from "./region.ts";

/** What a local rebuild covered. */
export interface Rebuilt {
  readonly excerpt: Excerpt;
  readonly entry: Block;
  readonly exit: Block;
  /** The blocks that were there before. */
  readonly oldBlocks: ReadonlySet<Block>;
}

/** The program structure tree: the canonical regions, which nest or are disjoint. */
export class RegionTree {
  readonly root: Region;
  readonly #innermost: (Region | undefined)[];
  /** Which block stands for an endless loop's exit depends on the whole loop, so no change in one is local. */
  readonly #hasEndlessLoop: boolean;

  constructor(analyses: FlowAnalyses) {
    this.root = findRegions(analyses);
    this.#innermost = new Array(analyses.cfg.position.length);
    for (const region of this.root.subtree())
      for (const block of region.ownBlocks) this.#innermost[block.id] = region;
    this.#hasEndlessLoop = analyses.postDominators.hasEndlessLoop;
  }

  /** The innermost region that holds a block. Undefined if the block is unreachable. */
  regionOf(block: Block): Region | undefined {
    return this.#innermost[block.id];
  }

  /**
   * Follows a change to the edges that leave the blocks of `changed`. It rebuilds the nearest region around
   * them whose entry and exit still hold, or returns undefined if that would be the whole function.
   */
  rebuild(changed: Region): Rebuilt | undefined {
    if (this.#hasEndlessLoop) return undefined;
    for (let region = changed; region.parent !== null; region = region.parent) {
      const oldBlocks = new Set(region.blocks());
      const exit = region.exit as Block;
      const blocks = this.#blocksIfIntact(region, oldBlocks);
      const excerpt = blocks && new Excerpt(blocks, exit);
      if (excerpt === undefined || excerpt.postDominators.hasEndlessLoop) continue;
      for (const block of oldBlocks) this.#innermost[block.id] = undefined;
      this.#graft(region, excerpt);
      return { excerpt, entry: region.entry, exit, oldBlocks };
    }
    return undefined;
  }

  /** The blocks now between the region's entry and exit, unless some path leaves or ends another way. */
  #blocksIfIntact({ entry, exit }: Region, oldBlocks: ReadonlySet<Block>): Block[] | undefined {
    const blocks = new Set([entry]);
    for (const block of blocks) {
      if (block.successors.length === 0) return undefined;
      for (const target of block.successors) {
        if (target === exit) continue;
        if (!oldBlocks.has(target) && this.regionOf(target) !== undefined) return undefined;
        blocks.add(target);
      }
    }
    return [...blocks];
  }

  #graft(old: Region, excerpt: Excerpt): void {
    const parent = old.parent as Region;
    const count = parent.children.length;
    for (const region of old.subtree()) region.isDeleted = true;
    const grafted = new Map<Region | null, Region>();
    for (const copy of findRegions(excerpt).subtree()) {
      const region =
        copy.exit === null ? parent : new Region(excerpt.original(copy.entry), excerpt.original(copy.exit));
      grafted.get(copy.parent)?.adopt(region);
      grafted.set(copy, region);
      for (const block of excerpt.originals(copy.ownBlocks)) {
        region.ownBlocks.push(block);
        this.#innermost[block.id] = region;
      }
    }
    const added = parent.children.splice(count);
    parent.children.splice(parent.children.indexOf(old), 1, ...added);
  }
}
