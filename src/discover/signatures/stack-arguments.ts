// Arguments on the stack, as callees read them and as callers write them.
import type { CallGraph } from "./call-graph.ts";
import { type Contract, type Outgoing, PRESENT, type SignatureSite } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { type FrameUse, MAX_STACK_ARGUMENT_BYTES } from "./frame-use.ts";
import { EMPTY, INHERITED, type ValueOrigins } from "./origins.ts";
import { Kind } from "./value-graph.ts";

/** The words above the return address that a function reads, writes or takes the address of. */
export function addOwnStackArguments(
  program: CallGraph,
  demand: RegisterDemand,
  contract: Contract,
  frame: FrameUse,
): void {
  const { firstStackArgument, convention } = contract.slots;
  const { wordSize, floatStackSize } = convention;
  const isArgument = (offset: number) => offset >= firstStackArgument && offset < MAX_STACK_ARGUMENT_BYTES;
  const wordOf = (offset: number) => Math.floor((offset - firstStackArgument) / wordSize);
  // In a row of words, the stack holds named arguments only once the registers are all taken.
  if (
    convention.variadic.kind === "row of words" &&
    (contract.named?.integers ?? Number.NaN) < contract.slots.firstVector
  )
    return;
  if (convention.variadic.kind === "stack" && contract.named !== undefined) return;
  const taken = [...frame.taken].filter(isArgument);
  // A variadic function's unnamed arguments start where it takes the address.
  const end =
    contract.named !== undefined && taken.length > 0 ? Math.min(...taken) : Number.POSITIVE_INFINITY;
  for (const [offset, size] of frame.loads) {
    if (!isArgument(offset) || offset >= end) continue;
    if (size === floatStackSize && (offset - firstStackArgument) % (2 * wordSize) === 0)
      demand.stackWord(contract, wordOf(offset), size);
    else
      for (let word = wordOf(offset); word <= wordOf(offset + size - 1); word++) {
        const used = offset + size - firstStackArgument - word * wordSize;
        demand.stackWord(contract, word, used > 4 ? wordSize : used > 2 ? 4 : used);
      }
  }
  if (contract.named !== undefined) {
    for (let word = 0; taken.length > 0 && word < wordOf(end); word++)
      demand.stackWord(contract, word, PRESENT);
    return;
  }
  if (isArgument(frame.storesEnd - 1)) demand.stackWord(contract, wordOf(frame.storesEnd - 1), PRESENT);
  if (taken.length === 0 || contract.declared !== undefined || contract.routine?.role === "main") return;
  if (taken.length === 1 && (onlyRealigns(program, contract, frame) || onlyEndsLocal(contract, frame)))
    return;
  const count = Math.max(wordOf(Math.max(...taken)) + 1, wordsGivenTo(program, contract));
  for (let word = wordOf(Math.min(...taken)); word < count; word++)
    demand.stackWord(contract, word, wordSize);
}

/** To realign its frame, gcc takes the address of the stack arguments, and copies the return address from below them. */
function onlyRealigns(program: CallGraph, { code, slots }: Contract, frame: FrameUse): boolean {
  const { graph } = program;
  const start = slots.firstStackArgument;
  if (code === undefined || start === 0 || !frame.loads.has(0) || !frame.taken.has(start)) return false;
  let copies = 0;
  for (let value = code.firstValue; value < code.endValue; value++)
    if (graph.kinds[value] === Kind.frame && graph.firsts[value] === start) copies++;
  return copies === 1 && !frame.storedAddresses.has(start) && !frame.loads.has(start);
}

/** With no return address between them, the end of the last local array is also the start of the stack arguments. */
function onlyEndsLocal({ slots, sites, stack }: Contract, { taken }: FrameUse): boolean {
  const isFilled = (site: SignatureSite) => site.call.isTail || site.stackWord(0, 1) !== undefined;
  return (
    slots.firstStackArgument === 0 &&
    stack.length === 0 &&
    taken.has(0) &&
    taken.size > 1 &&
    !(sites.length > 0 && sites.every(isFilled))
  );
}

/** A `long double` whose padding something else needs, as in a packed struct or a union, passes as plain words. */
export function splitSharedWords({ contracts, usual }: CallGraph): void {
  const { wordSize, floatStackSize } = usual.convention;
  for (const { stack, declared, hasFormat } of contracts) {
    if (declared !== undefined || hasFormat) continue;
    for (const [word, size] of stack.entries())
      if (size === floatStackSize && (word % 2 === 1 || stack[word + 1] > floatStackSize - wordSize)) {
        stack[word] = wordSize;
        stack[word + 1] = wordSize;
      }
  }
}

/** How large the arguments are of a function that takes their address, going by its callers. */
function wordsGivenTo(program: CallGraph, { sites }: Contract): number {
  const { wordSize } = program;
  const counts = new Set<number>();
  let copied = Number.POSITIVE_INFINITY;
  for (const site of sites) {
    const frame = site.caller.code?.frame;
    if (frame === undefined || site.call.isTail) continue;
    const { stackStart } = site;
    const limit = Math.min(frame.nextUsedAbove(stackStart), stackStart + MAX_STACK_ARGUMENT_BYTES);
    // Large structs are copied through a pointer, and may fill all the room that there is.
    if (frame.taken.has(stackStart)) copied = Math.min(copied, limit - stackStart);
    let written = 0;
    for (let entry = site.outgoing; entry !== undefined; entry = entry.earlier) {
      // A word may have been pushed before the stack moved far, or by an unknown amount.
      const end = entry.offset + entry.size - stackStart;
      if ((entry.how === "pushed" || entry.offset < limit) && end <= MAX_STACK_ARGUMENT_BYTES)
        written = Math.max(written, end);
    }
    counts.add(Math.ceil(written / wordSize));
  }
  const most = Math.max(0, ...counts);
  // A last word that only some callers push aligns the stack.
  const words = most % 2 === 0 && counts.has(most - 1) ? most - 1 : most;
  return Math.max(words, Math.ceil((Number.isFinite(copied) ? copied : 0) / wordSize));
}

/**
 * The sizes of the words that a caller has put on the stack for a call. Pushes always count; with
 * `acceptsStores`, so do stores that the caller has no use for itself.
 */
export function stackWordsAt(
  program: CallGraph,
  origins: ValueOrigins,
  site: SignatureSite,
  acceptsStores: boolean,
): number[] {
  const { wordSize, floatStackSize } = site.callee.slots.convention;
  const frame = site.caller.code?.frame;
  const sizes: number[] = [];
  if (site.outgoing === undefined || frame === undefined || site.call.isTail) return sizes;
  let count = 0;
  for (let word = 0; word * wordSize < MAX_STACK_ARGUMENT_BYTES; word++) {
    const offset = site.stackStart + word * wordSize;
    const entry = site.stackWord(word, wordSize);
    // Alignment leaves a hole of one word.
    if (entry === undefined && (word % 2 === 0 || site.stackWord(word + 1, wordSize) === undefined)) break;
    if (entry !== undefined && entry.how !== "pushed") {
      const isLocal =
        frame.loads.has(offset) ||
        (frame.taken.has(offset) && (entry.how === "stored" || isPassed(program, site, offset)));
      if (isLocal || !acceptsStores) break;
    }
    if (entry?.size === floatStackSize) sizes.push(entry.offset === offset ? floatStackSize : 0);
    else sizes.push(entry === undefined ? 0 : wordSize);
    if (entry !== undefined && !isPadding(program, origins, site, word)) count = sizes.length;
  }
  return sizes.slice(0, count);
}

/** The words up to the last that a caller stores below all that it has a use for, whatever holes lie between. */
export function wordsBelowLocals(program: CallGraph, site: SignatureSite): number {
  const { stackStart, caller } = site;
  const frame = caller.code?.frame;
  if (frame === undefined || site.outgoing === undefined) return 0;
  if (
    site.stackWord(0, 1)?.how !== "pushed" &&
    (frame.loads.has(stackStart) || isPassed(program, site, stackStart))
  )
    return 0;
  const entries: Outgoing[] = [];
  for (let entry: Outgoing | undefined = site.outgoing; entry; entry = entry.earlier) entries.unshift(entry);
  const blocks = new Set(
    entries.filter(({ how }) => how === "copied" || how === "filled").map(({ offset }) => offset),
  );
  const limitAbove = (offset: number) => frame.nextUsedAbove(offset, false);
  let limit = limitAbove(stackStart);
  // The address of a block of arguments is taken only to fill it.
  while (
    blocks.has(limit) &&
    !frame.loads.has(limit) &&
    !isPassed(program, site, limit) &&
    limitAbove(limit) > limit
  )
    limit = limitAbove(limit);
  limit = Math.min(limit, stackStart + MAX_STACK_ARGUMENT_BYTES);
  let end = stackStart;
  for (const { offset, size, how } of entries)
    if (offset >= stackStart && offset < limit) end = Math.max(end, how === "filled" ? limit : offset + size);
  return Math.ceil((end - stackStart) / program.wordSize);
}

/** How many words of stack arguments every caller passes. */
export function wordsPassedTo(
  program: CallGraph,
  origins: ValueOrigins,
  { sites }: Contract,
  acceptsStores: boolean,
): number {
  const counts = sites.map((site) => stackWordsAt(program, origins, site, acceptsStores).length);
  return counts.reduce((least, each) => Math.min(least, each), counts[0] ?? 0);
}

/** Whether the call gets the address of a place in the frame. */
function isPassed(program: CallGraph, site: SignatureSite, offset: number): boolean {
  const { graph } = program;
  return site.callee.slots.convention.integerArguments.some((_, slot) => {
    const value = program.argumentAt(site, slot);
    return graph.kinds[value] === Kind.frame && graph.firsts[value] === offset && graph.demands[value] === 0;
  });
}

/** gcc aligns the stack by first pushing any register: then an even number of words follows. */
function isPadding(program: CallGraph, origins: ValueOrigins, site: SignatureSite, word: number): boolean {
  const { graph, wordSize } = program;
  const entry = site.stackWord(word, wordSize);
  if (word % 2 === 0 || entry?.how !== "pushed") return false;
  const flags = origins.flags[entry.value];
  const isUnprovided =
    graph.kinds[entry.value] === Kind.entry && !(site.caller.provided & (1 << graph.firsts[entry.value]));
  return (flags & EMPTY) !== 0 || (flags === INHERITED && isUnprovided);
}
