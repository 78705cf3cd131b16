// What each call of a variadic function passes, from its format and from its count of vector arguments.
import { PART_SIZE } from "../../abi/place.ts";
import { type CallFormats, formatSlotOf, formatsOf } from "./call-formats.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract, SignatureSite } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import type { FormatArgument } from "./formats.ts";
import type { RegisterCounts } from "./slots.ts";
import { GARBAGE, Kind, type ValueId } from "./value-graph.ts";

export function addVariadicCalls(program: CallGraph, demand: RegisterDemand): void {
  for (const contract of program.contracts.slice()) {
    const counts = contract.sites.map((site) => vectorCountAt(program, site));
    const isUnknown = contract.code === undefined && contract.declared === undefined;
    if (isUnknown && isVariadicByCalls(program, contract, counts))
      contract.named = namedOf(program, contract);
    if (contract.named === undefined) continue;
    for (let slot = 0; isUnknown && slot < contract.named.integers; slot++)
      demand.argument(contract, slot, program.wordSize);
    const { bySite, confidence } = formatsOf(program, contract, counts);
    for (const [index, site] of contract.sites.entries())
      addCall(program, demand, site, counts[index], bySite[index], confidence);
  }
}

/**
 * Whether the calls of an unknown callee show that it is variadic. A caller sets the count of vectors only for such a
 * callee, or for one that was declared without a prototype. Where there is no count, one call sets a register in which
 * another has nothing or, if unnamed arguments go on the stack, puts one there while registers are free.
 */
function isVariadicByCalls(
  program: CallGraph,
  contract: Contract,
  counts: readonly (number | undefined)[],
): boolean {
  const { graph, wordSize } = program;
  const { sites, slots, routine } = contract;
  const { variadic } = slots.convention;
  if (variadic.vectorCount !== undefined) {
    const counted = sites.filter((_, index) => counts[index] !== undefined);
    const sure = counted.filter((site) => isCountSetFor(program, site)).length;
    // A count does not show where the caller knows the register to hold it already.
    return sure > sites.length - counted.length;
  }
  if (routine === undefined) return false;
  const usesStack = (site: SignatureSite) => {
    const frame = site.caller.code?.frame;
    const isLocal = frame?.loads.has(site.stackStart) || frame?.storedAddresses.has(site.stackStart);
    return !isLocal && !frame?.taken.has(site.stackStart) && site.stackWord(0, wordSize) !== undefined;
  };
  if (variadic.kind === "stack") {
    const hasFreeRegister = (site: SignatureSite) =>
      integersAt(program, site).includes(GARBAGE) || setAt(program, site) < slots.firstVector - 1;
    return (
      sites.every((site) => setAt(program, site) < slots.firstVector) &&
      sites.some((site) => usesStack(site) && hasFreeRegister(site))
    );
  }
  // A value from an earlier block may be meant for a call on another path.
  const surelySetAt = (site: SignatureSite) =>
    integersAt(program, site).findLastIndex(
      (value) => value >= site.firstNearValue && graph.isSetAndUnused(value),
    ) + 1;
  const heldAt = (site: SignatureSite) => [...integersAt(program, site), GARBAGE].indexOf(GARBAGE);
  const most = sites.reduce((count, site) => Math.max(count, Math.min(surelySetAt(site), heldAt(site))), 0);
  return sites.some((site) => heldAt(site) < most) || formatSlotOf(program, contract) !== undefined;
}

/** The named arguments of an unknown variadic callee end with its format, if it has one. */
function namedOf(program: CallGraph, contract: Contract): RegisterCounts {
  const { routine, sites, slots } = contract;
  const { variadic, sharesPositions } = slots.convention;
  const format = routine?.format?.slot ?? formatSlotOf(program, contract);
  const inRegisters =
    variadic.kind === "stack" ? sites.reduce((most, site) => Math.max(most, setAt(program, site)), 1) : 0;
  const integers = Math.max((format ?? -1) + 1, routine?.format ? 0 : inRegisters);
  return { integers, vectors: sharesPositions ? integers : 0 };
}

function integersAt(program: CallGraph, site: SignatureSite): ValueId[] {
  return site.callee.slots.convention.integerArguments.map((_, slot) => program.argumentAt(site, slot));
}

/** How many integer registers a call takes, up to the last that is set for no other purpose. */
function setAt(program: CallGraph, site: SignatureSite): number {
  return integersAt(program, site).findLastIndex((value) => program.graph.isSetAndUnused(value)) + 1;
}

/** The same register holds results, and is often set early for a path that skips the call. */
function isCountSetFor(program: CallGraph, site: SignatureSite): boolean {
  const { graph } = program;
  const sources = graph.sources(program.vectorCountAt(site)) ?? [];
  const returned = graph.sources(site.caller.code?.exits[0] ?? GARBAGE);
  const isSpare = (value: ValueId) =>
    graph.demands[value] === 0 &&
    (returned?.includes(value) === false || (graph.firsts[value] === 0 && !returned));
  return sources.some(isSpare);
}

function addCall(
  program: CallGraph,
  demand: RegisterDemand,
  site: SignatureSite,
  vectorCount: number | undefined,
  format: readonly FormatArgument[] | undefined,
  confidence: CallFormats["confidence"],
): void {
  const { callee } = site;
  const { slots } = callee;
  const { wordSize, floatStackSize, variadic } = slots.convention;
  const own = program.addContract(slots);
  site.own = own;
  own.sites.push(site);
  const isInWords = variadic.kind === "row of words" || variadic.kind === "stack";
  own.countsVectors = vectorCount !== undefined || isInWords;
  if (own.countsVectors)
    own.open = (variadic.kind === "stack" ? 0 : slots.integers) | slots.resultPointerMask;
  if (variadic.vectorCount !== undefined) demand.value(program.vectorCountAt(site), 1);
  let integer = variadic.kind === "stack" ? slots.firstVector : (callee.named?.integers ?? 0);
  let vector = slots.firstVector + (callee.named?.vectors ?? 0);
  for (let slot = vector; slot < slots.firstVector + (vectorCount ?? 0); slot++)
    demand.argument(own, slot, wordSize);
  if (format === undefined) return;

  // Only the C library is sure to read no more than its format says.
  own.isExact = confidence === "stated" && callee.code === undefined && callee.trustsSizes;
  own.hasFormat = confidence !== "possible";
  site.order = [];
  let word = Math.max(callee.stack.length, callee.declared?.stack.length ?? 0);
  for (const wanted of format) {
    const argument = isInWords && wanted !== "int" ? "word" : wanted;
    // With no stack for it, a `long double` fills a vector register.
    const size = argument === "int" ? 4 : argument === "long-double" ? floatStackSize || PART_SIZE : wordSize;
    const isInteger = argument === "int" || argument === "word";
    if (isInteger ? integer < slots.firstVector : size !== floatStackSize && vector < slots.chain) {
      const slot = isInteger ? integer++ : vector++;
      // In a grammar of its own, `%d` may well take a whole word.
      const isWider =
        confidence !== "stated" && isInteger && isWholeWord(program, program.argumentAt(site, slot));
      demand.argument(own, slot, isWider ? wordSize : size);
      site.order.push(slot);
    } else {
      if (size > wordSize) word += word % 2;
      if (size === PART_SIZE) for (const half of [0, 1]) demand.stackWord(own, word + half, wordSize);
      else demand.stackWord(own, word, confidence === "stated" ? size : Math.max(size, wordSize));
      site.order.push(-1 - word);
      word += Math.ceil(size / wordSize);
    }
  }
}

/** The largest count that can reach a call, if all are constants within the limit. */
function vectorCountAt(program: CallGraph, site: SignatureSite): number | undefined {
  const { graph } = program;
  const { slots } = site.callee;
  const value = program.vectorCountAt(site);
  const kind = graph.kinds[value];
  if (kind === Kind.result || kind === Kind.defined || kind === Kind.fetched) return undefined;
  const counts = graph.sources(value)?.map((source) => constantOf(program, source));
  const isCount = (count: number | undefined): count is number =>
    count !== undefined && count >= 0 && count <= slots.convention.vectorArguments.length;
  return counts?.length && counts.every(isCount) ? Math.max(...counts) : undefined;
}

function constantOf({ graph }: CallGraph, value: ValueId): number | undefined {
  return graph.kinds[value] === Kind.constant ? graph.firsts[value] : undefined;
}

/** Whether the code computes all of a register, on some path. */
function isWholeWord({ graph, wordSize }: CallGraph, value: ValueId): boolean {
  const isWhole = (each: ValueId) => graph.sizes[each] === wordSize;
  return graph.kinds[value] === Kind.join ? (graph.sources(value)?.some(isWhole) ?? true) : isWhole(value);
}
