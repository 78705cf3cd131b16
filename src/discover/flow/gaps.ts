// Looks for functions in the code that nothing else accounts for.
import type { AddressRange } from "../../elf/elf-file.ts";
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { type Body, lastIndexAtMost, Routine } from "./routine.ts";
import { trace } from "./tracer.ts";

/** A gap in which this many candidates in a row fail is taken for data. */
const MAX_FAILURES = 16;

/** One flag for each byte of a region. */
class Coverage {
  private readonly flags: Uint8Array;

  constructor(readonly region: AddressRange) {
    this.flags = new Uint8Array(region.end - region.start);
  }

  mark(start: Address, end: Address): void {
    if (start < this.region.end && end > this.region.start)
      this.flags.fill(1, Math.max(0, start - this.region.start), end - this.region.start);
  }

  markBody({ starts, ends, deadCode }: Body): void {
    for (const { start, end } of deadCode) this.mark(start, end);
    for (let block = 0; block < starts.length; block++) this.mark(starts[block], ends[block]);
  }

  has(address: Address): boolean {
    return this.flags[address - this.region.start] === 1;
  }

  /** The first address from `address` on that is, or is not, covered. */
  find(address: Address, isCovered: boolean): Address {
    const index = this.flags.indexOf(isCovered ? 1 : 0, address - this.region.start);
    return index < 0 ? this.region.end : this.region.start + index;
  }
}

export class GapSearch {
  private readonly rejected = new Set<Address>();

  constructor(private readonly code: CodeMap) {}

  /** Adds the functions found. `taken` holds the addresses in code that are referred to, sorted. */
  run(taken: Float64Array): void {
    const { code } = this;
    for (const region of code.regions) {
      const coverage = new Coverage(region);
      for (const { start, end } of code.extents) coverage.mark(start, end);
      for (const { body } of code.routines.values()) if (body !== undefined) coverage.markBody(body);
      for (let start = coverage.find(region.start, false); start < region.end; ) {
        const end = coverage.find(start, true);
        this.searchGap(coverage, start, end, taken);
        start = coverage.find(end, false);
      }
    }
  }

  private searchGap(coverage: Coverage, start: Address, end: Address, taken: Float64Array): void {
    const { code } = this;
    const { functionAlignment } = code.target;
    for (let next = start, failures = 0; next < end; ) {
      const nextTaken = taken[lastIndexAtMost(taken, next - 1) + 1] ?? end;
      // Without section headers, executable memory may well hold data: only what is referred to is tried.
      const isBlind = failures < MAX_FAILURES && code.elf.sections.length > 0;
      const candidate = isBlind ? Math.min(code.skipPadding(next, end), nextTaken) : nextTaken;
      if (candidate >= end) return;
      const body = coverage.has(candidate) ? undefined : this.attempt(coverage, candidate);
      if (body !== undefined) coverage.markBody(body);
      if (coverage.has(candidate)) {
        next = coverage.find(candidate, false);
        failures = 0;
      } else {
        const aligned = (Math.floor(candidate / functionAlignment) + 1) * functionAlignment;
        next = Math.min(
          this.endOfRun(candidate, end),
          nextTaken > candidate ? nextTaken : end,
          failures > 0 ? aligned : end,
        );
        failures++;
      }
    }
  }

  /** The address after the first instruction that does not fall through. */
  private endOfRun(start: Address, limit: Address): Address {
    for (let address = start; address < limit; ) {
      const instruction = this.code.target.decode(address);
      if (instruction === undefined) break;
      const { flow, next } = instruction;
      if (flow !== "next" && flow !== "branch" && flow !== "call" && flow !== "indirect-call") return next;
      address = next;
    }
    return limit;
  }

  /** A function is sound code with a balanced stack, and does not run into another. */
  private attempt(coverage: Coverage, entry: Address): Body | undefined {
    const { code } = this;
    if (this.rejected.has(entry) || code.unmarkedStubAt(entry)) return undefined;
    const known = code.untraced.length;
    const body = trace(code, new Routine(entry));
    const ownEnd = coverage.find(entry, true);
    const intrudes = (start: Address, block: number) =>
      start >= entry && start <= ownEnd && body.ends[block] > ownEnd;
    const callsNowhere = code.untraced.slice(known).some((callee) => code.extentAt(callee.entry));
    const onlyTraps = body.starts.length === 1 && body.calls.length === 0 && body.returnBlocks.length === 0;
    const isBad = body.isImplausible || callsNowhere || onlyTraps || body.starts.some(intrudes);
    if (isBad || this.rejoins(coverage, entry, body)) {
      for (const callee of code.untraced.splice(known)) code.routines.delete(callee.entry);
      this.rejected.add(entry);
      return undefined;
    }
    code.add(entry);
    return body;
  }

  /** Whether it jumps into known code other than as a tail call would: dead code and landing pads do. */
  private rejoins(coverage: Coverage, entry: Address, body: Body): boolean {
    const { starts, firstEdge, edges, framelessJumps } = body;
    const { functionAlignment } = this.code.target;
    const ownEnd = coverage.find(entry, true);
    for (let block = body.entryBlock; block < starts.length && starts[block] < ownEnd; block++) {
      for (let edge = firstEdge[block]; edge < firstEdge[block + 1]; edge++) {
        const destination = starts[edges[edge]];
        const mayBeCall = destination % functionAlignment === 0 && framelessJumps.includes(destination);
        if (coverage.has(destination) && !mayBeCall) return true;
      }
    }
    return false;
  }
}
