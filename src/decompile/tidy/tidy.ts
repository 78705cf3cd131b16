/** Rewrites structured statements into those that a person would write. Inner lists go first. */
import type { Statement } from "../../c/tree/nodes.ts";
import { bodiesOf, forEachBody } from "../../c/tree/walk.ts";
import { appendIf, asChoice, asUpdate, dropLoopGuard, returnCondition } from "./branches.ts";
import { leaveEarly, shapeEnding } from "./endings.ts";
import { endsInJump, hasLabel } from "./jumps.ts";
import { appendLoop } from "./loops.ts";
import { isLargerThan } from "./walk.ts";

/** A short last `return` may be copied into the branches before it. */
export function shapeLastReturn(body: Statement[]): void {
  const last = body.at(-1);
  if (last?.kind !== "return" || (last.value !== undefined && isLargerThan(last.value, 2))) return;
  body.pop();
  shapeEnding(body, last);
  if (last.value !== undefined && !endsInJump(body)) body.push(last);
}

/** Arms that `*p++` or a folded variable has made one statement each may be a `?:` after all. */
export function joinChoices(outermost: Statement[]): void {
  forEachBody(outermost, (body) => {
    body.forEach((statement, position) => {
      if (statement.kind === "if") body[position] = asChoice(statement) ?? statement;
    });
  });
}

export function shapeStatements(body: Statement[]): void {
  let isReached = true;
  for (const statement of body.splice(0)) {
    // A tail that was copied to all its paths is left with none.
    if (!isReached && !hasLabel([statement])) continue;
    for (const inner of bodiesOf(statement)) shapeStatements(inner);
    const test = statement.kind === "if" ? statement : asUpdate(statement);
    if (test !== undefined) appendIf(body, test);
    else if (statement.kind === "for") appendLoop(body, statement);
    else body.push(statement);
    isReached = !endsInJump(body);
  }
  returnCondition(body);
  dropLoopGuard(body);
  leaveEarly(body);
}
