import { integer } from "../../c/tree/conversions.ts";
import type { FunctionDefinition } from "../../c/tree/nodes.ts";
import { BOOL } from "../../c/tree/types.ts";
import { emitFieldAccesses } from "../access/index.ts";
import type { Environment } from "../environment.ts";
import type { FlowGraph } from "../structure/flow-node.ts";
import { markFinal } from "../tidy/jumps.ts";
import type { Of } from "../tidy/walk.ts";

/**
 * Finds the field accesses in a flow graph, where no statement has been copied or moved into a condition
 * yet. The rewrite takes a function, so each node is shown to it as an `if`.
 */
export function rewriteGraph(
  { nodes }: FlowGraph,
  definition: FunctionDefinition,
  { table, isCautious }: Environment,
): void {
  const always = integer(1, BOOL);
  const body = nodes.map(
    ({ condition, selection, statements }): Of<"if"> => ({
      kind: "if",
      condition: condition ?? selection?.value ?? always,
      body: statements,
      otherwise: [],
    }),
  );
  emitFieldAccesses({ ...definition, body: [...body] }, table, !isCautious);
  nodes.forEach((node, index) => {
    const { condition } = body[index];
    node.condition &&= condition;
    node.selection &&= { ...node.selection, value: condition };
    const last = node.statements.at(-1);
    if (node.successors.length === 0 && last?.kind === "expression") markFinal(last);
  });
}
