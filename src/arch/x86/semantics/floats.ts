// Floating-point arithmetic and comparisons, scalar and packed.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, type IRType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { signalIfUnordered } from "../../../machine/caution.ts";
import { lanesOf, pairwise, plain } from "../../../machine/lifting/lanes.ts";
import { maskOf } from "../../../machine/registers/bitwise.ts";
import { fromValues, withValue } from "../../../machine/registers/content.ts";
import { FloatComparison } from "../flags.ts";
import type { Handler, Handlers } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { type BinaryLane, byParts, mapped, packed, scalar, scalarUnary, type UnaryLane } from "./lanes.ts";
import { scalarOf, setVector, vectorOf } from "./vectors.ts";

/** `min` and `max` give their second operand unless the first beats it, as C's `?:` does. */
const choosing =
  (op: Op): BinaryLane =>
  (builder, left, right) => {
    signalIfUnordered(builder, left, right);
    return builder.select(builder.binary(op, left, right), left, right);
  };

/** Bit 4 of a predicate only says which NaNs raise an exception. */
function predicate(builder: Builder, left: Value, right: Value, control: number): Value {
  const test = (op: Op) => builder.binary(op, left, right);
  const kind = control & 11;
  const isOrdering = (control & 3) === 1 || (control & 3) === 2;
  if (isOrdering === ((control & 16) === 0)) signalIfUnordered(builder, left, right);
  let holds: Value;
  if (kind < 8) holds = test([Op.FEq, Op.FLt, Op.FLe, Op.FUnordered][kind]);
  else if (kind === 8) holds = builder.binary(Op.Or, test(Op.FEq), test(Op.FUnordered));
  else
    holds = kind === 11 ? builder.fn.bool(false) : builder.unary(Op.Not, test(kind === 9 ? Op.FGe : Op.FGt));
  return control & 4 ? builder.unary(Op.Not, holds) : holds;
}

const compare: BinaryLane = (builder, left, right, control) =>
  maskOf(builder, predicate(builder, left, right, control), left.type.size);

/** With bit 2, the mode is the current one. */
const round: UnaryLane = (builder, value, control) =>
  builder.unary([Op.FNearest, Op.FFloor, Op.FCeil, Op.FTrunc][control & 4 ? 0 : control & 3], value);

const setFlags =
  (type: IRType): Handler =>
  (machine, { form, operands: [first, second] }) => {
    const [left, right] = [scalarOf(machine, first, type), scalarOf(machine, second, type)];
    if (!form.mnemonic.includes("ucomi")) signalIfUnordered(machine.builder, left, right);
    machine.flags = new FloatComparison(left, right);
  };

/**
 * A fused multiply-add, as the intrinsic `fma` on each lane. `order` numbers the operands that are multiplied
 * and added, as in the mnemonic.
 */
const fused =
  (type: IRType, order: string, negatesProduct: boolean, subtracts: boolean, isPacked: boolean): Handler =>
  (machine, instruction) => {
    const { builder } = machine;
    const { operands } = instruction;
    const count = isPacked ? operands[0].size / type.size : 1;
    const [a, b, c] = Array.from(order, (digit) =>
      lanesOf(machine, vectorOf(machine, operands[Number(digit) - 1], type), type, count),
    );
    const signed = (value: Value, isNegated: boolean) => (isNegated ? builder.unary(Op.FNeg, value) : value);
    const lanes = a.map((lane, index) =>
      builder.intrinsic("fma", [signed(lane, negatesProduct), b[index], signed(c[index], subtracts)], [type]),
    );
    setVector(
      machine,
      instruction,
      isPacked ? fromValues(lanes) : withValue(vectorOf(machine, operands[0]), 0, lanes[0]),
    );
  };

/** C reaches some instructions through library functions, which raise other flags and may run at another time. */
const unlessWatched =
  (handler: Handler): Handler =>
  (machine, instruction) =>
    (machine.caution && machine.fn.hasFloatFlags ? liftIntrinsic : handler)(machine, instruction);

const BINARY: Readonly<Record<string, BinaryLane>> = {
  add: plain(Op.FAdd),
  sub: plain(Op.FSub),
  mul: plain(Op.FMul),
  div: plain(Op.FDiv),
  min: choosing(Op.FLt),
  max: choosing(Op.FGt),
  cmp: compare,
};

const UNARY: Readonly<Record<string, UnaryLane>> = {
  sqrt: (builder, value) => builder.unary(Op.FSqrt, value),
  round,
};

function handlersFor(suffix: string, type: IRType): Handlers {
  const horizontal = (op: Op) =>
    byParts(type, (builder, left, right) =>
      pairwise([...left, ...right], (even, odd) => builder.binary(op, even, odd)),
    );
  const handlers: Handlers = {
    [`comis${suffix}`]: setFlags(type),
    [`ucomis${suffix}`]: setFlags(type),
    [`haddp${suffix}`]: horizontal(Op.FAdd),
    [`hsubp${suffix}`]: horizontal(Op.FSub),
    [`addsubp${suffix}`]: byParts(type, (builder, left, right) =>
      left.map((lane, index) => builder.binary(index % 2 ? Op.FAdd : Op.FSub, lane, right[index])),
    ),
  };
  for (const [name, compute] of Object.entries(BINARY)) {
    handlers[`${name}s${suffix}`] = scalar(type, compute);
    handlers[`${name}p${suffix}`] = packed(type, compute);
  }
  for (const [name, compute] of Object.entries(UNARY)) {
    handlers[`${name}s${suffix}`] = scalarUnary(type, compute);
    handlers[`${name}p${suffix}`] = mapped(type, type.size, compute);
  }
  for (const name of [`rounds${suffix}`, `roundp${suffix}`]) handlers[name] = unlessWatched(handlers[name]);
  for (const name of ["fmadd", "fmsub", "fnmadd", "fnmsub"])
    for (const order of ["132", "213", "231"])
      for (const shape of "sp")
        handlers[name + order + shape + suffix] = unlessWatched(
          fused(type, order, name[1] === "n", name.endsWith("sub"), shape === "p"),
        );
  return handlers;
}

export const FLOATS: Handlers = { ...handlersFor("s", F32), ...handlersFor("d", F64) };
