// Where the values in registers come from, for the whole program: a bare form of SSA, in typed arrays.

export type ValueId = number;

/** What a register holds after a call has destroyed it. */
export const GARBAGE: ValueId = 0;
/** Any value that cannot pass to or from a call as it stands, and so needs no identity. */
export const ANONYMOUS: ValueId = 1;
/** The caller's value of a callee-saved register. */
export const SAVED: ValueId = 2;
/** What the register that counts vector arguments holds on entry. */
export const ENTRY_COUNT: ValueId = 3;
const FIRST_VALUE = 4;

/** Kinds of value, with the meaning of their two links. */
export const Kind = {
  special: 0,
  /** The argument slot, and the index of the function's contract. */
  entry: 1,
  defined: 2,
  /** The number and, if that is narrow, the value that gives the upper bytes. */
  constant: 3,
  /** The offset from the stack pointer on entry. */
  frame: 4,
  /** An integer that is one of two values. */
  copy: 5,
  /** A vector whose bytes come from the same bytes of two values. */
  lanes: 6,
  /** A vector made of the low halves of two values. */
  interleaved: 7,
  /** New low bytes on the first value. */
  merged: 8,
  /** One of two values, by the path taken. */
  join: 9,
  /** The result slot, and the index of the call site. */
  result: 10,
  /** A value that a call has left alone; the second link is the site's index times `RegisterSet.CAPACITY`, plus the register. */
  kept: 11,
  /** What was pushed, popped after a call: more likely a way to free the stack than a value. */
  popped: 12,
  /** The halves of the address from which it is loaded. */
  fetched: 13,
  /** As `lanes`, but computed by arithmetic on several. */
  packed: 14,
} as const;

const SET_HERE = new Set<number>([Kind.defined, Kind.constant, Kind.frame, Kind.copy, Kind.fetched]);

export class ValueGraph {
  count = FIRST_VALUE;
  kinds = new Uint8Array(1 << 12);
  /** The bytes that the defining instruction writes; 0 for a vector of zeros or ones. */
  sizes = new Uint8Array(1 << 12);
  /** How many low bytes are needed. */
  demands = new Float32Array(1 << 12);
  firsts = new Int32Array(1 << 12);
  seconds = new Int32Array(1 << 12);
  /** The values at call sites. */
  operands = new Int32Array(1 << 12);
  private operandCount = 0;

  add(kind: number, size: number, first: number, second: number): ValueId {
    const value = this.count++;
    if (value === this.kinds.length) {
      this.kinds = doubled(this.kinds, Uint8Array);
      this.sizes = doubled(this.sizes, Uint8Array);
      this.demands = doubled(this.demands, Float32Array);
      this.firsts = doubled(this.firsts, Int32Array);
      this.seconds = doubled(this.seconds, Int32Array);
    }
    this.kinds[value] = kind;
    this.sizes[value] = size;
    this.firsts[value] = first;
    this.seconds[value] = second;
    return value;
  }

  /** Notes a use, without following it to other values. */
  use(value: ValueId, size: number): void {
    if (this.demands[value] < size) this.demands[value] = size;
  }

  /** Whether the function itself sets a value, and no use of it is known so far. */
  isSetAndUnused(value: ValueId): boolean {
    return SET_HERE.has(this.kinds[value]) && this.demands[value] === 0;
  }

  /** The number that an instruction sets a value to, if it does. One of over 32 bits is `defined`, with both its halves. */
  numberIn(value: ValueId): number | undefined {
    const kind = this.kinds[value];
    if (kind === Kind.constant) return this.firsts[value];
    return kind === Kind.defined && this.seconds[value] !== 0 ? this.wholeOf(value) : undefined;
  }

  /** The fixed address from which a value is loaded, if it is. */
  placeOf(value: ValueId): number | undefined {
    return this.kinds[value] === Kind.fetched ? this.wholeOf(value) : undefined;
  }

  /** Adds a value whose links are the halves of a number. */
  addWide(kind: number, size: number, number: number): ValueId {
    return this.add(kind, size, number % 2 ** 32, Math.floor(number / 2 ** 32));
  }

  private wholeOf(value: ValueId): number {
    return (this.firsts[value] >>> 0) + this.seconds[value] * 2 ** 32;
  }

  /** Returns the operand's index. */
  addOperand(value: ValueId): number {
    if (this.operandCount === this.operands.length) this.operands = doubled(this.operands, Int32Array);
    this.operands[this.operandCount] = value;
    return this.operandCount++;
  }

  /** What a value may be, looking through copies and joins; undefined if there are many possibilities. */
  sources(value: ValueId): ValueId[] | undefined {
    const seen = new Set([value]);
    const sources: ValueId[] = [];
    for (const each of seen) {
      if (seen.size > MAX_SOURCES) return undefined;
      const kind = this.kinds[each];
      if (kind === Kind.join || kind === Kind.copy) seen.add(this.firsts[each]).add(this.seconds[each]);
      else if (kind === Kind.kept) seen.add(this.firsts[each]);
      else sources.push(each);
    }
    return sources;
  }
}

const MAX_SOURCES = 64;

function doubled<T extends Uint8Array | Int32Array | Float32Array>(
  array: T,
  Type: new (length: number) => T,
): T {
  const larger = new Type(2 * array.length);
  larger.set(array);
  return larger;
}
