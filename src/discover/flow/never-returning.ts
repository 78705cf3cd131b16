// Which functions never return: those for which no path to a return can be shown, given the same of
// their callees. Working up from "none returns" gets recursion right.
import type { CodeMap } from "./code-map.ts";
import type { Routine, TracedBody, TracedCall } from "./routine.ts";

/** The search of one function. It waits at calls to functions that are not yet known to return. */
class Search {
  readonly isReached: Uint8Array;
  /** For each block, the index of its first call that has not been passed. */
  readonly nextCall: Int32Array;

  constructor(
    readonly routine: Routine,
    readonly body: TracedBody,
  ) {
    this.isReached = new Uint8Array(body.starts.length);
    this.nextCall = new Int32Array(body.starts.length).fill(body.calls.length);
    for (let index = body.calls.length - 1; index >= 0; index--)
      this.nextCall[body.calls[index].block] = index;
  }
}

/** A block to go on from or, if negative, the function's return. */
interface Resumption {
  readonly search: Search;
  readonly block: number;
}

/** Sets `neverReturns` where it is newly proven, and gives those functions. `settled` are left as they are. */
export function markNeverReturning(code: CodeMap, settled: ReadonlySet<Routine>): Routine[] {
  const unproven = new Map<Routine, Resumption[]>();
  const work: Resumption[] = [];
  const reach = (search: Search, block: number) => {
    if (block < 0 || search.isReached[block]) return;
    search.isReached[block] = 1;
    work.push({ search, block });
  };
  for (const routine of code.routines.values()) {
    const { body } = routine;
    if (body === undefined || routine.neverReturns || body.failure || settled.has(routine)) continue;
    const search = new Search(routine, body);
    unproven.set(routine, []);
    reach(search, body.entryBlock);
    for (const { handler } of body.guardedRanges) reach(search, body.blockAt(handler));
    // A table's entry may be a tail call, which has no instruction of its own.
    const leaves = (target: number) => !body.covers(target) && code.routineAt(target)?.neverReturns === false;
    if (body.dispatches.some(({ targets }) => targets.some(leaves))) work.push({ search, block: -1 });
  }

  /** Passes the calls of a block, as far as they are known to return. */
  function advance(search: Search, block: number): "returns" | "passes" | "stops" {
    const { calls, returnBlocks } = search.body;
    for (let index = search.nextCall[block]; index < calls.length && calls[index].block === block; index++) {
      const call: TracedCall = calls[index];
      const waiting = call.callee && unproven.get(call.callee);
      if (waiting === undefined && call.continues && !call.callee?.neverReturns) {
        if (call.isTail) return "returns";
        continue;
      }
      search.nextCall[block] = index;
      waiting?.push({ search, block: call.isTail ? -1 : block });
      if (!call.isConditional) return "stops";
    }
    return returnBlocks.includes(block) ? "returns" : "passes";
  }

  for (let next = work.pop(); next !== undefined; next = work.pop()) {
    const { search, block } = next;
    const waiting = unproven.get(search.routine);
    if (waiting === undefined) continue;
    const outcome = block < 0 ? "returns" : advance(search, block);
    if (outcome === "returns") {
      unproven.delete(search.routine);
      for (const resumption of waiting) work.push(resumption);
    } else if (outcome === "passes") {
      const { firstEdge, edges } = search.body;
      for (let edge = firstEdge[block]; edge < firstEdge[block + 1]; edge++) reach(search, edges[edge]);
    }
  }
  for (const routine of unproven.keys()) {
    routine.neverReturns = true;
    routine.isProvenNeverReturning = true;
  }
  return [...unproven.keys()];
}

/**
 * Does the same for unknown imports, going by how the compiler treated them: some call cannot continue, and
 * none is followed by code that only it leads to.
 */
export function markNeverReturningImports(code: CodeMap): Routine[] {
  const suspected = new Set<Routine>();
  const returning = new Set<Routine>();
  for (const { body } of code.routines.values()) {
    if (body === undefined) continue;
    for (const { callee, continues, isTail, following, block } of body.calls) {
      if (callee?.importName === undefined || callee.isDeclared || callee.neverReturns) continue;
      if (!continues) suspected.add(callee);
      else if (isTail || following < body.ends[block]) returning.add(callee);
    }
  }
  const marked = [...suspected].filter((routine) => !returning.has(routine));
  for (const routine of marked) routine.neverReturns = true;
  return marked;
}
