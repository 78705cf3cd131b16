// Finds all functions and their code. Each fact can change others: a new entry turns jumps into tail
// calls, and a function that never returns cuts its callers short. So those affected are traced again,
// until nothing changes.
import type { Address } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import { disguisedParts, hiddenCallees, partsAfterNops } from "./boundaries.ts";
import type { CodeMap } from "./code-map.ts";
import { BOLDNESS, GapSearch } from "./gaps.ts";
import { markNeverReturning, markNeverReturningImports } from "./never-returning.ts";
import type { Routine, TracedBody } from "./routine.ts";
import { trace } from "./tracer.ts";

/** Real programs settle in about ten rounds. */
const MAX_ROUNDS = 60;

export class FunctionFinder {
  /** Functions of which the user says whether they return. */
  readonly settled = new Set<Routine>();
  private readonly gaps: GapSearch;
  /** The addresses in code that data or other code takes. */
  private readonly taken: Set<Address>;

  constructor(readonly code: CodeMap) {
    this.gaps = new GapSearch(code);
    this.taken = new Set(code.pointees);
  }

  /** Finds what can be found, starting from the functions that `code` has. */
  search(): void {
    const { code } = this;
    code.sortEntries();
    this.settle();
    for (let round = 0, level = 0; round < MAX_ROUNDS && level < BOLDNESS.length; round++) {
      this.gaps.run(Float64Array.from(this.taken).sort(), BOLDNESS[level]);
      if (code.untraced.length === 0) level++;
      else {
        this.settle();
        level = 0;
      }
    }
    const parts = [...disguisedParts(code), ...partsAfterNops(code)];
    for (const { entry } of parts) {
      code.remove(entry);
      const extent = code.extentAt(entry);
      if (extent !== undefined) extent.isPart = true;
    }
    this.settle(parts);
  }

  /** Traces the new functions, and again the callers of `changed` ones, with all that follows from it. */
  settle(changed: readonly Routine[] = []): void {
    const { code } = this;
    let stale = this.callersOf(changed);
    for (let round = 0; stale.size + code.untraced.length > 0; round++) {
      const added: Address[] = [];
      for (const routine of stale) this.retrace(routine);
      for (let routine = code.untraced.pop(); routine !== undefined; routine = code.untraced.pop()) {
        if (code.entries[lastIndexAtMost(code.entries, routine.entry)] !== routine.entry)
          added.push(routine.entry);
        this.retrace(routine);
      }
      code.sortEntries();
      if (round >= MAX_ROUNDS) break;
      for (const routine of [...code.routines.values()])
        if (routine.body !== undefined)
          for (const entry of hiddenCallees(code, routine, routine.body, this.taken)) code.add(entry);
      stale = this.overlapping(Float64Array.from(added).sort());
      if (stale.size + code.untraced.length === 0)
        stale = this.callersOf([
          ...markNeverReturningImports(code),
          ...markNeverReturning(code, this.settled),
        ]);
    }
    for (const address of this.taken) {
      const routine = code.routines.get(address);
      if (routine === undefined) continue;
      routine.escapes = true;
      routine.isTaken = true;
    }
  }

  private retrace(routine: Routine): void {
    const { code } = this;
    const body = trace(code, routine);
    routine.body = body;
    const { references, referenceSizes } = body;
    for (let index = 0; index < references.length; index++)
      if (referenceSizes[index] === 0 && code.isCode(references[index])) this.taken.add(references[index]);
  }

  private callersOf(callees: readonly Routine[]): Set<Routine> {
    const callers = new Set<Routine>();
    if (callees.length === 0) return callers;
    const changed = new Set<Routine | undefined>(callees);
    const entries = new Set(callees.map(({ entry }) => entry));
    for (const routine of this.code.routines.values()) {
      const { body } = routine;
      const calls = body?.calls.some(({ callee }) => changed.has(callee));
      if (calls || body?.dispatches.some(({ targets }) => targets.some((target) => entries.has(target))))
        callers.add(routine);
    }
    return callers;
  }

  /** The functions whose code, as traced, holds one of some new entries. */
  private overlapping(entries: Float64Array): Set<Routine> {
    const found = new Set<Routine>();
    if (entries.length === 0) return found;
    const holds = (start: Address, end: Address, own: Address) => {
      let index = lastIndexAtMost(entries, end - 1);
      if (entries[index] === own) index--;
      return index >= 0 && entries[index] >= start;
    };
    const holdsEntry = ({ starts, ends, deadCode }: TracedBody, own: Address) =>
      starts.some((start, block) => holds(start, ends[block], own)) ||
      deadCode.some(({ start, end }) => holds(start, end, own));
    for (const routine of this.code.routines.values())
      if (routine.body !== undefined && holdsEntry(routine.body, routine.entry)) found.add(routine);
    return found;
  }
}
