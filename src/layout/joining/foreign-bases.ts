/**
 * C has derived types too: `g_object_ref` takes every GObject. Such a parameter of another library would make one struct of
 * all siblings, since they agree in their base and nothing of the callee shows where that ends. So the binary's own data
 * flow is followed first. If that leaves several well known classes at one such hub, the hub is their base.
 */
import type { LayoutAnalysis } from "../analysis.ts";
import { Comparer, type Profile } from "./comparison.ts";

/** A class that this many functions access would have met its like in the binary's own code. */
const WELL_KNOWN = 10;
/** A hub with fewer spokes is seldom all that connects two well known classes. */
const FEW_CALLS = 4;
/** So many of a hub's classes are compared. */
const MAX_SIBLINGS = 6;
/** Two well known classes of one type use their fields more alike than this. */
const ALIKE = 0.8;
/** The share of its smallest sibling that a base is taken to have. */
const BASE_SHARE = 1 / 3;

/** Those of which neither code nor type is known. */
export function closeForeignHubs({ graph, hubs }: LayoutAnalysis): void {
  for (const hub of hubs.foreign)
    if (graph.isBlank(hub) && hubs.spokeCount(hub) >= FEW_CALLS) hubs.closed.add(hub);
}

/** Gives each base its room, and tells whether any hub was closed. */
export function openForeignHubs({ graph, hubs }: LayoutAnalysis): boolean {
  if (hubs.closed.size === 0) return false;
  const comparer = new Comparer(graph);
  const areAlike = (first: Profile, second: Profile): boolean =>
    comparer.compare(first, second).overlap >= ALIKE * Math.sqrt(first.total * second.total);
  for (const hub of hubs.closed) {
    const roots = Array.from({ length: hubs.spokeCount(hub) }, (_, index) =>
      graph.find(hubs.spoke(hub, index)),
    );
    const known = [...new Set(roots)]
      .map((root) => comparer.profileOf(root))
      .filter(({ isRecord, shape }) => isRecord && shape.support >= WELL_KNOWN)
      .sort((left, right) => right.total - left.total)
      .slice(0, MAX_SIBLINGS);
    const siblings = known.filter((each, index) => index === 0 || !areAlike(known[0], each));
    if (siblings.length > 1)
      graph.touch(hub).room = BASE_SHARE * Math.min(...siblings.map(({ extent }) => extent));
  }
  hubs.closed.clear();
  return true;
}
