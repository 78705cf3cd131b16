/** Whether two pieces of C are the same code, so that one can stand for both. */
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import { isSamePure, operandsOf } from "../../c/tree/walk.ts";
import { isSameJump } from "./jumps.ts";

function isSameExpression(first: Expression, second: Expression): boolean {
  if (first.kind !== second.kind || first.type.resolved !== second.type.resolved) return false;
  if (first.kind === "string")
    return second.kind === "string" && first.bytes === second.bytes && first.type === second.type;
  if (first.kind === "verbatim") return second.kind === "verbatim" && first.text === second.text;
  const [own, other] = [operandsOf(first), operandsOf(second)];
  if (own.length === 0) return isSamePure(first, second);
  if ("operator" in first && "operator" in second && first.operator !== second.operator) return false;
  if (first.kind === "member" && second.kind === "member" && first.field !== second.field) return false;
  if (first.kind === "conversion" && second.kind === "conversion" && first.conversion !== second.conversion)
    return false;
  return (
    own.length === other.length && own.every((operand, index) => isSameExpression(operand, other[index]))
  );
}

function isSameStatement(first: Statement | undefined, second: Statement | undefined): boolean {
  if (first?.kind === "expression" && second?.kind === "expression")
    return isSameExpression(first.expression, second.expression);
  if (first?.kind === "return" && second?.kind === "return" && first.value && second.value)
    return isSameExpression(first.value, second.value);
  if (first?.kind !== "if" || second?.kind !== "if") return isSameJump(first, second);
  return (
    isSameExpression(first.condition, second.condition) &&
    isSameBody(first.body, second.body) &&
    isSameBody(first.otherwise, second.otherwise)
  );
}

function isSameBody(first: readonly Statement[], second: readonly Statement[]): boolean {
  return (
    first.length === second.length &&
    first.every((statement, index) => isSameStatement(statement, second[index]))
  );
}

/** How many statements at the end of two lists are the same. */
export function commonEnding(first: readonly Statement[], second: readonly Statement[]): number {
  let count = 0;
  while (isSameStatement(first.at(-1 - count), second.at(-1 - count))) count++;
  return count;
}

const MIRRORED: Partial<Record<string, string>> = {
  "==": "==",
  "!=": "!=",
  "<": ">",
  ">": "<",
  "<=": ">=",
  ">=": "<=",
};

/** Whether two conditions change nothing and always agree, as `a < b` and `b > a` do. */
export function isSameTest(first: Expression, second: Expression): boolean {
  if (isSamePure(first, second)) return true;
  if (first.kind !== "binary" || second.kind !== "binary" || MIRRORED[first.operator] !== second.operator)
    return false;
  return isSamePure(first.left, second.right) && isSamePure(first.right, second.left);
}
