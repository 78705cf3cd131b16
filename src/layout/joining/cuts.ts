/**
 * A join is made when little is known of its two sides, and each side may then grow into a type of its own. So the
 * joins that hold large parts of a class together are cut, for the parts to be weighed again as they now are.
 */
import { JoinColumn, type LayoutGraph } from "../graph/graph.ts";

/** A part is large if it has this share of its class's evidence, and this many nodes that have some. */
const LARGE_SHARE = 0.03;
const LARGE_COUNT = 3;

export function cutBridges(graph: LayoutGraph): void {
  const { joins, nodeCount } = graph;
  // The forest of joins is taken apart from its leaves. A leaf's one join is the exclusive or of all that it had.
  const [degrees, rows] = [new Int32Array(nodeCount), new Int32Array(nodeCount)];
  for (let row = 0; row < joins.length; row++)
    for (const node of [joins.get(row, JoinColumn.First), joins.get(row, JoinColumn.Second)]) {
      degrees[node]++;
      rows[node] ^= row;
    }
  const [weights, totals] = [new Int32Array(nodeCount), new Int32Array(nodeCount)];
  for (let node = 0; node < nodeCount; node++) {
    weights[node] = Number(graph.evidenceOf(node)?.isBlank === false);
    totals[graph.find(node)] += weights[node];
  }
  const bridges = new Set<number>();
  for (let start = 0; start < nodeCount; start++)
    for (let leaf = start; degrees[leaf] === 1; ) {
      const row = rows[leaf];
      const next = joins.get(row, JoinColumn.First) ^ joins.get(row, JoinColumn.Second) ^ leaf;
      const total = totals[graph.find(leaf)];
      const isLarge =
        Math.min(weights[leaf], total - weights[leaf]) >= Math.max(LARGE_COUNT, LARGE_SHARE * total);
      if (isLarge && graph.shapeOf(leaf)?.period !== 1) bridges.add(row);
      weights[next] += weights[leaf];
      rows[next] ^= row;
      degrees[leaf]--;
      degrees[next]--;
      leaf = next;
    }
  graph.cut((row) => bridges.has(row));
}
