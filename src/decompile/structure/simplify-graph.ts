/** Makes a flow graph's nodes as large as they can be: chains become one node, and tests one condition. */

import { comma, logical, not } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { hasSideEffects } from "../../c/tree/walk.ts";
import { present } from "../../support/errors.ts";
import { embedAssignment } from "../tidy/embed.ts";
import { isLargerThan } from "../tidy/walk.ts";
import type { FlowGraph, FlowNode } from "./flow-node.ts";

/** A condition stops growing at this many expression nodes, which also bounds its depth. */
const MAX_CONDITION_SIZE = 160;
const MAX_ABSORBED_STATEMENTS = 3;

export function simplifyGraph(graph: FlowGraph): void {
  for (const node of graph.nodes) bypassEmptySuccessors(node, graph.nodes.length);
  const order = graph.postOrder();
  for (const node of order) node.entries = 0;
  for (const node of order) for (const successor of node.successors) successor.entries++;
  // Chains join from their heads, so that each statement moves once.
  for (let index = order.length - 1; index >= 0; index--) while (joinChain(order[index]));
  for (const node of order) while (joinTests(node));
}

function bypassEmptySuccessors(node: FlowNode, nodeCount: number): void {
  const { successors } = node;
  for (let index = 0; index < successors.length; index++) {
    // The count ends the walk round an empty endless loop.
    for (let steps = 0; steps < nodeCount && isEmptyJump(successors[index]); steps++)
      successors[index] = successors[index].successors[0];
  }
  if (node.condition !== undefined && successors[0] === successors[1]) {
    if (hasSideEffects(node.condition))
      node.statements.push({ kind: "expression", expression: node.condition, address: node.exitAddress });
    node.condition = undefined;
    successors.pop();
  }
}

function isEmptyJump(node: FlowNode): boolean {
  return node.statements.length === 0 && isJump(node);
}

export function isJump(node: FlowNode): boolean {
  return node.successors.length === 1 && node.selection === undefined;
}

function joinChain(node: FlowNode): boolean {
  const next = node.successors[0];
  if (!isJump(node) || next.entries !== 1 || next === node) return false;
  for (const statement of next.statements) node.statements.push(statement);
  node.condition = next.condition;
  node.selection = next.selection;
  node.opens = next.opens;
  if (node.within === undefined) node.within = next.within;
  node.exitAddress = next.exitAddress;
  takeOver(node, next, next.successors);
  return true;
}

function takeOver(node: FlowNode, absorbed: FlowNode, successors: FlowNode[]): void {
  node.successors = successors;
  absorbed.successors = [];
  absorbed.condition = undefined;
  absorbed.selection = undefined;
}

/** The test after `node`, on that side, if only `node` leads to it and the two share a destination. */
export function secondTest(node: FlowNode, side: number): FlowNode | undefined {
  if (node.condition === undefined) return undefined;
  const second = node.successors[side];
  const isSecond = second !== node && second.entries === 1 && second.condition !== undefined;
  return isSecond && second.successors.includes(node.successors[1 - side]) ? second : undefined;
}

function joinTests(node: FlowNode): boolean {
  for (let side = 0; side < 2; side++) {
    const second = secondTest(node, side);
    if (second === undefined || second.statements.length > 0) continue;
    const first = present(node.condition);
    const last = present(second.condition);
    if (isLargerThan(last, MAX_CONDITION_SIZE) || isLargerThan(first, MAX_CONDITION_SIZE)) continue;
    const shared = node.successors[1 - side];
    const sharedSide = second.successors.indexOf(shared);
    const leadsOn = side === 0 ? first : not(first);
    node.condition = sharedSide === 1 ? logical("&&", leadsOn, last) : logical("||", not(leadsOn), last);
    if (node.within === undefined) node.within = second.within;
    shared.entries--;
    takeOver(node, second, second.successors);
    return true;
  }
  return false;
}

/**
 * Moves a test's few statements into its condition, as in `(c = next()) != 0`, or failing that with
 * commas. That is harder to read than statements, so it is done only to save a `goto`.
 */
export function absorbStatements(node: FlowNode, allowsCommas: boolean): boolean {
  const { statements } = node;
  if (node.condition === undefined || statements.length === 0) return false;
  if (statements.length > MAX_ABSORBED_STATEMENTS) return false;
  let condition: Expression = node.condition;
  for (const statement of statements.toReversed()) {
    if (statement.kind !== "expression") return false;
    const embedded = embedAssignment(statement.expression, condition);
    if (embedded === undefined && (!allowsCommas || statement.expression.kind === "call")) return false;
    condition = embedded ?? comma(statement.expression, condition);
  }
  node.condition = condition;
  node.statements = [];
  return true;
}
