/** Operations on bools. This is where a machine's flags become comparisons again. */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { hasConstant, same } from "./facts.ts";
import { allRelations, buildTest, modelFor, relationsOf } from "./relations.ts";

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
  const test = modelFor(x, x);
  if (test === null) return false;
  return relationsOf(y, test) === (relationsOf(x, test) ^ allRelations(test));
}

/** Two tests of the same operands are one. */
function combineTests(b: Builder, op: Op, x: Value, y: Value): Value | null {
  const model = modelFor(x, y);
  if (model === null) return null;
  const left = relationsOf(x, model);
  const right = left < 0 ? -1 : relationsOf(y, model);
  if (right < 0) return null;
  return buildTest(b, model, op === Op.And ? left & right : op === Op.Or ? left | right : left ^ right);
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
