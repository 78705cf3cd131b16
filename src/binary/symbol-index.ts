import { type Address, toMetaAddress } from "../support/address.ts";
import {
  byPreference,
  coldPartsOf,
  isColdPart,
  isFunctionSymbol,
  isLinkerEntry,
} from "./function-symbols.ts";
import type { Image } from "./image.ts";
import type { ImageSymbol } from "./tables.ts";

/** The symbols of a binary and of its debug file, by the address of what they name, each list best first. */
export class SymbolIndex {
  readonly functions = new Map<Address, ImageSymbol[]>();
  readonly variables = new Map<Address, ImageSymbol[]>();
  /** By start: the part's symbol, and the entry of its function where the table has that. */
  readonly coldParts = new Map<Address, { symbol: ImageSymbol; owner: Address | undefined }>();
  private readonly exports: ReadonlySet<ImageSymbol>;

  /** `staticSymbols` is the binary's own table, or its debug file's. */
  constructor(
    readonly image: Image,
    staticSymbols: readonly ImageSymbol[],
  ) {
    const owners = coldPartsOf(staticSymbols);
    const threadLocals = new Map<Address, ImageSymbol[]>();
    for (const symbol of [...image.dynamicSymbols, ...staticSymbols]) {
      if (!symbol.isDefined || symbol.isAbsolute || symbol.name === "" || isLinkerEntry(symbol)) continue;
      if (isFunctionSymbol(symbol)) {
        const entry = image.codeAt(symbol.address);
        if (entry === undefined) continue;
        if (!isColdPart(symbol)) append(this.functions, entry, symbol);
        else this.coldParts.set(entry, { symbol, owner: owners.get(symbol.address) });
      } else if (symbol.type === "tls" && image.threadData)
        append(threadLocals, image.threadData.address + symbol.address, symbol);
      else if (symbol.type === "object" && image.segmentAt(symbol.address))
        append(this.variables, symbol.address, symbol);
    }
    // Thread-local variables without an initial value take no room, so other data has their addresses.
    for (const [address, symbols] of threadLocals)
      if (!this.variables.get(address)?.some(({ size }) => size > 0)) this.variables.set(address, symbols);
    for (const symbols of [...this.functions.values(), ...this.variables.values()])
      symbols.sort(byPreference);
    this.exports = new Set(
      image.dynamicSymbols.filter(({ binding, version }) => binding !== "local" && !version?.library),
    );
  }

  /** The names under which other binaries can find one of these. */
  exportedNames(symbols: readonly ImageSymbol[]): string[] {
    return [...new Set(symbols.filter((symbol) => this.exports.has(symbol)).map(({ name }) => name))];
  }

  /** The model's spelling. On ARM the function's symbol tells Thumb code apart, or else the caller does. */
  codeAddress(address: Address, isThumb = (this.functions.get(address)?.[0].address ?? 0) % 2 !== 0): string {
    const { architecture } = this.image;
    return this.spell(address, architecture === "arm" && isThumb ? "Code_arm_thumb" : `Code_${architecture}`);
  }

  dataAddress(address: Address): string {
    return this.spell(address, `Generic${8 * this.image.pointerSize}`);
  }

  private spell(address: Address, type: string): string {
    const isPlain = this.image.encoding.addressBias === 0 && address >= 0 && address < 2 ** 32;
    return toMetaAddress(isPlain ? address : this.image.exactAddress(address), type);
  }
}

function append(lists: Map<Address, ImageSymbol[]>, address: Address, symbol: ImageSymbol): void {
  const list = lists.get(address);
  if (list) list.push(symbol);
  else lists.set(address, [symbol]);
}
