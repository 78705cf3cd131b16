// Filters over a tree of regions: the optimiser's, and the one that scripts see.

export interface Nested<Region, Block> {
  readonly parent: Region | null | undefined;
  /** The blocks that are in no child. */
  readonly ownBlocks: readonly Block[];
}

/** A property of regions. Each test is optional, and a filter with none matches every region. */
export interface Filter<Region, Block, Instruction> {
  /** All matches (the default); those inside no other match; or those that hold no other. */
  readonly selection?: "all" | "maximal" | "minimal";
  /** Whether `instruction` and `block` must hold of some of a region's contents (the default), or of all. */
  readonly quantifier?: "some" | "every";
  instruction?(instruction: Instruction): boolean;
  block?(block: Block): boolean;
  /**
   * Has the last word on a region. `contents` is the answer of the two tests above, subregions included,
   * and `matches` gives this filter's answer for any region inside.
   */
  region?(region: Region, contents: boolean, matches: (subregion: Region) => boolean): boolean;
}

/**
 * Runs many filters in one walk, from the inside out, and gives the regions that each selects in that order.
 * `regions` are a whole tree, each before its children.
 */
export function filterRegions<Region extends Nested<Region, Block>, Block, Instruction>(
  regions: readonly Region[],
  instructionsOf: (block: Block) => Iterable<Instruction>,
  filters: readonly Filter<Region, Block, Instruction>[],
): Region[][] {
  const runs = filters.map((filter) => new FilterRun(filter));
  for (const region of regions.toReversed()) {
    for (const block of region.ownBlocks) {
      const open = runs.filter((run) => run.seeBlock(region, block));
      for (const instruction of open.length > 0 ? instructionsOf(block) : [])
        for (let index = open.length - 1; index >= 0; index--)
          if (!open[index].seeInstruction(region, instruction)) open.splice(index, 1);
    }
    for (const run of runs) run.finish(region);
  }
  return runs.map((run) => run.select(regions));
}

class FilterRun<Region extends Nested<Region, Block>, Block, Instruction> {
  readonly #matched = new Set<Region>();
  /** The regions that hold a witness: something that passes a `some` filter, or fails an `every` one. */
  readonly #settled = new Set<Region>();
  readonly #witness: boolean;
  readonly #matches = (region: Region) => this.#matched.has(region);

  constructor(private readonly filter: Filter<Region, Block, Instruction>) {
    this.#witness = filter.quantifier !== "every";
  }

  /** Returns whether the block's instructions are still of interest. */
  seeBlock(region: Region, block: Block): boolean {
    const { filter } = this;
    if (this.#settled.has(region)) return false;
    if (!filter.block || Boolean(filter.block(block)) !== this.#witness)
      return filter.instruction !== undefined;
    this.#settled.add(region);
    return false;
  }

  /** Returns whether further instructions are of interest. */
  seeInstruction(region: Region, instruction: Instruction): boolean {
    if (Boolean(this.filter.instruction?.(instruction)) !== this.#witness) return true;
    this.#settled.add(region);
    return false;
  }

  finish(region: Region): void {
    const { filter } = this;
    const isSettled = this.#settled.has(region);
    if (isSettled && region.parent) this.#settled.add(region.parent);
    const contents = (!filter.block && !filter.instruction) || isSettled === this.#witness;
    if (filter.region ? filter.region(region, contents, this.#matches) : contents) this.#matched.add(region);
  }

  select(regions: readonly Region[]): Region[] {
    const { selection } = this.filter;
    /** The regions that have a match around them, or inside them. A filter need not be monotonic. */
    const shadowed = new Set<Region>();
    const hides = (region: Region) => this.#matched.has(region) || shadowed.has(region);
    if (selection === "maximal")
      for (const region of regions) if (region.parent && hides(region.parent)) shadowed.add(region);
    if (selection === "minimal")
      for (const region of regions.toReversed())
        if (region.parent && hides(region)) shadowed.add(region.parent);
    return [...this.#matched].filter((region) => !shadowed.has(region));
  }
}
