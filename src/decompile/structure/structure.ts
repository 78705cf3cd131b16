import type { Statement } from "../../c/tree/nodes.ts";
import { formatAddress } from "../../support/address.ts";
import type { FlowGraph, FlowNode } from "./flow-node.ts";
import { type Edge, Layout } from "./layout.ts";
import type { Site } from "./nesting.ts";
import { absorbStatements, secondTest, simplifyGraph } from "./simplify-graph.ts";
import { joinedLatch } from "./steps.ts";

const MAX_REPAIR_ROUNDS = 3;
const NO_LABELS: ReadonlyMap<FlowNode, string> = new Map();

/** The statements that do what a simplified flow graph does. It changes the graph. */
export function structure(graph: FlowGraph): Statement[] {
  let layout = new Layout(graph, NO_LABELS);
  for (let round = 0; round < MAX_REPAIR_ROUNDS && repair(layout); round++) {
    simplifyGraph(graph);
    layout = new Layout(graph, NO_LABELS);
  }
  return layout.gotos.length === 0 ? layout.body : new Layout(graph, nameLabels(layout.gotos)).body;
}

/** Moves statements into conditions where that may save a `goto` or a copy. Returns whether it did. */
function repair(layout: Layout): boolean {
  let changed = false;
  for (const edge of layout.gotos) changed = repairEdge(edge, true) || changed;
  for (const edge of layout.copies) changed = repairEdge(edge, false) || changed;
  return changed;
}

function repairEdge({ source, target }: Edge, isGoto: boolean): boolean {
  const { loop } = target;
  if (loop !== undefined && joinedLatch(loop) === target && absorbStatements(target.node, true)) return true;
  const joinTo = (first: Site, side: number): boolean => {
    const second = secondTest(first.node, side);
    return second !== undefined && absorbStatements(second, isGoto);
  };
  const before = source.dominator;
  const side = before.successors.indexOf(source);
  return joinTo(source, 0) || joinTo(source, 1) || (side >= 0 && joinTo(before, side));
}

function nameLabels(gotos: readonly Edge[]): Map<FlowNode, string> {
  const labels = new Map<FlowNode, string>();
  const taken = new Set<string>();
  for (const { target } of gotos) {
    const { node } = target;
    if (labels.has(node)) continue;
    const wanted = `label_${node.address < 0 ? node.id : formatAddress(node.address).slice(2)}`;
    const label = taken.has(wanted) ? `${wanted}_${node.id}` : wanted;
    taken.add(label);
    labels.set(node, label);
  }
  return labels;
}
