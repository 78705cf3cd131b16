/** Work on the bits of floats that source spells otherwise: `copysign`, and two `float`s in one register. */
import { call, reference } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { type CType, DOUBLE, FLOAT, FunctionType } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant, shiftAmount } from "../../ir/rules/facts.ts";
import { F32, F64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { accessAt, displaced } from "./bits.ts";
import type { ValueScope } from "./expressions.ts";
import { builtin, helperVariable, inlineHelper } from "./helpers.ts";

const PAIR = "union { double both; float half[2]; } x";

/** A bit cast to a float as such an idiom, if it is one. `use` spells an operand. */
export function spellFloatBits(
  cast: Value,
  scope: ValueScope,
  use: (value: Value) => Expression,
): Expression | undefined {
  const { type } = cast;
  if (type !== F32 && type !== F64) return undefined;
  /** The operands of an instruction that is spelled in place, so that they are still at hand. */
  const inside = (value: Value | undefined, op: Op): readonly Value[] =>
    value?.op === op && scope.held(value) === undefined ? value.operands : [];
  const helper = (name: string, result: CType, operands: readonly Value[], body: string): Expression => {
    const spelled = operands.map(use);
    const prototype = new FunctionType(
      result,
      spelled.map(() => (result === FLOAT ? DOUBLE : FLOAT)),
      false,
    );
    scope.environment.require(inlineHelper(name, prototype, body));
    return call(reference(helperVariable(name, prototype)), spelled);
  };
  const [bits] = cast.operands;

  for (const [first, second] of [inside(bits, Op.Or), inside(bits, Op.Or).toReversed()]) {
    const [magnitude] = inside(inside(first, Op.BitCast)[0], Op.FAbs);
    const isSign =
      second && hasConstant(second, Op.And) && second.operands[1].bits === 1n << BigInt(type.bits - 1);
    const [sign] = isSign ? inside(inside(second, Op.And)[0], Op.BitCast) : [];
    if (magnitude && sign)
      return builtin(
        type === F32 ? "__builtin_copysignf" : "__builtin_copysign",
        type === F32 ? FLOAT : DOUBLE,
        [use(magnitude), use(sign)],
      );
  }

  const joined = [inside(bits, Op.Or), inside(bits, Op.Or).toReversed()]
    .filter(([upper]) => upper && shiftAmount(upper, Op.Shl) === F32.bits)
    .flatMap(([upper, lower]) => [inside(upper, Op.Shl)[0], lower].map((half) => inside(half, Op.ZExt)[0]));
  const [high, low] = [...inside(bits, Op.Concat), ...joined].map((half) => inside(half, Op.BitCast)[0]);
  // Where a prototype gives the struct, its fields are shown instead.
  const returnsStruct = scope.environment.self.binding.type.result.resolved.kind === "record";
  if (high?.type === F32 && low?.type === F32 && !returnsStruct)
    return helper("osteon_float_pair", DOUBLE, [low, high], `${PAIR} = { .half = { a, b } }; return x.both;`);

  const [wide] = inside(bits, Op.Trunc);
  const isHigh = wide !== undefined && shiftAmount(wide, Op.LShr) === F32.bits;
  const [pair] = inside(isHigh ? inside(wide, Op.LShr)[0] : wide, Op.BitCast);
  if (pair?.type !== F64) return undefined;
  const piece = scope.held(pair);
  if (piece?.kind === "unary" && piece.operator === "*")
    return accessAt(displaced(piece.operand, isHigh ? FLOAT.size : 0), FLOAT);
  const body = `${PAIR} = { a }; return x.half[${Number(isHigh)}];`;
  return helper(`osteon_${isHigh ? "second" : "first"}_float`, FLOAT, [pair], body);
}
