/**
 * Follows objects with vtables through parameters, results and phis. Where several classes meet, the value has the nearest
 * one that they all start with. No member lies at the start of such an object, so its address is never another type's.
 */
import type { ClassNode } from "../../runtime/classes/hierarchy.ts";
import type { AnalysedFunction, LayoutAnalysis } from "../analysis.ts";
import { PointeeDemand } from "../graph/hubs.ts";
import type { ClassGraph } from "./class-graph.ts";
import { mostDerived, nearestCommon } from "./methods.ts";

/** A class rises by one base at least in each round that changes it. */
const MAX_ROUNDS = 8;
/** A method's class is sought among those of so many functions on each side. */
const MAX_DISTANCE = 24;

export function spreadClasses({ graph, hubs, bodies }: LayoutAnalysis, classes: ClassGraph): void {
  const found = new Map<number, ClassNode | undefined>();
  const classAt = (node: number): ClassNode | undefined => {
    const owner =
      classes.classOf(node) ?? found.get(graph.find(node)) ?? found.get(graph.find(hubs.originOf(node)));
    return owner && classes.isDynamic(owner) ? owner : undefined;
  };
  const neighbours = neighbouringClasses(bodies, classes);
  const open = hubs.order.filter((hub) => classes.isFree(hub) && !graph.isNumber(hub));
  // The overrides of a slot have several hubs in one class of nodes.
  const groups = new Map<number, number[]>();
  for (const hub of open) if (!groups.get(graph.find(hub))?.push(hub)) groups.set(graph.find(hub), [hub]);
  for (let round = 0, changed = true; changed && round < MAX_ROUNDS; round++) {
    changed = false;
    for (const [root, group] of groups) {
      const sources = group.flatMap((hub) => hubs.sourcesOf(hub));
      const known = sources.flatMap((source) => classAt(source) ?? []);
      const others = sources.filter((source) => !classAt(source) && !graph.isBlank(source));
      // What only hands a pointer on may take `void *`.
      const isGeneric = hubs.demandOf(group[0]) !== PointeeDemand.Whole && others.length > known.length;
      const common = isGeneric ? undefined : nearestCommon(known);
      const near = (neighbours.get(group[0]) ?? []).filter(
        (each) => common?.startsWith(each) && classes.fits(root, each) && classes.hasSlotsFor(root, each),
      );
      const owner = mostDerived(near) ?? (common && classes.fits(root, common) ? common : undefined);
      if (found.get(root) === owner) continue;
      found.set(root, owner);
      changed = true;
    }
  }
  for (const [root, owner] of found) if (owner) classes.bind(root, owner);
}

/**
 * By the hub of each first parameter, the classes of the nearest methods before and after its function. A base's method may
 * be called only for one derived class, but it lies among the base's.
 */
function neighbouringClasses(
  bodies: readonly AnalysedFunction[],
  { methods }: ClassGraph,
): Map<number, ClassNode[]> {
  const neighbours = new Map<number, ClassNode[]>();
  for (const row of [bodies, bodies.toReversed()]) {
    let last: { owner: ClassNode; index: number } | undefined;
    for (const [index, body] of row.entries()) {
      const [owner, hub] = [methods.members.get(body)?.owner, body.slots.get(0)?.node];
      if (owner) last = { owner, index };
      else if (last && hub !== undefined && index - last.index <= MAX_DISTANCE)
        neighbours.set(hub, [...(neighbours.get(hub) ?? []), last.owner]);
    }
  }
  return neighbours;
}
