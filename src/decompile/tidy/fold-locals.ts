/**
 * Removes the locals that only a compiler would want. Source names a field each time that it needs it:
 *
 *     v = p->size;                 v = malloc(n);
 *     if (v > n) n = v;            p->data = v;
 *                                  if (!v) ...
 *
 * become `if (p->size > n) n = p->size;` and `p->data = malloc(n); if (!p->data) ...`. Stores and calls keep their order.
 */
import { bitCast, withoutBitCast, withoutConversions } from "../../c/tree/conversions.ts";
import { dereference, subscript } from "../../c/tree/expressions.ts";
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { isPointer, sameType } from "../../c/tree/types.ts";
import {
  actsItself,
  forEachBody,
  forEachOperand,
  mapExpressions,
  mapOperands,
  operandsOf,
  rebuiltFrom,
} from "../../c/tree/walk.ts";
import { Local } from "../emit/locals.ts";
import { Aliases, allTouches, inputsOf, ownTouches, touchOf } from "./footprints.ts";
import { findStandIns } from "./stand-ins.ts";
import { TextOrder } from "./text-order.ts";
import { definitionOf, forEachExpression, forEachVariable, isLargerThan, mentions } from "./walk.ts";

/** The tokens of a declaration beside its value. */
const DECLARATION_TOKENS = 4;
const CAST_TOKENS = 4;
/** No expression grows by folding once it has this many tokens. */
const MAX_TOKENS = 40;
const MAX_NODES = 4 * MAX_TOKENS;

export function foldLocals(outermost: Statement[]): void {
  const folder = new Folder(new TextOrder(outermost));
  const bodies: Statement[][] = [];
  forEachBody(outermost, (body) => bodies.push(body));
  for (const body of bodies.reverse())
    for (let position = body.length - 2; position >= 0; position--) folder.foldAt(body, position);
}

class Folder {
  private readonly aliases: Aliases;
  private readonly mentions = new Map<Variable, number>();
  private readonly writes = new Map<Variable, number>();

  constructor(order: TextOrder) {
    const visit = (part: Expression): void => {
      if (part.kind === "variable") add(this.mentions, part.variable, 1);
      if (actsItself(part))
        for (const { variable, isWrite } of ownTouches(part))
          if (variable && isWrite) add(this.writes, variable, 1);
      forEachOperand(part, visit);
    };
    for (const statement of order.statements) forEachExpression(statement, visit);
    this.aliases = new Aliases(order, [...this.mentions.keys()]);
  }

  foldAt(body: Statement[], position: number): void {
    const definition = definitionOf(body[position]);
    const variable = definition?.variable;
    if (!definition || !(variable instanceof Local) || variable.name || variable.comment) return;
    const reads = (this.mentions.get(variable) ?? 0) - 1;
    if (this.writes.get(variable) !== 1 || reads === 0 || mentions(definition.value, variable)) return;
    const { value } = definition;
    const readers = this.readersOf(body, position + 1, variable, reads, value);
    if (readers !== undefined) {
      this.replace(readers, variable, reads, value);
      this.count(value, -1);
      body.splice(position, 1);
    } else if (reads > 1) this.readBack(body, position, variable, reads, value);
  }

  /** Where the value is stored at once, that place stands for the variable. */
  private readBack(
    body: Statement[],
    position: number,
    variable: Local,
    reads: number,
    value: Expression,
  ): void {
    const [statement, next] = [body[position], body[position + 1]];
    const isChained = value.kind === "binary" && value.operator === "=";
    const store = isChained ? value : next.kind === "expression" ? next.expression : undefined;
    if (store?.kind !== "binary" || store.operator !== "=" || statement.kind !== "expression") return;
    const { left: place, right } = store;
    if (!sameType(place.type, variable.type) || (place.kind === "member" && place.field.bitSize > 0)) return;
    if (!isChained && (right.kind !== "variable" || right.variable !== variable || mentions(place, variable)))
      return;
    const written = touchOf(place, true);
    const located = inputsOf(place).flatMap((input) => allTouches(input));
    if (located.some((touch) => this.aliases.conflict(touch, written, next))) return;
    if (isChained && allTouches(right).some(({ isWrite }) => isWrite)) return;
    const later = isChained ? reads : reads - 1;
    const readers = this.readersOf(body, position + (isChained ? 1 : 2), variable, later, place, true);
    if (readers === undefined) return;
    if (isChained) statement.expression = value;
    else {
      if (findStandIns([next], variable, 1, value, this.aliases) === undefined) return;
      this.replace([next], variable, 1, value);
      this.count(value, -1);
      body.splice(position, 1);
    }
    this.replace(readers, variable, later, place);
  }

  /** The statements that read the variable, if they would be as right, and shorter, with `value` for it. */
  private readersOf(
    body: readonly Statement[],
    from: number,
    variable: Local,
    reads: number,
    value: Expression,
    isExtra = false,
  ): Set<Statement> | undefined {
    if (isLargerThan(value, MAX_NODES)) return undefined;
    const tokens = countTokens(value);
    const copies = isExtra ? reads : reads - 1;
    if (copies * (tokens - 1) >= DECLARATION_TOKENS || (copies > 0 && !isRepeatable(value))) return undefined;
    const readers = findStandIns(statementsFrom(body, from), variable, reads, value, this.aliases);
    let fits = true;
    for (const reader of readers ?? [])
      forEachExpression(reader, (user) => {
        fits &&= !mentions(user, variable) || readsWell(user, variable, value, tokens);
      });
    return fits ? readers : undefined;
  }

  private replace(readers: Iterable<Statement>, variable: Variable, reads: number, value: Expression): void {
    for (const reader of readers) mapExpressions(reader, (user) => substituted(user, variable, value));
    this.count(value, reads);
  }

  private count(expression: Expression, times: number): void {
    forEachVariable(expression, (variable) => add(this.mentions, variable, times));
  }
}

function add(counts: Map<Variable, number>, variable: Variable, times: number): void {
  counts.set(variable, (counts.get(variable) ?? 0) + times);
}

function* statementsFrom(body: readonly Statement[], from: number): Iterable<Statement> {
  for (let position = from; position < body.length; position++) yield body[position];
}

/** A fixed address may be a device's, where each read counts. */
function isRepeatable(value: Expression): boolean {
  return (
    !isCast(value) &&
    allTouches(value).every(({ isWrite, pointer }) => !isWrite && pointer?.kind !== "integer")
  );
}

function isCast(expression: Expression): boolean {
  return expression.kind === "conversion" && expression.conversion !== "decay";
}

/** Whether the user stays short, and needs no cast or `(&x)[i]` that the variable spared it. */
function readsWell(user: Expression, variable: Variable, value: Expression, tokens: number): boolean {
  if (tokens > 3 && (isLargerThan(user, MAX_NODES) || countTokens(user) + tokens > MAX_TOKENS)) return false;
  const isAddress =
    isPointer(value.type) && (value.kind === "binary" || (value.kind === "unary" && value.operator === "&"));
  const isChoice = withoutConversions(value).kind === "conditional";
  const suits = (part: Expression): boolean =>
    operandsOf(part).every((operand) => {
      if (operand.kind !== "variable") return suits(operand);
      if (operand.variable !== variable) return true;
      const isPassed = part.kind === "call" || (part.kind === "binary" && part.operator === "=");
      if (isCast(value)) return part.kind === "conversion" && !isChoice;
      if (isChoice) return isPassed;
      return (
        !isAddress ||
        !(part.kind === "subscript" || (part.kind === "binary" && isPointer(part.type) && !isPassed))
      );
    });
  return suits(user);
}

function substituted(user: Expression, variable: Variable, value: Expression): Expression {
  if (user.kind === "variable") return user.variable === variable ? value : user;
  const made = mapOperands(user, (operand) => substituted(operand, variable, value));
  if (made === user) return user;
  if (made.kind === "conversion" && made.conversion === "bitCast")
    return withoutBitCast(made.operand) === made.operand ? made : bitCast(made.operand, made.type);
  if (made.kind !== "unary" || made.operator !== "*" || made.operand !== value) return made;
  const isStep = value.kind === "binary" && value.operator === "+";
  return rebuiltFrom(user, isStep ? subscript(value.left, value.right) : dereference(value));
}

/** Roughly. Most conversions between integers need no cast. */
function countTokens(expression: Expression): number {
  const operands = operandsOf(expression);
  const inner = operands.reduce((sum, operand) => sum + countTokens(operand), 0);
  switch (expression.kind) {
    case "conversion":
      return inner + (isCast(expression) && expression.conversion !== "extend" ? CAST_TOKENS : 0);
    case "member":
      return inner + (expression.record.kind === "unary" ? 1 : 2);
    case "subscript":
    case "conditional":
      return inner + 2;
    case "call":
      return inner + operands.length;
    default:
      return inner + 1;
  }
}
