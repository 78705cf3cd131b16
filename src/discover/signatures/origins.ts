// Summarises where each value can come from, which is the evidence on arguments and results that no
// instruction reads: a value that is set and then never used was set for a call, or for the caller.
import type { CallGraph } from "./call-graph.ts";
import type { Contract, ScannedCode } from "./contract.ts";
import { ANONYMOUS, ENTRY_COUNT, GARBAGE, Kind, SAVED, type ValueId } from "./value-graph.ts";
import { findWipedValues } from "./wipes.ts";

// Each bit says what the value is on at least one path.
/** Nothing that the program could use. */
export const EMPTY = 1;
/** What the register held on entry. */
export const INHERITED = 2;
export const SET = 4;
/** Set by this function, which has no other use for it. */
export const FRESH = 8;
/** A result that the callee means to return, and that has no other use. */
export const FRESH_RESULT = 16;
/** Not only `EMPTY` as far as is known, but certainly so. */
export const VOID = 32;
/** A zero that hardened code leaves behind, which says nothing of what it returns. */
export const WIPED = 64;

/** Kinds whose size is only what is known to be needed of them. */
const HANDED_ON = new Set<number>([Kind.entry, Kind.result, Kind.lanes, Kind.join, Kind.kept]);

export class ValueOrigins {
  readonly flags: Uint8Array;
  /** The number of bytes that hold something. */
  readonly sizes: Uint8Array;

  private readonly wiped: ReadonlySet<ValueId>;
  private refreshedAt = -1;

  constructor(private readonly program: CallGraph) {
    this.wiped = findWipedValues(program);
    this.flags = new Uint8Array(program.graph.count);
    this.sizes = new Uint8Array(program.graph.count);
    this.flags[GARBAGE] = this.flags[SAVED] = this.flags[ENTRY_COUNT] = EMPTY | VOID;
    this.flags[ANONYMOUS] = SET;
    this.sizes[ANONYMOUS] = program.wordSize;
  }

  /** Updates all functions, unless the count of `changes` to the demands is what it was the last time. */
  refresh(changes: number): void {
    if (this.refreshedAt === changes) return;
    this.refreshedAt = changes;
    for (const { code } of this.program.functions) if (code !== undefined) this.update(code);
  }

  /** Brings one function's values up to date with the demands, and with what its callees return. */
  update({ firstValue, endValue }: ScannedCode): void {
    const { flags, sizes } = this;
    const { kinds, firsts, seconds } = this.program.graph;
    flags.fill(0, firstValue, endValue);
    sizes.fill(0, firstValue, endValue);
    let hasLoops = false;
    for (let value = firstValue; value < endValue; value++) {
      this.classify(value);
      hasLoops ||= kinds[value] === Kind.join && seconds[value] > value;
    }
    for (let isChanging = hasLoops; isChanging; ) {
      isChanging = false;
      for (let value = firstValue; value < endValue; value++) {
        const kind = kinds[value];
        if (kind !== Kind.join && kind !== Kind.kept) continue;
        const before = flags[value] * 256 + sizes[value];
        if (kind === Kind.join) this.join(value, firsts[value], seconds[value]);
        else this.classify(value);
        isChanging ||= before !== flags[value] * 256 + sizes[value];
      }
    }
  }

  private join(value: ValueId, first: ValueId, second: ValueId): void {
    this.flags[value] = this.flags[first] | this.flags[second];
    this.sizes[value] = Math.max(this.sizes[first], this.sizes[second]);
  }

  private classify(value: ValueId): void {
    const { flags, sizes } = this;
    const { graph, sites } = this.program;
    const first = graph.firsts[value];
    const second = graph.seconds[value];
    const demand = graph.demands[value];
    flags[value] = demand === 0 ? SET | FRESH : SET;
    sizes[value] = graph.sizes[value];
    if (this.wiped.size > 0 && this.wiped.has(value)) {
      flags[value] = WIPED;
      sizes[value] = 0;
      return;
    }
    switch (graph.kinds[value]) {
      case Kind.entry:
        flags[value] = INHERITED;
        sizes[value] = demand;
        break;
      case Kind.join:
        this.join(value, first, second);
        break;
      case Kind.kept:
        flags[value] = flags[first] & ~(FRESH | FRESH_RESULT);
        sizes[value] = sizes[first];
        break;
      case Kind.popped:
        flags[value] = demand === 0 ? EMPTY | VOID : SET;
        sizes[value] = demand;
        break;
      case Kind.lanes: {
        const size = Math.min(sizes[first] || sizes[second], sizes[second] || sizes[first]);
        // What is only ever copied or masked shows no size. A word holds any scalar.
        sizes[value] = size === 1 ? this.program.wordSize : size;
        break;
      }
      case Kind.packed: {
        const made = (source: ValueId) =>
          (HANDED_ON.has(graph.kinds[source]) ? 0 : sizes[source]) || graph.sizes[value];
        sizes[value] = Math.min(graph.sizes[value], Math.max(made(first), made(second)));
        break;
      }
      case Kind.interleaved:
        sizes[value] = Math.min(16, 2 * Math.max(4, sizes[first], sizes[second]));
        break;
      case Kind.constant:
      case Kind.merged: {
        // New low bytes on a value that nothing else uses complete that value.
        const upper = graph.kinds[value] === Kind.merged ? first : second;
        if (flags[upper] & FRESH && !(flags[upper] & EMPTY))
          sizes[value] = Math.max(sizes[value], sizes[upper]);
        break;
      }
      case Kind.result:
        this.classifyResult(value, sites[second].callee, first, demand);
        break;
    }
  }

  private classifyResult(value: ValueId, callee: Contract, slot: number, demand: number): void {
    const bit = 1 << slot;
    // A need that reached a second register by way of other values is too weak to be handed on.
    const isNeeded = callee.results[slot] > 0 && (slot === 0 || slot === callee.slots.firstVectorResult);
    const isIntended = (callee.intended | callee.readResults) & bit || isNeeded;
    if (isIntended) this.flags[value] = demand > 0 ? SET : SET | FRESH_RESULT;
    else if (callee.offered & bit) this.flags[value] = SET;
    else this.flags[value] = callee.capable & bit ? EMPTY : EMPTY | VOID;
    this.sizes[value] = Math.max(callee.offeredSizes[slot], callee.results[slot]);
  }
}
