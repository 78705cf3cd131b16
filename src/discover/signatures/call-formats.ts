// Finds the format of each call to a variadic function. The callee's attribute says that it takes one; without
// that, its callers' strings and its own code may suggest it.
import type { FormatStyle } from "../../../generated/typescript/model.ts";
import { formatTextAt } from "../strings.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract, SignatureSite } from "./contract.ts";
import { conversionsOf, type FormatArgument } from "./formats.ts";
import { GARBAGE, Kind, type ValueId } from "./value-graph.ts";

/** How many calls away from `vfprintf` a function still counts as its wrapper. */
const MAX_WRAPPER_DEPTH = 3;

export interface CallFormats {
  /** For each site. Undefined where the format is not known, or the call contradicts it. */
  readonly bySite: readonly (readonly FormatArgument[] | undefined)[];
  /**
   * - `stated`: an attribute, or the function that it wraps, gives the grammar.
   * - `likely`: several strings look like formats, but letters may have other meanings.
   * - `possible`: one does, perhaps by chance, as in `join("100%d", a, b)`.
   */
  readonly confidence: "stated" | "likely" | "possible";
}

/** `vectorCounts` has the number of vector arguments that each site says it passes. */
export function formatsOf(
  program: CallGraph,
  callee: Contract,
  vectorCounts: readonly (number | undefined)[],
): CallFormats {
  const { routine, named, sites } = callee;
  const slot = routine?.format?.slot ?? (named?.integers ?? 0) - 1;
  if (slot < 0 || routine?.endsWithNull) return { bySite: [], confidence: "possible" };
  const stated = routine?.format?.style ?? wrappedStyle(callee, MAX_WRAPPER_DEPTH, new Set());
  const name = routine?.importName ?? "";
  const styles: FormatStyle[] = stated ? [stated] : name.includes("scanf") ? ["Scanf"] : ["Printf", "Scanf"];
  const bySite = sites.map((site, index) => formatAt(program, site, slot, styles, vectorCounts[index]));
  const examples = bySite.filter((format) => format !== undefined && format.length > 0).length;
  if (routine?.format !== undefined || (stated && examples > 0)) return { bySite, confidence: "stated" };
  if (examples > 1 || /printf|scanf/.test(name)) return { bySite, confidence: "likely" };
  return { bySite: examples > 0 ? bySite : [], confidence: "possible" };
}

/**
 * The integer slot in which an unknown callee seems to take a format: several calls have one there that asks for
 * different numbers of arguments, and they all have a value in each register that it asks for.
 */
export function formatSlotOf(program: CallGraph, { sites, slots }: Contract): number | undefined {
  const { variadic, sharesPositions } = slots.convention;
  for (let slot = 0; sites.length > 1 && slot < slots.firstVector; slot++) {
    const lengths = new Set<number>();
    const fits = sites.every((site) => {
      const format = formatAt(program, site, slot, ["Printf"], undefined);
      if (format !== undefined) lengths.add(format.length);
      const words = format?.filter(
        (argument) => sharesPositions || argument === "int" || argument === "word",
      );
      const end = slot + 1 + (variadic.kind === "stack" ? 0 : (words?.length ?? 0));
      for (let each = 0; each < Math.min(end, slots.firstVector); each++)
        if (program.argumentAt(site, each) === GARBAGE) return false;
      return true;
    });
    if (fits && lengths.size > 1) return slot;
  }
  return undefined;
}

/** The grammar of a function that takes a `va_list`, such as `vfprintf`, if the code calls one. */
function wrappedStyle(contract: Contract, depth: number, seen: Set<Contract>): FormatStyle | undefined {
  for (const { callee } of contract.code?.calls ?? []) {
    if (callee.named !== undefined || seen.has(callee)) continue;
    seen.add(callee);
    const style =
      callee.routine?.format?.style ?? (depth > 1 ? wrappedStyle(callee, depth - 1, seen) : undefined);
    if (style !== undefined) return style;
  }
  return undefined;
}

/** What an argument asks for, if it is a format on every path, they all agree, and so does the count of vectors. */
function formatAt(
  program: CallGraph,
  site: SignatureSite,
  slot: number,
  styles: readonly FormatStyle[],
  vectorCount: number | undefined,
): FormatArgument[] | undefined {
  const texts = textsOf(program, program.argumentAt(site, slot), styles[0], true);
  if (texts === undefined || texts.length === 0) return undefined;
  for (const style of styles) {
    const [first, ...others] = texts.map((text) =>
      conversionsOf(text, style)?.map(({ argument }) => argument),
    );
    if (first === undefined || others.some((other) => other?.join() !== first.join())) return undefined;
    const doubles =
      first.filter((argument) => argument === "double").length + (site.callee.named?.vectors ?? 0);
    const vectors = Math.min(doubles, site.callee.slots.convention.vectorArguments.length);
    if (vectorCount === undefined || vectorCount === vectors) return first;
  }
  return undefined;
}

function textsOf(
  program: CallGraph,
  value: ValueId,
  style: FormatStyle,
  mayBeTranslated: boolean,
): string[] | undefined {
  const { graph } = program;
  const texts: string[] = [];
  for (const source of graph.sources(value) ?? [value]) {
    const address = graph.numberIn(source);
    const text = address === undefined ? undefined : formatTextAt(program.code.image, address, style);
    const found =
      text !== undefined ? [text] : mayBeTranslated ? translatedTexts(program, source, style) : undefined;
    if (found === undefined) return undefined;
    texts.push(...found);
  }
  return texts;
}

function translatedTexts(program: CallGraph, value: ValueId, style: FormatStyle): string[] | undefined {
  const { graph, sites } = program;
  if (graph.kinds[value] !== Kind.result) return undefined;
  const site = sites[graph.seconds[value]];
  const slot = site.callee.routine?.translatedSlot;
  return slot === undefined ? undefined : textsOf(program, program.argumentAt(site, slot), style, false);
}
