// What each call of a variadic function passes, from its format and from its count of vector arguments.
import { textAt } from "../strings.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Site } from "./contract.ts";
import type { Demand } from "./demand.ts";
import { type FormatArgument, printArguments, scanArguments } from "./formats.ts";
import { GARBAGE, Kind, type Value } from "./value-graph.ts";

const TAKES_FORMAT = /printf|scanf|syslog|^(err|warn)x?$|^error(_at_line)?$/;
/** Functions that translate a format, with the slot in which they take it. */
const TRANSLATORS = new Map([
  ["gettext", 0],
  ["ngettext", 1],
  ["dgettext", 1],
  ["dcgettext", 1],
  ["dngettext", 2],
  ["dcngettext", 2],
]);

export function addVariadicCalls(program: CallGraph, demand: Demand): void {
  for (const contract of program.contracts.slice()) {
    const counts = contract.sites.map((site) => vectorCountAt(program, site));
    const isUnknown = contract.code === undefined && contract.declared === undefined;
    // A caller sets the count only for a variadic callee, or for one that was declared without a prototype.

    if (
      isUnknown &&
      counts.length > 0 &&
      counts.every((count) => count !== undefined) &&
      contract.sites.some((site) => isCountSetFor(program, site))
    )
      contract.named = { integers: 0, vectors: 0 };
    if (contract.named === undefined) continue;
    const formats = contract.sites.map((site, index) => formatAt(program, site, counts[index]));
    const name = contract.routine?.importName ?? "";
    const takesFormat =
      TAKES_FORMAT.test(name) || formats.some((format) => format !== undefined && format.length > 0);
    for (const [index, site] of contract.sites.entries())
      addCall(program, demand, site, counts[index], takesFormat ? formats[index] : undefined);
  }
}

/** The same register holds results, and is often set early for a path that skips the call. */
function isCountSetFor(program: CallGraph, site: Site): boolean {
  const { graph } = program;
  const sources = graph.sources(program.vectorCountAt(site)) ?? [];
  const returned = graph.sources(site.caller.code?.exits[0] ?? GARBAGE);
  const isSpare = (value: Value) =>
    graph.demands[value] === 0 &&
    (returned?.includes(value) === false || (graph.firsts[value] === 0 && !returned));
  return sources.some(isSpare);
}

function addCall(
  program: CallGraph,
  demand: Demand,
  site: Site,
  vectorCount: number | undefined,
  format: readonly FormatArgument[] | undefined,
): void {
  const { slots } = program;
  const { wordSize, floatStackSize } = slots.convention;
  const { callee } = site;
  const own = program.addContract(undefined);
  site.own = own;
  own.sites.push(site);
  own.countsVectors = vectorCount !== undefined;
  demand.value(program.vectorCountAt(site), 1);
  let integer = callee.named?.integers ?? 0;
  let vector = slots.firstVector + (callee.named?.vectors ?? 0);
  for (let slot = vector; slot < slots.firstVector + (vectorCount ?? 0); slot++)
    demand.argument(own, slot, wordSize);
  if (format === undefined) return;

  // The C library's formats are certain. Other functions may give the same letters other meanings.
  own.isExact = callee.code === undefined && callee.declared !== undefined;
  own.hasFormat = true;
  site.order = [];
  let word = Math.max(callee.stack.length, callee.declared?.stack.length ?? 0);
  for (const argument of format) {
    const size = argument === "int" ? 4 : argument === "long-double" ? floatStackSize : wordSize;
    const isInteger = argument === "int" || argument === "word";
    if (isInteger ? integer < slots.firstVector : argument === "double" && vector < slots.chain) {
      const slot = isInteger ? integer++ : vector++;
      demand.argument(own, slot, size);
      site.order.push(slot);
    } else {
      if (size > wordSize) word += word % 2;
      demand.stackWord(own, word, size);
      site.order.push(-1 - word);
      word += Math.ceil(size / wordSize);
    }
  }
}

/** The largest count that can reach a call, if all are constants within the limit. */
function vectorCountAt(program: CallGraph, site: Site): number | undefined {
  const { graph, slots } = program;
  const value = program.vectorCountAt(site);
  const kind = graph.kinds[value];
  if (kind === Kind.result || kind === Kind.defined || kind === Kind.fetched) return undefined;
  const counts = graph.sources(value)?.map((source) => constantOf(program, source));
  const isCount = (count: number | undefined): count is number =>
    count !== undefined && count >= 0 && count <= slots.convention.vectorArguments.length;
  return counts?.length && counts.every(isCount) ? Math.max(...counts) : undefined;
}

function constantOf({ graph }: CallGraph, value: Value): number | undefined {
  return graph.kinds[value] === Kind.constant ? graph.firsts[value] : undefined;
}

/** What the last named argument asks for, if it is a format on every path and they all agree. */
function formatAt(
  program: CallGraph,
  site: Site,
  vectorCount: number | undefined,
): FormatArgument[] | undefined {
  const { callee } = site;
  const slot = (callee.named?.integers ?? 0) - 1;
  const texts = slot < 0 ? undefined : textsOf(program, program.argumentAt(site, slot), true);
  if (texts === undefined || texts.length === 0) return undefined;
  const readings = /scanf/.test(callee.routine?.importName ?? "")
    ? [scanArguments]
    : [printArguments, scanArguments];
  for (const read of readings) {
    const [first, ...others] = texts.map(read);
    if (first === undefined || others.some((other) => other?.join() !== first.join())) return undefined;
    const doubles = first.filter((argument) => argument === "double").length + (callee.named?.vectors ?? 0);
    if (
      vectorCount === undefined ||
      vectorCount === Math.min(doubles, program.slots.convention.vectorArguments.length)
    )
      return first;
  }
  return undefined;
}

function textsOf(program: CallGraph, value: Value, mayBeTranslated: boolean): string[] | undefined {
  const { graph } = program;
  const texts: string[] = [];
  for (const source of graph.sources(value) ?? [value]) {
    const address = constantOf(program, source);
    const text = address === undefined ? undefined : textAt(program.code.elf, address);
    const found =
      text !== undefined ? [text] : mayBeTranslated ? translatedTexts(program, source) : undefined;
    if (found === undefined) return undefined;
    texts.push(...found);
  }
  return texts;
}

function translatedTexts(program: CallGraph, value: Value): string[] | undefined {
  const { graph, sites } = program;
  if (graph.kinds[value] !== Kind.result) return undefined;
  const site = sites[graph.seconds[value]];
  const slot = TRANSLATORS.get(site.callee.routine?.importName ?? "");
  return slot === undefined ? undefined : textsOf(program, program.argumentAt(site, slot), false);
}
