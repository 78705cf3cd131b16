// Which symbols start functions, and which of several names is the best.
import type { Address } from "../support/address.ts";
import type { ImageSymbol } from "./tables.ts";

const COLD_SUFFIX = /\.cold(\.\d+)?$/;

export function isFunctionSymbol({ type, isDefined, isAbsolute }: ImageSymbol): boolean {
  return isDefined && !isAbsolute && (type === "function" || type === "ifunc");
}

/** mold names each entry of the PLT and the GOT, as in `printf$plt`. These are neither functions nor variables. */
export function isLinkerEntry({ name, size, binding }: ImageSymbol): boolean {
  return size === 0 && binding === "local" && /\$(plt|pltgot|got|gottp|tlsgd|tlsdesc)$/.test(name);
}

export function isColdPart({ name, isWhole }: ImageSymbol): boolean {
  return !isWhole && COLD_SUFFIX.test(name);
}

/** The start of each `.cold` part in a symbol table, with the entry of the function that it belongs to. */
export function coldPartsOf(symbols: readonly ImageSymbol[]): Map<Address, Address> {
  // A source file's local symbols follow its `file` symbol, and only there do static names differ.
  let inFile = new Map<string, Address>();
  const anywhere = new Map<string, Address>();
  const cold: [part: ImageSymbol, inFile: Map<string, Address>][] = [];
  for (const symbol of symbols) {
    if (symbol.type === "file") inFile = new Map();
    if (!isFunctionSymbol(symbol)) continue;
    if (isColdPart(symbol)) cold.push([symbol, inFile]);
    else (symbol.binding === "local" ? inFile : anywhere).set(symbol.name, symbol.address);
    if (!anywhere.has(symbol.name)) anywhere.set(symbol.name, symbol.address);
  }
  const parts = new Map<Address, Address>();
  for (const [symbol, neighbours] of cold) {
    const name = symbol.name.replace(COLD_SUFFIX, "");
    const owner = neighbours.get(name) ?? anywhere.get(name);
    if (owner !== undefined) parts.set(symbol.address, owner);
  }
  return parts;
}

const BINDING_RANKS = { global: 0, unique: 0, weak: 1, local: 2 };

/** Orders the symbols of one address so that the name that callers would write comes first. */
export function byPreference(a: ImageSymbol, b: ImageSymbol): number {
  const underscores = ({ name }: ImageSymbol) => name.search(/[^_]|$/);
  return (
    Number(a.type === "ifunc") - Number(b.type === "ifunc") ||
    Number(a.binding === "local") - Number(b.binding === "local") ||
    underscores(a) - underscores(b) ||
    Number(a.isHiddenVersion) - Number(b.isHiddenVersion) ||
    BINDING_RANKS[a.binding] - BINDING_RANKS[b.binding] ||
    a.name.length - b.name.length ||
    Number(a.name > b.name) - Number(a.name < b.name)
  );
}
