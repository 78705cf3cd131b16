// Arithmetic on vectors of integers, lane by lane.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I64, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import {
  choosing,
  comparing,
  type Extension,
  type LaneOperation,
  pairwise,
  plain,
  shifted,
  widened,
} from "../../../machine/lifting/lanes.ts";
import { isNegative } from "../../../machine/lifting/status-flags.ts";
import { maskOf } from "../../../machine/registers/bitwise.ts";
import { fromValues } from "../../../machine/registers/content.ts";
import type { Handler, Handlers } from "../machine.ts";
import { lowOnes, masked, reversedBits, shiftBy, signCopies } from "./bits.ts";
import { allLanes, binary, inPairs, type Lane, lanewise } from "./lanes.ts";

const [add, subtract, multiply] = [Op.Add, Op.Sub, Op.Mul].map((op) => binary(plain(op)));

/** Extends all sources to the size of the result first. */
const long =
  (extension: Extension, compute: Lane): Lane =>
  (builder, sources, size) =>
    compute(
      builder,
      sources.map((source) => builder.resize(source, integerType(size), extension)),
      size,
    );

const narrow =
  (compute: Lane): Lane =>
  (builder, sources, size) =>
    builder.resize(compute(builder, sources, 2 * size), integerType(size));

/** Adds the result to the lane's old value, or subtracts it. */
const accumulating = (op: Op, compute: Lane) =>
  lanewise(
    (builder, sources, size) =>
      builder.binary(op, sources[sources.length - 1], compute(builder, sources, size)),
    integerType,
    true,
  );

const shift =
  (op: Op): Lane =>
  (builder, [value, count]) =>
    shifted(builder, op, value, builder.fn.constant(I8, count.imm));

const upperHalf =
  (compute: Lane): Lane =>
  (builder, sources, size) =>
    shiftBy(builder, Op.LShr, compute(builder, sources, size), 4 * size);

/** Shifts into the lane's old value, which fills the bits that would be zeros. */
const inserting = (op: Op) =>
  lanewise(
    (builder, [value, count, old], size) => {
      const [ones, amount] = [lowOnes(8 * size), BigInt(count.imm)];
      const kept = masked(builder, old, ~(op === Op.Shl ? ones << amount : ones >> amount));
      return builder.binary(Op.Or, kept, shift(op)(builder, [value, count], size));
    },
    integerType,
    true,
  );

/** Combines all the lanes into one value. */
const across =
  (operation: LaneOperation, extension: Extension = Op.ZExt): Handler =>
  (machine, { operands: [target, source] }) => {
    const { builder } = machine;
    const lanes = allLanes(machine, source, integerType).map((lane) =>
      builder.resize(lane, integerType(target.size), extension),
    );
    machine.write(
      target,
      lanes.reduce((total, lane) => operation(builder, total, lane)),
    );
  };

/** There is no instruction that counts the bits of a word. Compilers count those of each byte, and add them up. */
const sumOfLanes =
  (extension: Extension): Handler =>
  (machine, instruction) => {
    const { builder, reader } = machine;
    const [target, source] = instruction.operands;
    const prepared = machine.prepared.get(machine.contentIn(source));
    if (prepared?.mnemonic === "cnt" && source.size === I64.size && source.laneSize === 1) {
      const count = builder.unary(Op.PopCount, reader.read(prepared.source, 0, I64));
      machine.write(target, builder.resize(count, integerType(target.size)));
    } else across(plain(Op.Add), extension)(machine, instruction);
  };

const sumsOfPairs =
  (extension: Extension, accumulates: boolean): Handler =>
  (machine, { operands: [target, source] }) => {
    const { builder } = machine;
    const lanes = allLanes(machine, source, integerType).map((lane) => widened(builder, extension, lane));
    const sums = pairwise(lanes, (even, odd) => builder.binary(Op.Add, even, odd));
    const old = accumulates ? allLanes(machine, target, integerType) : [];
    const totals = old.map((lane, index) => builder.binary(Op.Add, lane, sums[index]));
    machine.setContent(target, fromValues(accumulates ? totals : sums));
  };

/** The instructions that come in a signed and an unsigned form, less their first letter. */
function withSign(extension: Extension, less: Op, greater: Op, right: Op): Handlers {
  const [minimum, maximum] = [choosing(less), choosing(greater)];
  const distance: Lane = (builder, [left, other]) =>
    builder.binary(Op.Sub, maximum(builder, left, other), minimum(builder, left, other));
  const halving = (op: Op, rounding: number) =>
    lanewise(
      narrow(
        long(extension, (builder, [left, other]) =>
          shiftBy(builder, Op.LShr, builder.binaryWith(Op.Add, builder.binary(op, left, other), rounding), 1),
        ),
      ),
    );
  // The low byte of the second source is the count, and a negative one shifts to the right.
  const shiftEitherWay = (builder: Builder, value: Value, amount: Value) => {
    const count = builder.resize(amount, I8);
    const down = shifted(builder, right, value, builder.unary(Op.Neg, count));
    return builder.select(isNegative(builder, count), down, shifted(builder, Op.Shl, value, count));
  };
  return {
    min: lanewise(binary(minimum)),
    max: lanewise(binary(maximum)),
    minp: inPairs(minimum),
    maxp: inPairs(maximum),
    minv: across(minimum),
    maxv: across(maximum),
    abd: lanewise(distance),
    abdl: lanewise(long(extension, distance)),
    aba: accumulating(Op.Add, distance),
    abal: accumulating(Op.Add, long(extension, distance)),
    addl: lanewise(long(extension, add)),
    addw: lanewise(long(extension, add)),
    subl: lanewise(long(extension, subtract)),
    subw: lanewise(long(extension, subtract)),
    mull: lanewise(long(extension, multiply)),
    mlal: accumulating(Op.Add, long(extension, multiply)),
    mlsl: accumulating(Op.Sub, long(extension, multiply)),
    hadd: halving(Op.Add, 0),
    rhadd: halving(Op.Add, 1),
    hsub: halving(Op.Sub, 0),
    addlp: sumsOfPairs(extension, false),
    adalp: sumsOfPairs(extension, true),
    addlv: sumOfLanes(extension),
    shl: lanewise(binary(shiftEitherWay)),
    shll: lanewise(long(extension, shift(Op.Shl))),
    shr: lanewise(shift(right)),
    sra: accumulating(Op.Add, shift(right)),
  };
}

const prefixed = (letter: string, handlers: Handlers): Handlers =>
  Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [letter + name, handler]));

const countBits = lanewise((builder, [value]) => builder.unary(Op.PopCount, value));

export const PACKED_INTEGERS: Handlers = {
  ...prefixed("s", withSign(Op.SExt, Op.SLt, Op.SGt, Op.AShr)),
  ...prefixed("u", withSign(Op.ZExt, Op.ULt, Op.UGt, Op.LShr)),
  add: lanewise(add),
  sub: lanewise(subtract),
  mul: lanewise(multiply),
  mla: accumulating(Op.Add, multiply),
  mls: accumulating(Op.Sub, multiply),
  addp: inPairs(plain(Op.Add)),
  addv: sumOfLanes(Op.ZExt),
  addhn: lanewise(narrow(upperHalf(add))),
  subhn: lanewise(narrow(upperHalf(subtract))),
  neg: lanewise((builder, [value]) => builder.unary(Op.Neg, value)),
  abs: lanewise((builder, [value]) =>
    builder.select(isNegative(builder, value), builder.unary(Op.Neg, value), value),
  ),
  cmeq: lanewise(binary(comparing(Op.Eq))),
  cmgt: lanewise(binary(comparing(Op.SGt))),
  cmge: lanewise(binary(comparing(Op.SGe))),
  cmlt: lanewise(binary(comparing(Op.SLt))),
  cmle: lanewise(binary(comparing(Op.SLe))),
  cmhi: lanewise(binary(comparing(Op.UGt))),
  cmhs: lanewise(binary(comparing(Op.UGe))),
  cmtst: lanewise((builder, [left, right], size) =>
    maskOf(builder, builder.binaryWith(Op.Ne, builder.binary(Op.And, left, right), 0), size),
  ),
  shl: lanewise(shift(Op.Shl)),
  shll: lanewise(long(Op.ZExt, shift(Op.Shl))),
  shrn: lanewise(narrow(shift(Op.LShr))),
  sli: inserting(Op.Shl),
  sri: inserting(Op.LShr),
  xtn: lanewise(narrow((_, [value]) => value)),
  clz: lanewise((builder, [value]) => builder.unary(Op.Clz, value)),
  cls: lanewise((builder, [value]) => signCopies(builder, value)),
  rbit: lanewise((builder, [value]) => reversedBits(builder, value)),
  cnt(machine, instruction) {
    const [target, operand] = instruction.operands;
    const source = machine.contentIn(operand);
    countBits(machine, instruction);
    machine.prepared.set(machine.contentIn(target), { mnemonic: instruction.mnemonic, source });
  },
};
