/** Chooses between nesting and leaving early, at the end of a list of statements. */
import { not } from "../../c/tree/expressions.ts";
import type { Statement } from "../../c/tree/nodes.ts";
import { appendIf, invert, joinWithPrevious, soleIf } from "./branches.ts";
import { endsInJump, hasLabel, isFinal, isSameJump } from "./jumps.ts";
import { commonEnding } from "./sameness.ts";
import { countLines, isLargerThan, type Of } from "./walk.ts";

/** Up to this many lines are as clear inside an `if` as after an early exit. */
const SHORT = 4;

/** `if (c) { long; return a; } return b;` as `if (!c) return b; long; return a;`. */
export function leaveEarly(body: Statement[]): void {
  flattenChecks(body);
  shareEnding(body);
  const position = lastIf(body);
  const statement = body[position];
  if (statement?.kind !== "if" || statement.otherwise.length > 0 || !endsInJump(statement.body)) return;
  const rest = body.slice(position + 1);
  if (!endsInJump(rest) || hasLabel(rest)) return;
  const [inside, after] = [countLines(statement.body), countLines(rest)];
  // A call that never returns reports an error, which reads best as the exception.
  const isErrorAfter = isFinal(rest[rest.length - 1]) && !isFinal(statement.body[statement.body.length - 1]);
  if (isErrorAfter ? after > inside + 2 : inside <= 2 * after + 1) return;
  const long = statement.body;
  body.length = position;
  appendIf(body, { ...statement, condition: not(statement.condition), body: rest });
  for (const following of long) body.push(following);
}

/** `if (a) { x; if (b) { y; return 0; } } return -1;` as `if (!a) return -1; x; if (!b) return -1; y; return 0;`. */
function flattenChecks(body: Statement[]): void {
  const failure = body.at(-1);
  if (failure?.kind !== "return" || (failure.value !== undefined && isLargerThan(failure.value, 2))) return;
  const checks: Of<"if">[] = [];
  for (let last = body.at(-2); last?.kind === "if" && last.otherwise.length === 0; last = last.body.at(-1))
    checks.push(last);
  if (checks.length < 2 || checks.at(-1)?.body.at(-1)?.kind !== "return") return;
  body.pop();
  for (const check of checks) {
    body.pop();
    appendIf(body, {
      ...check,
      condition: not(check.condition),
      body: [{ ...failure, address: check.address }],
    });
    for (const statement of check.body) body.push(statement);
  }
}

/** `if (!p) return f(); *p = 0; return f();` as `if (p) *p = 0; return f();`. */
function shareEnding(body: Statement[]): void {
  const position = lastIf(body);
  const statement = body[position];
  if (statement?.kind !== "if" || statement.otherwise.length > 0 || !endsInJump(statement.body)) return;
  const rest = body.slice(position + 1);
  const shared = commonEnding(statement.body, rest);
  if (shared === 0 || hasLabel(rest)) return;
  // An `else` is worth more than a short jump.
  const [last] = rest.slice(-1);
  const isSlight = shared === 1 && (last.kind !== "return" || !last.value || !isLargerThan(last.value, 2));
  if (isSlight && (statement.body.length > 1 || countLines(rest) > SHORT)) return;
  body.length = position;
  appendIf(body, { ...statement, otherwise: rest });
}

/** The position of the last `if`, if few statements follow it. */
function lastIf(body: readonly Statement[]): number {
  for (let position = body.length - 1; position >= Math.max(0, body.length - 1 - SHORT); position--)
    if (body[position].kind === "if") return position;
  return -1;
}

/**
 * Reshapes the end of a list of statements, which does the same as the jump `exit` if it runs off: a long
 * last `if` becomes an early exit, and an early exit from a few lines becomes an `if` around them.
 */
export function shapeEnding(body: Statement[], exit: Statement): void {
  const guard = lastIf(body);
  const statement = body[guard];
  if (statement?.kind !== "if") return;
  const rest = body.slice(guard + 1);
  if (rest.length === 0) {
    if (isSameJump(statement.body.at(-1), exit) && statement.otherwise.length === 0) {
      statement.body.pop();
      body.pop();
      appendIf(body, statement);
    }
    if (body.at(-1) === statement) exitEarly(body, statement, exit);
    return;
  }
  const isShort = countLines(rest, SHORT) <= SHORT && countLines(statement.body, SHORT + 1) <= SHORT + 1;
  if (!isShort || statement.otherwise.length > 0 || !isSameJump(statement.body.at(-1), exit)) return;
  if (rest.some(({ kind }) => kind === "label") || endsInJump(rest)) return;
  statement.body.pop();
  statement.otherwise = rest;
  body.length = guard;
  appendIf(body, statement);
}

function exitEarly(body: Statement[], statement: Of<"if">, exit: Statement): void {
  const isBodyLong = countLines(statement.body) > countLines(statement.otherwise);
  const [long, short] = isBodyLong
    ? [statement.body, statement.otherwise]
    : [statement.otherwise, statement.body];
  if (
    endsInJump(long) ||
    countLines(long) <= 2 * SHORT + 2 * countLines(short) ||
    (short.length > 0 && soleIf(long))
  )
    return;
  if (isBodyLong) invert(statement);
  statement.otherwise = [];
  short.push({ ...exit, address: statement.address });
  body.pop();
  appendIf(body, statement);
  const ending = [...long];
  shapeEnding(ending, exit);
  const [first] = ending;
  if (first.kind === "if" && joinWithPrevious(body.at(-1), first)) ending.shift();
  for (const following of ending) body.push(following);
}
