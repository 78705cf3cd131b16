import type { Block } from "../block.ts";

/** What a region is directly made of: a block of its own, or a child region. */
export type RegionElement = Block | Region;

/**
 * A canonical single-entry, single-exit region. Its entry is inside it and dominates its blocks; its exit
 * is outside and post-dominates them. It is not a sequence of smaller regions.
 */
export class Region {
  parent: Region | null = null;
  children: Region[] = [];
  /** The blocks that are in no child. */
  ownBlocks: Block[] = [];
  /** Set once a rebuild has put other regions in its place. */
  isDeleted = false;

  constructor(
    readonly entry: Block,
    /** Null for the root, which is the whole function. */
    readonly exit: Block | null,
  ) {}

  adopt(child: Region): void {
    child.parent = this;
    this.children.push(child);
  }

  /** Itself and all regions inside it, each before its children. */
  subtree(): Region[] {
    const regions: Region[] = [];
    const pending: Region[] = [this];
    for (let region = pending.pop(); region !== undefined; region = pending.pop()) {
      regions.push(region);
      for (let index = region.children.length - 1; index >= 0; index--) pending.push(region.children[index]);
    }
    return regions;
  }

  /** Its blocks, those of its children included. */
  blocks(): Block[] {
    return this.subtree().flatMap((region) => region.ownBlocks);
  }
}

export function entryOf(element: RegionElement): Block {
  return element instanceof Region ? element.entry : element;
}

/** Where control goes from an element. */
export function targetsOf(element: RegionElement): readonly Block[] {
  return element instanceof Region ? [element.exit as Block] : element.successors;
}
