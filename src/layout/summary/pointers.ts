// Writes each value that may be a pointer as `root + offset + stride · i`.
import { hasOffset, sumOfValue } from "../../ir/analysis/addresses.ts";
import { chooseBase, Likelihood } from "../../ir/analysis/linear-address.ts";
import type { Block } from "../../ir/block.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { greatestCommonDivisor, Trait } from "../traits.ts";
import type { PointerUses } from "./uses.ts";

/** A larger constant or stride is no place in a struct. */
const MAX_DISPLACEMENT = 1 << 20;
/** How many values are followed back from a phi. */
const MAX_WEB = 48;

/** A value as its distance from another. */
interface Displaced {
  readonly base: Value;
  offset: number;
  /** 0 if there is no index. Of several, the largest. */
  stride: number;
}

export class Pointers {
  /** By ID. A value with no root is its own. */
  private readonly roots: (Value | undefined)[];
  private readonly offsets: Int32Array;
  private readonly strides: Int32Array;
  private readonly isDone: Uint8Array;

  constructor(
    blocks: readonly Block[],
    valueCount: number,
    private readonly uses: PointerUses,
  ) {
    this.roots = new Array(valueCount);
    this.offsets = new Int32Array(valueCount);
    this.strides = new Int32Array(valueCount);
    this.isDone = new Uint8Array(valueCount);
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next) {
        if (value.type.size === uses.wordSize && !uses.isNumber(value)) {
          if (value.op === Op.Add || value.op === Op.Sub) this.derive(value, this.split(value));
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

  private readonly likelihoodOf = (value: Value): Likelihood => {
    if (this.uses.isNumber(value)) return Likelihood.Never;
    const root = this.rootOf(value);
    if (isAddressLeaf(root.op) || root.op === Op.Const) return Likelihood.Preferred;
    const traits = this.uses.traits[root.id];
    if (traits & Trait.Pointer) return Likelihood.Pointer;
    return traits & Trait.Number ? Likelihood.Doubtful : Likelihood.Unknown;
  };

  /** The base is one of the two operands, since each has a root and an offset of its own already. */
  private split({ op, operands: [left, right] }: Value): Displaced | undefined {
    const sides = [
      { index: left, stride: 1 },
      { index: right, stride: op === Op.Sub ? -1 : 1 },
    ];
    const base = chooseBase(sides, this.likelihoodOf);
    if (base === undefined) return undefined;
    const { index, stride: sign } = sides[base === sides[0] ? 1 : 0];
    const { offset, terms } = sumOfValue(index, isNoScaledSum);
    // A constant that is too large for an offset is no index either.
    if (terms.some((term) => term.index.op === Op.Const)) return undefined;
    const displaced = { base: base.index, offset: offset * sign, stride: 0 };
    for (const term of terms) {
      const { start, step } = progressionOf(term.index, this.uses.wordSize);
      displaced.offset += start * term.stride * sign;
      displaced.stride = Math.max(displaced.stride, Math.abs(term.stride) * step);
    }
    return displaced;
  }

  private derive(value: Value, displaced: Displaced | undefined): void {
    if (displaced === undefined) return;
    const { base, stride } = displaced;
    const offset = this.offsets[base.id] + displaced.offset;
    if (!(Math.abs(offset) < MAX_DISPLACEMENT) || !(stride < MAX_DISPLACEMENT)) return;
    this.roots[value.id] = this.rootOf(base);
    this.offsets[value.id] = offset;
    this.strides[value.id] = Math.max(stride, this.strides[base.id]);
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
      let inputs = op === Op.Select ? operands.slice(1) : operands;
      let distance = distances[index];
      if (op === Op.Add || op === Op.Sub) {
        const step = this.split(seen[index]);
        if (step === undefined) return;
        inputs = [step.base];
        stride = greatestCommonDivisor(stride, step.stride);
        distance += step.offset;
      }
      if (!(Math.abs(distance) < MAX_DISPLACEMENT && stride < MAX_DISPLACEMENT)) return;
      for (const input of inputs) {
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
    if (start !== undefined && !this.uses.isNumber(start))
      this.derive(phi, { base: start, offset: startDistance, stride });
  }

  private isSame(first: Value, firstDistance: number, second: Value, secondDistance: number): boolean {
    return (
      this.rootOf(first) === this.rootOf(second) &&
      this.offsets[first.id] + firstDistance === this.offsets[second.id] + secondDistance
    );
  }
}

/** `(4 · i + j) · 8` counts elements of 8 bytes, and is no sign of a struct of 32. */
function isNoScaledSum({ op }: Value, scale: number): boolean {
  return op !== Op.Add || Math.abs(scale) === 1;
}

/** The values `start + step · i`. */
interface Progression {
  readonly start: number;
  readonly step: number;
}

const ANY_NUMBER: Progression = { start: 0, step: 1 };

function progressionOf(index: Value, wordSize: number): Progression {
  const { op, operands, type } = index;
  if (op === Op.And && operands[1].isSmallConstant)
    return { start: 0, step: lowestBit(operands[1].imm) || 1 };
  return op === Op.Phi && type.size === wordSize ? counterOf(index) : ANY_NUMBER;
}

/** Compilers turn `i · size` into a counter that starts at a constant and steps by the size. */
function counterOf(phi: Value): Progression {
  let step = 0;
  let start: number | undefined;
  for (const input of phi.operands) {
    if (hasOffset(input) && input.operands[0] === phi)
      step = greatestCommonDivisor(step, input.operands[1].imm);
    else if (input.isSmallConstant && (start ?? input.imm) === input.imm) start = input.imm;
    else return ANY_NUMBER;
  }
  return { start: start !== undefined && (step > 1 || start < 0) ? start : 0, step: step || 1 };
}

function lowestBit(mask: number): number {
  return mask & -mask & 0xfff;
}
