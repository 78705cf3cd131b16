import type { Block } from "../ir/block.ts";
import { Analyses, type IRContext } from "../ir/context.ts";
import { removeUnreachableBlocks } from "../ir/edges.ts";
import type { IRFunction } from "../ir/function.ts";
import type { Region } from "../ir/regions/region.ts";
import type { Value } from "../ir/value.ts";
import { type Filter, filterRegions } from "../support/region-filters.ts";
import type { Pass } from "./pass.ts";

export interface RegionPass extends Pick<Pass, "name" | "summary"> {
  /** A quick look that spares building the tree of a function in which nothing can match. */
  mayApply(fn: IRFunction): boolean;
  readonly filter: Filter<Region, Block, Value>;
  /**
   * Returns whether it changed anything. It may change the edges that leave the region's blocks, and no
   * others. Blocks that this makes unreachable are removed afterwards.
   */
  runOnRegion(region: Region, context: IRContext): boolean;
}

/** A pass that visits the regions asked for, innermost first, and rebuilds only those that change. */
export function overRegions(pass: RegionPass): Pass {
  return {
    name: pass.name,
    summary: pass.summary,
    preserves: Analyses.Regions | Analyses.Loops,
    run(context: IRContext): boolean {
      if (!pass.mayApply(context.fn)) return false;
      const [regions] = filterRegions(
        context.regions.root.subtree(),
        (block: Block) => block.instructions(),
        [pass.filter],
      );
      let changed = false;
      for (const region of regions) {
        if (region.isDeleted || !pass.runOnRegion(region, context)) continue;
        context.regionChanged(region);
        changed = true;
      }
      if (changed) removeUnreachableBlocks(context.fn, context.cfg);
      return changed;
    },
  };
}
