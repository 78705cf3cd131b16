/** Field accesses: `*(int *)((uint64_t)p + 12)` becomes `p->in.x`. Only the spelling changes. */
import type { FunctionDefinition, Statement } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { forEachBody, mapExpressions } from "../../c/tree/walk.ts";
import { CleanUp } from "./clean-up.ts";
import { Rewriter } from "./rewriter.ts";
import { UnalignedMoves } from "./unaligned.ts";

/**
 * Rewrites the function in place. `table` lets it find the struct around a member, for `container_of`.
 * Unless it `trustsTypes`, it leaves out the clean-ups that a wrong type or another thread could observe.
 */
export function emitFieldAccesses(
  definition: FunctionDefinition,
  table?: TypeTable,
  trustsTypes = true,
): void {
  const rewriter = new Rewriter(table);
  const cleanUp = new CleanUp(rewriter.accesses, table, trustsTypes);
  const unaligned = table && new UnalignedMoves(table, trustsTypes);
  forEachBody(definition.body, (body) => {
    for (const statement of body.splice(0)) {
      mapExpressions(statement, rewriter.rewrite);
      const first = body.length;
      cleanUpStatement(statement, cleanUp, body);
      if (unaligned && rewriter.hasWideAccess)
        for (const each of body.slice(first))
          mapExpressions(each, each.kind === "expression" ? unaligned.effect : unaligned.value);
      if (rewriter.accesses.size > 0) rewriter.accesses.clear();
    }
  });
}

function cleanUpStatement(statement: Statement, cleanUp: CleanUp, into: Statement[]): void {
  if (statement.kind === "expression") {
    const { address } = statement;
    for (const expression of cleanUp.effects(statement.expression))
      into.push({ kind: "expression", expression, address });
    return;
  }
  const step = statement.kind === "for" ? statement.step : undefined;
  mapExpressions(statement, (expression) =>
    expression === step ? cleanUp.effect(step) : cleanUp.value(expression),
  );
  into.push(statement);
}
