// The shapes that arithmetic on vectors comes in.
import type { Builder } from "../../../ir/builder.ts";
import type { IRType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { lanesOf } from "../../../machine/lifting/lanes.ts";
import { fromValues, withValue } from "../../../machine/registers/content.ts";
import type { Instruction } from "../flow/instruction.ts";
import type { Handler, X86Machine } from "../machine.ts";
import { immediateOf, scalarOf, setVector, sourcesOf, vectorOf, XMM_SIZE } from "./vectors.ts";

/** `control` is the instruction's immediate, if it has one. */
export type BinaryLane = (builder: Builder, left: Value, right: Value, control: number) => Value;
export type UnaryLane = (builder: Builder, value: Value, control: number) => Value;

/** The lanes of both sources. An operation of a register with itself sees the same values twice. */
function bothSources(machine: X86Machine, instruction: Instruction, type: IRType): [Value[], Value[]] {
  const [first, second] = sourcesOf(instruction);
  const count = first.size / type.size;
  const left = lanesOf(machine, vectorOf(machine, first), type, count);
  return [left, first === second ? left : lanesOf(machine, vectorOf(machine, second), type, count)];
}

/** Each lane of the result comes from the same lane of both sources. */
export const packed =
  (type: IRType, compute: BinaryLane): Handler =>
  (machine, instruction) => {
    const [left, right] = bothSources(machine, instruction, type);
    const lanes = left.map((lane, index) =>
      compute(machine.builder, lane, right[index], immediateOf(instruction)),
    );
    setVector(machine, instruction, fromValues(lanes));
  };

/** One source, whose lanes become lanes of `resultSize` bytes: as many as both operands have room for. */
export const mapped =
  (type: IRType, resultSize: number, compute: UnaryLane): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    const count = Math.min(target.size / resultSize, source.size / type.size);
    const lanes = lanesOf(machine, vectorOf(machine, source), type, count);
    setVector(
      machine,
      instruction,
      fromValues(lanes.map((lane) => compute(machine.builder, lane, immediateOf(instruction)))),
    );
  };

/** Each 16-byte part of the result comes from the lanes of that part of both sources. */
export const byParts =
  (type: IRType, compute: (builder: Builder, left: Value[], right: Value[]) => Value[]): Handler =>
  (machine, instruction) => {
    const [left, right] = bothSources(machine, instruction, type);
    const perPart = XMM_SIZE / type.size;
    const lanes: Value[] = [];
    for (let start = 0; start < left.length; start += perPart)
      lanes.push(
        ...compute(machine.builder, left.slice(start, start + perPart), right.slice(start, start + perPart)),
      );
    setVector(machine, instruction, fromValues(lanes));
  };

/** Only the lowest lane is computed; the others come from the first source. */
export const scalar =
  (type: IRType, compute: BinaryLane): Handler =>
  (machine, instruction) => {
    const [first, second] = sourcesOf(instruction);
    const [left, right] = [scalarOf(machine, first, type), scalarOf(machine, second, type)];
    const result = compute(machine.builder, left, right, immediateOf(instruction));
    setVector(machine, instruction, withValue(vectorOf(machine, first), 0, result));
  };

/** As `scalar`, from the second source alone. Without a type, that is an integer of the operand's size. */
export const scalarUnary =
  (type: IRType | undefined, compute: UnaryLane): Handler =>
  (machine, instruction) => {
    const [first, second] = sourcesOf(instruction);
    const value = type === undefined ? machine.read(second) : scalarOf(machine, second, type);
    const result = compute(machine.builder, value, immediateOf(instruction));
    setVector(machine, instruction, withValue(vectorOf(machine, first), 0, result));
  };
