// Types the hubs that merging leaves out: those that are polymorphic, or that ask little of their spokes.
import { NO_NODE } from "../summary/summary.ts";
import { compare, compareMember } from "./comparison.ts";
import { isRecord } from "./forms.ts";
import type { LayoutGraph } from "./graph.ts";
import { type Hubs, PointeeDemand } from "./hubs.ts";
import { Junction } from "./junction.ts";
import { UNIFORM } from "./shape.ts";

/** The class that has at least this share of a hub's spokes, of those that say something. */
export function dominantClass(
  graph: LayoutGraph,
  hubs: Hubs,
  hub: number,
  share: number,
  countsBlanks = false,
): number {
  const counts = new Map<number, number>();
  let [best, total] = [NO_NODE, 0];
  for (let index = 0; index < hubs.spokeCount(hub); index++) {
    const root = graph.find(hubs.spoke(hub, index));
    if (graph.isIsolated(root) || (graph.isBlank(root) && !countsBlanks)) continue;
    total++;
    if (graph.isBlank(root)) continue;
    counts.set(root, (counts.get(root) ?? 0) + 1);
    if ((counts.get(root) ?? 0) > (counts.get(best) ?? 0)) best = root;
  }
  return (counts.get(best) ?? 0) >= share * total ? best : NO_NODE;
}

export function settleHubs(graph: LayoutGraph, hubs: Hubs): void {
  const settler = new Settler(graph, hubs);
  for (const hub of hubs.order) settler.adopt(hub);
  // Backwards, so that what a function asks for reaches the functions that pass it on.
  for (let index = hubs.order.length - 1; index >= 0; index--) settler.spread(hubs.order[index]);
}

class Settler {
  private readonly junction: Junction;

  constructor(
    private readonly graph: LayoutGraph,
    private readonly hubs: Hubs,
  ) {
    this.junction = new Junction(graph);
  }

  /** A hub takes the struct that most of its spokes have. */
  adopt(hub: number): void {
    const { graph, hubs } = this;
    if (!this.isOpen(hub) || graph.isIsolated(hub) || graph.shapeOf(hub)?.known !== undefined) return;
    const demand = hubs.demandOf(hub);
    const share = demand === PointeeDemand.None ? 1 : demand === PointeeDemand.Scalar ? 0.51 : 0.7;
    const best = dominantClass(
      graph,
      hubs,
      hub,
      share,
      demand === PointeeDemand.Scalar || (demand === PointeeDemand.None && hubs.spokeCount(hub) > 3),
    );
    if (best !== NO_NODE && this.fits(hub, best)) graph.merge(hub, best);
  }

  /** A hub's type goes to the spokes that are no larger. The others start with it. */
  spread(hub: number): void {
    const { graph, hubs, junction } = this;
    if (!this.isOpen(hub) || graph.isBlank(hub)) return;
    junction.gatherSpokes(hubs, hub);
    junction.sort();
    const isIsolated = graph.isIsolated(hub);
    for (const node of junction.shaped) {
      if (graph.find(node) === graph.find(hub)) continue;
      const [own, other] = [graph.touch(hub), graph.touch(node)];
      const isLarger =
        isRecord(other) &&
        (!isRecord(own) || other.extent > Math.max(own.extent, own.size, graph.prefixOf(hub)));
      const isArray = own.known !== undefined && own.period === 0 && other.period === own.size;
      if (!isIsolated && (!isLarger || isArray) && this.fits(hub, node)) graph.merge(hub, node);
      else if (!compareMember(graph, own, other, 0).isConflict) graph.bases.push([node, hub]);
    }
    if (!isIsolated) for (const node of junction.blank) graph.merge(hub, node);
    else
      for (const node of junction.blank)
        if (graph.isBlank(node)) graph.touch(node).addAll(graph.touch(hub).copy().parts);
  }

  private isOpen(hub: number): boolean {
    const { graph } = this;
    return (
      !graph.isNumber(hub) &&
      (graph.prefixOf(hub) !== UNIFORM ||
        graph.isIsolated(hub) ||
        this.hubs.demandOf(hub) !== PointeeDemand.Whole)
    );
  }

  private fits(first: number, second: number): boolean {
    const { graph } = this;
    return (
      graph.find(first) === graph.find(second) ||
      !compare(graph, graph.touch(first), graph.touch(second)).isConflict
    );
  }
}
