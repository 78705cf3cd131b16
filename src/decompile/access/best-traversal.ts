/**
 * Phase 2: the best path through a type to an offset. It descends by offset, so only unions and
 * neighbouring arrays make it branch. The base type is an implicit array of the pointee, which is what
 * turns `*(p + i)` into `p[i]`.
 */
import {
  type CType,
  isFloat,
  isInteger,
  isPointer,
  pointeeOf,
  type RecordField,
  type RecordType,
  sameType,
} from "../../c/tree/types.ts";
import { lastAtMost } from "../../support/search.ts";

export interface AccessTarget {
  readonly offset: number;
  readonly strides: readonly number[];
  /** The bytes read or written, or 0 where only the address is taken. */
  readonly size: number;
  /** What the code takes to be there. Of equal fits, the nearest to it wins. */
  readonly type: CType | undefined;
}

/** `terms` has a bit for each of the target's strides that goes into the index. */
export type TraversalStep = { readonly previous: TraversalStep | undefined } & (
  | { readonly field: RecordField }
  | {
      readonly field: undefined;
      readonly elementSize: number;
      readonly constant: number;
      readonly terms: number;
    }
);

export interface Traversal {
  /** The last step. The first one is a subscript of the implicit array. */
  readonly step: TraversalStep;
  readonly type: CType;
  /** The bytes from the path's end to the target. */
  readonly leftoverOffset: number;
  /** A bit for each stride that no subscript takes. */
  readonly leftoverTerms: number;
}

/** Unions in unions can hold exponentially many paths. */
const MOST_VISITS = 2000;
/** How far before an array the constant part of an address may fall, as in `s->v[i - 2]`. */
const MOST_ELEMENTS_BEFORE = 2;
/** Just outside a larger struct, a lone constant more likely reaches a header or a trailer than a neighbour. */
const LARGEST_NEIGHBOUR = 64;
const LARGEST_HEADER = 32;

function countBits(mask: number): number {
  let count = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function typeDistance(found: CType, wanted: CType | undefined): number {
  if (wanted === undefined) return 0;
  if (sameType(found, wanted)) return 0;
  if (isPointer(found) && isPointer(wanted)) {
    const pointee = pointeeOf(found)?.resolved.kind;
    return pointee === "record" ? 1 : pointee === "function" ? 3 : 2;
  }
  if (isInteger(found) && isInteger(wanted)) return 1;
  if (found.resolved.kind === "record" || found.resolved.kind === "array") return 6;
  return isFloat(found) === isFloat(wanted) ? 4 : 5;
}

/** Of a struct and its first member, which is meant? `(void **)&s.name` says more than `(void **)&s`. */
function addressDistance(found: CType, wanted: CType | undefined): number {
  if (wanted === undefined) return 2;
  return sameType(found, wanted) ? 0 : isPointer(found) && isPointer(wanted) ? 1 : 2;
}

/** Whether it ends in an array that may go on past its size. */
function isOpenEnded(type: CType): boolean {
  let last = type.resolved;
  while (last.kind === "record" && !last.isUnion && last.fields.length > 0)
    last = last.fields[last.fields.length - 1].type.resolved;
  return last.kind === "array" && last.count <= 1;
}

/** Such a struct is a node of a list or a tree, and seldom one of a row. */
export function linksToItself({ resolved }: CType): boolean {
  return (
    resolved.kind === "record" && resolved.fields.some(({ type }) => pointeeOf(type)?.resolved === resolved)
  );
}

/** Around a table of functions lie other things than its like, and behind a C++ base the rest of its object. */
function standsAlone({ resolved }: CType): boolean {
  if (resolved.kind !== "record" || resolved.fields.length === 0) return false;
  const [first] = resolved.fields;
  const isTable = resolved.fields.every(({ type }) => pointeeOf(type)?.resolved.kind === "function");
  return isTable || first.name === "vtable" || (first.name === "base" && standsAlone(first.type));
}

class Search {
  best: Traversal | undefined;
  private bestRank = Infinity;
  private bestTerms = Infinity;
  private visits = 0;

  constructor(private readonly target: AccessTarget) {}

  /** Fewest leftover terms, least distance, closest size, nearest type, fewest steps; then the first. */
  private consider(type: CType, offset: number, terms: number, step: TraversalStep, depth: number): void {
    const { size } = this.target;
    if (offset < 0 || step.field?.name === "" || (offset > 0 && offset + Math.max(size, 1) > type.size))
      return;
    const wanted = this.target.type;
    let fit: number;
    if (size === 0) fit = offset === 0 ? addressDistance(type, wanted) : 2;
    else if (offset > 0) fit = 0;
    else if (type.size === size) fit = typeDistance(type, wanted);
    // Of those that are too large, a number is best: its low part is being read.
    else fit = type.size > size ? (isInteger(type) ? 7 : 8) : 9;
    const leftover = countBits(terms);
    const rank = (offset * 16 + fit) * 256 + Math.min(depth, 255);
    if (leftover > this.bestTerms || (leftover === this.bestTerms && rank >= this.bestRank)) return;
    this.best = { step, type, leftoverOffset: offset, leftoverTerms: terms };
    this.bestRank = rank;
    this.bestTerms = leftover;
  }

  /** `isLast`: nothing follows it in memory that the types know of. */
  private visit(
    type: CType,
    offset: number,
    terms: number,
    step: TraversalStep,
    depth: number,
    isLast: boolean,
  ): void {
    if (++this.visits > MOST_VISITS || depth > 100) return;
    this.consider(type, offset, terms, step, depth);
    const { resolved } = type;
    if (resolved.kind === "array") {
      const isOpen = resolved.count === 0 || (resolved.count === 1 && isLast);
      this.visitElements(resolved.element, isOpen ? Infinity : resolved.count, offset, terms, step, depth);
    } else if (resolved.kind === "record") this.visitFields(resolved, offset, terms, step, depth, isLast);
  }

  private visitFields(
    record: RecordType,
    offset: number,
    terms: number,
    previous: TraversalStep,
    depth: number,
    isLast: boolean,
  ): void {
    const { fields, isUnion } = record;
    const position = isUnion ? 0 : lastAtMost(record.fields, offset, (field) => field.offset);
    // With an index still to place, the constant may fall short of the array that takes it.
    const end = isUnion ? fields.length : Math.min(position + (terms === 0 ? 1 : 5), fields.length);
    for (let at = Math.max(position, 0); at < end; at++) {
      const field = fields[at];
      if (field.bitSize > 0) continue;
      const inner = offset - field.offset;
      const endsRecord = isLast && (isUnion || at === fields.length - 1);
      if (inner < field.type.size || endsRecord)
        this.visit(
          field.type,
          inner,
          terms,
          { previous, field },
          depth + (field.name === "" ? 0 : 1),
          endsRecord,
        );
    }
  }

  visitElements(
    element: CType,
    count: number,
    offset: number,
    terms: number,
    previous: TraversalStep | undefined,
    depth: number,
  ): void {
    const { size } = element;
    if (size === 0) return;
    let taken = 0;
    // A stride as long as the array would leave it at the first step.
    this.target.strides.forEach((stride, position) => {
      if (stride % size === 0 && Math.abs(stride) < count * size) taken |= terms & (1 << position);
    });
    const rest = terms & ~taken;
    const least = previous === undefined ? -Infinity : taken === 0 ? 0 : -MOST_ELEMENTS_BEFORE;
    const first = Math.floor(offset / size);
    for (let constant = first; constant <= first + (rest === 0 ? 0 : 1); constant++) {
      if (constant < least || (constant >= count && taken === 0)) continue;
      const step: TraversalStep = { previous, field: undefined, elementSize: size, constant, terms: taken };
      this.visit(element, offset - constant * size, rest, step, depth + 1, false);
    }
  }

  /** Within the one object that the pointer points to, which may run on past its size. */
  visitPointee(pointee: CType, terms: number): void {
    const step: TraversalStep = {
      previous: undefined,
      field: undefined,
      elementSize: pointee.size,
      constant: 0,
      terms: 0,
    };
    this.visit(pointee, this.target.offset, terms, step, 0, true);
  }
}

export function isExact({ leftoverOffset, leftoverTerms, type }: Traversal, { size }: AccessTarget): boolean {
  return leftoverOffset === 0 && leftoverTerms === 0 && (size === 0 || type.size === size);
}

/** The best path that stays within one `pointee`. */
export function traverseObject(pointee: CType, target: AccessTarget): Traversal | undefined {
  const { kind } = pointee.resolved;
  if (kind === "void" || kind === "function") return undefined;
  const search = new Search(target);
  search.visitPointee(pointee, (1 << target.strides.length) - 1);
  return search.best;
}

/** The best path from a pointer to `pointee`, which may be one of many in a row. */
export function computeBestTraversal(pointee: CType, target: AccessTarget): Traversal | undefined {
  const { offset, strides, size } = target;
  const within = traverseObject(pointee, target);
  const isRecord = pointee.resolved.kind === "record";
  if (pointee.size === 0 || (within !== undefined && within.leftoverTerms === 0)) return within;
  if (isRecord && isOpenEnded(pointee)) return within;

  const search = new Search(target);
  search.visitElements(pointee, Infinity, offset, (1 << strides.length) - 1, undefined, 0);
  const { best } = search;
  if (
    best === undefined ||
    (within !== undefined && countBits(best.leftoverTerms) >= countBits(within.leftoverTerms))
  )
    return within;
  if (strides.some((stride) => stride % pointee.size === 0)) return best;
  if (!isRecord) return pointee.resolved.kind === "array" ? within : best;
  if (standsAlone(pointee)) return within;
  const isStep = size === 0 && Math.abs(offset) === pointee.size;
  const isSmall = pointee.size <= LARGEST_NEIGHBOUR;
  const isNeighbour = isSmall
    ? isStep || !linksToItself(pointee)
    : offset % pointee.size === 0 || (offset < -LARGEST_HEADER && offset > -pointee.size);
  return isNeighbour && isExact(best, target) ? best : within;
}
