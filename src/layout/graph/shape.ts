// What is known of the memory behind one class of nodes.
import type { Type } from "../../../generated/typescript/model.ts";
import type { BitRun } from "../../support/bits.ts";
import { partitionPoint } from "../../support/search.ts";
import { NO_NODE } from "../summary/summary.ts";
import { greatestCommonDivisor, Trait } from "../traits.ts";

/** The `witness` of evidence that comes from no function's code. */
const NO_WITNESS = -1;
/** The `length` of an array that runs past the end of its struct. */
export const OPEN_ENDED = 0;

export interface BitField extends BitRun {
  readonly isSigned: boolean;
}

/**
 * The accesses of one width at one offset. A part of size 0 is a *member*: its address is taken, and its
 * values are that address. The values of any other part are what is loaded from it and stored in it.
 */
export class Part {
  value = NO_NODE;
  /** Values that are not known to be of `value`'s class. */
  others: number[] | undefined = undefined;
  /** Whether its values point to different types. */
  isPolymorphic = false;
  /** The function that last added to its support. */
  witness = NO_WITNESS;
  /** How many of its accesses take it for a pointer, and how many for a number. */
  asPointer = 0;
  asNumber = 0;
  /** How much of its support indexes it. */
  indexed: number;
  /** Once arrays are found: how many elements it has, `OPEN_ENDED`, or 1 if it is no array. */
  length = 1;
  /** If it is the widest member of a union: the others, each a row of fields. */
  alternatives: readonly (readonly Part[])[] | undefined = undefined;
  /** Once bit-fields are found: those that it consists of. */
  bitFields: readonly BitField[] | undefined = undefined;

  constructor(
    readonly offset: number,
    readonly size: number,
    /** 0 unless it is indexed. */
    public stride: number,
    public traits: Trait,
    /** The number of functions that show it. */
    public support: number,
  ) {
    this.indexed = stride > 0 ? support : 0;
  }

  get end(): number {
    return this.offset + this.size;
  }

  get values(): number[] {
    return this.value === NO_NODE ? [] : [this.value, ...(this.others ?? [])];
  }

  get isFirm(): boolean {
    return (this.traits & Trait.Firm) !== 0;
  }

  /** How evenly its accesses are divided between pointers and numbers, from 0 to 1. */
  get ambivalence(): number {
    return Math.min(this.asPointer, this.asNumber) / Math.max(this.asPointer, this.asNumber, 1);
  }

  get isMostlyNumber(): boolean {
    return this.asPointer > 0 && this.asNumber > 2 * this.asPointer;
  }

  addValue(node: number): void {
    if (node === NO_NODE || node === this.value) return;
    if (this.value === NO_NODE) this.value = node;
    else if (this.others === undefined) this.others = [node];
    else this.others.push(node);
  }

  /** Takes over the evidence of a part, which must not be used afterwards. */
  absorb(other: Part): void {
    this.stride = greatestCommonDivisor(this.stride, other.stride);
    this.traits |= other.traits;
    addSupport(this, other);
    this.asPointer += other.asPointer;
    this.asNumber += other.asNumber;
    this.indexed += other.indexed;
    this.isPolymorphic ||= other.isPolymorphic;
    this.bitFields ??= other.bitFields;
    this.addValue(other.value);
    let fewer = other.others;
    if (fewer !== undefined && fewer.length > (this.others?.length ?? 0))
      [fewer, this.others] = [this.others, fewer];
    if (fewer !== undefined) for (const node of fewer) this.addValue(node);
  }

  copyTo(offset: number): Part {
    const copy = new Part(offset, this.size, this.stride, this.traits, this.support);
    copy.value = this.value;
    copy.others = this.others?.slice();
    copy.isPolymorphic = this.isPolymorphic;
    copy.asPointer = this.asPointer;
    copy.asNumber = this.asNumber;
    copy.witness = this.witness;
    copy.indexed = this.indexed;
    copy.length = this.length;
    copy.bitFields = this.bitFields;
    copy.alternatives = this.alternatives?.map((row) =>
      row.map((part) => part.copyTo(part.offset + offset - this.offset)),
    );
    return copy;
  }

  /** A copy for another shape, in which it has no support of its own. */
  inherit(offset: number, stride: number): Part {
    const copy = new Part(offset, this.size, stride, this.traits, 0);
    copy.value = this.value;
    copy.isPolymorphic = this.isPolymorphic;
    copy.asPointer = this.asPointer;
    copy.asNumber = this.asNumber;
    copy.bitFields = this.bitFields;
    return copy;
  }
}

/** A base of a C++ class. Its own fields start in the first `length` bytes. */
export interface Inherited {
  readonly node: number;
  readonly offset: number;
  readonly length: number;
  readonly isVirtual: boolean;
}

/** What sets a type apart from all others, whatever its fields: it is a certain C++ class, vtable or virtual function. */
export interface Identity {
  readonly name: string;
  readonly reason: string;
  /** By offset. */
  readonly fieldNames: Map<number, string>;
  /** Whether it is a class that none derives from, so that there may be arrays of it. */
  isLeaf?: boolean;
  /** By offset: the names of the members of an anonymous union. */
  variantNames?: Map<number, readonly string[]>;
  /** By offset. */
  bases?: readonly Inherited[];
}

export class Shape {
  /** By offset, and then by size. */
  parts: Part[] = [];
  /** For a function: its result and arguments, with positions for offsets. */
  slots: Part[] | undefined = undefined;
  /** The size in bytes, where an allocation or a declaration gives it; otherwise 0. */
  size = 0;
  /** A size that it cannot exceed, because of what lies behind it where it is a member; or 0. */
  limit = 0;
  /** No class that reaches further is joined with it, since that would only start with it. */
  room = Number.POSITIVE_INFINITY;
  /** For the element of an array, its size; otherwise 0. Offsets are then taken modulo this. */
  period = 0;
  /** The declared type, which nothing changes. */
  known: Type | undefined = undefined;
  identity: Identity | undefined = undefined;
  /** Whether it is a frame or the binary's data: a row of variables, and no type. */
  isArea = false;
  /** Whether code gets from it to the struct around it, so that it is a struct even with one field. */
  isLink = false;
  /** Whether it has been judged a struct, however much it looks like bytes. */
  isStruct = false;
  /** The number of functions that access it, and the last of them. */
  support = 0;
  witness = NO_WITNESS;
  /** A node whose type lies at its start: its base, or first member. */
  base = NO_NODE;
  /** The size of each allocation of it. */
  allocations: number[] | undefined = undefined;

  /** `wordSize` is the size of a pointer. */
  constructor(readonly wordSize: number) {}

  /** Whether it says anything that another shape could agree or conflict with. */
  get isBlank(): boolean {
    return (
      this.parts.length === 0 &&
      this.size === 0 &&
      this.slots === undefined &&
      this.known === undefined &&
      this.identity === undefined
    );
  }

  /** The end of the last field. */
  get extent(): number {
    const { parts } = this;
    let extent = 0;
    for (let index = parts.length - 1; index >= 0 && parts[index].offset + MAX_PART_SIZE > extent; index--)
      if (parts[index].size > 0) extent = Math.max(extent, parts[index].end);
    return extent;
  }

  /** As `extent`, but a member has a byte too. */
  get reach(): number {
    return Math.max(this.extent, (this.parts.at(-1)?.offset ?? -1) + 1);
  }

  /** The support of the fields from an offset on. */
  supportFrom(start: number): number {
    const { parts } = this;
    let support = 0;
    for (let index = parts.length - 1; index >= 0 && parts[index].offset >= start; index--)
      if (parts[index].size > 0) support += parts[index].support;
    return support;
  }

  /** Where an offset lies within one element. */
  fold(offset: number): number {
    const { period } = this;
    return period === 0 ? offset : ((offset % period) + period) % period;
  }

  partAt(offset: number, size: number): Part | undefined {
    return partIn(this.parts, offset, size);
  }

  /** Takes over a part, which must not be used afterwards. */
  add(part: Part): void {
    const offset = this.fold(part.offset);
    insert(this.parts, offset === part.offset ? part : part.copyTo(offset));
  }

  /** As `add`, for what an instruction shows. */
  observe(part: Part): void {
    if (part.size > 0) addSupport(this, part);
    this.add(part);
  }

  /** As `add` for each, in time that stays near-linear for the many parts of the binary's data. */
  addAll(added: readonly Part[]): void {
    const isFew = added.length < FEW_PARTS;
    const parts = isFew
      ? added
      : [...this.parts, ...added].sort((a, b) => a.offset - b.offset || a.size - b.size);
    if (!isFew) this.parts = [];
    for (const part of parts) this.add(part);
  }

  addSlot(slot: Part): void {
    this.slots ??= [];
    insert(this.slots, slot);
  }

  setPeriod(period: number): void {
    const { parts } = this;
    this.period = period;
    this.parts = [];
    for (const part of parts) this.add(part);
  }

  /** Takes over the evidence of a shape, which must not be used afterwards. A declared type gains no fields. */
  absorb(other: Shape): void {
    for (const slot of other.slots ?? []) this.addSlot(slot);
    if (other.slots !== undefined) this.slots ??= [];
    addSupport(this, other);
    if (this.known !== undefined) {
      for (const part of other.parts) {
        const isElement = part.size === 0 && this.size > 0 && part.offset % this.size === 0;
        if (isElement && part.stride % this.size === 0) {
          this.period = this.size;
          this.add(part);
        } else this.partAt(this.fold(part.offset), part.size)?.absorb(part);
      }
      return;
    }
    if (this.identity === undefined)
      this.room = other.identity ? other.room : Math.min(this.room, other.room);
    this.identity ??= other.identity;
    if (other.period > 0 && (this.period === 0 || other.period < this.period)) this.setPeriod(other.period);
    this.addAll(other.parts);
    this.size = Math.max(this.size, other.size);
    if (other.limit > 0) this.limit = Math.min(this.limit || other.limit, other.limit);
    for (const size of other.allocations ?? []) this.addAllocation(size);
    this.isLink ||= other.isLink;
  }

  addAllocation(size: number): void {
    this.allocations ??= [];
    this.allocations.push(size);
  }

  /** One element, with just the first value of each part. */
  folded(period: number): Shape {
    const element = new Shape(this.wordSize);
    element.period = period;
    element.support = this.support;
    element.room = this.room;
    element.known = this.known;
    element.identity = this.identity;
    for (const part of this.parts) {
      const copy = part.inherit(part.offset, part.stride);
      copy.support = part.support;
      element.add(copy);
    }
    return element;
  }

  copy(): Shape {
    const copy = new Shape(this.wordSize);
    copy.parts = this.parts.map(copyOf);
    copy.slots = this.slots?.map(copyOf);
    copy.size = this.size;
    copy.room = this.room;
    copy.limit = this.limit;
    copy.period = this.period;
    copy.known = this.known;
    copy.identity = this.identity;
    copy.isArea = this.isArea;
    copy.isLink = this.isLink;
    copy.support = this.support;
    copy.isStruct = this.isStruct;
    copy.base = this.base;
    copy.witness = this.witness;
    copy.allocations = this.allocations?.slice();
    return copy;
  }
}

const FEW_PARTS = 64;
/** Up to this many parts are walked rather than bisected. */
const NEAR_PARTS = 6;
/** The widest access. */
export const MAX_PART_SIZE = 16;

/** A function counts once, as long as its evidence comes in a row. */
function addSupport(sum: Part | Shape, { support, witness }: Part | Shape): void {
  if (support === 0) return;
  sum.support += witness !== NO_WITNESS && witness === sum.witness ? support - 1 : support;
  sum.witness = witness;
}

function copyOf(part: Part): Part {
  return part.copyTo(part.offset);
}

/**
 * The index of the first part that does not come before this offset and size. Whoever asks in ascending order
 * passes the last answer as `start`, since the next is usually a step or two from it.
 */
export function firstFrom(parts: readonly Part[], offset: number, size = 0, start = 0): number {
  const near = Math.min(start + NEAR_PARTS, parts.length);
  if (near < parts.length && comesBefore(parts[near], offset, size)) return bisect(parts, offset, size);
  let index = start;
  while (index < near && comesBefore(parts[index], offset, size)) index++;
  return index;
}

function bisect(parts: readonly Part[], offset: number, size: number): number {
  return partitionPoint(parts.length, (index) => comesBefore(parts[index], offset, size));
}

function comesBefore(part: Part, offset: number, size: number): boolean {
  return part.offset < offset || (part.offset === offset && part.size < size);
}

/** `index` is where it would lie, if that is known. */
export function partIn(
  parts: readonly Part[],
  offset: number,
  size: number,
  index = firstFrom(parts, offset, size),
): Part | undefined {
  if (index === parts.length) return undefined;
  return parts[index].offset === offset && parts[index].size === size ? parts[index] : undefined;
}

function insert(parts: Part[], part: Part): void {
  if (parts.length === 0 || comesBefore(parts[parts.length - 1], part.offset, part.size)) {
    parts.push(part);
    return;
  }
  const index = firstFrom(parts, part.offset, part.size);
  if (parts[index].offset === part.offset && parts[index].size === part.size) parts[index].absorb(part);
  else parts.splice(index, 0, part);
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
