// Integer arithmetic, logic and choices.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I16, I32, I64, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import type { Flags } from "../../../machine/lifting/flags.ts";
import type { Extension } from "../../../machine/lifting/lanes.ts";
import {
  AdditionFlags,
  type Condition,
  carried,
  Difference,
  Logic,
} from "../../../machine/lifting/status-flags.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Operand } from "../decoding/instruction.ts";
import { ChosenFlags, flagsFrom, OppositeCarry } from "../flags.ts";
import type { AArch64Machine, Handler, Handlers } from "../machine.ts";
import { SP } from "../registers.ts";

type Sign = Op.Add | Op.Sub;

/** The masks that only widen a narrower value. */
const MASKED_TYPES = new Map([
  [0xff, I8],
  [0xffff, I16],
  [0xffff_ffff, I32],
]);

/** Adding a constant sets the flags as subtracting its negation does, which is the comparison that the source made. */
function flagsOf(builder: Builder, op: Sign, left: Value, right: Value, result?: Value): Flags<Condition> {
  if (op === Op.Sub) return new Difference(left, right, result);
  if (right.op === Op.Const && right.imm > 0)
    return new Difference(left, builder.unary(Op.Neg, right), result);
  return new OppositeCarry(new AdditionFlags(left, right, result ?? builder.binary(Op.Add, left, right)));
}

function sides(machine: AArch64Machine, first: Operand, second: Operand): [Value, Value] {
  const left = machine.read(first);
  return [left, machine.read(second, left.type)];
}

function comparedSides(machine: AArch64Machine, first: Operand, second: Operand): [Value, Value] {
  const zero = machine.fn.constant(I64, 0);
  return machine.checksCanary(first, second) ? [zero, zero] : sides(machine, first, second);
}

const sum =
  (op: Sign): Handler =>
  (machine, { operands: [target, first, second] }) => {
    const { builder, stack } = machine;
    const right = machine.read(second, integerType(target.size));
    const bytes = op === Op.Add ? right.imm : -right.imm;
    if (first.register === SP && target.size === I64.size) {
      if (right.isSmallConstant) {
        if (target.register === SP) stack.move(bytes);
        else machine.write(target, stack.addressAt(bytes));
        return;
      }
      if (target.register === SP && op === Op.Sub) {
        stack.allocas.allocate(right);
        return;
      }
    }
    const left = machine.read(first);
    if (second.kind === "immediate") machine.write(target, machine.plus(left, bytes));
    else
      machine.write(
        target,
        op === Op.Add ? machine.addresses.sum(left, right) : builder.binary(op, left, right),
      );
  };

const sumWithFlags =
  (op: Sign): Handler =>
  (machine, { operands: [target, first, second] }) => {
    const [left, right] = comparedSides(machine, first, second);
    const result = machine.builder.binary(op, left, right);
    // Unoptimised clang compares with `subs`, and never reads the result.
    machine.flags = flagsOf(machine.builder, op, left, right, op === Op.Add ? result : undefined);
    machine.write(target, result);
  };

const compare =
  (op: Sign): Handler =>
  (machine, { operands: [first, second] }) => {
    const [left, right] = comparedSides(machine, first, second);
    const endsProbes = first.register === SP && op === Op.Sub && machine.stack.allocas.skipProbes(right);
    const zero = machine.fn.constant(I64, 0);
    machine.flags = endsProbes ? new Difference(zero, zero, zero) : flagsOf(machine.builder, op, left, right);
  };

const compareIf =
  (op: Sign): Handler =>
  (machine, { operands: [first, second, otherwise, condition] }) => {
    const choice = machine.holds(condition);
    const flags = flagsOf(machine.builder, op, ...sides(machine, first, second));
    machine.flags = new ChosenFlags(choice, flags, flagsFrom(machine.read(otherwise, I8)));
  };

const withCarry =
  (op: Sign, setsFlags: boolean): Handler =>
  (machine, { operands: [target, first, second] }) => {
    const [left, right] = sides(machine, first, second);
    const { result, flags } = carried(
      machine.builder,
      op,
      left,
      right,
      machine.test(op === Op.Add ? "ae" : "b"),
    );
    if (setsFlags) machine.flags = op === Op.Add ? new OppositeCarry(flags) : flags;
    machine.write(target, result);
  };

/** The result may be narrower than its register. */
function bitwise(machine: AArch64Machine, op: Op, first: Operand, second: Operand, inverts = false): Value {
  const { builder } = machine;
  const narrow = op === Op.And && second.kind === "immediate" ? MASKED_TYPES.get(second.value) : undefined;
  if (narrow !== undefined) return machine.read(first, narrow);
  const [left, right] = (op === Op.Xor ? comparedSides : sides)(machine, first, second);
  return builder.binary(op, left, inverts ? builder.unary(Op.Not, right) : right);
}

const logic =
  (op: Op, inverts = false): Handler =>
  (machine, { operands: [target, first, second] }) => {
    if (target.register === SP && op === Op.And && second.value < 0) {
      machine.stack.assign(machine.read(first, I64));
      machine.stack.align(-second.value);
    } else if (op === Op.And && second.kind === "immediate" && second.value > 0 && second.value < 2 ** 31)
      // An argument of 32 bits may be masked as a whole register.
      machine.write(target, bitwise(machine, op, first.with({ size: I32.size }), second));
    else machine.write(target, bitwise(machine, op, first, second, inverts));
  };

function test(machine: AArch64Machine, first: Operand, second: Operand, inverts = false): Value {
  const result = bitwise(machine, Op.And, first, second, inverts);
  machine.flags = new OppositeCarry(new Logic(machine.builder.resize(result, integerType(first.size))));
  return result;
}

type Change = (builder: Builder, value: Value) => Value;
const same: Change = (_, value) => value;
const increment: Change = (builder, value) => builder.binaryWith(Op.Add, value, 1);
const invert: Change = (builder, value) => builder.unary(Op.Not, value);
const negate: Change = (builder, value) => builder.unary(Op.Neg, value);

const changing =
  (change: Change): Handler =>
  (machine, { operands: [target, source] }) =>
    machine.write(target, change(machine.builder, machine.read(source)));

/** `csel` and its kin change their second source unless the condition holds. */
const choosing =
  (change: Change): Handler =>
  (machine, { operands: [target, first, second, condition] }) => {
    const { builder } = machine;
    const [left, right] = sides(machine, first, second);
    machine.write(target, builder.select(machine.holds(condition), left, change(builder, right)));
  };

const changingIf =
  (change: Change): Handler =>
  (machine, { operands: [target, source, condition] }) => {
    const { builder } = machine;
    const [value, holds] = [machine.read(source), machine.holds(condition)];
    const changed =
      change === increment
        ? builder.binary(Op.Add, value, builder.convert(Op.ZExt, holds, value.type))
        : builder.select(holds, change(builder, value), value);
    machine.write(target, changed);
  };

/** A product, which is added to or subtracted from a fourth operand, or from zero. */
const multiply =
  (op: Sign, extension: Extension = Op.ZExt): Handler =>
  (machine, { operands: [target, first, second, third] }) => {
    const { builder } = machine;
    const type = integerType(target.size);
    const [left, right] = sides(machine, first, second).map((side) => builder.resize(side, type, extension));
    const product = builder.binary(Op.Mul, left, right);
    if (third !== undefined) machine.write(target, builder.binary(op, machine.read(third), product));
    else machine.write(target, op === Op.Add ? product : negate(builder, product));
  };

const binary =
  (op: Op): Handler =>
  (machine, { operands: [target, first, second] }) =>
    machine.write(target, machine.builder.binary(op, ...sides(machine, first, second)));

/** The processor never traps: a division by zero gives 0, and one by -1 wraps. Readable C has the source's own division. */
const divide =
  (op: Op): Handler =>
  (machine, { operands: [target, first, second] }) => {
    const { builder, fn } = machine;
    const [left, right] = sides(machine, first, second);
    if (machine.caution === undefined && right.op !== Op.Const) {
      machine.write(target, builder.binary(op, left, right));
      return;
    }
    const isZero = builder.binaryWith(Op.Eq, right, 0);
    const negates = op === Op.SDiv ? builder.binaryWith(Op.Eq, right, -1) : fn.bool(false);
    const isSpecial = builder.binary(Op.Or, isZero, negates);
    const quotient = builder.binary(op, left, builder.select(isSpecial, fn.constant(left.type, 1), right));
    machine.write(target, builder.select(isSpecial, builder.binary(Op.Mul, left, right), quotient));
  };

function constantIn(machine: AArch64Machine, { size }: Operand, value: number): Value {
  return machine.fn.constant(integerType(size), value);
}

export const ARITHMETIC: Handlers = {
  mov(machine, { operands: [target, source] }) {
    const isWhole = source.kind === "register" && source.size === I64.size && source.register !== NO_REGISTER;
    if (isWhole) machine.setContent(target, machine.contentIn(source));
    else machine.write(target, machine.read(source, integerType(target.size)));
  },
  movk(machine, { operands: [target, source] }) {
    const value = machine.builder.insert(machine.read(target), source.amount / 8, machine.read(source, I16));
    // The large code model spells out all four parts of an address.
    const isComplete = value.op === Op.Const && source.amount === 48;
    machine.write(target, isComplete ? machine.addresses.wideImmediate(value.bits, I64) : value);
  },
  adr: (machine, { operands: [target, source] }) => machine.write(target, machine.address(source)),
  adrp: (machine, { operands: [target, page] }) => machine.write(target, machine.fn.global(page.value)),
  add: sum(Op.Add),
  sub: sum(Op.Sub),
  adds: sumWithFlags(Op.Add),
  subs: sumWithFlags(Op.Sub),
  cmn: compare(Op.Add),
  cmp: compare(Op.Sub),
  ccmn: compareIf(Op.Add),
  ccmp: compareIf(Op.Sub),
  adc: withCarry(Op.Add, false),
  adcs: withCarry(Op.Add, true),
  sbc: withCarry(Op.Sub, false),
  sbcs: withCarry(Op.Sub, true),
  neg: changing(negate),
  negs(machine, { operands: [target, source] }) {
    const value = machine.read(source);
    machine.flags = new Difference(constantIn(machine, target, 0), value, undefined);
    machine.write(target, negate(machine.builder, value));
  },
  mvn: changing(invert),
  and: logic(Op.And),
  bic: logic(Op.And, true),
  orr: logic(Op.Or),
  orn: logic(Op.Or, true),
  eor: logic(Op.Xor),
  eon: logic(Op.Xor, true),
  tst: (machine, { operands: [first, second] }) => void test(machine, first, second),
  ands: (machine, { operands: [target, first, second] }) =>
    machine.write(target, test(machine, first, second)),
  bics: (machine, { operands: [target, first, second] }) =>
    machine.write(target, test(machine, first, second, true)),
  csel: choosing(same),
  csinc: choosing(increment),
  csinv: choosing(invert),
  csneg: choosing(negate),
  cinc: changingIf(increment),
  cinv: changingIf(invert),
  cneg: changingIf(negate),
  cset: (machine, { operands: [target, condition] }) =>
    machine.write(target, machine.builder.convert(Op.ZExt, machine.holds(condition), I32)),
  csetm: (machine, { operands: [target, condition] }) =>
    machine.write(
      target,
      machine.builder.select(
        machine.holds(condition),
        constantIn(machine, target, -1),
        constantIn(machine, target, 0),
      ),
    ),
  ...Object.fromEntries(
    (
      [
        [Op.Add, Op.ZExt, "mul madd umull umaddl"],
        [Op.Sub, Op.ZExt, "mneg msub umnegl umsubl"],
        [Op.Add, Op.SExt, "smull smaddl"],
        [Op.Sub, Op.SExt, "smnegl smsubl"],
      ] as const
    ).flatMap(([op, extension, names]) => names.split(" ").map((name) => [name, multiply(op, extension)])),
  ),
  smulh: binary(Op.SMulHigh),
  umulh: binary(Op.UMulHigh),
  sdiv: divide(Op.SDiv),
  udiv: divide(Op.UDiv),
};
