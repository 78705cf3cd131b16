// Arithmetic on vectors of integers, lane by lane.
import type { Builder } from "../../../ir/builder.ts";
import { Op } from "../../../ir/opcodes.ts";
import { I8, I16, I32, I64, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import {
  choosing,
  comparing,
  type Extension,
  lanesOf,
  pairwise,
  plain,
  shifted,
  widened,
} from "../../../machine/lifting/lanes.ts";
import { isNegative } from "../../../machine/lifting/status-flags.ts";
import { fromValues } from "../../../machine/registers/content.ts";
import type { Handler, Handlers } from "../machine.ts";
import { type BinaryLane, byParts, mapped, packed } from "./lanes.ts";
import { setVector, sourcesOf, vectorOf } from "./vectors.ts";

const LANE_TYPES: Readonly<Record<string, IRType>> = { b: I8, w: I16, d: I32, q: I64 };

/** A signed value, clamped to what half its width holds. */
function saturated(builder: Builder, value: Value, extension: Extension): Value {
  const narrow = integerType(value.type.size / 2);
  const lowest = extension === Op.SExt ? -(2 ** (narrow.bits - 1)) : 0;
  const [low, high] = [lowest, lowest + 2 ** narrow.bits - 1].map((bound) =>
    builder.fn.constant(value.type, bound),
  );
  const clamped = choosing(Op.SLt)(builder, choosing(Op.SGt)(builder, value, low), high);
  return builder.convert(Op.Trunc, clamped, narrow);
}

const saturating =
  (op: Op, extension: Extension): BinaryLane =>
  (builder, left, right) =>
    saturated(
      builder,
      builder.binary(op, widened(builder, extension, left), widened(builder, extension, right)),
      extension,
    );

const average: BinaryLane = (builder, left, right) => {
  const sum = builder.binary(Op.Add, widened(builder, Op.ZExt, left), widened(builder, Op.ZExt, right));
  return builder.convert(
    Op.Trunc,
    builder.binaryWith(Op.LShr, builder.binaryWith(Op.Add, sum, 1), 1),
    left.type,
  );
};

function wideProduct(builder: Builder, extension: Extension, left: Value, right: Value): Value {
  return builder.binary(Op.Mul, widened(builder, extension, left), widened(builder, extension, right));
}

const multiplyEvenLanes = (extension: Extension) =>
  byParts(I32, (builder, left, right) =>
    [0, 2].map((lane) => wideProduct(builder, extension, left[lane], right[lane])),
  );

const pack = (type: IRType, extension: Extension) =>
  byParts(type, (builder, left, right) =>
    [...left, ...right].map((lane) => saturated(builder, lane, extension)),
  );

const shiftAll =
  (type: IRType, op: Op): Handler =>
  (machine, instruction) => {
    const [source, amount] = sourcesOf(instruction);
    const count =
      amount.kind === "immediate"
        ? machine.fn.constant(I32, amount.value & 0xff)
        : machine.reader.read(vectorOf(machine, amount), 0, I64);
    const lanes = lanesOf(machine, vectorOf(machine, source), type, source.size / type.size);
    setVector(
      machine,
      instruction,
      fromValues(lanes.map((lane) => shifted(machine.builder, op, lane, count))),
    );
  };

const sumOfDifferences = byParts(I8, (builder, left, right) => {
  const distances = left.map((lane, index) => {
    const [high, low] = [Op.UGt, Op.ULt].map((op) => choosing(op)(builder, lane, right[index]));
    return builder.convert(Op.ZExt, builder.binary(Op.Sub, high, low), I64);
  });
  return [0, 8].map((start) =>
    distances.slice(start, start + 8).reduce((sum, each) => builder.binary(Op.Add, sum, each)),
  );
});

/** By mnemonic, less the letter of the lane's size. */
const LANEWISE: Readonly<Record<string, BinaryLane>> = {
  padd: plain(Op.Add),
  psub: (builder, left, right) =>
    left === right ? builder.fn.constant(left.type, 0) : builder.binary(Op.Sub, left, right),
  pmull: plain(Op.Mul),
  pmulh: plain(Op.SMulHigh),
  pmulhu: plain(Op.UMulHigh),
  padds: saturating(Op.Add, Op.SExt),
  psubs: saturating(Op.Sub, Op.SExt),
  paddus: saturating(Op.Add, Op.ZExt),
  psubus: saturating(Op.Sub, Op.ZExt),
  pavg: average,
  pcmpeq: comparing(Op.Eq),
  pcmpgt: comparing(Op.SGt),
  pmins: choosing(Op.SLt),
  pminu: choosing(Op.ULt),
  pmaxs: choosing(Op.SGt),
  pmaxu: choosing(Op.UGt),
};

const SHIFT_OPS: Readonly<Record<string, Op>> = { psll: Op.Shl, psrl: Op.LShr, psra: Op.AShr };

function handlersFor(letter: string, type: IRType): Handlers {
  const horizontal = (op: Op) =>
    byParts(type, (builder, left, right) =>
      pairwise([...left, ...right], (even, odd) => builder.binary(op, even, odd)),
    );
  const handlers: Handlers = {
    [`phadd${letter}`]: horizontal(Op.Add),
    [`phsub${letter}`]: horizontal(Op.Sub),
    [`pabs${letter}`]: mapped(type, type.size, (builder, value) =>
      builder.select(isNegative(builder, value), builder.unary(Op.Neg, value), value),
    ),
  };
  for (const [name, compute] of Object.entries(LANEWISE)) handlers[name + letter] = packed(type, compute);
  for (const [name, op] of Object.entries(SHIFT_OPS)) {
    handlers[name + letter] = shiftAll(type, op);
    handlers[`${name}v${letter}`] = packed(type, (builder, value, count) =>
      shifted(builder, op, value, count),
    );
  }
  for (const [wideLetter, wide] of Object.entries(LANE_TYPES))
    for (const [name, op] of [
      ["pmovzx", Op.ZExt],
      ["pmovsx", Op.SExt],
    ] as const)
      handlers[name + letter + wideLetter] = mapped(type, wide.size, (builder, value) =>
        builder.convert(op, value, wide),
      );
  return handlers;
}

export const PACKED_INTEGERS: Handlers = {
  ...Object.assign({}, ...Object.entries(LANE_TYPES).map(([letter, type]) => handlersFor(letter, type))),
  pmuludq: multiplyEvenLanes(Op.ZExt),
  pmuldq: multiplyEvenLanes(Op.SExt),
  pmaddwd: byParts(I16, (builder, left, right) =>
    pairwise(
      left.map((lane, index) => wideProduct(builder, Op.SExt, lane, right[index])),
      (even, odd) => builder.binary(Op.Add, even, odd),
    ),
  ),
  psadbw: sumOfDifferences,
  packsswb: pack(I16, Op.SExt),
  packssdw: pack(I32, Op.SExt),
  packuswb: pack(I16, Op.ZExt),
  packusdw: pack(I32, Op.ZExt),
};
