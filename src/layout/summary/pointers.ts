// Writes each value that may be a pointer as `root + offset + stride · i`.
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { greatestCommonDivisor, Trait, WORD } from "../traits.ts";
import type { Uses } from "./uses.ts";

/** A larger constant or stride is no place in a struct. */
const MAX_DISPLACEMENT = 1 << 20;
/** How many values are followed back from a phi, and how deep into an index. */
const MAX_WEB = 48;
const MAX_INDEX_DEPTH = 4;

export class Pointers {
  /** By ID. A value with no root is its own. */
  private readonly roots: (Value | undefined)[];
  private readonly offsets: Int32Array;
  private readonly strides: Int32Array;
  private readonly isDone: Uint8Array;
  /** The constant that `scaleOf` met. */
  private constant = 0;

  constructor(
    blocks: readonly Block[],
    valueCount: number,
    private readonly uses: Uses,
  ) {
    this.roots = new Array(valueCount);
    this.offsets = new Int32Array(valueCount);
    this.strides = new Int32Array(valueCount);
    this.isDone = new Uint8Array(valueCount);
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next) {
        if (value.type.size === WORD && !uses.isNumber(value)) {
          if (value.op === Op.Add || value.op === Op.Sub) this.resolveSum(value);
          else if (value.op === Op.Phi) this.resolvePhi(value);
        }
        this.isDone[value.id] = 1;
      }
  }

  rootOf(value: Value): Value {
    return this.roots[value.id] ?? value;
  }

  offsetOf(value: Value): number {
    return this.offsets[value.id];
  }

  /** 0 if there is no index. Of several, the largest. */
  strideOf(value: Value): number {
    return this.strides[value.id];
  }

  /** Which operand of a sum is the pointer; -1 if either may be. */
  private baseSide({ op, operands: [left, right] }: Value): number {
    if (op === Op.Sub || this.uses.isNumber(right)) return 0;
    if (this.uses.isNumber(left)) return 1;
    const [first, second] = [this.likelihood(left), this.likelihood(right)];
    return first === second ? -1 : first > second ? 0 : 1;
  }

  private likelihood(value: Value): number {
    const root = this.rootOf(value);
    if (isAddressLeaf(root.op) || root.op === Op.Const) return 2;
    const traits = this.uses.traits[root.id];
    return traits & Trait.Pointer ? 1 : traits & Trait.Number ? -1 : 0;
  }

  private resolveSum(sum: Value): void {
    const side = this.baseSide(sum);
    if (side < 0) return;
    const base = sum.operands[side];
    this.constant = 0;
    const stride = this.scaleOf(sum.operands[1 - side], sum.op === Op.Sub ? -1 : 1, 0);
    this.derive(sum, base, this.constant, stride);
  }

  private derive(value: Value, base: Value, displacement: number, stride: number): void {
    const offset = this.offsets[base.id] + displacement;
    if (!(Math.abs(offset) < MAX_DISPLACEMENT) || !(stride < MAX_DISPLACEMENT)) return;
    this.roots[value.id] = this.rootOf(base);
    this.offsets[value.id] = offset;
    this.strides[value.id] = Math.max(stride, this.strides[base.id]);
  }

  /** What the variable part of a number is a multiple of. Its constant part is added to `constant`. */
  private scaleOf(number: Value, factor: number, depth: number): number {
    const { op, operands } = number;
    if (op === Op.Const) {
      this.constant += number.imm * factor;
      return 0;
    }
    if (depth < MAX_INDEX_DEPTH) {
      if ((op === Op.Mul || op === Op.Shl) && operands[1].isSmallConstant) {
        const scaled = factor * (op === Op.Mul ? operands[1].imm : 2 ** operands[1].imm);
        return this.scaleOf(operands[0], scaled, MAX_INDEX_DEPTH - (operands[0].op === Op.Add ? 0 : 1));
      }
      if (op === Op.Add || op === Op.Sub) {
        const first = this.scaleOf(operands[0], factor, depth + 1);
        return Math.max(first, this.scaleOf(operands[1], op === Op.Add ? factor : -factor, depth + 1));
      }
      if (op === Op.Neg) return this.scaleOf(operands[0], -factor, depth + 1);
      if (op === Op.And && operands[1].isSmallConstant && operands[1].imm !== 0)
        return Math.abs(factor) * (lowestBit(operands[1].imm) || 1);
      if (op === Op.Phi && number.type.size === WORD)
        return Math.abs(factor) * this.counterStep(number, factor);
    }
    return Math.abs(factor);
  }

  /** Compilers turn `i · size` into a counter that starts at a constant and steps by the size. */
  private counterStep(phi: Value, factor: number): number {
    let step = 0;
    let start: number | undefined;
    for (const input of phi.operands) {
      if (hasOffset(input) && input.operands[0] === phi)
        step = greatestCommonDivisor(step, input.operands[1].imm);
      else if (input.isSmallConstant && (start ?? input.imm) === input.imm) start = input.imm;
      else return 1;
    }
    if (step > 1 || (start ?? 0) < 0) this.constant += (start ?? 0) * factor;
    return step || 1;
  }

  /** A phi of one address, and of steps from itself, is that address with an index. */
  private resolvePhi(phi: Value): void {
    const seen = [phi];
    const distances = [0];
    let start: Value | undefined;
    let startDistance = 0;
    let stride = 0;
    for (let index = 0; index < seen.length; index++) {
      const { op, operands } = seen[index];
      if (seen.length > MAX_WEB) return;
      const isSum = op === Op.Add || op === Op.Sub;
      const side = isSum ? this.baseSide(seen[index]) : 0;
      if (side < 0) return;
      let distance = distances[index];
      if (isSum) {
        this.constant = 0;
        stride = greatestCommonDivisor(stride, this.scaleOf(operands[1 - side], op === Op.Sub ? -1 : 1, 0));
        distance += this.constant;
      }
      if (!(Math.abs(distance) < MAX_DISPLACEMENT && stride < MAX_DISPLACEMENT)) return;
      for (let edge = op === Op.Select ? 1 : side; edge < (isSum ? side + 1 : operands.length); edge++) {
        const input = operands[edge];
        if (input.op === Op.Undef) continue;
        const earlier = seen.indexOf(input);
        if (earlier >= 0) stride = greatestCommonDivisor(stride, distance - distances[earlier]);
        else if (input.block !== null && this.isDone[input.id] === 0) {
          if (input.op !== Op.Phi && input.op !== Op.Select && input.op !== Op.Add && input.op !== Op.Sub)
            return;
          seen.push(input);
          distances.push(distance);
        } else if (start === undefined) {
          start = input;
          startDistance = distance;
        } else if (!this.isSame(start, startDistance, input, distance)) return;
      }
    }
    if (start !== undefined && !this.uses.isNumber(start)) this.derive(phi, start, startDistance, stride);
  }

  private isSame(first: Value, firstDistance: number, second: Value, secondDistance: number): boolean {
    return (
      this.rootOf(first) === this.rootOf(second) &&
      this.offsets[first.id] + firstDistance === this.offsets[second.id] + secondDistance
    );
  }
}

function lowestBit(mask: number): number {
  return mask & -mask & 0xfff;
}
