// The graph's links, grouped by hub.
import { type LayoutGraph, LinkColumn } from "./graph.ts";

export class Hubs {
  /** Each comes after the hubs that flow into it, except in cycles. */
  readonly order: Int32Array;
  /** The rows of the links of node `n` are `rows[starts[n]]` up to `rows[starts[n + 1]]`. */
  private readonly starts: Int32Array;
  private readonly rows: Int32Array;

  constructor(private readonly graph: LayoutGraph) {
    const { links, nodeCount } = graph;
    const starts = new Int32Array(nodeCount + 2);
    for (let row = 0; row < links.length; row++) starts[links.get(row, LinkColumn.Hub) + 2]++;
    for (let node = 2; node < starts.length; node++) starts[node] += starts[node - 1];
    this.rows = new Int32Array(links.length);
    for (let row = 0; row < links.length; row++)
      this.rows[starts[links.get(row, LinkColumn.Hub) + 1]++] = row;
    this.starts = starts;
    this.order = this.sortHubs();
  }

  spokeCount(hub: number): number {
    return this.starts[hub + 1] - this.starts[hub];
  }

  spoke(hub: number, index: number): number {
    return this.graph.links.get(this.rows[this.starts[hub] + index], LinkColumn.Spoke);
  }

  isSource(hub: number, index: number): boolean {
    return this.graph.links.get(this.rows[this.starts[hub] + index], LinkColumn.IsSource) === 1;
  }

  private sortHubs(): Int32Array {
    const { links, nodeCount } = this.graph;
    /** For a call's result, the hub that it comes out of. */
    const origins = new Int32Array(nodeCount).map((_, node) => node);
    for (let row = 0; row < links.length; row++)
      if (links.get(row, LinkColumn.IsSource) === 0)
        origins[links.get(row, LinkColumn.Spoke)] = links.get(row, LinkColumn.Hub);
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
