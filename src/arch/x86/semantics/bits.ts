// Testing, counting and extracting bits.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I64, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { ComputedFlags, Logic, resultFlag } from "../../../machine/lifting/status-flags.ts";
import { Blank } from "../../../machine/registers/content.ts";
import type { Instruction } from "../flow/instruction.ts";
import { RAX } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { isOdd } from "./shifts.ts";

/** The word that a bit instruction works on, and the bit's place in it. In memory, an index may leave the first word. */
export function locateBit(machine: X86Machine, { operands: [target, source] }: Instruction) {
  const { builder } = machine;
  const type = integerType(target.size);
  const index = machine.read(source, type);
  const position = builder.binaryWith(Op.And, index, type.bits - 1);
  if (target.kind !== "memory") return { type, position, address: undefined };
  let address = machine.address(target);
  if (source.kind === "register") {
    const word = builder.binaryWith(Op.AShr, builder.resize(index, I64, Op.SExt), Math.log2(type.bits));
    address = builder.binary(Op.Add, address, builder.binaryWith(Op.Mul, word, type.size));
  }
  return { type, position, address };
}

export function setCarryToBit(machine: X86Machine, word: Value, position: Value): void {
  machine.flags = ComputedFlags.over(machine.builder, machine.flags, (flag, builder) =>
    flag === "b" ? isOdd(builder, builder.binary(Op.LShr, word, position)) : undefined,
  );
}

/** What `op` must combine a word with, to set, flip or (for `and`) clear one bit. */
export function bitMask(builder: Builder, op: Op, position: Value): Value {
  const bit = builder.binary(Op.Shl, builder.fn.constant(position.type, 1), position);
  return op === Op.And ? builder.unary(Op.Not, bit) : bit;
}

const bitTest =
  (op: Op | undefined): Handler =>
  (machine, instruction) => {
    const { builder } = machine;
    const [target] = instruction.operands;
    const { type, position, address } = locateBit(machine, instruction);
    const word = address === undefined ? machine.read(target) : machine.load(type, address);
    setCarryToBit(machine, word, position);
    if (op === undefined) return;
    const result = builder.binary(op, word, bitMask(builder, op, position));
    if (address === undefined) machine.write(target, result);
    else builder.store(address, result);
  };

/** `bsf` and `bsr` keep the destination for a source of zero. Readable code shows that only if it holds a set answer. */
const scan =
  (find: (builder: Builder, value: Value) => Value): Handler =>
  (machine, { operands: [target, source] }) => {
    const { builder } = machine;
    const value = machine.read(source);
    const preset = machine.read(target);
    const found = find(builder, value);
    const isPreset = machine.caution
      ? !(machine.contentOf(target.register) instanceof Blank) || preset.op === Op.Const
      : preset.op === Op.Const && preset.imm !== 0;
    machine.flags = new Logic(value);
    machine.write(
      target,
      isPreset ? builder.select(builder.binaryWith(Op.Eq, value, 0), preset, found) : found,
    );
  };

/** An operation on one source, whose carry depends on whether that is zero. */
const withZeroCarry =
  (carry: Op.Eq | Op.Ne, compute: (builder: Builder, value: Value) => Value): Handler =>
  (machine, { operands: [target, source] }) => {
    const value = machine.read(source);
    const result = compute(machine.builder, value);
    machine.flags = ComputedFlags.of((flag, builder) =>
      flag === "b"
        ? builder.binaryWith(carry, value, 0)
        : (resultFlag(builder, flag, result) ?? builder.fn.bool(false)),
    );
    machine.write(target, result);
  };

const withPredecessor = (op: Op) => (builder: Builder, value: Value) =>
  builder.binary(op, value, builder.binaryWith(Op.Sub, value, 1));

/** The low `count` bits of a value; all of them if it has no more. */
function lowBits(builder: Builder, value: Value, count: Value): Value {
  const { type } = value;
  const bit = builder.binary(
    Op.Shl,
    builder.fn.constant(type, 1),
    builder.binaryWith(Op.And, count, type.bits - 1),
  );
  const kept = builder.binary(Op.And, value, builder.binaryWith(Op.Sub, bit, 1));
  return builder.select(builder.binaryWith(Op.ULt, count, type.bits), kept, value);
}

const FLAG_POSITIONS = { b: 0, p: 2, e: 6, s: 7 };

export const BITS: Handlers = {
  bt: bitTest(undefined),
  bts: bitTest(Op.Or),
  btr: bitTest(Op.And),
  btc: bitTest(Op.Xor),
  bsf: scan((builder, value) => builder.unary(Op.Ctz, value)),
  bsr: scan((builder, value) =>
    builder.binaryWith(Op.Xor, builder.unary(Op.Clz, value), value.type.bits - 1),
  ),
  tzcnt: withZeroCarry(Op.Eq, (builder, value) => builder.unary(Op.Ctz, value)),
  lzcnt: withZeroCarry(Op.Eq, (builder, value) => builder.unary(Op.Clz, value)),
  blsi: withZeroCarry(Op.Ne, (builder, value) => builder.binary(Op.And, value, builder.unary(Op.Neg, value))),
  blsr: withZeroCarry(Op.Eq, withPredecessor(Op.And)),
  blsmsk: withZeroCarry(Op.Eq, withPredecessor(Op.Xor)),
  popcnt(machine, { operands: [target, source] }) {
    const value = machine.read(source);
    machine.flags = ComputedFlags.of((flag, builder) =>
      flag === "e" ? builder.binaryWith(Op.Eq, value, 0) : builder.fn.bool(false),
    );
    machine.write(target, machine.builder.unary(Op.PopCount, value));
  },
  sahf(machine) {
    const high = machine.reader.read(machine.contentOf(RAX), 1, I8);
    machine.flags = ComputedFlags.over(machine.builder, machine.flags, (flag, builder) =>
      flag === "o" ? undefined : isOdd(builder, builder.binaryWith(Op.LShr, high, FLAG_POSITIONS[flag])),
    );
  },
  bswap(machine, { operands: [target] }) {
    machine.write(target, machine.builder.unary(Op.ByteSwap, machine.read(target)));
  },
  andn(machine, { operands: [target, first, second] }) {
    const { builder } = machine;
    const result = builder.binary(Op.And, builder.unary(Op.Not, machine.read(first)), machine.read(second));
    machine.flags = new Logic(result);
    machine.write(target, result);
  },
  bzhi(machine, { operands: [target, source, amount] }) {
    const { builder } = machine;
    const count = builder.binaryWith(Op.And, machine.read(amount), 0xff);
    const result = lowBits(builder, machine.read(source), count);
    machine.flags = ComputedFlags.of((flag) =>
      flag === "b"
        ? builder.binaryWith(Op.UGe, count, result.type.bits)
        : (resultFlag(builder, flag, result) ?? builder.fn.bool(false)),
    );
    machine.write(target, result);
  },
  bextr(machine, { operands: [target, source, control] }) {
    const { builder, fn } = machine;
    const value = machine.read(source);
    const fields = machine.read(control);
    const start = builder.binaryWith(Op.And, fields, 0xff);
    const length = builder.binaryWith(Op.And, builder.binaryWith(Op.LShr, fields, 8), 0xff);
    const moved = builder.binary(Op.LShr, value, builder.binaryWith(Op.And, start, value.type.bits - 1));
    const isInside = builder.binaryWith(Op.ULt, start, value.type.bits);
    const result = builder.select(isInside, lowBits(builder, moved, length), fn.constant(value.type, 0));
    machine.flags = new Logic(result);
    machine.write(target, result);
  },
};
