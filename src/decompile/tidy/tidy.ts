/** Rewrites structured statements into those that a person would write. Inner lists go first. */
import type { Statement } from "../../c/tree/nodes.ts";
import { bodiesOf } from "../../c/tree/walk.ts";
import { appendIf, asUpdate, dropLoopGuard, returnCondition } from "./branches.ts";
import { leaveEarly, shapeEnding } from "./endings.ts";
import { joinIncrements } from "./increments.ts";
import { endsInJump, hasLabel } from "./jumps.ts";
import { appendLoop } from "./loops.ts";
import { propagateDefinitions } from "./propagate.ts";
import { isLargerThan } from "./walk.ts";

export function tidy(body: Statement[]): void {
  tidyList(body);
  const last = body.at(-1);
  if (last?.kind === "return" && (last.value === undefined || !isLargerThan(last.value, 2))) {
    body.pop();
    shapeEnding(body, last);
    if (last.value !== undefined && !endsInJump(body)) body.push(last);
  }
  joinIncrements(body);
  propagateDefinitions(body);
}

function tidyList(body: Statement[]): void {
  let isReached = true;
  for (const statement of body.splice(0)) {
    // A tail that was copied to all its paths is left with none.
    if (!isReached && !hasLabel([statement])) continue;
    for (const inner of bodiesOf(statement)) tidyList(inner);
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
