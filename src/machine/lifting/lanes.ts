// What the vector instructions of every architecture do with lanes.
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I64, type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { maskOf } from "../registers/bitwise.ts";
import { ByteSlice, type Content, ZERO } from "../registers/content.ts";
import type { Processor } from "./processor.ts";

export type Extension = Op.ZExt | Op.SExt;
export type LaneOperation = (builder: Builder, left: Value, right: Value) => Value;

export const plain =
  (op: Op): LaneOperation =>
  (builder, left, right) =>
    builder.binary(op, left, right);

export const comparing =
  (op: Op): LaneOperation =>
  (builder, left, right) =>
    maskOf(
      builder,
      left === right ? builder.fn.bool(op === Op.Eq) : builder.binary(op, left, right),
      left.type.size,
    );

export const choosing =
  (op: Op): LaneOperation =>
  (builder, left, right) =>
    builder.select(builder.binary(op, left, right), left, right);

export function widened(builder: Builder, extension: Extension, value: Value): Value {
  return builder.convert(extension, value, integerType(2 * value.type.size));
}

/** A count beyond the width leaves zeros, or copies of the sign. */
export function shifted(builder: Builder, op: Op, value: Value, count: Value): Value {
  const { bits } = value.type;
  const beyond =
    op === Op.AShr ? builder.binaryWith(op, value, bits - 1) : builder.fn.constant(value.type, 0);
  const within = builder.binary(op, value, builder.binaryWith(Op.And, count, bits - 1));
  return builder.select(builder.binaryWith(Op.ULt, count, bits), within, beyond);
}

/** Masks and float constants lie in read-only memory, and what they are decides what an instruction means. */
export function loadLanes(machine: Processor, type: IRType, address: Value): Value {
  return machine.addresses.constantAt(address, type) ?? machine.load(type, address);
}

/** Combines each lane at an even place with the next. */
export function pairwise(lanes: readonly Value[], combine: (even: Value, odd: Value) => Value): Value[] {
  return Array.from({ length: lanes.length / 2 }, (_, index) =>
    combine(lanes[2 * index], lanes[2 * index + 1]),
  );
}

export function lanesOf(machine: Processor, content: Content, type: IRType, count: number): Value[] {
  return Array.from({ length: count }, (_, index) => machine.reader.read(content, index * type.size, type));
}

/** Lanes of `size` bytes, each taken from some place of some content. */
export function gather(
  count: number,
  size: number,
  pick: (lane: number) => readonly [Content, number],
): Content {
  let content: Content = ZERO;
  for (let lane = 0; lane < count; lane++) {
    const [source, sourceLane] = pick(lane);
    if (source !== ZERO) content = new ByteSlice(lane * size, size, source, sourceLane * size, content);
  }
  return content;
}

/** Stores bytes of a vector. Values that were packed only to be stored are stored one by one. */
export function storeVector(
  machine: Processor,
  address: Value,
  content: Content,
  start: number,
  size: number,
  guess?: IRType,
): void {
  const { builder } = machine;
  let offset = 0;
  for (const part of partsToStore(machine, content, start, size, guess)) {
    builder.store(builder.binaryWith(Op.Add, address, offset), part);
    offset += part.type.size;
  }
}

/** Another thread sees the bytes of a word change at once, so where memory is shared, a word is stored whole. */
function partsToStore(
  machine: Processor,
  content: Content,
  start: number,
  size: number,
  guess?: IRType,
): Value[] {
  const parts = machine.reader.parts(content, start, size, guess);
  const isTorn = parts.length > 1 && size <= I64.size && machine.caution?.sharesMemory;
  return isTorn ? [machine.reader.read(content, start, integerType(size))] : parts;
}
