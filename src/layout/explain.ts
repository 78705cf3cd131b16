// Tells why parameters share a type, from the forest of joins.
import type { AnalysedFunction, LayoutAnalysis } from "./analysis.ts";
import { JoinColumn, type Reason } from "./graph/graph.ts";

/** How one of some nodes is tied to an earlier one: by these joins, in order from it. */
export interface Tie {
  readonly other: number;
  readonly reasons: readonly Reason[];
}

export class Explainer {
  private readonly rowsByNode = new Map<number, number[]>();
  private readonly bodies: ReadonlyMap<string, AnalysedFunction>;

  constructor(private readonly analysis: LayoutAnalysis) {
    const { joins } = analysis.graph;
    for (let row = 0; row < joins.length; row++)
      for (const node of [joins.get(row, JoinColumn.First), joins.get(row, JoinColumn.Second)]) {
        const rows = this.rowsByNode.get(node) ?? [];
        if (rows.push(row) === 1) this.rowsByNode.set(node, rows);
      }
    this.bodies = new Map(analysis.bodies.map((body) => [body.entity.entry, body]));
  }

  /** Undefined for a parameter that the code does not show. */
  nodeOf(entry: string, position: number): number | undefined {
    return this.bodies.get(entry)?.slots.get(position)?.node;
  }

  /** By node, for all but the first of each class. The ties form a tree, so they lead from any node to that first. */
  tiesAmong(nodes: readonly number[]): Map<number, Tie> {
    const { joins } = this.analysis.graph;
    const wanted = new Set(nodes);
    const ties = new Map<number, Tie>();
    const reached = new Map<number, Tie>();
    for (const first of nodes) {
      if (reached.has(first)) continue;
      reached.set(first, { other: first, reasons: [] });
      const queue = [first];
      for (const node of queue)
        for (const row of this.rowsByNode.get(node) ?? []) {
          const next = joins.get(row, JoinColumn.First) + joins.get(row, JoinColumn.Second) - node;
          const before = reached.get(node);
          if (reached.has(next) || before === undefined) continue;
          const reason: Reason = joins.get(row, JoinColumn.Reason);
          const reasons = before.reasons[0] === reason ? before.reasons : [reason, ...before.reasons];
          const tie = { other: before.other, reasons };
          if (wanted.has(next)) ties.set(next, tie);
          reached.set(next, wanted.has(next) ? { other: next, reasons: [] } : tie);
          queue.push(next);
        }
    }
    return ties;
  }
}
