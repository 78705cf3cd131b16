// What is known of the memory behind one class of nodes.
import type { Type } from "../../../generated/typescript/model.ts";
import { partitionPoint } from "../../support/search.ts";
import { NO_NODE } from "../summary/summary.ts";
import { greatestCommonDivisor, Trait } from "../traits.ts";

/** The `prefix` of a place that holds pointers to one type only. */
export const UNIFORM = -1;
/** The `length` of an array that runs past the end of its struct. */
export const OPEN_ENDED = 0;

/**
 * The accesses of one width at one offset. A part of size 0 is a *member*: its address is taken, and its
 * values are that address. The values of any other part are what is loaded from it and stored in it.
 */
export class Part {
  value = NO_NODE;
  /** Values that are not known to be of `value`'s class. */
  others: number[] | undefined = undefined;
  /** Where its values point to different types: how many leading bytes those have in common. */
  prefix = UNIFORM;
  /** Once arrays are found: how many elements it has, `OPEN_ENDED`, or 1 if it is no array. */
  length = 1;
  /** If it is the widest member of a union: the others, each a row of fields. */
  alternatives: readonly (readonly Part[])[] | undefined = undefined;

  constructor(
    readonly offset: number,
    readonly size: number,
    /** 0 unless it is indexed. */
    public stride: number,
    public traits: Trait,
    /** The number of accesses. */
    public count: number,
  ) {}

  get end(): number {
    return this.offset + this.size;
  }

  get isFirm(): boolean {
    return (this.traits & Trait.Firm) !== 0;
  }

  addValue(node: number): void {
    if (node === NO_NODE || node === this.value) return;
    if (this.value === NO_NODE) this.value = node;
    else if (this.others === undefined) this.others = [node];
    else this.others.push(node);
  }

  /** Removes its values, and gives them. */
  takeValues(): number[] {
    const values = this.others ?? [];
    if (this.value !== NO_NODE) values.push(this.value);
    this.value = NO_NODE;
    this.others = undefined;
    return values;
  }

  /** Takes over the evidence of a part, which must not be used afterwards. */
  absorb(other: Part): void {
    this.stride = greatestCommonDivisor(this.stride, other.stride);
    this.traits |= other.traits;
    this.count += other.count;
    if (other.prefix !== UNIFORM)
      this.prefix = this.prefix === UNIFORM ? other.prefix : Math.min(this.prefix, other.prefix);
    this.addValue(other.value);
    let fewer = other.others;
    if (fewer !== undefined && fewer.length > (this.others?.length ?? 0))
      [fewer, this.others] = [this.others, fewer];
    if (fewer !== undefined) for (const node of fewer) this.addValue(node);
  }

  copyTo(offset: number): Part {
    const copy = new Part(offset, this.size, this.stride, this.traits, this.count);
    copy.value = this.value;
    copy.others = this.others?.slice();
    copy.prefix = this.prefix;
    copy.length = this.length;
    copy.alternatives = this.alternatives?.map((row) =>
      row.map((part) => part.copyTo(part.offset + offset - this.offset)),
    );
    return copy;
  }

  /** A copy for another shape, which has it on hearsay. */
  inherit(offset: number, stride: number): Part {
    const copy = new Part(offset, this.size, stride, this.traits, 1);
    copy.value = this.value;
    copy.prefix = this.prefix;
    return copy;
  }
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
  /** For the element of an array, its size; otherwise 0. Offsets are then taken modulo this. */
  period = 0;
  /** The declared type, which nothing changes. */
  known: Type | undefined = undefined;
  /** Whether it is a frame or the binary's data: a row of variables, and no type. */
  isArea = false;
  /** Whether code gets from it to the struct around it, so that it is a struct even with one field. */
  isLink = false;

  /** `wordSize` is the size of a pointer. */
  constructor(readonly wordSize: number) {}

  /** Whether it says anything that another shape could agree or conflict with. */
  get isBlank(): boolean {
    return this.parts.length === 0 && this.size === 0 && this.slots === undefined && this.known === undefined;
  }

  /** The end of the last field. */
  get extent(): number {
    const { parts } = this;
    let extent = 0;
    for (let index = parts.length - 1; index >= 0 && parts[index].offset + MAX_PART_SIZE > extent; index--)
      if (parts[index].size > 0) extent = Math.max(extent, parts[index].end);
    return extent;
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

  copy(): Shape {
    const copy = new Shape(this.wordSize);
    copy.parts = this.parts.map(copyOf);
    copy.slots = this.slots?.map(copyOf);
    copy.size = this.size;
    copy.limit = this.limit;
    copy.period = this.period;
    copy.known = this.known;
    copy.isArea = this.isArea;
    copy.isLink = this.isLink;
    return copy;
  }
}

const FEW_PARTS = 64;
/** Up to this many parts are walked rather than bisected. */
const NEAR_PARTS = 6;
/** The widest access. */
export const MAX_PART_SIZE = 16;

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
