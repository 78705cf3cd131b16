// Conversions between floats and integers. Those that do not truncate follow the rounding mode.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, I32, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import type { Handler, Handlers } from "../machine.ts";
import { mapped, scalarUnary, type UnaryLane } from "./lanes.ts";
import { scalarOf } from "./vectors.ts";

const to =
  (op: Op, type: IRType): UnaryLane =>
  (builder, value) =>
    builder.convert(op, value, type);

function toInteger(builder: Builder, value: Value, type: IRType, truncates: boolean): Value {
  return builder.convert(Op.FToS, truncates ? value : builder.unary(Op.FNearest, value), type);
}

const toGeneral =
  (type: IRType, truncates: boolean): Handler =>
  (machine, { operands: [target, source] }) =>
    machine.write(
      target,
      toInteger(machine.builder, scalarOf(machine, source, type), integerType(target.size), truncates),
    );

const toIntegers = (type: IRType, truncates: boolean) =>
  mapped(type, I32.size, (builder, value) => toInteger(builder, value, I32, truncates));

export const FLOAT_CONVERSIONS: Handlers = {
  cvtsi2ss: scalarUnary(undefined, to(Op.SToF, F32)),
  cvtsi2sd: scalarUnary(undefined, to(Op.SToF, F64)),
  cvtusi2ss: scalarUnary(undefined, to(Op.UToF, F32)),
  cvtusi2sd: scalarUnary(undefined, to(Op.UToF, F64)),
  cvtss2sd: scalarUnary(F32, to(Op.FConvert, F64)),
  cvtsd2ss: scalarUnary(F64, to(Op.FConvert, F32)),
  cvttss2si: toGeneral(F32, true),
  cvttsd2si: toGeneral(F64, true),
  cvtss2si: toGeneral(F32, false),
  cvtsd2si: toGeneral(F64, false),
  cvtdq2ps: mapped(I32, F32.size, to(Op.SToF, F32)),
  cvtdq2pd: mapped(I32, F64.size, to(Op.SToF, F64)),
  cvtps2pd: mapped(F32, F64.size, to(Op.FConvert, F64)),
  cvtpd2ps: mapped(F64, F32.size, to(Op.FConvert, F32)),
  cvttps2dq: toIntegers(F32, true),
  cvttpd2dq: toIntegers(F64, true),
  cvtps2dq: toIntegers(F32, false),
  cvtpd2dq: toIntegers(F64, false),
};
