/**
 * Checks a function between two passes, once it is no longer IR. Of a flow graph, that each node's exit suits
 * its edges. Of a tree, that each jump has a target and each local a declaration. Of both, that expressions
 * keep the typing rules. It does not check that a variable is set before it is read.
 */
import {
  assign,
  binary,
  call,
  compare,
  conditional,
  dereference,
  logical,
  member,
  pointerDifference,
  postfix,
  stepPointer,
  subscript,
} from "../../c/tree/expressions.ts";
import type { Binary, Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { isPointer } from "../../c/tree/types.ts";
import { bodiesOf, operandsOf } from "../../c/tree/walk.ts";
import { audited } from "../../opt/audit.ts";
import { messageOf } from "../../support/errors.ts";
import { type BackEndPass, irPass, type Work } from "../pass.ts";
import type { FlowGraph, FlowNode } from "../structure/flow-node.ts";
import { isLoop } from "../tidy/jumps.ts";
import { forEachExpression, forEachVariable } from "../tidy/walk.ts";

/** The pass, made to throw if it breaks the function. One on the IR is audited as the optimiser's are. */
export function verified(plain: BackEndPass): BackEndPass {
  if (plain.onIr !== undefined) return irPass({ ...audited(plain.onIr), after: plain.after });
  return {
    ...plain,
    run(products) {
      const given = plain.run(products);
      const problems = new Set(verifyWork(plain.gives ? { ...products, [plain.gives]: given } : products));
      if (problems.size > 0) throw new Error(`${plain.name}: ${[...problems].join("; ")}`);
      return given;
    },
  };
}

function verifyWork({ graph, body, locals }: Work): string[] {
  if (body !== undefined) return verifyBody(body, locals !== undefined);
  return graph === undefined ? [] : verifyGraph(graph);
}

function verifyGraph(graph: FlowGraph): string[] {
  return graph.postOrder().flatMap((node) => {
    const problems = exitProblems(node);
    if (node.successors.includes(graph.nodes[0])) problems.push("it leads to the entry");
    for (const statement of node.statements) {
      const isReturn = statement.kind === "return";
      if (isReturn && (statement !== node.statements.at(-1) || node.successors.length > 0))
        problems.push("it goes on after a return");
      if (!isReturn && statement.kind !== "expression") problems.push(`it holds a ${statement.kind}`);
      forEachExpression(statement, (expression) => checkTypes(expression, problems));
    }
    const test = node.condition ?? node.selection?.value;
    if (test !== undefined) checkTypes(test, problems);
    return problems.map((problem) => `n${node.id}: ${problem}`);
  });
}

function exitProblems({ condition, selection, successors, opens }: FlowNode): string[] {
  if (opens) return successors.length > opens.types.length ? [] : ["it lacks a handler"];
  const exits = selection?.values.length ?? (condition ? 2 : Math.min(successors.length, 1));
  if (condition && selection) return ["it has both a condition and cases"];
  if (successors.length !== exits) return [`it has ${successors.length} successors for ${exits} exits`];
  return caseProblems(selection?.values.flat() ?? []);
}

function caseProblems(values: readonly bigint[]): string[] {
  return new Set(values).size < values.length ? ["a case is repeated"] : [];
}

/** Once locals have names, C goes by those. */
function keyOf(variable: Variable): Variable | string {
  return variable.name || variable;
}

function verifyBody(outermost: readonly Statement[], hasDeclarations: boolean): string[] {
  const problems: string[] = [];
  const labels = new Set<string>();
  const targets = new Set<string>();
  const visible = new Set<Variable | string>();
  const checkMention = (variable: Variable): void => {
    if (hasDeclarations && variable.role === "local" && !visible.has(keyOf(variable)))
      problems.push(`${variable.name || "a local"} is used where it is not declared`);
  };
  const visit = (body: readonly Statement[], canBreak: boolean, canContinue: boolean): void => {
    const declared: Variable[] = [];
    for (const statement of body) {
      const { kind } = statement;
      const first = kind === "for" ? statement.start : statement;
      const variable = first && "variable" in first ? first.variable : undefined;
      if (variable && visible.has(keyOf(variable)))
        problems.push(`${variable.name || "a local"} is declared twice`);
      if (variable) {
        visible.add(keyOf(variable));
        declared.push(variable);
      }
      if (kind === "label" && labels.has(statement.label))
        problems.push(`${statement.label} is defined twice`);
      if (kind === "label" || kind === "goto") (kind === "label" ? labels : targets).add(statement.label);
      if ((kind === "break" && !canBreak) || (kind === "continue" && !canContinue))
        problems.push(`a ${kind} has nowhere to go`);
      if (kind === "switch") problems.push(...caseProblems(statement.cases.flatMap(({ values }) => values)));
      forEachExpression(statement, (expression) => {
        checkTypes(expression, problems);
        forEachVariable(expression, checkMention);
      });
      for (const inner of bodiesOf(statement))
        visit(inner, canBreak || kind === "switch" || isLoop(statement), canContinue || isLoop(statement));
      if (variable && kind === "for") visible.delete(keyOf(variable));
    }
    for (const variable of declared) visible.delete(keyOf(variable));
  };
  visit(outermost, false, false);
  for (const label of targets) if (!labels.has(label)) problems.push(`${label} is not defined`);
  return problems;
}

/** Rewrites replace operands without asking the constructors, which know the rules. So each node is built again. */
function checkTypes(expression: Expression, problems: string[]): void {
  for (const operand of operandsOf(expression)) checkTypes(operand, problems);
  try {
    if (rebuilt(expression).type.size !== expression.type.size)
      problems.push(`a ${expression.kind} expression has another size than its operands give`);
  } catch (error) {
    problems.push(messageOf(error));
  }
}

function rebuilt(expression: Expression): Expression {
  switch (expression.kind) {
    case "unary": {
      const { operator, operand } = expression;
      if (operator === "++" || operator === "--") return postfix(operator, operand);
      return operator === "*" ? dereference(operand) : expression;
    }
    case "binary":
      return rebuiltBinary(expression);
    case "conditional":
      return conditional(expression.condition, expression.whenTrue, expression.whenFalse);
    case "member":
      return member(expression.record, expression.field);
    case "subscript":
      return subscript(expression.pointer, expression.index);
    case "call":
      return call(expression.callee, expression.operands);
    default:
      return expression;
  }
}

function rebuiltBinary({ operator, left, right }: Binary): Expression {
  switch (operator) {
    case ",":
      return right;
    case "=":
      return assign(left, right);
    case "&&":
    case "||":
      return logical(operator, left, right);
    case "==":
    case "!=":
    case "<":
    case "<=":
    case ">":
    case ">=":
      return compare(operator, left, right);
    default:
      if (!isPointer(left.type) || (operator !== "+" && operator !== "-"))
        return binary(operator, left, right);
      return isPointer(right.type) ? pointerDifference(left, right) : stepPointer(operator, left, right);
  }
}
