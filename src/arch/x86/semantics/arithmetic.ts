// Integer arithmetic and logic.
import { Op } from "../../../ir/opcodes.ts";
import { I8, I16, I64, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import {
  AdditionFlags,
  ComputedFlags,
  carried,
  Difference,
  Logic,
} from "../../../machine/lifting/status-flags.ts";
import { KeptCarry, type X86Flags } from "../flags.ts";
import type { Instruction } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { FS, RAX, RDX, RSP } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { isStackPointer, isThreadPointer } from "./moves.ts";

/** Computes a result from the destination's old value and the source, and sets the flags. */
export type Operation = (machine: X86Machine, left: Value, right: Value) => Value;

const add: Operation = (machine, left, right) => {
  const result = machine.builder.binary(Op.Add, left, right);
  machine.flags = new AdditionFlags(left, right, result);
  return result;
};

const subtract: Operation = (machine, left, right) => {
  const result = machine.builder.binary(Op.Sub, left, right);
  machine.flags = new Difference(left, right, result);
  return result;
};

const logic =
  (op: Op): Operation =>
  (machine, left, right) => {
    const result = machine.builder.binary(op, left, right);
    machine.flags = new Logic(result);
    return result;
  };

const keepingCarry =
  (operation: Operation): Operation =>
  (machine, left, right) => {
    const previous = machine.flags;
    const result = operation(machine, left, right);
    machine.flags = new KeptCarry(machine.flags, previous);
    return result;
  };

export const OPERATIONS = {
  add,
  sub: subtract,
  and: logic(Op.And),
  or: logic(Op.Or),
  xor: logic(Op.Xor),
  inc: keepingCarry(add),
  dec: keepingCarry(subtract),
};

function apply(machine: X86Machine, operation: Operation, { operands: [target, source] }: Instruction): void {
  const left = machine.read(target);
  machine.write(target, operation(machine, left, machine.read(source, left.type)));
}

/** `xor` and `sub` of a register with itself do not depend on what it held. */
const clearing =
  (operation: Operation): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    if (target !== source) apply(machine, operation, instruction);
    else {
      const zero = machine.fn.constant(integerType(target.size), 0);
      machine.flags = new Logic(zero);
      machine.write(target, zero);
    }
  };

const subtractOrClear = clearing(subtract);

const stepping =
  (operation: Operation): Handler =>
  (machine, { operands: [target] }) => {
    const value = machine.read(target);
    machine.write(target, operation(machine, value, machine.fn.constant(value.type, 1)));
  };

/** `or` and `xor` of zero into the stack only touch its page. */
const unlessProbe =
  (handler: Handler): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    const isProbe = target.register === RSP && target.kind === "memory" && source.kind === "immediate";
    if (!isProbe || source.value !== 0) handler(machine, instruction);
  };

/** `adc` and `sbb`. */
function withCarry(
  machine: X86Machine,
  { operands: [target, source] }: Instruction,
  op: Op.Add | Op.Sub,
): void {
  const { builder, fn } = machine;
  const type = integerType(target.size);
  const isMask = op === Op.Sub && target === source;
  const left = isMask ? fn.constant(type, 0) : machine.read(target);
  const right = isMask ? left : machine.read(source, type);
  const { result, flags } = carried(builder, op, left, right, machine.test("b"));
  machine.flags = flags;
  machine.write(target, result);
}

function productFlags(overflow: Op, left: Value, right: Value): X86Flags {
  return ComputedFlags.of((flag, builder) =>
    flag === "o" || flag === "b" ? builder.binary(overflow, left, right) : undefined,
  );
}

function multiplyWide(machine: X86Machine, source: Operand, isSigned: boolean): void {
  const { builder } = machine;
  const right = machine.read(source);
  const left = machine.get(RAX, right.type);
  machine.flags = productFlags(isSigned ? Op.SMulOverflow : Op.UMulOverflow, left, right);
  if (right.type === I8) {
    const widen = (value: Value) => builder.convert(isSigned ? Op.SExt : Op.ZExt, value, I16);
    machine.set(RAX, builder.binary(Op.Mul, widen(left), widen(right)));
    return;
  }
  machine.set(RAX, builder.binary(Op.Mul, left, right));
  machine.set(RDX, builder.binary(isSigned ? Op.SMulHigh : Op.UMulHigh, left, right));
}

function divide(machine: X86Machine, source: Operand, isSigned: boolean): void {
  const { builder, signExtension } = machine;
  const { registers } = machine.state;
  const divisor = machine.read(source);
  const { type } = divisor;
  let dividend = machine.get(RAX, type === I8 ? I16 : type);
  if (type !== I8) {
    const high = machine.get(RDX, type);
    const isExtended =
      signExtension?.low === registers[RAX] &&
      signExtension.high === registers[RDX] &&
      signExtension.size === type.size;
    // C would widen a 16-bit division, which then could not overflow.
    const isWide = !(isSigned ? isExtended : high.is(0)) || (type === I16 && machine.caution !== undefined);
    if (isWide) dividend = builder.binary(Op.Concat, high, dividend);
  }
  const widen = (value: Value) => builder.resize(value, dividend.type, isSigned ? Op.SExt : Op.ZExt);
  const wide = widen(divisor);
  const exact = builder.binary(isSigned ? Op.SDiv : Op.UDiv, dividend, wide);
  const quotient = builder.resize(exact, type);
  if (machine.caution && dividend.type !== type)
    builder.intrinsic("check_quotient", [builder.binary(Op.Eq, widen(quotient), exact)], []);
  const remainder = builder.resize(builder.binary(isSigned ? Op.SRem : Op.URem, dividend, wide), type);
  machine.set(RAX, quotient);
  if (type === I8) machine.set(RAX, remainder, 1);
  else machine.set(RDX, remainder);
}

const setCarry =
  (carry: (machine: X86Machine) => Value): Handler =>
  (machine) => {
    const value = carry(machine);
    machine.flags = ComputedFlags.over(machine.builder, machine.flags, (flag) =>
      flag === "b" ? value : undefined,
    );
  };

export const ARITHMETIC: Handlers = {
  add(machine, instruction) {
    const [target, source] = instruction.operands;
    if (isStackPointer(target) && source.kind === "immediate") machine.stack.move(source.value);
    else if (source.segment === FS && isThreadPointer(source))
      machine.write(target, machine.fromThreadPointer(machine.read(target)));
    else apply(machine, add, instruction);
  },
  sub(machine, instruction) {
    const [target, source] = instruction.operands;
    if (!isStackPointer(target)) subtractOrClear(machine, instruction);
    else if (source.kind === "immediate") machine.stack.move(-source.value);
    else machine.stack.allocas.allocate(machine.read(source));
  },
  and(machine, instruction) {
    const [target, source] = instruction.operands;
    if (isStackPointer(target) && source.kind === "immediate") machine.stack.align(-source.value);
    else apply(machine, OPERATIONS.and, instruction);
  },
  or: unlessProbe((machine, instruction) => apply(machine, OPERATIONS.or, instruction)),
  xor: unlessProbe(clearing(OPERATIONS.xor)),
  inc: stepping(OPERATIONS.inc),
  dec: stepping(OPERATIONS.dec),
  adc: (machine, instruction) => withCarry(machine, instruction, Op.Add),
  sbb: (machine, instruction) => withCarry(machine, instruction, Op.Sub),
  cmp(machine, { operands: [first, second] }) {
    const left = machine.read(first);
    const right = machine.read(second, left.type);
    const limit = isStackPointer(first) ? right : isStackPointer(second) ? left : undefined;
    const endsProbes = limit !== undefined && machine.stack.allocas.skipProbes(limit);
    machine.flags = endsProbes
      ? new Logic(machine.fn.constant(I64, 0))
      : new Difference(left, right, undefined);
  },
  test(machine, { operands: [first, second] }) {
    const value = machine.read(first);
    const mask = first === second ? undefined : machine.read(second, value.type);
    machine.flags = new Logic(mask === undefined ? value : machine.builder.binary(Op.And, value, mask));
  },
  neg(machine, { operands: [target] }) {
    const value = machine.read(target);
    const result = machine.builder.unary(Op.Neg, value);
    machine.flags = new Difference(machine.fn.constant(value.type, 0), value, undefined);
    machine.write(target, result);
  },
  not(machine, { operands: [target] }) {
    machine.write(target, machine.builder.unary(Op.Not, machine.read(target)));
  },
  mul: (machine, { operands }) => multiplyWide(machine, operands[0], false),
  imul(machine, { operands }) {
    if (operands.length === 1) {
      multiplyWide(machine, operands[0], true);
      return;
    }
    const left = machine.read(operands[operands.length - 2]);
    const source = operands[operands.length - 1];
    const right =
      source.kind === "immediate" ? machine.fn.constant(left.type, source.value) : machine.read(source);
    machine.flags = productFlags(Op.SMulOverflow, left, right);
    machine.write(operands[0], machine.builder.binary(Op.Mul, left, right));
  },
  mulx(machine, { operands: [high, low, source] }) {
    const right = machine.read(source);
    const left = machine.get(RDX, right.type);
    machine.write(low, machine.builder.binary(Op.Mul, left, right));
    machine.write(high, machine.builder.binary(Op.UMulHigh, left, right));
  },
  div: (machine, { operands }) => divide(machine, operands[0], false),
  idiv: (machine, { operands }) => divide(machine, operands[0], true),
  clc: setCarry(({ fn }) => fn.bool(false)),
  stc: setCarry(({ fn }) => fn.bool(true)),
  cmc: setCarry((machine) => machine.test("ae")),
};
