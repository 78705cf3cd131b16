/** Field accesses: `*(int *)((uint64_t)p + 12)` becomes `p->in.x`. Only the spelling changes. */
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { mapExpressions } from "../../c/tree/walk.ts";
import type { FlowNode } from "../structure/flow-node.ts";
import { CleanUp } from "./clean-up.ts";
import type { ExpressionOrigins, ResolvedAddress } from "./origins.ts";
import { Rewriter } from "./rewriter.ts";
import { UnalignedMoves } from "./unaligned.ts";

/**
 * Rewrites the nodes in place, and gives what the addresses that have `origins` lead to.
 * `table` lets it find the struct around a member, for `container_of`.
 * Unless it `trustsTypes`, it leaves out the clean-ups that a wrong type or another thread could observe.
 */
export function resolveAccesses(
  nodes: readonly FlowNode[],
  table: TypeTable,
  trustsTypes = true,
  origins?: ExpressionOrigins,
): ResolvedAddress[] {
  const rewriter = new Rewriter(table, origins);
  const cleanUp = new CleanUp(rewriter.accesses, table, trustsTypes);
  const unaligned = new UnalignedMoves(table, trustsTypes);
  const resolveValue = (expression: Expression): Expression => {
    const value = cleanUp.value(rewriter.start(expression));
    return rewriter.hasWideAccess ? unaligned.value(value) : value;
  };
  const resolveStatement = (statement: Statement, into: Statement[]): void => {
    if (statement.kind !== "expression") {
      mapExpressions(statement, resolveValue);
      into.push(statement);
      return;
    }
    for (const effect of cleanUp.effects(rewriter.start(statement.expression))) {
      const expression = rewriter.hasWideAccess ? unaligned.effect(effect) : effect;
      into.push({ ...statement, expression });
    }
  };
  for (const node of nodes) {
    for (const statement of node.statements.splice(0)) resolveStatement(statement, node.statements);
    node.condition &&= resolveValue(node.condition);
    node.selection &&= { ...node.selection, value: resolveValue(node.selection.value) };
  }
  return rewriter.resolved;
}
