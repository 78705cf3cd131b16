// What symbols and fixups say of the places that code calls.

import type { Address } from "../support/address.ts";
import { isFunctionSymbol } from "./function-symbols.ts";
import type { Image } from "./image.ts";

export class CodeLinks {
  private names: Map<Address, string> | undefined;
  private descriptors: Set<Address> | undefined;

  constructor(private readonly image: Image) {}

  /** A name of the function that starts at an address. */
  nameAt(address: Address): string | undefined {
    this.names ??= new Map(
      [...this.image.symbols, ...this.image.dynamicSymbols]
        .filter(isFunctionSymbol)
        .map((symbol) => [symbol.address, symbol.name]),
    );
    return this.names.get(address);
  }

  /** Whether the unwind table shows an address to lie past the start of a function. */
  isInsideFunction(address: Address): boolean {
    return (this.image.frameAt(address)?.start ?? address) !== address;
  }

  /** Whether an unwind entry covers an address, as one does all that a compiler makes by default. */
  hasUnwindEntry(address: Address): boolean {
    return this.image.frameAt(address) !== undefined;
  }

  isCode(address: Address): boolean {
    const { image } = this;
    if (image.sections.length === 0) return image.segmentAt(address)?.isExecutable === true;
    const role = image.sectionAt(address)?.role;
    return role === "code" || role === "stubs";
  }

  /** Whether an address is that of a slot in the GOT for a symbol. */
  isLinkSlot(address: Address): boolean {
    return this.image.fixupAt(address)?.slotFor !== undefined;
  }

  /** Whether an address is the one from which offsets into the GOT count. */
  startsLinkTable(address: Address): boolean {
    return this.image.linkBase === address;
  }

  /** The symbol whose address the loader writes to a slot. */
  nameThrough(slot: Address): string | undefined {
    return this.image.fixupAt(slot)?.symbol?.name;
  }

  /** Where the descriptors of thread-local variables lie. Each starts with a function that finds its variable. */
  get threadLocalDescriptors(): ReadonlySet<Address> {
    this.descriptors ??= new Set(
      this.image.fixups
        .filter(({ kind }) => kind === "thread-descriptor" || kind === "thread-accessor")
        .map(({ address }) => address),
    );
    return this.descriptors;
  }
}
