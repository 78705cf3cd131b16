/** A function between two passes, as text: IR while it is IR, and then C. */
import type { Statement } from "../../c/tree/nodes.ts";
import { printFunction } from "../../c/tree/printer.ts";
import { printIR as printIr } from "../../ir/text/print.ts";
import type { Work } from "../pass.ts";
import type { FlowGraph, FlowNode } from "../structure/flow-node.ts";

/** Locals that have no name yet are `t1`, `t2` and so on, the same in every dump. */
export function dumpWork({ code, variables, graph, body }: Work): string {
  if (variables === undefined) return printIr(code.fn);
  const { all } = variables.locals;
  const unnamed = all.filter(({ name }) => name === "");
  all.forEach((local, index) => {
    local.name ||= `t${index + 1}`;
  });
  const statements =
    body ??
    (graph && withGotos(graph)) ??
    all.map((variable): Statement => ({ kind: "declaration", variable, comment: variable.key }));
  const { text } = printFunction(variables.define(statements));
  for (const local of unnamed) local.name = "";
  return text;
}

function withGotos(graph: FlowGraph): Statement[] {
  return graph
    .postOrder()
    .reverse()
    .flatMap((node) => [{ kind: "label", label: `n${node.id}` }, ...node.statements, ...exitOf(node)]);
}

function exitOf({ condition, selection, successors, opens }: FlowNode): Statement[] {
  const jumps = successors.map(({ id }): Statement => ({ kind: "goto", label: `n${id}` }));
  if (condition) return [{ kind: "if", condition, body: [jumps[0]], otherwise: [jumps[1]] }];
  const handlers = opens?.types.map((type, index) => ({ type, body: [jumps[1 + index]] }));
  if (handlers) return [{ kind: "try", body: [jumps[0]], handlers }];
  if (selection === undefined) return jumps;
  const cases = jumps.map((jump, index) => ({
    values: [...selection.values[index]],
    isDefault: index === 0 && selection.hasDefault,
    body: [jump],
  }));
  return [{ kind: "switch", value: selection.value, cases }];
}
