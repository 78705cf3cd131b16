/**
 * Reads a block's terminator as a test of one value against constants. The outcome of such a test changes
 * only at a few points, so a tree of them is known by running it at those points. Integers are held as
 * signed numbers; the far ends of the 64-bit range are clamped.
 */
import type { Block } from "../../ir/block.ts";
import { isComparison, isSignedComparison, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { partitionPoint } from "../../support/search.ts";

const FAR = 2 ** 52;
/** The most additions and extensions between a test and its subject. */
const MAX_STEPS = 4;

export function lowest(bits: number): number {
  return bits <= 32 ? -(2 ** (bits - 1)) : -FAR;
}

function wrap(value: number, bits: number): number {
  return bits <= 32 ? (value << (32 - bits)) >> (32 - bits) : value;
}

function isModest(value: Value): boolean {
  return value.op === Op.Const && Math.abs(value.imm) < 2 ** 40;
}

function isStep(value: Value): boolean {
  if (value.op === Op.Add || value.op === Op.Sub) return isModest(value.operands[1]);
  return (value.op === Op.ZExt || value.op === Op.SExt) && value.operands[0].type.isInteger;
}

/** Holds if the bit of `mask` at `position`, modulo `width`, is set. */
interface BitTest {
  readonly mask: bigint;
  readonly position: Value;
  readonly width: number;
}

/** Compilers test for a small set of values with `1 << x & mask` or `mask >> x & 1`. */
function bitTestOf({ op, operands: [condition] }: Value): BitTest | undefined {
  if (op !== Op.Branch || (condition.op !== Op.Eq && condition.op !== Op.Ne)) return undefined;
  const [masked, zero] = condition.operands;
  if (!zero.is(0) || masked.op !== Op.And || masked.operands[1].op !== Op.Const) return undefined;
  const [shift, outer] = masked.operands;
  const [inner, count] = shift.operands;
  const isLeft = shift.op === Op.Shl && inner.is(1);
  if (!isLeft && !(shift.op === Op.LShr && inner.op === Op.Const && outer.is(1))) return undefined;
  const width = shift.type.bits;
  const { bits } = isLeft ? outer : inner;
  const position = count.op === Op.And && count.operands[1].is(width - 1) ? count.operands[0] : count;
  return { mask: condition.op === Op.Ne ? bits : ~bits, position, width };
}

/** Such a test may go either way for any two neighbouring values. */
export function isBitTest({ terminator }: Block): boolean {
  return bitTestOf(terminator) !== undefined;
}

/** What the terminator compares or switches on. */
function testedValue({ terminator }: Block): Value | undefined {
  const [operand] = terminator.operands;
  if (terminator.op === Op.Switch) return operand;
  const bitTest = bitTestOf(terminator);
  if (bitTest !== undefined) return bitTest.position;
  const isTest = terminator.op === Op.Branch && isComparison(operand.op) && isModest(operand.operands[1]);
  return isTest ? operand.operands[0] : undefined;
}

/** The value that decides where a block goes, under any constant additions and extensions. */
export function subjectOf(block: Block): Value | undefined {
  let value = testedValue(block);
  if (value === undefined || !value.type.isInteger || value.type.size > 8) return undefined;
  for (let steps = 0; isStep(value); steps++) {
    if (steps === MAX_STEPS) return undefined;
    value = value.operands[0];
  }
  return value;
}

/** Adds the values of the subject at which the block's choice may differ from that for the value before. */
export function addTurningPoints(block: Block, all: Set<number>): void {
  const { terminator } = block;
  const width = bitTestOf(terminator)?.width;
  let constants =
    terminator.op === Op.Switch
      ? terminator.cases.map((entry) => entry.value)
      : [terminator.operands[0].operands[1].imm];
  if (width !== undefined) constants = Array.from({ length: width }, (_, bit) => bit);
  let points = constants.flatMap((constant) => [constant, constant + 1]);
  for (let value = testedValue(block); value !== undefined; value = value.operands[0]) {
    const { bits } = value.type;
    points.push(0);
    if (bits <= 32) points.push(lowest(bits));
    points = points.map((point) => wrap(point, bits));
    if (!isStep(value)) break;
    const added = addend(value);
    points = points.map((point) => point - added);
  }
  for (const point of points) all.add(point);
}

function addend(step: Value): number {
  return step.op === Op.Add ? step.operands[1].imm : step.op === Op.Sub ? -step.operands[1].imm : 0;
}

function evaluate(value: Value, subject: number): number {
  if (!isStep(value)) return subject;
  const inner = evaluate(value.operands[0], subject);
  if (value.op === Op.ZExt) return inner < 0 ? inner + 2 ** value.operands[0].type.bits : inner;
  return wrap(inner + addend(value), value.type.bits);
}

/** Where a testing block goes when its subject has this value. */
export function successorFor(block: Block, subject: number): Block {
  const { terminator, successors } = block;
  const [operand] = terminator.operands;
  const bitTest = bitTestOf(terminator);
  if (bitTest !== undefined) {
    const bit = evaluate(bitTest.position, subject) & (bitTest.width - 1);
    return successors[(bitTest.mask >> BigInt(bit)) & 1n ? 0 : 1];
  }
  if (terminator.op !== Op.Switch) {
    const [left, right] = operand.operands;
    return successors[holds(operand.op, evaluate(left, subject), right.imm) ? 0 : 1];
  }
  const { cases } = terminator;
  const wanted = evaluate(operand, subject);
  const found = cases[partitionPoint(cases.length, (index) => cases[index].value < wanted)];
  return successors[found?.value === wanted ? found.successor : 0];
}

function holds(op: Op, left: number, right: number): boolean {
  if (left === right) return op === Op.Eq || op === Op.ULe || op === Op.UGe || op === Op.SLe || op === Op.SGe;
  if (op === Op.Eq || op === Op.Ne) return op === Op.Ne;
  const isBelow = isSignedComparison(op) || left < 0 === right < 0 ? left < right : right < 0;
  return isBelow === (op === Op.ULt || op === Op.ULe || op === Op.SLt || op === Op.SLe);
}
