/** Finds the test at the top of a loop that means what the test at its bottom does, and holds on entry. */
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { Loop, Loops } from "../../ir/analysis/loops.ts";
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import {
  isBinary,
  isComparison,
  isDivision,
  isPure,
  isUnary,
  Op,
  swappedComparison,
} from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { isWrittenAfter, type Test, testTowards } from "./blocks.ts";

const MAX_DEPTH = 5;
/** How many blocks before a loop its guard may be. */
const MAX_GUARD_DISTANCE = 3;

export interface EntryTest {
  /** In terms of the header's phis. */
  readonly test: Test;
  /** The block that makes the very same test before the loop, if one does. */
  readonly guard: Block | undefined;
}

/** The constant that a phi grows by in each round, or 0. */
function stepOf(phi: Value, next: Value): number {
  return hasOffset(next) && next.operands[0] === phi ? next.operands[1].imm : 0;
}

export class EntryTestFinder {
  private readonly header: Block;
  private readonly latch: Block;
  /** The positions of the two edges among the header's predecessors. */
  private readonly back: number;
  private readonly entering: number;

  /** The builder adds to a block of its own. */
  constructor(
    private readonly loop: Loop,
    private readonly loops: Loops,
    private readonly builder: Builder,
  ) {
    this.header = loop.header;
    [this.latch] = loop.latches;
    this.back = this.header.predecessors.indexOf(this.latch);
    this.entering = 1 - this.back;
  }

  find(): EntryTest | undefined {
    const bottom = testTowards(this.latch, this.header);
    if (bottom === undefined) return undefined;
    for (const { op, left, right } of this.equivalents(bottom)) {
      const [first, second] = [this.restate(left, true, 0), this.restate(right, true, 0)];
      if (first === undefined || second === undefined) return undefined;
      const atEntry = this.builder.binary(op, first, second);
      const guard = atEntry.op === Op.Const ? undefined : this.guardOf(atEntry);
      if (guard === undefined && !atEntry.is(1)) continue;
      const [topLeft, topRight] = [this.restate(left, false, 0), this.restate(right, false, 0)];
      return topLeft && topRight && { test: { op, left: topLeft, right: topRight }, guard };
    }
    return undefined;
  }

  /** The header's phi that takes this value into the next round. */
  phiOf(next: Value): Value | undefined {
    for (let phi = this.header.first; phi?.op === Op.Phi; phi = phi.next)
      if (phi.operands[this.back] === next) return phi;
    return undefined;
  }

  isInside({ block }: Value): boolean {
    return block !== null && block !== this.builder.block && this.loops.contains(this.loop, block);
  }

  private isInvariant(value: Value, depth: number): boolean {
    if (!this.isInside(value)) return true;
    return (
      depth < MAX_DEPTH &&
      isPure(value.op) &&
      value.operands.every((operand) => this.isInvariant(operand, depth + 1))
    );
  }

  /** Tests that mean the same as this one in a loop that they let in: counting up to `n` stays below it. */
  private equivalents(test: Test): Test[] {
    if (test.op !== Op.Ne) return [test];
    const isSwapped = this.isInvariant(test.left, 0);
    const [left, right] = isSwapped ? [test.right, test.left] : [test.left, test.right];
    const unequal = { op: Op.Ne, left, right };
    const phi = this.phiOf(left);
    if (phi === undefined || !this.isInvariant(right, 0)) return [unequal];
    const step = stepOf(phi, left);
    const start = phi.operands[this.entering];
    const isReached =
      Math.abs(step) === 1 ||
      (start.isSmallConstant && right.isSmallConstant && (right.imm - start.imm) % step === 0);
    if (step === 0 || !isReached) return [unequal];
    if (step < 0) return [{ op: Op.SGt, left, right }, unequal];
    const tests = [Op.SLt, Op.ULt].map((op) => ({ op, left, right }));
    if (
      right.op === Op.ZExt &&
      !this.isInside(right.operands[0]) &&
      right.operands[0].type.isInteger &&
      start.isSmallConstant &&
      start.imm >= 0
    )
      tests.push({ op: Op.SLt, left, right: this.builder.convert(Op.SExt, right.operands[0], right.type) });
    return [...tests, unequal];
  }

  /** A value at the end of a round, by the phis of the next round or by what they start as. */
  private restate(value: Value, isAtEntry: boolean, depth: number): Value | undefined {
    if (!this.isInside(value)) return value;
    const { builder } = this;
    const standIn = (phi: Value): Value => (isAtEntry ? phi.operands[this.entering] : phi);
    const phi = this.phiOf(value);
    if (phi !== undefined) return standIn(phi);
    const { op, operands, type } = value;
    const [first, second] = operands;
    if (depth === MAX_DEPTH || op === Op.Phi || isDivision(op) || value.hasEffect) return undefined;
    if (op === Op.Add && first.op === Op.Phi && first.block === this.header && second.isSmallConstant) {
      const step = stepOf(first, first.operands[this.back]);
      return step === 0 ? undefined : builder.binaryWith(Op.Add, standIn(first), second.imm - step);
    }
    const isFreshLoad = op === Op.Load && value.block === this.latch && !isWrittenAfter(value);
    if (!isFreshLoad && !isUnary(op) && !isBinary(op)) return undefined;
    const left = this.restate(first, isAtEntry, depth + 1);
    if (left === undefined) return undefined;
    if (isFreshLoad) return builder.load(type, left);
    if (isUnary(op)) return op >= Op.ZExt ? builder.convert(op, left, type) : builder.unary(op, left);
    const right = this.restate(second, isAtEntry, depth + 1);
    return right && builder.binary(op, left, right);
  }

  private guardOf(atEntry: Value): Block | undefined {
    if (!isComparison(atEntry.op)) return undefined;
    const wanted = canonical({ op: atEntry.op, left: atEntry.operands[0], right: atEntry.operands[1] });
    let target = this.header;
    let block = target.predecessors[this.entering];
    let isMemoryKept = true;
    for (let distance = 0; distance < MAX_GUARD_DISTANCE; distance++) {
      const test = testTowards(block, target);
      const known = test && canonical(test);
      const loadsFrom = isMemoryKept ? block : undefined;
      if (known !== undefined && this.isSameTest(wanted, known, loadsFrom)) return block;
      if (block.predecessors.length !== 1) break;
      isMemoryKept &&= !isWrittenAfter(block.first);
      [target, block] = [block, block.predecessors[0]];
    }
    return undefined;
  }

  private isSameTest(own: Canonical, known: Canonical, loadsFrom: Block | undefined): boolean {
    const same = (a: Value | number, b: Value | number): boolean =>
      typeof a === "number" || typeof b === "number" ? a === b : this.isSame(a, b, loadsFrom);
    if (own.op === known.op && same(own.left, known.left) && same(own.right, known.right)) return true;
    return (
      own.op === swappedComparison(known.op) && same(own.left, known.right) && same(own.right, known.left)
    );
  }

  /** Whether a value just built equals one that exists. Loads count only at the end of `loadsFrom`. */
  private isSame(own: Value, known: Value, loadsFrom: Block | undefined): boolean {
    if (own === known) return true;
    if (own.block !== this.builder.block || own.op !== known.op || own.type !== known.type) return false;
    if (own.op === Op.Load && (known.block !== loadsFrom || known.isVolatile || isWrittenAfter(known)))
      return false;
    return own.operands.every((operand, index) => this.isSame(operand, known.operands[index], loadsFrom));
  }
}

interface Canonical {
  readonly op: Op;
  readonly left: Value;
  readonly right: Value | number;
}

/** One spelling for tests against a small constant: on the right, strict, and with no sign extension. */
function canonical(test: Test): Canonical {
  const isSwapped = test.left.op === Op.Const;
  let op = isSwapped ? swappedComparison(test.op) : test.op;
  let [left, right] = isSwapped ? [test.right, test.left] : [test.left, test.right];
  if (right.op !== Op.Const || right.imm < 0 || right.imm > 100) return { op, left, right };
  let bound = right.imm;
  if (op === Op.SGe || (op === Op.UGe && bound > 0))
    [op, bound] = [op === Op.SGe ? Op.SGt : Op.UGt, bound - 1];
  else if (op === Op.SLe || op === Op.ULe) [op, bound] = [op === Op.SLe ? Op.SLt : Op.ULt, bound + 1];
  if (op === Op.UGt && bound === 0) op = Op.Ne;
  if (left.op === Op.SExt) [left] = left.operands;
  return { op, left, right: bound };
}
