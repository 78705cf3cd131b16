// Types, prototypes and variables from debug info, into a model that already has the binary's symbols.

import {
  type Binary,
  GlobalVariable,
  LocalVariable,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { isClone } from "../binary/demangle.ts";
import type { SymbolIndex } from "../binary/symbol-index.ts";
import type { ImageSymbol } from "../binary/tables.ts";
import type { Address } from "../support/address.ts";
import { frameLocation } from "../support/frame-location.ts";
import type { DebugInfo, DebugSymbol } from "./debug-info.ts";
import { ModelTypes } from "./types/model-types.ts";
import { NO_DEFINITION } from "./types/shape.ts";

export function importDebugInfo(model: Binary, index: SymbolIndex, info: DebugInfo): void {
  const { shapes } = info;
  const types = new ModelTypes(model, { origin: "DebugInfo", shapeAt: (at) => shapes[at] });
  // A type without a name is of use only through something else, but an enum names constants.
  for (const [at, { name, isIncomplete, enumerators }] of shapes.entries())
    if ((name !== "" && !isIncomplete) || enumerators.length > 0) types.definition(at, "");
  types.finish();
  importFunctions(model, index, info.functions, types);
  importVariables(model, index, info.variables, types);
  types.finish();
  for (const variable of model.globalVariables)
    if (variable.size === 0n) variable.size = variable.type?.byteSize() ?? 0n;
}

function declarationsIn(symbols: readonly DebugSymbol[]): Map<string, DebugSymbol> {
  return new Map(
    symbols.filter(({ address }) => address === undefined).map((each) => [each.symbolName, each]),
  );
}

/** The linker leaves the entries of code that it dropped at address 0. Identical code shares an address. */
function definitionsIn(
  symbols: readonly DebugSymbol[],
  place: (symbol: DebugSymbol, address: Address) => Address | undefined,
  bestName: (address: Address) => string | undefined,
): Map<Address, DebugSymbol> {
  const definitions = new Map<Address, DebugSymbol>();
  for (const symbol of symbols) {
    const address = symbol.address === undefined ? undefined : place(symbol, symbol.address);
    if (address === undefined || (address === 0 && bestName(0) !== symbol.symbolName)) continue;
    const known = definitions.get(address);
    const isBetter =
      known?.shape === NO_DEFINITION ||
      (symbol.symbolName === bestName(address) && symbol.shape !== NO_DEFINITION);
    if (!known || isBetter) definitions.set(address, symbol);
  }
  return definitions;
}

/** Whether the code takes the arguments that the source gave it. Only its symbol tells a clone from a plain copy. */
function keepsArguments(
  { name, isInstance, mayLackParameters }: DebugSymbol,
  symbol: ImageSymbol | undefined,
): boolean {
  // LLVM describes a run of instructions that it has moved out of line as `void (void)`.
  if (name.startsWith("OUTLINED_FUNCTION_")) return false;
  if (!symbol) return !isInstance && !mayLackParameters;
  return !isClone(symbol.name) && !(mayLackParameters && symbol.binding === "local");
}

function importFunctions(
  model: Binary,
  index: SymbolIndex,
  symbols: readonly DebugSymbol[],
  types: ModelTypes,
): void {
  const declarations = declarationsIn(symbols);
  const definitions = definitionsIn(
    symbols,
    (_symbol, address) => index.image.codeAt(address),
    (address) => index.functions.get(address)?.[0].name,
  );
  function describe(
    fn: Pick<ModelFunction, "prototype" | "attributes">,
    symbol: DebugSymbol,
    user: string,
    isExact = true,
  ) {
    if (symbol.shape !== NO_DEFINITION && isExact) fn.prototype ??= types.prototype(symbol.shape, user);
    if (symbol.isNoReturn) fn.attributes.add("NoReturn");
  }

  for (const [entry, symbol] of definitions) {
    // clang describes a part that it moved out of line as a function of its own.
    if (index.coldParts.has(entry)) continue;
    let fn = model.functionAt(index.image.exactAddress(entry));
    if (!fn) {
      fn = new ModelFunction({ entry: index.codeAddress(entry), origin: "Inferred" });
      model.functions.add(fn);
    }

    if (fn.origin === "Inferred") fn.origin = "DebugInfo";
    if (fn.name === "") {
      fn.name = symbol.name;
      if (symbol.symbolName !== symbol.name) fn.linkageName = symbol.symbolName;
    }
    describe(fn, symbol, fn.entry, keepsArguments(symbol, index.functions.get(entry)?.[0]));
    importLocals(fn, symbol, types);
    for (const start of symbol.otherParts) {
      const part = model.functionAt(index.image.exactAddress(start));
      if (part?.origin === "Inferred" && !definitions.has(start)) model.functions.delete(part.entry);
    }
  }

  // Functions written in assembly, or folded into an identical one, are still declared where they are called.
  for (const [entry, names] of index.functions) {
    const symbol = names.map(({ name, type }) => type !== "ifunc" && declarations.get(name)).find(Boolean);
    const fn = symbol && model.functions.get(index.codeAddress(entry));
    // A hidden symbol ends up local, like a static function of the same name whose arguments were changed.
    if (fn && (!definitions.has(entry) || names[0].binding !== "local")) describe(fn, symbol, fn.entry);
  }
  for (const imported of model.importedDynamicFunctions) {
    const symbol = declarations.get(imported.name);
    if (symbol) describe(imported, symbol, imported.name);
  }
}

/** Variables whose lives do not overlap may share an offset. The first keeps it. */
function importLocals(fn: ModelFunction, { locals }: DebugSymbol, types: ModelTypes): void {
  for (const { name, offset, shape } of locals) {
    const location = frameLocation(offset);
    if (shape === NO_DEFINITION || fn.localVariables.has(location)) continue;
    const type = types.variableType(shape, `${fn.entry} ${location}`);
    fn.localVariables.add(new LocalVariable({ location, name, type, origin: "DebugInfo" }));
  }
}

function importVariables(
  model: Binary,
  index: SymbolIndex,
  symbols: readonly DebugSymbol[],
  types: ModelTypes,
): void {
  const { image } = index;
  const declarations = declarationsIn(symbols);
  const definitions = definitionsIn(
    symbols,
    ({ isThreadLocal }, given) => {
      const value = isThreadLocal ? (image.threadOffsetOf(given) ?? -1) : given;
      if (isThreadLocal && !(image.threadData && value >= 0 && value < image.threadData.memorySize))
        return undefined;
      const address = isThreadLocal ? (image.threadData?.address ?? 0) + value : value;
      const holder = index.variables.get(address)?.[0];
      const isTaken = holder !== undefined && (holder.type === "tls") !== isThreadLocal;
      return !isTaken && (isThreadLocal || image.segmentAt(address)) ? address : undefined;
    },
    (address) => index.variables.get(address)?.[0].name,
  );

  for (const [address, { name, isThreadLocal, shape }] of definitions) {
    const spelled = index.dataAddress(address);
    let variable = model.globalVariables.get(spelled);
    if (!variable) {
      variable = new GlobalVariable({ address: spelled, origin: "DebugInfo", isThreadLocal });
      model.globalVariables.add(variable);
    }
    // A function's static variable has the symbol `count.0` from gcc, and `function.count` from clang.
    const symbolName = index.variables.get(address)?.[0].name ?? "";
    if (variable.name === symbolName && name !== "" && (symbolName === "" || symbolName.includes("."))) {
      variable.name = name;
      variable.linkageName = symbolName;
    }
    if (shape !== NO_DEFINITION) variable.type ??= types.variableType(shape, spelled);
  }

  const declaredType = (symbolName: string) => {
    const shape = declarations.get(symbolName)?.shape ?? NO_DEFINITION;
    return shape === NO_DEFINITION ? undefined : types.variableType(shape, symbolName);
  };
  for (const [address, [{ name }]] of index.variables) {
    const variable = definitions.has(address)
      ? undefined
      : model.globalVariables.get(index.dataAddress(address));
    if (variable) variable.type ??= declaredType(name);
  }
  for (const imported of model.importedVariables) imported.type ??= declaredType(imported.name);
}
