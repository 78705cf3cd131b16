/**
 * C has no statement that runs only when a call throws. So where a handler's variables are set on the edge from a
 * call, they are set before the call instead. One that is still needed if the call returns goes through another.
 */
import { assign } from "../../c/tree/expressions.ts";
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import type { CType } from "../../c/tree/types.ts";
import { hasSideEffects, mapOperands } from "../../c/tree/walk.ts";
import { groupBy } from "../../support/group-by.ts";
import type { FlowNode } from "../structure/flow-node.ts";
import { forEachExpression, mentions } from "../tidy/walk.ts";

/** `site` holds a call, and the first successor of `test` is a handler for it, or the copies before that. */
export interface HandlerEdge {
  readonly site: FlowNode;
  readonly test: FlowNode;
}

interface Copy {
  readonly variable: Variable;
  readonly target: Expression;
  readonly source: Expression;
}

function copyIn(statement: Statement): Copy | undefined {
  const copy = statement.kind === "expression" ? statement.expression : undefined;
  if (copy?.kind !== "binary" || copy.operator !== "=" || copy.left.kind !== "variable") return undefined;
  return { variable: copy.left.variable, target: copy.left, source: copy.right };
}

/** Of the last statement that calls. */
export function positionOfCall({ statements }: FlowNode): number {
  const isCall = (statement: Statement) =>
    statement.kind === "expression" && hasSideEffects(copyIn(statement)?.source ?? statement.expression);
  return Math.max(0, statements.findLastIndex(isCall));
}

export function hoistCopies(
  edges: readonly HandlerEdge[],
  holdsCopies: (node: FlowNode) => boolean,
  temporary: (type: CType) => Expression,
): void {
  const handlerOf = ({ test }: HandlerEdge): FlowNode => {
    const [target] = test.successors;
    return holdsCopies(target) ? target.successors[0] : target;
  };
  for (const [handler, sharers] of groupBy(edges, handlerOf)) {
    const ways = sharers.map(({ test }) => test.successors[0]);
    if (ways.every((way) => way === ways[0])) continue;
    const lists = ways.map((way) =>
      way === handler ? [] : way.statements.flatMap((each) => copyIn(each) ?? []),
    );
    const detours = new Map<Variable, Copy>();
    lists.forEach((copies, index) => {
      for (const { variable, target } of copies)
        if (!detours.has(variable) && isNeeded(variable, sharers[index]))
          detours.set(variable, { variable, target, source: temporary(target.type) });
    });
    sharers.forEach(({ site, test }, index) => {
      const assigned = new Set<Variable>();
      const read = (part: Expression): Expression =>
        part.kind === "variable" && assigned.has(part.variable)
          ? (detours.get(part.variable)?.source ?? part)
          : mapOperands(part, read);
      const hoisted = lists[index].map(({ variable, target, source }) => {
        const copy = assign(detours.get(variable)?.source ?? target, read(source));
        assigned.add(variable);
        return copy;
      });
      for (const { variable, target, source } of detours.values())
        if (!assigned.has(variable)) hoisted.push(assign(source, target));
      site.statements.splice(positionOfCall(site), 0, ...hoisted.map(asStatement));
      test.successors[0] = handler;
    });
    handler.statements.unshift(
      ...Array.from(detours.values(), ({ target, source }) => asStatement(assign(target, source))),
    );
  }
}

const asStatement = (expression: Expression): Statement => ({ kind: "expression", expression });

/** Whether a variable may be read from the call on, other than through this edge, before it is set. */
function isNeeded(variable: Variable, { site, test }: HandlerEdge): boolean {
  const pending = [{ node: site, first: positionOfCall(site) }];
  const seen = new Set<FlowNode>();
  for (const { node, first } of pending) {
    const statement = node.statements.slice(first).find((each) => isMentioned(variable, each));
    if (statement !== undefined) {
      const copy = copyIn(statement);
      if (copy?.variable !== variable || mentions(copy.source, variable)) return true;
      continue;
    }
    const choice = node.condition ?? node.selection?.value;
    if (choice !== undefined && mentions(choice, variable)) return true;
    for (const target of node === test ? node.successors.slice(1) : node.successors)
      if (seen.size < seen.add(target).size) pending.push({ node: target, first: 0 });
  }
  return false;
}

function isMentioned(variable: Variable, statement: Statement): boolean {
  let isFound = false;
  forEachExpression(statement, (expression) => {
    isFound ||= mentions(expression, variable);
  });
  return isFound;
}
