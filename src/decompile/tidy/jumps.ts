import type { Statement } from "../../c/tree/nodes.ts";
import { bodiesOf, isSamePure } from "../../c/tree/walk.ts";
import { someStatement } from "./walk.ts";

/** Marks a call that control never gets past. Copies of the statement keep the mark. */
export function markFinal(statement: Statement): void {
  Object.assign(statement, { isFinal: true });
}

export function isFinal(statement: Statement): boolean {
  return "isFinal" in statement;
}

export function isJump(statement: Statement): boolean {
  const { kind } = statement;
  return (
    kind === "return" || kind === "break" || kind === "continue" || kind === "goto" || isFinal(statement)
  );
}

export function isLoop({ kind }: Statement): boolean {
  return kind === "for" || kind === "while" || kind === "do";
}

/** Whether control certainly does not run off the end. */
export function endsInJump(body: readonly Statement[]): boolean {
  const last = body.at(-1);
  if (last === undefined) return false;
  if (last.kind === "if") return endsInJump(last.otherwise) && endsInJump(last.body);
  if (last.kind === "try") return bodiesOf(last).every(endsInJump);
  if (last.kind === "for") return last.condition === undefined && !hasBreak(last.body);
  if (last.kind !== "switch") return isJump(last);
  return last.cases.some(({ isDefault }) => isDefault) && !last.cases.some(({ body: arm }) => hasBreak(arm));
}

/** Whether a `break` in the body leaves the construct whose body it is. */
export function hasBreak(body: readonly Statement[]): boolean {
  return someStatement(
    body,
    ({ kind }) => kind === "break",
    (statement) => statement.kind === "if" || statement.kind === "try",
  );
}

export function hasContinue(body: readonly Statement[]): boolean {
  return someStatement(
    body,
    ({ kind }) => kind === "continue",
    (statement) => !isLoop(statement),
  );
}

export function hasLabel(body: readonly Statement[]): boolean {
  return someStatement(body, ({ kind }) => kind === "label");
}

/** Whether both are jumps that have the same effect. */
export function isSameJump(first: Statement | undefined, second: Statement | undefined): boolean {
  if (first === undefined || second === undefined || first.kind !== second.kind) return false;
  if (first.kind === "goto") return second.kind === "goto" && first.label === second.label;
  if (first.kind !== "return" || second.kind !== "return")
    return first.kind === "break" || first.kind === "continue";
  if (first.value === undefined || second.value === undefined) return first.value === second.value;
  return isSamePure(first.value, second.value);
}
