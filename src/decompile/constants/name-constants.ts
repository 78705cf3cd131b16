/**
 * Shows numbers by the system's names for them. A library's argument, result or field has a family of constants. That
 * spreads to the variables and fields that feed it or are fed by it, and to the literals that meet those:
 *
 *     flags = 0x441; if (quiet) flags |= 0x800; open(path, flags);
 *     flags = O_WRONLY | O_CREAT | O_APPEND; if (quiet) flags |= O_NONBLOCK; open(path, flags);
 */
import { integer, withoutConversions } from "../../c/tree/conversions.ts";
import type { Call, Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { type CType, I32, isPointer, pointeeOf, type RecordField } from "../../c/tree/types.ts";
import { forEachBody, forEachOperand, mapExpressions, mapOperands, rebuiltFrom } from "../../c/tree/walk.ts";
import type { ConstantFamily, SystemConstants } from "../../debug/library/constants.ts";
import type { Environment } from "../environment.ts";
import { forEachExpression } from "../tidy/walk.ts";
import { ERRNO, libraryCallee } from "./library-calls.ts";
import { asFileTest } from "./macros.ts";
import { showLiterals } from "./shown-literals.ts";
import { Speller } from "./speller.ts";

type Holder = Variable | RecordField;

/** How a literal meets its family: as all of a value, or as some of its bits. */
type Role = "whole" | "bits";

/** Chains of copies that are longer than this are rare. */
const MOST_ROUNDS = 4;

function holderOf(expression: Expression): Holder | undefined {
  if (expression.kind === "member") return expression.field;
  return expression.kind === "variable" ? expression.variable : undefined;
}

const isBitwise = (operator: string): boolean => operator === "&" || operator === "|" || operator === "^";

class Families {
  /** Null where two families meet. */
  private readonly held = new Map<Holder, ConstantFamily | null>();
  hasChanged = false;
  isUsed = false;

  constructor(
    private readonly constants: SystemConstants,
    readonly environment: Environment,
  ) {}

  ofCall(call: Call, place: number | "result"): ConstantFamily | undefined {
    const name = libraryCallee(call);
    if (name === undefined) return this.stated(withoutConversions(call.callee), place);
    return this.constants.ofCall(name, place, (position) => {
      const operand = call.operands[position] && withoutConversions(call.operands[position]);
      return operand?.kind === "integer" ? Number(operand.value) : undefined;
    });
  }

  of(whole: Expression): ConstantFamily | undefined {
    const expression = withoutConversions(whole);
    switch (expression.kind) {
      case "call":
        return this.ofCall(expression, "result");
      case "conditional":
        return this.of(expression.whenTrue) ?? this.of(expression.whenFalse);
      case "binary":
        if (expression.operator === ",") return this.of(expression.right);
        return expression.operator === "=" || isBitwise(expression.operator)
          ? (this.of(expression.left) ?? this.of(expression.right))
          : undefined;
      case "variable":
        if (expression.variable === ERRNO) return this.constants.named("errno");
        return this.held.get(expression.variable) ?? this.stated(expression);
      case "member":
        return (
          this.constants.ofField(tagOf(expression.record.type), expression.field.name) ??
          this.held.get(expression.field) ??
          this.stated(expression)
        );
      default:
        return undefined;
    }
  }

  /** Learns from one expression and all its parts. */
  readonly visit = (expression: Expression): void => {
    if (expression.kind === "call")
      expression.operands.forEach((operand, position) => {
        this.give(operand, this.ofCall(expression, position));
      });
    else if (expression.kind === "binary" && expression.operator === "=")
      this.assign(expression.left, expression.right);
    if (!this.isUsed && expression.kind !== "conversion" && this.of(expression)) this.isUsed = true;
    forEachOperand(expression, this.visit);
  };

  private assign(target: Expression, value: Expression): void {
    const own = this.of(target);
    const given = this.of(value);
    // What is returned as `errno` on one path is often a count or a status on another.
    this.give(value, own === given || own?.name === "errno" ? undefined : own);
    if (given) this.give(target, given);
    else if (!isPlain(value)) this.spoil(target);
  }

  /** A variable that is also given something else holds no one family. */
  private spoil(target: Expression): void {
    if (target.kind !== "variable" || this.held.get(target.variable) === null) return;
    if (this.held.get(target.variable)?.name !== "errno") return;
    this.held.set(target.variable, null);
    this.hasChanged = true;
  }

  private give(whole: Expression, family: ConstantFamily | undefined): void {
    if (family === undefined) return;
    this.isUsed = true;
    const expression = withoutConversions(whole);
    if (expression.kind === "conditional")
      for (const arm of [expression.whenTrue, expression.whenFalse]) this.give(arm, family);
    else if (expression.kind === "binary" && isBitwise(expression.operator))
      for (const side of [expression.left, expression.right]) this.give(side, family);
    const holder = holderOf(expression);
    const known = holder && this.held.get(holder);
    if (holder === undefined || known === family || known === null) return;
    this.held.set(holder, known === undefined ? family : null);
    this.hasChanged = true;
  }

  /** What the model says of a field, a variable or a parameter, or of an argument of a function. */
  private stated(expression: Expression, place?: number | "result"): ConstantFamily | undefined {
    const holder = holderOf(expression);
    const name = holder && this.environment.familyOf?.(holder, place);
    return name ? this.constants.named(name) : undefined;
  }
}

function tagOf({ resolved }: CType): string {
  return resolved.kind === "record" ? resolved.name.identifier : "";
}

/** Whether it is a literal or a copy, which may well be of the family of its target. */
function isPlain(value: Expression): boolean {
  const bare = withoutConversions(value);
  return bare.kind === "integer" ? bare.value >= 0n : bare.kind === "variable";
}

export function nameConstants(body: Statement[], environment: Environment): void {
  const statements: Statement[] = [];
  forEachBody(body, (list) => {
    for (const statement of list) statements.push(statement);
  });
  const speller = new Speller(environment);
  if (environment.constants) nameByUse(statements, new Families(environment.constants, environment), speller);
  if (environment.shownLiterals?.length) showLiterals(statements, environment, speller);
}

function nameByUse(statements: readonly Statement[], families: Families, speller: Speller): void {
  for (let round = 0; round === 0 || (families.hasChanged && round < MOST_ROUNDS); round++) {
    families.hasChanged = false;
    for (const statement of statements) forEachExpression(statement, families.visit);
  }
  if (!families.isUsed) return;

  function spell(expression: Expression, family?: ConstantFamily, role: Role = "whole"): Expression {
    const both = (left: Expression, right: Expression): Expression => {
      const operands = [left, right];
      return mapOperands(expression, () => operands.shift() ?? right);
    };
    switch (expression.kind) {
      case "integer": {
        const isFitting = family !== undefined && isPointer(expression.type) === (family.style === "pointer");
        const spelling = isFitting && speller.of(expression, family, role === "whole");
        return spelling ? rebuiltFrom(expression, { ...expression, spelling }) : expression;
      }
      case "conversion":
        return mapOperands(expression, (operand) => spell(operand, family, role));
      case "conditional":
        return mapOperands(expression, (part) =>
          spell(part, part === expression.condition ? undefined : family, role),
        );
      case "call": {
        const prototype = pointeeOf(expression.callee.type)?.resolved;
        const fixed = prototype?.kind === "function" ? prototype.parameters.length : Infinity;
        let position = -2;
        return mapOperands(expression, (operand) => {
          const wanted = ++position < 0 ? undefined : families.ofCall(expression, position);
          // Past the named parameters, a literal is as wide as its register, though the source had an `int`.
          const isInt =
            wanted && position >= fixed && operand.kind === "integer" && operand.value >> 32n === 0n;
          const narrow = isInt && spell(integer(operand.value, I32), wanted);
          return narrow && "spelling" in narrow ? rebuiltFrom(operand, narrow) : spell(operand, wanted);
        });
      }
      case "binary": {
        const { operator, left, right } = expression;
        if (isBitwise(operator)) {
          const own = family ?? families.of(expression);
          const flags = own && (own.style === "octal" || Object.keys(own.flags).length > 0) ? own : undefined;
          return both(spell(left, flags, "bits"), spell(right, flags, "bits"));
        }
        // `if (error)` reads better than any name for 0.
        const isZero = right.kind === "integer" && right.value === 0n;
        if (operator === "=") return both(spell(left), spell(right, families.of(left)));
        const tested = (operator === "==" || operator === "!=") && !isZero ? families.of(left) : undefined;
        const fileTest =
          tested?.name === "file-mode" ? asFileTest(expression, families.environment) : undefined;
        return fileTest ? rebuiltFrom(expression, fileTest) : both(spell(left), spell(right, tested));
      }
      default:
        return mapOperands(expression, (operand) => spell(operand));
    }
  }

  for (const statement of statements) {
    mapExpressions(statement, (expression) => spell(expression));
    const family = statement.kind === "switch" ? families.of(statement.value) : undefined;
    if (statement.kind === "switch" && family && family.style !== "pointer")
      for (const clause of statement.cases)
        clause.spellings = new Map(
          clause.values.map((value) => [
            value,
            speller.of({ value, type: statement.value.type }, family, true),
          ]),
        );
  }
}
