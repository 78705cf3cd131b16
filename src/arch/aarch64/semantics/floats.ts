// Floating-point arithmetic, comparisons and conversions, scalar and packed.
import type { Builder } from "../../../ir/builder.ts";
import { numberToFloat } from "../../../ir/float.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { signalIfUnordered } from "../../../machine/caution.ts";
import { plain } from "../../../machine/lifting/lanes.ts";
import { maskOf } from "../../../machine/registers/bitwise.ts";
import type { Instruction } from "../decoding/instruction.ts";
import { ChosenFlags, FloatComparison, flagsFrom } from "../flags.ts";
import type { AArch64Machine, Handler, Handlers } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { binary, floatType, inPairs, type Lane, lanesIn, lanewise } from "./lanes.ts";

const ROUNDINGS: Readonly<Record<string, Op>> = { n: Op.FNearest, m: Op.FFloor, p: Op.FCeil, z: Op.FTrunc };

const floatwise = (compute: Lane, accumulates = false) => lanewise(compute, floatType, accumulates);

const unary =
  (op: Op): Lane =>
  (builder, [value]) =>
    builder.unary(op, value);

const negated =
  (compute: Lane, op = Op.FNeg): Lane =>
  (builder, sources, size) =>
    builder.unary(op, compute(builder, sources, size));

const comparing =
  (op: Op, isAbsolute = false): Lane =>
  (builder, sources, size) => {
    const [left, right] = isAbsolute ? sources.map((source) => builder.unary(Op.FAbs, source)) : sources;
    if (op !== Op.FEq) signalIfUnordered(builder, left, right);
    return maskOf(builder, builder.binary(op, left, right), size);
  };

const fused =
  (negatesProduct: boolean, negatesAddend: boolean): Lane =>
  (builder, [left, right, addend]) => {
    const signed = (value: Value, isNegated: boolean) => (isNegated ? builder.unary(Op.FNeg, value) : value);
    return builder.intrinsic(
      "fma",
      [signed(left, negatesProduct), right, signed(addend, negatesAddend)],
      [left.type],
    );
  };

/** For a fixed-point number, moves the point by its count of fraction bits. */
function scaled(builder: Builder, value: Value, bits: Value | undefined, sign: number): Value {
  if (bits === undefined) return value;
  const factor = builder.fn.constantBits(value.type, numberToFloat(value.type, 2 ** (sign * bits.imm)));
  return builder.binary(Op.FMul, value, factor);
}

const toFloat =
  (op: Op): Lane =>
  (builder, [value, bits], size) =>
    scaled(builder, builder.convert(op, value, floatType(size)), bits, -1);

const toInteger =
  (op: Op, rounding: Op): Lane =>
  (builder, [value, bits], size) => {
    const whole = rounding === Op.FTrunc ? scaled(builder, value, bits, 1) : builder.unary(rounding, value);
    return builder.convert(op, whole, integerType(size));
  };

/** C reaches some instructions through library functions, which raise other flags and may round in another way. */
const unlessWatched =
  (handler: Handler): Handler =>
  (machine, instruction) =>
    (machine.caution && machine.fn.hasFloatFlags ? liftIntrinsic : handler)(machine, instruction);

function comparison(machine: AArch64Machine, { mnemonic, operands: [first, second] }: Instruction) {
  const [[left], [right]] = [first, second].map((operand) =>
    lanesIn(machine, operand, floatType(first.size), 1),
  );
  if (mnemonic.endsWith("e")) signalIfUnordered(machine.builder, left, right);
  return new FloatComparison(left, right);
}

const compare: Handler = (machine, instruction) => {
  machine.flags = comparison(machine, instruction);
};

const compareIf: Handler = (machine, instruction) => {
  const [, , otherwise, condition] = instruction.operands;
  const fixed = flagsFrom(machine.read(otherwise, I8));
  machine.flags = new ChosenFlags(machine.holds(condition), comparison(machine, instruction), fixed);
};

const resize = floatwise((builder, [value], size) => builder.convert(Op.FConvert, value, floatType(size)));

function roundingHandlers([letter, op]: [string, Op]): [string, Handler][] {
  const guarded = (handler: Handler) => (op === Op.FTrunc ? handler : unlessWatched(handler));
  return [
    [`frint${letter}`, unlessWatched(floatwise(unary(op)))],
    [`fcvt${letter}s`, guarded(floatwise(toInteger(Op.FToSClamped, op)))],
    [`fcvt${letter}u`, guarded(floatwise(toInteger(Op.FToUClamped, op)))],
  ];
}

/** None of these takes floats of half precision. */
export const FLOATS: Handlers = {
  fadd: floatwise(binary(plain(Op.FAdd))),
  fsub: floatwise(binary(plain(Op.FSub))),
  fmul: floatwise(binary(plain(Op.FMul))),
  fdiv: floatwise(binary(plain(Op.FDiv))),
  fnmul: floatwise(negated(binary(plain(Op.FMul)))),
  fabd: floatwise(negated(binary(plain(Op.FSub)), Op.FAbs)),
  faddp: inPairs(plain(Op.FAdd), floatType),
  fneg: floatwise(unary(Op.FNeg)),
  fabs: floatwise(unary(Op.FAbs)),
  fsqrt: floatwise(unary(Op.FSqrt)),
  fmadd: unlessWatched(floatwise(fused(false, false))),
  fmsub: unlessWatched(floatwise(fused(true, false))),
  fnmadd: unlessWatched(floatwise(fused(true, true))),
  fnmsub: unlessWatched(floatwise(fused(false, true))),
  fmla: unlessWatched(floatwise(fused(false, false), true)),
  fmls: unlessWatched(floatwise(fused(true, false), true)),
  fcmp: compare,
  fcmpe: compare,
  fccmp: compareIf,
  fccmpe: compareIf,
  fcmeq: floatwise(comparing(Op.FEq)),
  fcmgt: floatwise(comparing(Op.FGt)),
  fcmge: floatwise(comparing(Op.FGe)),
  fcmlt: floatwise(comparing(Op.FLt)),
  fcmle: floatwise(comparing(Op.FLe)),
  facgt: floatwise(comparing(Op.FGt, true)),
  facge: floatwise(comparing(Op.FGe, true)),
  fcsel(machine, { operands: [target, first, second, condition] }) {
    const [left, right] = [first, second].map((operand) => machine.read(operand, floatType(target.size)));
    machine.write(target, machine.builder.select(machine.holds(condition), left, right));
  },
  fcvt: resize,
  fcvtl: resize,
  fcvtn: resize,
  scvtf: lanewise(toFloat(Op.SToF)),
  ucvtf: lanewise(toFloat(Op.UToF)),
  frintx: floatwise(unary(Op.FNearest)),
  frinti: unlessWatched(floatwise(unary(Op.FNearest))),
  ...Object.fromEntries(Object.entries(ROUNDINGS).flatMap(roundingHandlers)),
};
