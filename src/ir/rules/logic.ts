/** Operations on bools. This is where a machine's flags become comparisons again. */
import type { Builder } from "../builder.ts";
import { isComparison, isSignedComparison, Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { hasConstant, same } from "./facts.ts";

// A test of two operands is the set of their relations in which it holds.
const LESS = 1;
const EQUAL = 2;
const GREATER = 4;
const UNORDERED = 8;

const ORDERINGS = [LESS, LESS | EQUAL, GREATER, GREATER | EQUAL];
const INTEGER_RELATIONS = [EQUAL, LESS | GREATER, ...ORDERINGS, ...ORDERINGS];
const FLOAT_RELATIONS = [EQUAL, LESS | GREATER | UNORDERED, ...ORDERINGS, UNORDERED];

export function simplifyLogic(b: Builder, op: Op, x: Value, y: Value): Value | null {
  if (op === Op.Ne) return b.binary(Op.Xor, x, y);
  if (op === Op.Eq) return b.unary(Op.Not, b.binary(Op.Xor, x, y));
  if (y.op === Op.Const) {
    if (op === Op.Xor) return y.imm ? b.unary(Op.Not, x) : x;
    return (op === Op.And) === (y.imm === 1) ? x : y;
  }
  if (same(x, y)) return op === Op.Xor ? b.fn.bool(false) : x;
  if (areOpposite(x, y)) return b.fn.bool(op !== Op.And);
  return combineTests(b, op, x, y) ?? (op === Op.Xor ? (signedLess(b, x, y) ?? signedLess(b, y, x)) : null);
}

/** Whether exactly one of two bools holds. */
export function areOpposite(x: Value, y: Value): boolean {
  if ((x.op === Op.Not && same(x.operands[0], y)) || (y.op === Op.Not && same(y.operands[0], x))) return true;
  const test = testIn(x);
  if (test === null) return false;
  return relationsOf(y, test) === (relationsOf(x, test) ^ allRelations(test));
}

function testIn(value: Value): Value | null {
  const test = value.op === Op.Not ? value.operands[0] : value;
  return isComparison(test.op) || (test.op >= Op.FEq && test.op <= Op.FUnordered) ? test : null;
}

function allRelations(test: Value): number {
  return LESS | EQUAL | GREATER | (test.op >= Op.FEq ? UNORDERED : 0);
}

function isOrdering(op: Op): boolean {
  return op >= Op.ULt && op <= Op.SGe;
}

/** The relations between the operands of `model` in which `value` holds, or -1 if it tests something else. */
function relationsOf(value: Value, model: Value, depth = 2): number {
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

/** Two tests of the same operands are one. */
function combineTests(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const first = testIn(x);
  const second = testIn(y);
  const model = first === null || (second !== null && isOrdering(second.op)) ? second : first;
  if (model === null) return null;
  const left = relationsOf(x, model);
  const right = left < 0 ? -1 : relationsOf(y, model);
  if (right < 0) return null;
  const relations = op === Op.And ? left & right : op === Op.Or ? left | right : left ^ right;
  if (relations === 0 || relations === allRelations(model)) return b.fn.bool(relations !== 0);
  const [p, q] = model.operands;
  if (model.op < Op.FEq) {
    const index = INTEGER_RELATIONS.indexOf(relations);
    return b.binary(Op.Eq + index + (index >= 2 && isSignedComparison(model.op) ? 4 : 0), p, q);
  }
  const index = FLOAT_RELATIONS.indexOf(relations);
  if (index >= 0) return b.binary(Op.FEq + index, p, q);
  const negated = FLOAT_RELATIONS.indexOf(relations ^ allRelations(model));
  return negated < 0 ? null : b.unary(Op.Not, b.binary(Op.FEq + negated, p, q));
}

/** The sign of a difference, corrected by its overflow, is a signed comparison. */
function signedLess(b: Builder, sign: Value, overflow: Value): Value | null {
  if (
    overflow.op !== Op.SSubOverflow ||
    (sign.op !== Op.SLt && sign.op !== Op.SGe) ||
    !sign.operands[1].is(0)
  )
    return null;
  const [left, right] = overflow.operands;
  const [difference] = sign.operands;
  const isDifference =
    right.op === Op.Const
      ? hasConstant(difference, Op.Add) && difference.operands[1] === b.unary(Op.Neg, right)
      : difference.op === Op.Sub && same(difference.operands[1], right);
  return isDifference && same(difference.operands[0], left) ? b.binary(sign.op, left, right) : null;
}
