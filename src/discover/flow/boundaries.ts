// Corrects the division of code into functions: a jump may be a tail call to a function that nothing
// else reveals, and what looks like a function may be a part split off from another.
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import type { Routine, TracedBody } from "./routine.ts";

/** The destinations of a function's jumps that are better read as functions. Only where extents are silent. */
export function hiddenCallees(
  code: CodeMap,
  { entry }: Routine,
  body: TracedBody,
  taken: ReadonlySet<Address>,
): Address[] {
  const { framelessJumps } = body;
  if (framelessJumps.length === 0) return [];
  const limit = code.limitAfter(entry);
  const callees: Address[] = [];
  let cuts: Set<Address> | undefined;
  for (let index = 0; index < framelessJumps.length; index += 2) {
    const [source, destination] = [framelessJumps[index], framelessJumps[index + 1]];
    if (source < entry || source >= limit || destination === entry || code.extentAt(destination)) continue;
    if (destination > entry && destination < limit) {
      cuts ??= cleanCuts(body);
      const isLabel = body.dispatches.some(({ targets }) => targets.includes(destination));
      if (
        !cuts.has(destination) &&
        (isLabel || !(taken.has(destination) || looksLikeEntry(code, destination)))
      )
        continue;
    }
    callees.push(destination);
  }
  return callees;
}

function looksLikeEntry(code: CodeMap, address: Address): boolean {
  const { architecture } = code;
  const first = code.decode(address);
  return (
    address % architecture.functionAlignment === 0 &&
    first !== undefined &&
    architecture.meaningOf(first).growth(first) > 0
  );
}

/** The blocks at which the code falls in two, joined by nothing but frameless jumps to that very block. */
function cleanCuts(body: TracedBody): Set<Address> {
  const { starts, firstEdge, edges, framelessJumps } = body;
  const jumpBlocks = new Set<number>();
  for (let index = 0; index < framelessJumps.length; index += 2)
    jumpBlocks.add(body.blockBefore(framelessJumps[index]));
  // Summed from the left, these count the edges that cross the start of each block.
  const changes = new Int32Array(starts.length + 1);
  for (let block = 0; block < starts.length; block++) {
    for (let edge = firstEdge[block]; edge < firstEdge[block + 1]; edge++) {
      const successor = edges[edge];
      const isForward = successor > block;
      changes[(isForward ? block : successor) + 1]++;
      changes[isForward ? successor + (jumpBlocks.has(block) ? 0 : 1) : block + 1]--;
    }
  }
  const cuts = new Set<Address>();
  for (let block = 0, crossing = 0; block < starts.length; block++) {
    crossing += changes[block];
    if (crossing === 0) cuts.add(starts[block]);
  }
  return cuts;
}

/**
 * The cold parts of functions without a frame, which the unwind table shows as functions. One function
 * alone jumps to such a part, from further on; it does so conditionally, or the part jumps back.
 */
export function disguisedParts(code: CodeMap): Routine[] {
  const owners = new Map<Routine, { owner: Routine; isConditional: boolean } | undefined>();
  const note = (callee: Routine | undefined, owner: Routine, isJump: boolean, isConditional: boolean) => {
    if (callee?.body === undefined || callee.isDeclared || callee.escapes) return;
    const known = owners.get(callee);
    const isSole = isJump && callee.entry < owner.entry && (!owners.has(callee) || known?.owner === owner);
    owners.set(
      callee,
      isSole ? { owner, isConditional: isConditional || known?.isConditional === true } : undefined,
    );
  };
  for (const routine of code.routines.values()) {
    for (const call of routine.body?.calls ?? []) note(call.callee, routine, call.isTail, call.isConditional);
    for (const { targets } of routine.body?.dispatches ?? [])
      for (const target of targets) note(code.routines.get(target), routine, true, true);
  }
  const parts: Routine[] = [];
  for (const [part, use] of owners) {
    if (use === undefined) continue;
    const ownerExtent = code.extentAt(use.owner.entry);
    const jumpsBack =
      ownerExtent && part.body?.starts.some((start) => start > ownerExtent.start && start < ownerExtent.end);
    if (use.isConditional || jumpsBack) parts.push(part);
  }
  return parts;
}

/**
 * On AArch64, gcc 12 starts a function's unwind entry after the nops of its patchable entry. What follows them looks
 * like a function, which nothing reaches but a function that does nothing before it falls into it.
 */
export function partsAfterNops(code: CodeMap): Routine[] {
  const parts = new Set<Routine>();
  for (const { entry, body } of code.routines.values()) {
    const callee = body?.calls.length === 1 && body.calls[0].isTail ? body.calls[0].callee : undefined;
    if (!callee?.body || callee.isDeclared || callee.escapes || code.extentAt(entry) || callee.entry <= entry)
      continue;
    // The first instruction may be a landing pad for indirect calls.
    const [first, call] = [code.decode(entry), code.decode(body?.calls[0].address ?? entry)];
    const isNops = first?.flow === "next" && call && code.architecture.isPadding(call);
    if (isNops && code.skipPadding(first.next, callee.entry) === callee.entry) parts.add(callee);
  }
  for (const { entry, body } of parts.size > 0 ? code.routines.values() : [])
    for (const { callee, address } of body?.calls ?? [])
      if (callee && !(entry < callee.entry && code.decode(address)?.flow === "next")) parts.delete(callee);
  return [...parts];
}
