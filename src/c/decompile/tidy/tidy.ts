/** Rewrites structured statements into those that a person would write. Inner lists go first. */
import { convert } from "../../tree/conversions.ts";
import type { Statement, Variable } from "../../tree/nodes.ts";
import { bodiesOf, forEachBody } from "../../tree/walk.ts";
import { appendIf, returnCondition, shapeEnding } from "./branches.ts";
import { replaceFirstRead } from "./embed.ts";
import { appendLoop } from "./loops.ts";
import { countMentions, definitionOf, forEachExpression, forEachVariable, isLargerThan } from "./walk.ts";

const MAX_FORWARDED_SIZE = 30;

export function tidy(body: Statement[]): void {
  tidyList(body);
  const last = body.at(-1);
  if (last?.kind === "return" && (last.value === undefined || !isLargerThan(last.value, 2))) {
    body.pop();
    shapeEnding(body, last);
    if (last.value !== undefined) body.push(last);
  }
  forwardSingleUses(body);
}

function tidyList(body: Statement[]): void {
  for (const statement of body.splice(0)) {
    for (const inner of bodiesOf(statement)) tidyList(inner);
    if (statement.kind === "if") appendIf(body, statement);
    else if (statement.kind === "for") appendLoop(body, statement);
    else body.push(statement);
  }
  returnCondition(body);
}

/** Drops each variable that the statement after its definition is the last to read. */
function forwardSingleUses(outermost: Statement[]): void {
  const counts = new Map<Variable, number>();
  const count = (variable: Variable): void => {
    counts.set(variable, (counts.get(variable) ?? 0) + 1);
  };
  forEachBody(outermost, (body) => {
    for (const statement of body) forEachExpression(statement, (expression) => forEachVariable(expression, count));
  });
  forEachBody(outermost, (body) => {
    let kept = 0;
    for (const statement of body) {
      while (kept > 0 && forward(body[kept - 1], statement, counts)) kept--;
      body[kept++] = statement;
    }
    body.length = kept;
  });
}

function forward(first: Statement, second: Statement, counts: ReadonlyMap<Variable, number>): boolean {
  const definition = definitionOf(first);
  if (definition === undefined) return false;
  const { variable, value } = definition;
  const isOnlyUse = counts.get(variable) === 2 && variable.name === "" && value.kind === "conditional";
  if (!isOnlyUse && second.kind !== "return") return false;
  const user = second.kind === "return" ? second.value : second.kind === "expression" ? second.expression : undefined;
  if (user === undefined || countMentions(user, variable) !== 1 || isLargerThan(user, MAX_FORWARDED_SIZE)) return false;
  const replaced = replaceFirstRead(user, variable, convert(value, variable.type));
  if (replaced === undefined) return false;
  if (second.kind === "return") second.value = replaced;
  else if (second.kind === "expression") second.expression = replaced;
  return true;
}
