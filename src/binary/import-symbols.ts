// Functions and variables into the model, from symbols and unwind entries.
import {
  type Binary,
  CodeRange,
  GlobalVariable,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import type { Address } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import { displayName } from "./demangle.ts";
import type { SymbolIndex } from "./symbol-index.ts";

const MAX_RANGE_BYTES = 2 ** 32 - 1;

/** The `Name` and `LinkageName` of what a symbol names. */
function namesOf(symbolName: string): { name: string; linkageName: string } {
  const name = displayName(symbolName);
  return { name, linkageName: name === symbolName ? "" : symbolName };
}

/** If the code `isTraced` later, that finds the ranges of functions. */
export function importFunctions(model: Binary, index: SymbolIndex, isTraced: boolean): void {
  const { image } = index;
  const functions = new Map<Address | undefined, ModelFunction>();

  function addRange(fn: ModelFunction, start: Address, size: number): void {
    if (isTraced || size === 0 || size > MAX_RANGE_BYTES) return;
    const range = new CodeRange({ start: index.codeAddress(start, fn.entry.endsWith("thumb")), size });
    if (!fn.codeRanges.has(range.start)) fn.codeRanges.add(range);
  }
  function add(entry: Address, fn: ModelFunction, size: number): void {
    const frame = size === 0 ? image.frameAt(entry) : undefined;
    addRange(fn, entry, frame?.start === entry ? frame.end - entry : size);
    model.functions.add(fn);
    functions.set(entry, fn);
  }

  for (const [entry, symbols] of index.functions) {
    const [{ name, size, type }] = symbols;
    // An indirect function's symbol points at the code that picks an implementation.
    const names = type === "ifunc" ? { name: `${displayName(name)}.resolver` } : namesOf(name);
    const exportedNames = index.exportedNames(symbols);
    add(
      entry,
      new ModelFunction({ entry: index.codeAddress(entry), ...names, origin: "DebugInfo", exportedNames }),
      size,
    );
  }
  for (const [start, { symbol, owner }] of index.coldParts) {
    const fn = owner === undefined ? undefined : functions.get(image.codeAt(owner));
    if (fn) addRange(fn, start, symbol.size);
  }

  const frames = image.frames.filter(
    (frame) => !frame.startsMidFrame && !frame.isSignalFrame && !image.coversStubs(frame),
  );
  const isInsideSymbol = symbolInteriors(index);
  const roots = image.roots.map(({ address }) => address);
  for (const value of [...roots, ...frames.map(({ start }) => start), ...image.functionStarts]) {
    const entry = image.codeAt(value);
    if (entry === undefined || functions.has(entry) || index.coldParts.has(entry) || isInsideSymbol(entry))
      continue;
    add(
      entry,
      new ModelFunction({ entry: index.codeAddress(entry, entry !== value), origin: "Inferred" }),
      0,
    );
  }
}

/** Hand-written functions can have several unwind entries, of which only the first is an entry point. */
function symbolInteriors({ functions }: SymbolIndex): (address: Address) => boolean {
  const starts = [...functions.keys()].sort((a, b) => a - b);
  return (address) => {
    const start = starts[lastAtMost(starts, address, (each) => each)];
    return address < start + (functions.get(start)?.[0].size ?? 0);
  };
}

export function importVariables(model: Binary, index: SymbolIndex): void {
  for (const [address, symbols] of index.variables) {
    const [{ name, size, type }] = symbols;
    const variable = new GlobalVariable({
      address: index.dataAddress(address),
      ...namesOf(name),
      origin: "DebugInfo",
      exportedNames: index.exportedNames(symbols),
      size: BigInt(Number.isSafeInteger(size) ? size : 0),
      isThreadLocal: type === "tls",
    });
    model.globalVariables.add(variable);
  }
}
