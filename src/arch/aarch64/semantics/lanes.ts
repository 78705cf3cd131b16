// The shapes that arithmetic on vectors comes in. A scalar is a vector of one lane.
import type { Builder } from "../../../ir/builder.ts";
import { numberToFloat } from "../../../ir/float.ts";
import { type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { type LaneOperation, pairwise } from "../../../machine/lifting/lanes.ts";
import { ByteSlice, type Content, fromValues, ZERO } from "../../../machine/registers/content.ts";
import { present } from "../../../support/errors.ts";
import type { Operand } from "../decoding/instruction.ts";
import type { AArch64Machine, Handler } from "../machine.ts";
import { V0 } from "../registers.ts";
import { FLOAT_TYPES } from "./memory.ts";

export const VECTOR_SIZE = 16;

/** Gives the type of a lane of some size. */
export type LaneKind = (size: number) => IRType;
export const floatType: LaneKind = (size) => present(FLOAT_TYPES[size]);

/** Computes one lane of `size` bytes from the same lane of each source. */
export type Lane = (builder: Builder, sources: Value[], size: number) => Value;

export const binary =
  (operation: LaneOperation): Lane =>
  (builder, [left, right]) =>
    operation(builder, left, right);

export const laneSizeOf = ({ laneSize, size }: Operand) => laneSize || size;

/** One lane or an immediate serves any number of lanes. */
export function laneCountOf(operand: Operand): number {
  const isRepeated = operand.kind === "immediate" || operand.lane >= 0;
  return isRepeated ? Number.POSITIVE_INFINITY : operand.size / laneSizeOf(operand);
}

/** The last `count` lanes of an operand. So `saddl2` reads upper halves by the width of its operands alone. */
export function lanesIn(machine: AArch64Machine, operand: Operand, type: IRType, count: number): Value[] {
  const { fn, reader } = machine;
  const repeated = (value: Value) => new Array<Value>(count).fill(value);
  if (operand.kind === "immediate" && type.isFloat)
    return repeated(fn.constantBits(type, numberToFloat(type, operand.value)));
  if (operand.register < V0) return repeated(machine.read(operand, type));
  const content = machine.contentIn(operand);
  if (operand.lane >= 0) return repeated(reader.read(content, operand.lane * type.size, type));
  const first = laneCountOf(operand) - count;
  return Array.from({ length: count }, (_, index) => reader.read(content, (first + index) * type.size, type));
}

export function allLanes(machine: AArch64Machine, operand: Operand, kind: LaneKind): Value[] {
  return lanesIn(machine, operand, kind(laneSizeOf(operand)), laneCountOf(operand));
}

/** Writes as many bytes as the operand has, and clears the rest. */
export function setVector(machine: AArch64Machine, target: Operand, content: Content): void {
  const isWhole = target.size === VECTOR_SIZE || content === ZERO;
  machine.setContent(target, isWhole ? content : new ByteSlice(0, target.size, content, 0, ZERO));
}

/** Lanes that fill only half of their operand, as those of `xtn2` do, go above those that it has. */
function setLanes(machine: AArch64Machine, target: Operand, lanes: Value[]): void {
  const half = target.size / 2;
  const content = fromValues(lanes);
  const isUpper = lanes.length < laneCountOf(target);
  machine.setContent(
    target,
    isUpper ? new ByteSlice(half, half, content, 0, machine.contentIn(target)) : content,
  );
}

/** With `accumulates`, the lane's old value is the last source. An immediate has the type of the first. */
export const lanewise =
  (compute: Lane, kind: LaneKind = integerType, accumulates = false): Handler =>
  (machine, { operands }) => {
    const [target, ...sources] = operands;
    const count = Math.min(...operands.map(laneCountOf));
    const columns = (accumulates ? [...sources, target] : sources).map((source) => {
      const isNumber = source.kind === "immediate";
      const size = laneSizeOf(isNumber ? sources[0] : source);
      return lanesIn(machine, source, (isNumber && source.name === "" ? integerType : kind)(size), count);
    });
    const lanes = Array.from({ length: count }, (_, index) =>
      compute(
        machine.builder,
        columns.map((column) => column[index]),
        laneSizeOf(target),
      ),
    );
    setLanes(machine, target, lanes);
  };

/** Combines neighbours, among the lanes of all sources in a row. */
export const inPairs =
  (operation: LaneOperation, kind: LaneKind = integerType): Handler =>
  (machine, { operands: [target, ...sources] }) => {
    const lanes = sources.flatMap((source) => allLanes(machine, source, kind));
    setLanes(
      machine,
      target,
      pairwise(lanes, (even, odd) => operation(machine.builder, even, odd)),
    );
  };
