// The regions of schema/code.yml as objects, and filters over them.
import type { Block, FunctionCode, Region, Value } from "../../generated/typescript/code.ts";
import { type Filter, filterRegions } from "../../src/support/region-filters.ts";

export type RegionFilter = Filter<Region, Block, Value>;

const codeOf = (region: Region): FunctionCode => region.$owner as FunctionCode;

export function structureMixin() {
  return {
    /** The blocks in `structuredOrder`. */
    get structuredBlocks(): Block[] {
      return this.structuredOrder.map((index) => this.blocks[index]);
    },
    /** For each filter, the regions that it selects, each after those inside it. */
    findRegions(...filters: RegionFilter[]): Region[][] {
      return filterRegions(this.regions, (block: Block) => block.values, filters);
    },
  } satisfies ThisType<FunctionCode>;
}

export function regionMixin() {
  return {
    get entry(): Block {
      return codeOf(this).blocks[this.entryIndex];
    },
    get exit(): Block | undefined {
      return this.exitIndex === undefined ? undefined : codeOf(this).blocks[this.exitIndex];
    },
    get parent(): Region | undefined {
      return this.parentIndex === undefined ? undefined : codeOf(this).regions[this.parentIndex];
    },
    get children(): Region[] {
      return this.childIndices.map((index) => codeOf(this).regions[index]);
    },
    get ownBlocks(): Block[] {
      return this.ownBlockIndices.map((index) => codeOf(this).blocks[index]);
    },
    /** Its blocks, those of its children included. */
    get blocks(): Block[] {
      const regions = new Set<Region>([this]);
      for (const region of regions) for (const child of region.children) regions.add(child);
      return [...regions].flatMap((region) => region.ownBlocks);
    },
  } satisfies ThisType<Region>;
}
