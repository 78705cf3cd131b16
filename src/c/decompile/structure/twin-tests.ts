/**
 * Merges tests that are the same and lead to the same places. Compilers copy the end of a loop's body into
 * each path that reaches it, which hides the loop's one condition.
 */
import { not } from "../../tree/expressions.ts";
import { commonEnding, isSameExpression } from "../tidy/sameness.ts";
import type { FlowGraph, FlowNode } from "./flow-node.ts";

/** How many different tests between the same two places are compared. */
const MAX_CANDIDATES = 4;

/** Returns whether it merged any. */
export function mergeTwinTests(graph: FlowGraph): boolean {
  const groupsByTargets = new Map<number, FlowNode[][]>();
  const count = graph.nodes.length;
  for (const node of graph.postOrder()) {
    if (node.condition === undefined || node.successors.some(({ entries }) => entries < 2)) continue;
    const [first, second] = node.successors;
    const key = Math.min(first.id, second.id) * count + Math.max(first.id, second.id);
    const groups = groupsByTargets.get(key) ?? [];
    groupsByTargets.set(key, groups);
    const group = groups.find(([twin]) => isSameTest(twin, node));
    if (group !== undefined) group.push(node);
    else if (groups.length < MAX_CANDIDATES) groups.push([node]);
  }
  const groups = [...groupsByTargets.values()].flat().filter((group) => group.length > 1);
  for (const group of groups) merge(graph, group);
  return groups.length > 0;
}

function isSameTest(first: FlowNode, { condition, successors }: FlowNode): boolean {
  if (first.condition === undefined || condition === undefined) return false;
  return isSameExpression(
    first.condition,
    first.successors[0] === successors[0] ? condition : not(condition),
  );
}

function merge(graph: FlowGraph, twins: readonly FlowNode[]): void {
  const [first] = twins;
  const shared = Math.min(...twins.slice(1).map((twin) => commonEnding(first.statements, twin.statements)));
  const merged = graph.add(first.exitAddress ?? first.address);
  merged.statements = first.statements.slice(first.statements.length - shared);
  merged.condition = first.condition;
  merged.successors = first.successors;
  merged.exitAddress = first.exitAddress;
  for (const twin of twins) {
    twin.statements.length -= shared;
    twin.condition = undefined;
    twin.successors = [merged];
  }
}
