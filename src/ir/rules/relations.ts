/** A test of two operands, seen as the set of their relations in which it holds. Such sets combine as bits. */
import type { Builder } from "../builder.ts";
import { isComparison, isSignedComparison, Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { same } from "./facts.ts";

const LESS = 1;
const EQUAL = 2;
const GREATER = 4;
const UNORDERED = 8;

const ORDERINGS = [LESS, LESS | EQUAL, GREATER, GREATER | EQUAL];
const INTEGER_RELATIONS = [EQUAL, LESS | GREATER, ...ORDERINGS, ...ORDERINGS];
const FLOAT_RELATIONS = [EQUAL, LESS | GREATER | UNORDERED, ...ORDERINGS, UNORDERED];

/** A test in one of two bools, whose operands and signedness the relations of both can be stated in. */
export function modelFor(x: Value, y: Value): Value | null {
  const first = testIn(x);
  const second = testIn(y);
  return first === null || (second !== null && isOrdering(second.op)) ? second : first;
}

function testIn(value: Value): Value | null {
  const test = value.op === Op.Not ? value.operands[0] : value;
  return isComparison(test.op) || (test.op >= Op.FEq && test.op <= Op.FUnordered) ? test : null;
}

export function allRelations(test: Value): number {
  return LESS | EQUAL | GREATER | (test.op >= Op.FEq ? UNORDERED : 0);
}

function isOrdering(op: Op): boolean {
  return op >= Op.ULt && op <= Op.SGe;
}

/** The relations between the operands of `model` in which `value` holds, or -1 if it tests something else. */
export function relationsOf(value: Value, model: Value, depth = 3): number {
  if (depth > 0 && value.op === Op.Not) {
    const inner = relationsOf(value.operands[0], model, depth - 1);
    return inner < 0 ? -1 : inner ^ allRelations(model);
  }
  if (depth > 0 && (value.op === Op.And || value.op === Op.Or)) {
    const first = relationsOf(value.operands[0], model, depth - 1);
    const second = first < 0 ? -1 : relationsOf(value.operands[1], model, depth - 1);
    return second < 0 ? -1 : value.op === Op.And ? first & second : first | second;
  }
  const test = testIn(value);
  if (test === null) return -1;
  if (
    isOrdering(test.op) &&
    (!isOrdering(model.op) || isSignedComparison(test.op) !== isSignedComparison(model.op))
  )
    return -1;
  const own = test.op >= Op.FEq ? FLOAT_RELATIONS[test.op - Op.FEq] : INTEGER_RELATIONS[test.op - Op.Eq];
  const relations = test === value ? own : own ^ allRelations(test);
  const [left, right] = test.operands;
  if (same(left, model.operands[0]) && same(right, model.operands[1])) return relations;
  if (!same(left, model.operands[1]) || !same(right, model.operands[0])) return -1;
  return (
    (relations & (EQUAL | UNORDERED)) | (relations & LESS ? GREATER : 0) | (relations & GREATER ? LESS : 0)
  );
}

/** Whether one instruction, or a constant, holds in exactly these relations. */
export function isPlainTest(model: Value, relations: number): boolean {
  return model.op < Op.FEq || relations % allRelations(model) === 0 || FLOAT_RELATIONS.includes(relations);
}

/** The test of the model's operands that holds in these relations. Null if even a negated one will not do. */
export function buildTest(b: Builder, model: Value, relations: number): Value | null {
  if (relations === 0 || relations === allRelations(model)) return b.fn.bool(relations !== 0);
  const [x, y] = model.operands;
  if (model.op < Op.FEq) {
    const index = INTEGER_RELATIONS.indexOf(relations);
    return b.binary(
      Op.Eq + index + (index >= 2 && isSignedComparison(model.op) ? ORDERINGS.length : 0),
      x,
      y,
    );
  }
  const index = FLOAT_RELATIONS.indexOf(relations);
  if (index >= 0) return b.binary(Op.FEq + index, x, y);
  const negated = FLOAT_RELATIONS.indexOf(relations ^ allRelations(model));
  return negated < 0 ? null : b.unary(Op.Not, b.binary(Op.FEq + negated, x, y));
}
