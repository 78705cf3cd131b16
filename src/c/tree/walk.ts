/** The one place that knows where expressions and statements keep their parts. */
import type { Expression, Statement, Unary } from "./nodes.ts";
import { qualifiersOf, VOLATILE } from "./types.ts";

const NONE: readonly never[] = [];

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "conversion":
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case "member":
      return [expression.record];
    case "subscript":
      return [expression.pointer, expression.index];
    case "call":
      return [expression.callee, ...expression.operands];
    case "compound":
      return expression.operands;
    default:
      return NONE;
  }
}

/** Tests the operands from left to right, until one passes. The common kinds need no list of them. */
export function someOperand(expression: Expression, test: (operand: Expression) => boolean): boolean {
  switch (expression.kind) {
    case "variable":
    case "integer":
      return false;
    case "conversion":
    case "unary":
      return test(expression.operand);
    case "binary":
      return test(expression.left) || test(expression.right);
    case "member":
      return test(expression.record);
    case "call":
      return test(expression.callee) || expression.operands.some(test);
    default:
      return operandsOf(expression).some(test);
  }
}

/** Visits the operands from left to right. The common kinds need no list of them. */
export function forEachOperand(expression: Expression, visit: (operand: Expression) => void): void {
  switch (expression.kind) {
    case "variable":
    case "integer":
      break;
    case "conversion":
    case "unary":
      visit(expression.operand);
      break;
    case "binary":
      visit(expression.left);
      visit(expression.right);
      break;
    case "member":
      visit(expression.record);
      break;
    case "call":
      visit(expression.callee);
      for (const operand of expression.operands) visit(operand);
      break;
    default:
      for (const operand of operandsOf(expression)) visit(operand);
  }
}

type RebuildObserver = (original: Expression, rebuilt: Expression) => void;

let observer: RebuildObserver | undefined;

/** Tells `observe` of each expression that `work` rebuilds, so that what is known of a node can outlast it. */
export function observingRebuilds<Result>(observe: RebuildObserver, work: () => Result): Result {
  observer = observe;
  try {
    return work();
  } finally {
    observer = undefined;
  }
}

/** Gives `rebuilt`, which takes the place of `original`. */
export function rebuiltFrom(original: Expression, rebuilt: Expression): Expression {
  observer?.(original, rebuilt);
  return rebuilt;
}

/** The expression with each operand replaced by one of the same type; itself if none changes. */
export function mapOperands(expression: Expression, map: (operand: Expression) => Expression): Expression {
  return rebuiltFrom(expression, withMappedOperands(expression, map));
}

function withMappedOperands(expression: Expression, map: (operand: Expression) => Expression): Expression {
  const { type } = expression;
  switch (expression.kind) {
    case "conversion": {
      const operand = map(expression.operand);
      if (operand === expression.operand) return expression;
      return { kind: "conversion", type, conversion: expression.conversion, operand };
    }
    case "unary": {
      const operand = map(expression.operand);
      if (operand === expression.operand) return expression;
      return { kind: "unary", type, operator: expression.operator, operand };
    }
    case "binary": {
      const left = map(expression.left);
      const right = map(expression.right);
      if (left === expression.left && right === expression.right) return expression;
      return { kind: "binary", type, operator: expression.operator, left, right };
    }
    case "member": {
      const record = map(expression.record);
      return record === expression.record
        ? expression
        : { kind: "member", type, record, field: expression.field };
    }
    case "conditional":
    case "subscript":
    case "call":
    case "compound": {
      const before = operandsOf(expression);
      const after = before.map(map);
      return after.every((operand, position) => operand === before[position])
        ? expression
        : withOperands(expression, after);
    }
    default:
      return expression;
  }
}

function withOperands(
  expression: Extract<Expression, { kind: "conditional" | "subscript" | "call" | "compound" }>,
  operands: Expression[],
): Expression {
  const { type } = expression;
  const [first, second, third] = operands;
  switch (expression.kind) {
    case "conditional":
      return { kind: "conditional", type, condition: first, whenTrue: second, whenFalse: third };
    case "subscript":
      return { kind: "subscript", type, pointer: first, index: second };
    case "call":
      return { kind: "call", type, callee: first, operands: operands.slice(1) };
    case "compound":
      return { kind: "compound", type, operands };
  }
}

/** The lists of statements directly inside a statement. */
export function bodiesOf(statement: Statement): readonly Statement[][] {
  switch (statement.kind) {
    case "if":
      return [statement.body, statement.otherwise];
    case "while":
    case "do":
    case "for":
      return [statement.body];
    case "switch":
      return statement.cases.map((branch) => branch.body);
    case "try":
      return [statement.body, ...statement.handlers.map((handler) => handler.body)];
    default:
      return NONE;
  }
}

/** Replaces the statement's own expressions, not those of its bodies, by ones of the same type. */
export function mapExpressions(statement: Statement, map: (expression: Expression) => Expression): void {
  switch (statement.kind) {
    case "expression":
      statement.expression = map(statement.expression);
      break;
    case "declaration":
      statement.initializer &&= map(statement.initializer);
      break;
    case "if":
    case "while":
    case "do":
      statement.condition = map(statement.condition);
      break;
    case "for":
      if (statement.start !== undefined) mapExpressions(statement.start, map);
      statement.condition &&= map(statement.condition);
      statement.step &&= map(statement.step);
      break;
    case "switch":
      statement.value = map(statement.value);
      break;
    case "return":
      statement.value &&= map(statement.value);
      break;
    case "computedGoto":
      statement.target = map(statement.target);
      break;
  }
}

/** Visits `body` and every list of statements inside it, each before those that it contains. */
export function forEachBody(body: Statement[], visit: (body: Statement[]) => void): void {
  const pending = [body];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    visit(next);
    for (const statement of next)
      if (statement.kind !== "expression") for (const inner of bodiesOf(statement)) pending.push(inner);
  }
}

/** Whether its operand is a place, and not the value there. */
export function takesPlace({ operator }: Unary): boolean {
  return operator === "&" || operator === "++" || operator === "--";
}

/** Whether it has a side effect beside those of its operands. */
export function actsItself(expression: Expression): boolean {
  if (qualifiersOf(expression.type) & VOLATILE) return true;
  if (expression.kind === "unary") return expression.operator === "++" || expression.operator === "--";
  return expression.kind === "call" || (expression.kind === "binary" && expression.operator === "=");
}

export function hasSideEffects(expression: Expression): boolean {
  return actsItself(expression) || someOperand(expression, hasSideEffects);
}

/** Whether the two are the same computation, and one that changes nothing. */
export function isSamePure(a: Expression, b: Expression): boolean {
  if (a.kind === "variable") return b.kind === "variable" && a.variable === b.variable;
  if (a.kind !== b.kind || a.type.resolved !== b.type.resolved || actsItself(a) || labelOf(a) !== labelOf(b))
    return false;
  const others = operandsOf(b);
  return operandsOf(a).every((operand, position) => isSamePure(operand, others[position]));
}

/** What sets an expression apart, beside its kind, its type and its operands. */
function labelOf(expression: Expression): unknown {
  switch (expression.kind) {
    case "integer":
      return expression.value;
    case "conversion":
      return expression.conversion;
    case "unary":
    case "binary":
      return expression.operator;
    case "member":
      return expression.field;
    case "subscript":
    case "conditional":
      return undefined;
    default:
      return expression;
  }
}
