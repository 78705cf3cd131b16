// The test that comes before each merge: how much two classes agree, and where they conflict.
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import type { LayoutGraph } from "./graph.ts";
import { firstFrom, MAX_PART_SIZE, type Part, partIn, type Shape } from "./shape.ts";

/** Unions and casts make conflicts within one type. This much agreement outweighs one. */
const AGREEMENT_PER_CONFLICT = 5;
const SIZE_CONFLICT = 3;
const SIZE_AGREEMENT = 1.5;
/** A comparison ends at this much conflict, or after this many parts. */
const DECISIVE_CONFLICT = 30;
const MAX_PARTS = 256;
const MAX_POINTEE_PARTS = 12;

class Comparison {
  agreement = 0;
  conflict = 0;
  /** The offset of the first conflict. */
  firstConflict = Number.POSITIVE_INFINITY;

  get isConflict(): boolean {
    return this.conflict * AGREEMENT_PER_CONFLICT > this.agreement;
  }

  addConflict(offset: number, weight: number): void {
    this.conflict += weight;
    this.firstConflict = Math.min(this.firstConflict, Math.max(0, offset));
  }
}

/** Whether two shapes can be one type. `deep` also compares what their fields point to. */
export function compare(graph: LayoutGraph, first: Shape, second: Shape, deep = true): Comparison {
  const result = new Comparison();
  const outer = goesOutside(first, second) ? first : second;
  const inner = outer === first ? second : first;
  if (first.known !== undefined && second.known !== undefined)
    result.addConflict(0, Number.POSITIVE_INFINITY);
  else if (first.slots !== undefined || second.slots !== undefined) {
    if (first.extent > 0 || second.extent > 0) result.addConflict(0, 1);
  } else {
    // An incomplete type has no fields to conflict with, and would swallow every struct that it met.
    if ((isIncomplete(inner) && outer.extent > 0) || (isIncomplete(outer) && inner.extent > 0))
      result.addConflict(0, Number.POSITIVE_INFINITY);
    compareSizes(result, inner, outer);
    compareParts(graph, result, inner, outer, 0, deep);
  }
  return result;
}

/** Whether `inner` can lie in `outer` at an offset. */
export function compareMember(graph: LayoutGraph, inner: Shape, outer: Shape, offset: number): Comparison {
  const result = new Comparison();
  compareParts(graph, result, inner, outer, offset, true);
  const size = outer.period || outer.size;
  if (size > 0 && offset + inner.extent > size) result.addConflict(size - offset, SIZE_CONFLICT);
  return result;
}

/** The outer shape is the one that is searched: that with the shorter period, or else the larger. */
function goesOutside(first: Shape, second: Shape): boolean {
  if (first.period === second.period) return first.parts.length > second.parts.length;
  return first.period > 0 && (second.period === 0 || first.period < second.period);
}

function isIncomplete({ known, size }: Shape): boolean {
  return known !== undefined && size === 0;
}

function compareSizes(result: Comparison, inner: Shape, outer: Shape): void {
  const { period } = outer;
  if (period > 0) {
    const isMultiple = inner.period % period === 0 && inner.size % period === 0;
    const isDeclaredOtherwise = inner.known !== undefined && inner.size !== period;
    if (!isMultiple || isDeclaredOtherwise)
      result.addConflict(Math.min(period, inner.period || period), SIZE_CONFLICT);
    else if (inner.period === period && period > inner.wordSize) result.agreement += SIZE_AGREEMENT;
    else if (inner.extent > period && period > 1)
      result.addConflict(period, 0.1 * (inner.extent / period - 1));
    return;
  }
  if (inner.size > 0 && outer.size > 0) {
    if (inner.size === outer.size) result.agreement += SIZE_AGREEMENT;
    else result.addConflict(Math.min(inner.size, outer.size), SIZE_CONFLICT);
  }
  checkBound(result, inner, outer);
  checkBound(result, outer, inner);
}

function checkBound(result: Comparison, bounded: Shape, other: Shape): void {
  const bound = bounded.size || bounded.limit;
  if (bound === 0 || Math.max(other.extent, other.size) <= Math.max(bound, bounded.extent)) return;
  const beyond = other.parts.length - firstFrom(other.parts, Math.max(bound, bounded.extent));
  result.addConflict(bound, bounded.known === undefined ? 1 + beyond : Number.POSITIVE_INFINITY);
}

/** Most structs have a word at offset 0. A narrow field far from the start is rarely a coincidence. */
function rarity({ offset, size }: Part, wordSize: number): number {
  if (size === 0 || size > wordSize) return offset === 0 ? 0 : 1;
  if (offset === 0) return 0.5;
  return (size === wordSize ? 0.75 : 1) + (offset >= 64 ? 0.5 : 0);
}

function compareParts(
  graph: LayoutGraph,
  result: Comparison,
  inner: Shape,
  outer: Shape,
  shift: number,
  deep: boolean,
): void {
  const { period, parts } = outer;
  let position = 0;
  const count = Math.min(inner.parts.length, deep ? MAX_PARTS : MAX_POINTEE_PARTS);
  for (let index = 0; index < count && result.conflict < DECISIVE_CONFLICT; index++) {
    const part = inner.parts[index];
    if (part.offset < 0 && period === 0) continue;
    const offset = outer.fold(part.offset + shift);
    // Offsets ascend, unless they are folded.
    position = firstFrom(parts, offset, part.size, period > 0 ? 0 : position);
    const match = partIn(parts, offset, part.size, position);
    if (match !== undefined && period > 0 && part.isFirm && match.end > period)
      result.addConflict(part.offset, 1);
    else if (match !== undefined) {
      const weight = part.size === graph.wordSize ? compareValues(graph, part, match, deep) : 0;
      if (weight < 0) result.addConflict(part.offset, -weight);
      else if (offset === part.offset + shift)
        result.agreement +=
          rarity(part, graph.wordSize) * (part.size > 0 && (part.isFirm || match.isFirm) ? 1 : 0.5) + weight;
    } else if (part.size > 0) {
      const clash = clashWith(outer, offset, part, position);
      if (period > 0 && part.isFirm && offset + part.size > period) result.addConflict(part.offset, 1);
      else if (clash !== undefined && !inner.partAt(part.offset + clash.offset - offset, clash.size))
        result.addConflict(
          part.offset + Math.min(0, clash.offset - offset),
          clashWeight(part, clash, offset),
        );
    }
  }
}

/** A part of the shape that cannot be a field if `part` is one at this offset. `start` is as for `firstFrom`. */
export function clashWith({ parts }: Shape, offset: number, part: Part, start = 0): Part | undefined {
  const end = offset + part.size;
  for (let index = firstFrom(parts, end, 0, start) - 1; index >= 0; index--) {
    const other = parts[index];
    if (other.offset + MAX_PART_SIZE <= offset) break;
    if (other.size === 0 || other.end <= offset || (other.offset === offset && other.end === end)) continue;
    const isInside = other.offset <= offset && end <= other.end;
    const isAround = offset <= other.offset && other.end <= end;
    if (isInside ? excludes(other, part) : isAround ? excludes(part, other) : part.isFirm || other.isFirm)
      return other;
  }
  return undefined;
}

/** A wide move may cover fields, and a test of some bits may be narrowed, unless they are a pointer's. */
function excludes(wide: Part, narrow: Part): boolean {
  const isNarrowed = !narrow.isFirm && (narrow.traits & Trait.Bits) !== 0;
  return isNarrowed ? (wide.traits & Trait.Pointer) !== 0 : wide.isFirm;
}

/** Reading the low bytes of a number is how compilers truncate it. */
function clashWeight(part: Part, clash: Part, offset: number): number {
  const [narrow, wide] = part.size < clash.size ? [part, clash] : [clash, part];
  const isTruncation = offset === clash.offset && (narrow.traits & Trait.Write) === 0;
  const weight = isTruncation && (wide.traits & (Trait.Pointer | Trait.Text)) === 0 ? 0.25 : 1;
  return weight * (1 + Math.log2(Math.max(1, Math.min(part.count, clash.count))));
}

enum Kind {
  Unknown,
  Pointer,
  Number,
  Float,
}

function kindOf(graph: LayoutGraph, part: Part, target: number): Kind {
  const traits = part.traits | (target === NO_NODE ? Trait.None : graph.traitsOf(target));
  const isPointer = (traits & Trait.Pointer) !== 0;
  if (traits & Trait.Float) return isPointer ? Kind.Unknown : Kind.Float;
  if (traits & Trait.Number) return isPointer ? Kind.Unknown : Kind.Number;
  return isPointer ? Kind.Pointer : Kind.Unknown;
}

/** The agreement between what two words hold; negative for a conflict. */
export function compareValues(graph: LayoutGraph, first: Part, second: Part, deep: boolean): number {
  const target = graph.targetOf(first);
  const kind = kindOf(graph, first, target);
  if (kind === Kind.Unknown) return 0;
  const otherTarget = graph.targetOf(second);
  const otherKind = kindOf(graph, second, otherTarget);
  if (otherKind === Kind.Unknown) return 0;
  if (kind !== otherKind) return -0.75;
  if (kind !== Kind.Pointer || !deep || target === NO_NODE || otherTarget === NO_NODE) return 0;
  const shape = graph.ownShape(target);
  const otherShape = graph.ownShape(otherTarget);
  if (shape === undefined || otherShape === undefined) return 0;
  if (target === otherTarget) return shape.extent > graph.wordSize ? 2 : 0.25;
  const pointees = compare(graph, shape, otherShape, false);
  return pointees.isConflict ? -0.5 : Math.min(2, pointees.agreement / 2);
}
