import type { Block } from "../block.ts";
import type { Value } from "../value.ts";
import type { Region } from "./region.ts";

/** A property of regions. Each test is optional, and a filter with none matches every region. */
export interface RegionFilter {
  /** Whether `instruction` and `block` must hold of some of a region's contents (the default), or of all. */
  readonly quantifier?: "some" | "every";
  instruction?(instruction: Value): boolean;
  block?(block: Block): boolean;
  /**
   * Has the last word on a region. `contents` is the answer of the two tests above, subregions included,
   * and `matches` gives this filter's answer for any region inside.
   */
  region?(region: Region, contents: boolean, matches: (subregion: Region) => boolean): boolean;
}

/** All matches; those inside no other match; or those that hold no other. */
export type RegionSelection = "all" | "maximal" | "minimal";

/** Runs many filters in one walk of a tree, from the inside out, and keeps their answers. */
export class FilterManager {
  /** Each region before its children. */
  readonly #regions: Region[];
  readonly #matches = new Map<RegionFilter, Set<Region>>();

  constructor(root: Region, filters: readonly RegionFilter[]) {
    this.#regions = root.subtree();
    const runs = filters.map((filter) => new FilterRun(filter));
    for (const region of this.#regions.toReversed()) {
      for (const block of region.ownBlocks) {
        const open = runs.filter((run) => run.seeBlock(region, block));
        for (let value = block.first; value !== null && open.length > 0; value = value.next)
          for (let index = open.length - 1; index >= 0; index--)
            if (!open[index].seeInstruction(region, value)) open.splice(index, 1);
      }
      for (const run of runs) run.finish(region);
    }
    for (const { filter, matched } of runs) this.#matches.set(filter, matched);
  }

  /** The regions that one of the manager's filters matches, each after those inside it. */
  select(filter: RegionFilter, selection: RegionSelection): Region[] {
    const matched = this.#matches.get(filter);
    if (matched === undefined) throw new Error("the filter is not one of this manager's");
    /** The regions that have a match around them, or inside them. A filter need not be monotonic. */
    const shadowed = new Set<Region | null>();
    const hides = (region: Region | null) => region !== null && (matched.has(region) || shadowed.has(region));
    if (selection === "maximal")
      for (const region of this.#regions) if (hides(region.parent)) shadowed.add(region);
    if (selection === "minimal")
      for (const region of this.#regions.toReversed()) if (hides(region)) shadowed.add(region.parent);
    return [...matched].filter((region) => !shadowed.has(region));
  }
}

class FilterRun {
  readonly matched = new Set<Region>();
  /** The regions that hold a witness: something that passes a `some` filter, or fails an `every` one. */
  readonly settled = new Set<Region>();
  readonly #witness: boolean;
  readonly #matches = (region: Region) => this.matched.has(region);

  constructor(readonly filter: RegionFilter) {
    this.#witness = filter.quantifier !== "every";
  }

  /** Returns whether the block's instructions are still of interest. */
  seeBlock(region: Region, block: Block): boolean {
    if (this.settled.has(region)) return false;
    if (this.filter.block?.(block) !== this.#witness) return this.filter.instruction !== undefined;
    this.settled.add(region);
    return false;
  }

  /** Returns whether further instructions are of interest. */
  seeInstruction(region: Region, instruction: Value): boolean {
    if (this.filter.instruction?.(instruction) !== this.#witness) return true;
    this.settled.add(region);
    return false;
  }

  finish(region: Region): void {
    const { filter } = this;
    const isSettled = this.settled.has(region);
    if (isSettled && region.parent !== null) this.settled.add(region.parent);
    const contents = (!filter.block && !filter.instruction) || isSettled === this.#witness;
    if (filter.region ? filter.region(region, contents, this.#matches) : contents) this.matched.add(region);
  }
}
