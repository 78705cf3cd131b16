// Shifts, bit-fields, and the counting and reversing of bits.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I16, I32, I64, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { type Extension, lanesOf } from "../../../machine/lifting/lanes.ts";
import { fromValues, withValue } from "../../../machine/registers/content.ts";
import type { Operand } from "../decoding/instruction.ts";
import { type AArch64Machine, type Handler, type Handlers, SHIFT_OPS } from "../machine.ts";

const WHOLE_WIDTHS = new Map([I8, I16, I32].map((type) => [type.bits, type]));

export function shiftBy(builder: Builder, op: Op, value: Value, count: number): Value {
  return count === 0 ? value : builder.binary(op, value, builder.fn.constant(I8, count));
}

export function masked(builder: Builder, value: Value, mask: bigint): Value {
  return builder.binary(Op.And, value, builder.fn.constantBits(value.type, mask));
}

export const lowOnes = (width: number) => (1n << BigInt(width)) - 1n;

/** The processor takes a count modulo the width, and the IR does not. */
const shift =
  (op: Op): Handler =>
  (machine, { operands: [target, source, amount] }) => {
    const { builder } = machine;
    const value = machine.read(source);
    const count = machine.read(amount, I8);
    const within = op === Op.RotR ? count : builder.binaryWith(Op.And, count, value.type.bits - 1);
    machine.write(target, builder.binary(op, value, within));
  };

/** Some bits of a register, moved to the bottom and extended to its size. */
function field(
  machine: AArch64Machine,
  source: Operand,
  low: number,
  width: number,
  extension: Extension,
): Value {
  const { builder } = machine;
  const type = integerType(source.size);
  const whole = WHOLE_WIDTHS.get(width);
  if (whole !== undefined && low === 0) return builder.resize(machine.read(source, whole), type, extension);
  const value = machine.read(source, low + width <= I32.bits && extension === Op.ZExt ? I32 : type);
  const { bits } = value.type;
  if (extension === Op.SExt)
    return shiftBy(builder, Op.AShr, shiftBy(builder, Op.Shl, value, bits - low - width), bits - width);
  return builder.resize(masked(builder, shiftBy(builder, Op.LShr, value, low), lowOnes(width)), type);
}

const extracting =
  (extension: Extension): Handler =>
  (machine, { operands: [target, source, low, width] }) =>
    machine.write(target, field(machine, source, low.value, width.value, extension));

const placing =
  (extension: Extension): Handler =>
  (machine, { operands: [target, source, low, width] }) =>
    machine.write(
      target,
      shiftBy(machine.builder, Op.Shl, field(machine, source, 0, width.value, extension), low.value),
    );

function insert(machine: AArch64Machine, target: Operand, bits: Value, low: number, width: number): void {
  const { builder } = machine;
  // Compilers build a struct of two `int`s so, often over a register that holds nothing.
  if (width === I32.bits && target.size === I64.size && low % I32.bits === 0) {
    const half = builder.resize(bits, I32);
    if (low === 0) machine.setContent(target, withValue(machine.contentIn(target), 0, half));
    else machine.setContent(target, fromValues([machine.read(target, I32), half]));
    return;
  }
  const kept = masked(builder, machine.read(target), ~(lowOnes(width) << BigInt(low)));
  machine.write(target, builder.binary(Op.Or, kept, shiftBy(builder, Op.Shl, bits, low)));
}

const extend =
  (from: IRType, extension: Extension): Handler =>
  (machine, { operands: [target, source] }) =>
    machine.write(
      target,
      machine.builder.resize(machine.read(source, from), integerType(target.size), extension),
    );

const swapBytes =
  (lane: IRType): Handler =>
  (machine, { operands: [target, source] }) => {
    const lanes = lanesOf(machine, machine.contentIn(source), lane, source.size / lane.size);
    machine.setContent(target, fromValues(lanes.map((each) => machine.builder.unary(Op.ByteSwap, each))));
  };

export function reversedBits(builder: Builder, value: Value): Value {
  let result = value.type === I8 ? value : builder.unary(Op.ByteSwap, value);
  for (const width of [4, 2, 1]) {
    // 0x0f0f..., 0x3333... and 0x5555...
    const lower = lowOnes(value.type.bits) / ((1n << BigInt(width)) + 1n);
    const down = masked(builder, shiftBy(builder, Op.LShr, result, width), lower);
    result = builder.binary(Op.Or, down, shiftBy(builder, Op.Shl, masked(builder, result, lower), width));
  }
  return result;
}

/** How many bits after the sign are equal to it. */
export function signCopies(builder: Builder, value: Value): Value {
  const signless = builder.binary(Op.Xor, value, shiftBy(builder, Op.AShr, value, value.type.bits - 1));
  return builder.binaryWith(Op.Sub, builder.unary(Op.Clz, signless), 1);
}

export const BITS: Handlers = {
  ...Object.fromEntries(Object.entries(SHIFT_OPS).map(([name, op]) => [name, shift(op)])),
  sxtb: extend(I8, Op.SExt),
  sxth: extend(I16, Op.SExt),
  sxtw: extend(I32, Op.SExt),
  uxtb: extend(I8, Op.ZExt),
  uxth: extend(I16, Op.ZExt),
  sbfx: extracting(Op.SExt),
  ubfx: extracting(Op.ZExt),
  sbfiz: placing(Op.SExt),
  ubfiz: placing(Op.ZExt),
  bfi: (machine, { operands: [target, source, low, width] }) =>
    insert(machine, target, field(machine, source, 0, width.value, Op.ZExt), low.value, width.value),
  bfxil: (machine, { operands: [target, source, low, width] }) =>
    insert(machine, target, field(machine, source, low.value, width.value, Op.ZExt), 0, width.value),
  extr(machine, { operands: [target, high, low, { value: count }] }) {
    const { builder } = machine;
    const lower = shiftBy(builder, Op.LShr, machine.read(low), count);
    const upper =
      count === 0 ? undefined : shiftBy(builder, Op.Shl, machine.read(high), 8 * high.size - count);
    machine.write(target, upper === undefined ? lower : builder.binary(Op.Or, upper, lower));
  },
  rev: (machine, { operands: [target, source] }) =>
    machine.write(target, machine.builder.unary(Op.ByteSwap, machine.read(source))),
  rev16: swapBytes(I16),
  rev32: swapBytes(I32),
  rbit(machine, { mnemonic, operands: [target, source] }) {
    const value = machine.read(source);
    machine.write(target, reversedBits(machine.builder, value));
    machine.prepared.set(machine.contentIn(target), {
      mnemonic: mnemonic + target.size,
      source: fromValues([value]),
    });
  },
  clz(machine, { operands: [target, source] }) {
    const { builder, reader } = machine;
    const prepared = machine.prepared.get(machine.contentIn(source));
    const isReversed = prepared?.mnemonic === `rbit${source.size}`;
    const count = isReversed
      ? builder.unary(Op.Ctz, reader.read(prepared.source, 0, integerType(source.size)))
      : builder.unary(Op.Clz, machine.read(source));
    machine.write(target, count);
  },
  cls: (machine, { operands: [target, source] }) =>
    machine.write(target, signCopies(machine.builder, machine.read(source))),
};
