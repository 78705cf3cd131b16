// The graph's links, grouped by hub.
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { isBytes, isRecord } from "./forms.ts";
import { type LayoutGraph, LinkColumn, type Reason } from "./graph.ts";
import type { Part, Shape } from "./shape.ts";

/** How much of what a value points to is looked at, there or wherever the value goes. */
export enum PointeeDemand {
  /** Nothing: any pointer will do. */
  None,
  /** One scalar, which may be a struct's first field. */
  Scalar,
  /** Unknown: it is stored, or passed to code that is not at hand. */
  Unknown,
  Whole,
}

function ownDemand(shape: Shape | undefined): PointeeDemand {
  if (shape === undefined || shape.isBlank) return PointeeDemand.None;
  const isScalar =
    shape.slots === undefined &&
    !isRecord(shape) &&
    (isBytes(shape) || shape.parts.every(({ offset }) => offset === 0));
  return isScalar ? PointeeDemand.Scalar : PointeeDemand.Whole;
}

export class Hubs {
  /** Each comes after the hubs that flow into it, except in cycles. */
  readonly order: Int32Array;
  /** Those that join nothing for now. */
  readonly closed = new Set<number>();
  /** The spokes of node `n` are `spokes[starts[n]]` up to `spokes[starts[n + 1]]`. */
  private readonly starts: Int32Array;
  private readonly spokes: Int32Array;
  /** For each of those, 1 if it flows into the hub. */
  private readonly sources: Uint8Array;
  private readonly reasons: Uint8Array;
  private readonly demands: Uint8Array;
  /** For a call's result, the hub that it comes out of; for any other node, itself. */
  private readonly origins: Int32Array;

  /** `foreign` are the hubs of functions of which neither code nor prototype is known. */
  constructor(
    private readonly graph: LayoutGraph,
    readonly foreign: readonly number[],
  ) {
    const { links, nodeCount } = graph;
    const starts = new Int32Array(nodeCount + 2);
    for (let row = 0; row < links.length; row++) starts[links.get(row, LinkColumn.Hub) + 2]++;
    for (let node = 2; node < starts.length; node++) starts[node] += starts[node - 1];
    this.spokes = new Int32Array(links.length);
    this.reasons = new Uint8Array(nodeCount);
    this.sources = new Uint8Array(links.length);
    for (let row = 0; row < links.length; row++) {
      const index = starts[links.get(row, LinkColumn.Hub) + 1]++;
      this.spokes[index] = links.get(row, LinkColumn.Spoke);
      this.reasons[links.get(row, LinkColumn.Hub)] = links.get(row, LinkColumn.Reason);
      this.sources[index] = links.get(row, LinkColumn.IsSource);
    }
    this.starts = starts;
    this.origins = new Int32Array(nodeCount).map((_, node) => node);
    for (let row = 0; row < links.length; row++)
      if (links.get(row, LinkColumn.IsSource) === 0)
        this.origins[links.get(row, LinkColumn.Spoke)] = links.get(row, LinkColumn.Hub);
    this.order = this.sortHubs();
    this.demands = this.findDemands(foreign);
  }

  demandOf(node: number): PointeeDemand {
    return this.demands[node];
  }

  reasonOf(hub: number): Reason {
    return this.reasons[hub];
  }

  spokeCount(hub: number): number {
    return this.starts[hub + 1] - this.starts[hub];
  }

  spoke(hub: number, index: number): number {
    return this.spokes[this.starts[hub] + index];
  }

  sourcesOf(hub: number): number[] {
    const [start, end] = [this.starts[hub], this.starts[hub + 1]];
    return Array.from(this.spokes.subarray(start, end)).filter((_, index) => this.isSource(hub, index));
  }

  /** For a call's result, the hub that it comes out of; for any other node, itself. */
  originOf(node: number): number {
    return this.origins[node] ?? node;
  }

  isSource(hub: number, index: number): boolean {
    return this.sources[this.starts[hub] + index] === 1;
  }

  private findDemands(foreign: readonly number[]): Uint8Array {
    const { graph } = this;
    const demands = new Uint8Array(graph.nodeCount);
    const origins = this.origins;
    const pending: number[] = [];
    const raise = (node: number, demand: PointeeDemand): void => {
      if (node === NO_NODE || demands[node] >= demand) return;
      demands[node] = demand;
      pending.push(node);
    };
    const raiseStored = (part: Part): void => {
      if (part.size === 0 || (part.traits & (Trait.Read | Trait.Write)) === Trait.Read) return;
      raise(part.value, PointeeDemand.Unknown);
      for (const node of part.others ?? []) raise(node, PointeeDemand.Unknown);
    };
    graph.forEachShape((shape) => {
      shape.parts.forEach(raiseStored);
      shape.slots?.forEach(raiseStored);
    });
    for (let node = 0; node < graph.nodeCount; node++) raise(node, ownDemand(graph.shapeOf(node)));
    for (const node of foreign) raise(node, PointeeDemand.Unknown);
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      raise(origins[node], demands[node]);
      for (let index = 0; index < this.spokeCount(node); index++)
        if (this.isSource(node, index)) raise(this.spoke(node, index), demands[node]);
    }
    return demands;
  }

  private sortHubs(): Int32Array {
    const {
      graph: { nodeCount },
      origins,
    } = this;
    const order: number[] = [];
    const visited = new Int32Array(nodeCount).fill(-1);
    const path: number[] = [];
    const enter = (node: number): void => {
      if (visited[node] >= 0 || this.spokeCount(node) === 0) return;
      visited[node] = 0;
      path.push(node);
    };
    for (let start = 0; start < nodeCount; start++)
      for (enter(start); path.length > 0; ) {
        const hub = path[path.length - 1];
        const index = visited[hub]++;
        if (index === this.spokeCount(hub)) {
          order.push(hub);
          path.pop();
        } else if (this.isSource(hub, index)) enter(origins[this.spoke(hub, index)]);
      }
    return Int32Array.from(order);
  }
}
