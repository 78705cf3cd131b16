/**
 * Gives one variable to the locals that play one part in turn, as the copies of a macro's or an inlined function's
 * variable do, or the counters of loops that follow each other. They have one type, and are set in the same ways:
 *
 *     p = reserve(out, 2);             p2 = reserve(out, 1);
 *     if (!p) return -1;        ...    if (!p2) return -1;
 */
import { withoutConversions } from "../../c/tree/conversions.ts";
import { reference } from "../../c/tree/expressions.ts";
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { forEachOperand, mapExpressions, mapOperands, operandsOf, rebuiltFrom } from "../../c/tree/walk.ts";
import { groupBy } from "../../support/group-by.ts";
import type { Local } from "../emit/locals.ts";
import type { Environment } from "../environment.ts";
import { confinedLocals } from "./declare.ts";
import { TextOrder } from "./text-order.ts";
import { definitionIn, forEachExpression } from "./walk.ts";

/** Two locals are often set alike by chance. This many suggest a habit. */
const LEAST_PLAYERS = 3;

export function shareLocals(body: Statement[], { locals: facts }: Environment): void {
  const confined = confinedLocals(body);
  if (confined.length < LEAST_PLAYERS) return;
  const order = new TextOrder(body);
  const sources = findSources(order);
  const parts = groupBy(
    confined.filter(({ local }) => sources.has(local) && !facts.get(local.key)?.isFromSource),
    ({ local }) => [spellType(local.type), ...[...(sources.get(local) ?? [])].sort()].join("\n"),
  );
  const heirs = new Map<Variable, Expression>();
  for (const players of parts.values()) {
    if (players.length < LEAST_PLAYERS) continue;
    const shared: { local: Local; end: number }[] = [];
    players.sort((a, b) => order.startOf(a.first) - order.startOf(b.first));
    for (const { local, first, last } of players) {
      const isEdited = facts.get(local.key)?.isGuess === false || local.name !== "" || local.comment !== "";
      const free = isEdited ? undefined : shared.find(({ end }) => end < order.startOf(first));
      if (free === undefined) shared.push({ local, end: order.endOf(last) });
      else {
        free.end = order.endOf(last);
        heirs.set(local, reference(free.local));
      }
    }
  }
  const replace = (part: Expression): Expression => {
    const heir = part.kind === "variable" ? heirs.get(part.variable) : undefined;
    return heir === undefined ? mapOperands(part, replace) : rebuiltFrom(part, { ...heir });
  };
  if (heirs.size > 0) for (const statement of order.statements) mapExpressions(statement, replace);
}

/** By variable: the shapes of what it is set to. */
function findSources({ statements }: TextOrder): Map<Variable, Set<string>> {
  const sources = new Map<Variable, Set<string>>();
  const visit = (expression: Expression): void => {
    const definition = definitionIn(expression);
    if (definition?.variable.role === "local") {
      const { variable, value } = definition;
      sources.set(variable, (sources.get(variable) ?? new Set<string>()).add(shapeOf(value)));
    }
    forEachOperand(expression, visit);
  };
  for (const statement of statements) forEachExpression(statement, visit);
  return sources;
}

/** An expression without its locals, its numbers, its conversions and the arguments of its calls. */
function shapeOf(expression: Expression): string {
  const bare = withoutConversions(expression);
  if (bare.kind === "variable") return bare.variable.role === "local" ? "_" : bare.variable.name;
  if (bare.kind === "call") return `${shapeOf(bare.callee)}()`;
  const label = bare.kind === "member" ? bare.field.name : "operator" in bare ? bare.operator : bare.kind;
  return `${label}[${operandsOf(bare).map(shapeOf).join()}]`;
}
