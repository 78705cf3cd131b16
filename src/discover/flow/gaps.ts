// Looks for functions in the code that nothing else accounts for.
import type { Address } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import type { CodeMap } from "./code-map.ts";
import { Coverage } from "./coverage.ts";
import { startsAfresh } from "./fresh-start.ts";
import { type Dispatch, Routine, type TracedBody } from "./routine.ts";
import { trace } from "./tracer.ts";

/** A gap in which this many candidates in a row fail is taken for data. */
const MAX_FAILURES = 16;
const MAX_CASES = 1024;

/** Where to look, surest first: at addresses that are taken, at the start of each gap, and further in. */
export const BOLDNESS = ["taken", "first", "further"] as const;
type Boldness = (typeof BOLDNESS)[number];

export class GapSearch {
  private readonly rejected = new Set<Address>();
  /** The function that was found last, which the sorted entries may still lack. */
  private latest: { readonly entry: Address; readonly body: TracedBody } | undefined;

  constructor(private readonly code: CodeMap) {}

  /** Adds the functions found. `taken` holds the addresses in code that are referred to, sorted. */
  run(taken: Float64Array, boldness: Boldness): void {
    const { code } = this;
    // Without section headers, executable memory may well hold data. But a raw image has nothing else to go by.
    if (boldness !== "taken" && code.image.sections.length === 0 && code.image.format !== "Raw") return;
    // There, a candidate may have failed only because its callees were not yet known.
    if (boldness === "further" && code.image.format === "Raw") this.rejected.clear();
    for (const region of code.regions) {
      const coverage = new Coverage(region);
      for (const { start, end } of code.extents) coverage.mark(start, end);
      for (const { body } of code.routines.values()) {
        if (body?.leavesExtents) coverage.markBody(body);
        for (const dispatch of body?.dispatches ?? []) this.markTable(coverage, dispatch);
      }
      if (boldness === "taken") {
        for (const address of taken)
          if (address >= region.start && address < region.end && !this.isLostCase(address))
            this.attempt(coverage, address, true);
        continue;
      }
      for (let start = coverage.find(region.start, false); start < region.end; ) {
        const end = coverage.find(start, true);
        this.searchGap(coverage, start, end, boldness === "first" ? 1 : MAX_FAILURES);
        start = coverage.find(end, false);
      }
    }
  }

  /** MSVC puts a jump table after its function, and after that a table of bytes that picks an entry for each case. */
  private markTable(coverage: Coverage, { table, targets }: Dispatch): void {
    if (table === undefined || !this.code.isCode(table.start)) return;
    const end = table.start + table.entrySize * targets.length;
    const picks = this.code.image.bytesAt(end, MAX_CASES).findIndex((byte) => byte >= targets.length);
    coverage.mark(table.start, end + Math.max(0, picks));
  }

  private searchGap(coverage: Coverage, start: Address, end: Address, maxFailures: number): void {
    for (let next = start, failures = 0; failures < maxFailures; ) {
      const candidate = this.code.skipPadding(next, end);
      if (candidate >= end) return;
      const isCase = this.isLostCase(candidate);
      if (!isCase) this.attempt(coverage, candidate, false);
      const isCovered = coverage.has(candidate);
      next = isCovered ? coverage.find(candidate, false) : this.endOfRun(candidate, end);
      failures = isCovered || isCase ? 0 : failures + 1;
    }
  }

  /**
   * A raw image may lack the table of a jump, and then nothing leads to its cases. So what follows such a function is
   * its own, until some code is aligned as that function is and keeps the stack as only a function does. The cases
   * of a `switch` that has no frame look like leaf functions, so there it must make a frame.
   */
  private isLostCase(candidate: Address): boolean {
    const { code } = this;
    if (code.image.format !== "Raw") return false;
    const known = code.routines.get(code.entries[lastIndexAtMost(code.entries, candidate)]);
    const { entry = 0, body } =
      this.latest &&
      this.latest.entry < candidate &&
      this.latest.entry > (known?.entry ?? Number.NEGATIVE_INFINITY)
        ? this.latest
        : (known ?? {});
    const hasOpenJump = body?.calls.some(
      ({ callee, address }) => callee === undefined && code.decode(address)?.flow === "indirect-jump",
    );
    const unit = entry % code.architecture.functionAlignment === 0 ? code.architecture.functionAlignment : 1;
    return (
      hasOpenJump === true &&
      !(candidate % unit === 0 && startsAfresh(code, candidate, body?.lacksFramelessTable))
    );
  }

  /** The address after the first instruction that does not fall through. */
  private endOfRun(start: Address, limit: Address): Address {
    for (let address = start; address < limit; ) {
      const instruction = this.code.decode(address);
      if (instruction === undefined) break;
      const { flow, next } = instruction;
      if (flow !== "next" && flow !== "branch" && flow !== "call" && flow !== "indirect-call") return next;
      address = next;
    }
    return limit;
  }

  /** A function is sound code with a balanced stack, and does not run into another. */
  private attempt(coverage: Coverage, entry: Address, isTaken: boolean): void {
    const { code } = this;
    if (coverage.has(entry) || this.rejected.has(entry)) return;
    if (code.unmarkedStubAt(entry, isTaken)) {
      coverage.mark(entry, code.architecture.stubAt(entry)?.end ?? entry);
      return;
    }
    const known = code.untraced.length;
    const body = trace(code, new Routine(entry));
    const ownEnd = coverage.find(entry, true);
    const intrudes = (start: Address, block: number) =>
      start >= entry && start <= ownEnd && body.ends[block] > ownEnd;
    const callsNowhere = code.untraced.slice(known).some((callee) => code.extentAt(callee.entry));
    const onlyTraps = body.starts.length === 1 && body.calls.length === 0 && body.returnBlocks.length === 0;
    const isBad =
      (body.isImplausible && !this.isStartUp(entry, body)) ||
      callsNowhere ||
      onlyTraps ||
      body.starts.some(intrudes);
    const isVouchedFor = isTaken && (code.image.isPositionIndependent || this.followsBreak(coverage, entry));
    if (isBad || (isTaken ? !isVouchedFor : this.rejoins(coverage, entry, body))) {
      for (const callee of code.untraced.splice(known)) code.routines.delete(callee.entry);
      if (isBad || !isTaken) this.rejected.add(entry);
    } else {
      code.add(entry);
      coverage.markBody(body);
      this.latest = { entry, body };
    }
  }

  /** Where a program starts, it takes its arguments off the stack, makes one call, and traps if that returns. */
  private isStartUp(entry: Address, { calls, ends }: TracedBody): boolean {
    const { code } = this;
    if (code.image.format !== "Raw" || entry % code.architecture.functionAlignment !== 0) return false;
    const following = calls.length === 1 ? code.decode(calls[0].following) : undefined;
    return following?.flow === "trap" && following.next === ends.at(-1);
  }

  /** In code at a fixed address any number may look like a pointer, so it must lie where a function could. */
  private followsBreak(coverage: Coverage, entry: Address): boolean {
    const { code } = this;
    if (code.skipPadding(entry, entry + 1) !== entry) return false;
    return entry % code.architecture.functionAlignment === 0 || coverage.has(entry - 1);
  }

  /** Whether it jumps into known code other than as a tail call would: dead code and landing pads do. */
  private rejoins(coverage: Coverage, entry: Address, body: TracedBody): boolean {
    const { starts, firstEdge, edges, framelessJumps } = body;
    const { functionAlignment } = this.code.architecture;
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
