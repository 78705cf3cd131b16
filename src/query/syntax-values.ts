/**
 * Finds the values of the C nodes that no value was spelled as. Later passes make those: they move a loop's test,
 * turn a phi into assignments, join a step with an access, and give each literal the type of its place.
 */
import type { Expression } from "../c/tree/nodes.ts";
import { operandsOf } from "../c/tree/walk.ts";
import { ValueTrace } from "../decompile/value-trace.ts";
import { isComparison, Op } from "../ir/opcodes.ts";
import { current, type Value } from "../ir/value.ts";
import type { Address } from "../support/address.ts";
import { numberValues } from "./code.ts";

const literalIn = (expression: Expression): bigint | undefined =>
  expression.kind === "conversion"
    ? literalIn(expression.operand)
    : expression.kind === "integer"
      ? expression.value
      : undefined;

const isConstant = ({ op }: Value): boolean => op === Op.Const;

export class SyntaxValues {
  /** Of the values that `code()` has. */
  indices: ReadonlyMap<Value, number> = new Map();
  readonly trace = new ValueTrace((fn) => {
    this.indices = numberValues(fn);
    for (const { last } of fn.blocks)
      if (last?.op === Op.Branch) this.tests.set(last.address, last.operands[0]);
  });
  /** By the address of the branch. */
  private readonly tests = new Map<Address, Value>();
  private replaced: ReadonlyMap<Value, Value> | undefined;

  /** The value of `code()` that an expression spells, if that can be told from it and its operands. */
  of(expression: Expression): Value | undefined {
    const traced = this.trace.valueAt(expression);
    const own = traced && this.originalOf(traced);
    if (own !== undefined) return own;
    if (expression.kind === "conversion") return this.of(expression.operand);
    if (expression.kind === "unary" && (expression.operator === "++" || expression.operator === "--"))
      return this.of(expression.operand);
    const isRight =
      expression.kind === "binary" && (expression.operator === "=" || expression.operator === ",");
    return isRight ? this.of(expression.right) : undefined;
  }

  /** For each operand of an expression that spells `value`, what that says of it. */
  ofOperands(expression: Expression, value: Value | undefined): (Value | undefined)[] {
    if (value === undefined) return [];
    const parts = operandsOf(expression);
    if (expression.kind === "binary" && expression.operator === "=")
      return value.op === Op.Store ? [value, value.operands[1]] : [value, value];
    const isCall = expression.kind === "call" && value.op === Op.Call;
    const found = parts.map((part, position) => {
      if (isCall && position === 0) return value.operands[0];
      const literal = literalIn(part);
      if (literal === undefined) return this.of(part);
      return value.operands.find(
        (operand) => isConstant(operand) && operand.bits === BigInt.asUintN(operand.type.bits, literal),
      );
    });
    // What is left over on both sides goes together: a call's pointers keep their order, a test's operands may not.
    const lacking = parts.filter((part, position) => !found[position] && literalIn(part) === undefined);
    const spare = value.operands.filter((operand) => !isConstant(operand) && !found.includes(operand));
    const isTest = expression.kind === "binary" && isComparison(value.op) && lacking.length === 1;
    const pairs = (isCall || isTest) && lacking.length === spare.length;
    return found.map(
      (each, position) => each ?? (pairs ? spare[lacking.indexOf(parts[position])] : undefined),
    );
  }

  private originalOf(value: Value): Value | undefined {
    if (this.indices.has(value)) return value;
    this.replaced ??= new Map(Array.from(this.indices.keys(), (each) => [current(each), each]));
    return this.replaced.get(value) ?? (isComparison(value.op) ? this.tests.get(value.address) : undefined);
  }
}
