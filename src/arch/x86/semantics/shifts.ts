// Shifts and rotations. The processor takes the count modulo 32 or 64, and the IR does not.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I32, type IRType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import {
  ComputedFlags,
  type FlagRule,
  isNegative,
  resultFlag,
} from "../../../machine/lifting/status-flags.ts";
import type { Operand } from "../flow/operand.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";

function countOf(machine: X86Machine, operand: Operand, type: IRType): Value {
  const mask = type.size === 8 ? 63 : 31;
  if (operand.kind === "immediate") return machine.fn.constant(I8, operand.value & mask);
  return machine.builder.binaryWith(Op.And, machine.read(operand), mask);
}

/** A count may pass the width of a narrow value, which is then shifted as a wider one. */
function shifted(builder: Builder, op: Op, value: Value, count: Value): Value {
  const { type } = value;
  if (type.size >= 4 || (count.op === Op.Const && count.imm < type.bits))
    return builder.binary(op, value, count);
  const wide = builder.convert(op === Op.AShr ? Op.SExt : Op.ZExt, value, I32);
  return builder.convert(Op.Trunc, builder.binary(op, wide, count), type);
}

export function isOdd(builder: Builder, value: Value): Value {
  return builder.binaryWith(Op.Ne, builder.binaryWith(Op.And, value, 1), 0);
}

/** A count of zero leaves all the flags as they were. */
function setFlags(machine: X86Machine, count: Value, rule: FlagRule): void {
  const { builder, flags: previous } = machine;
  if (count.is(0)) return;
  machine.flags = ComputedFlags.over(builder, previous, (flag) => {
    const value = rule(flag, builder);
    if (value === undefined || count.op === Op.Const) return value;
    return builder.select(builder.binaryWith(Op.Eq, count, 0), previous.test(builder, flag), value);
  });
}

/** The carry is the last bit that left; overflow, defined for a count of one, is a change of sign. */
function shiftFlags(op: Op, value: Value, count: Value, result: Value): FlagRule {
  return (flag, builder) => {
    if (flag === "o") return isNegative(builder, builder.binary(Op.Xor, value, result));
    if (flag !== "b") return resultFlag(builder, flag, result);
    const allButLast = builder.binaryWith(
      Op.And,
      builder.binaryWith(Op.Sub, count, 1),
      Math.max(32, value.type.bits) - 1,
    );
    const before = shifted(builder, op, value, allButLast);
    return op === Op.Shl ? isNegative(builder, before) : isOdd(builder, before);
  };
}

const shift =
  (op: Op): Handler =>
  (machine, { operands: [target, amount] }) => {
    const value = machine.read(target);
    const count = countOf(machine, amount, value.type);
    const result = shifted(machine.builder, op, value, count);
    const rule = shiftFlags(op, value, count, result);
    if (count.op === Op.Const && count.imm !== 0) machine.flags = ComputedFlags.of(rule);
    else setFlags(machine, count, rule);
    machine.write(target, result);
  };

const rotate =
  (op: Op): Handler =>
  (machine, { operands: [target, amount] }) => {
    const value = machine.read(target);
    const count = countOf(machine, amount, value.type);
    const result = machine.builder.binary(
      op,
      value,
      amount.kind === "immediate" ? count : machine.read(amount),
    );
    setFlags(machine, count, (flag, builder) => {
      if (flag === "o") return isNegative(builder, builder.binary(Op.Xor, value, result));
      if (flag !== "b") return undefined;
      return op === Op.RotL ? isOdd(builder, result) : isNegative(builder, result);
    });
    machine.write(target, result);
  };

/** `shld` and `shrd` fill the vacated bits from a second register. */
const doubleShift =
  (op: Op, opposite: Op): Handler =>
  (machine, { operands: [target, source, amount] }) => {
    const { builder, fn } = machine;
    const value = machine.read(target);
    const count = countOf(machine, amount, value.type);
    const filler = machine.read(source);
    const rest = (bits: number) => builder.binary(Op.Sub, fn.constant(count.type, bits), count);
    // A count of zero would shift by the whole width, so a wide value takes two steps.
    const incoming =
      value.type.size < 4 || (count.op === Op.Const && count.imm !== 0)
        ? shifted(builder, opposite, filler, rest(value.type.bits))
        : builder.binary(opposite, builder.binaryWith(opposite, filler, 1), rest(value.type.bits - 1));
    const result = builder.binary(Op.Or, shifted(builder, op, value, count), incoming);
    setFlags(machine, count, shiftFlags(op, value, count, result));
    machine.write(target, result);
  };

const withoutFlags =
  (op: Op): Handler =>
  (machine, { operands: [target, source, amount] }) => {
    const value = machine.read(source);
    machine.write(target, machine.builder.binary(op, value, countOf(machine, amount, value.type)));
  };

export const SHIFTS: Handlers = {
  shl: shift(Op.Shl),
  sal: shift(Op.Shl),
  shr: shift(Op.LShr),
  sar: shift(Op.AShr),
  rol: rotate(Op.RotL),
  ror: rotate(Op.RotR),
  shld: doubleShift(Op.Shl, Op.LShr),
  shrd: doubleShift(Op.LShr, Op.Shl),
  shlx: withoutFlags(Op.Shl),
  shrx: withoutFlags(Op.LShr),
  sarx: withoutFlags(Op.AShr),
  rorx: withoutFlags(Op.RotR),
};
