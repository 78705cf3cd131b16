// What symbols and relocations say of the places that code calls.
import type { Address } from "../../support/address.ts";
import type { ElfFile } from "./elf-file.ts";
import { isFunctionSymbol } from "./function-symbols.ts";

export class CodeLinks {
  private names: Map<Address, string> | undefined;
  private descriptors: Set<Address> | undefined;

  constructor(private readonly elf: ElfFile) {}

  /** A name of the function that starts at an address. */
  nameAt(address: Address): string | undefined {
    this.names ??= new Map(
      [...this.elf.symbols, ...this.elf.dynamicSymbols]
        .filter(isFunctionSymbol)
        .map((symbol) => [symbol.address, symbol.name]),
    );
    return this.names.get(address);
  }

  /** Whether the unwind table shows an address to lie past the start of a function. */
  isInsideFunction(address: Address): boolean {
    return (this.elf.frameAt(address)?.start ?? address) !== address;
  }

  /** Whether an unwind entry covers an address, as one does all that a compiler makes by default. */
  hasUnwindEntry(address: Address): boolean {
    return this.elf.frameAt(address) !== undefined;
  }

  isCode(address: Address): boolean {
    const { sections } = this.elf;
    if (sections.length === 0) return this.elf.segmentAt(address)?.isExecutable === true;
    return sections.some(
      (each) => each.isExecutable && address >= each.address && address < each.address + each.size,
    );
  }

  /** Whether an address is that of a slot in the GOT for a symbol. */
  isLinkSlot(address: Address): boolean {
    const kind = this.elf.relocationAt(address)?.kind;
    return kind === "got" || kind === "plt";
  }

  /** Whether an address is the one from which offsets into the GOT count. */
  startsLinkTable(address: Address): boolean {
    const named = (name: string) => this.elf.sections.find((section) => section.name === name);
    return (named(".got.plt") ?? named(".got"))?.address === address;
  }

  /** The symbol whose address the loader writes to a slot. */
  nameThrough(slot: Address): string | undefined {
    return this.elf.relocationAt(slot)?.symbol?.name;
  }

  /** Where the descriptors of thread-local variables lie. Each starts with a function that finds its variable. */
  get threadLocalDescriptors(): ReadonlySet<Address> {
    this.descriptors ??= new Set(
      this.elf.relocations.filter(({ kind }) => kind === "tls-descriptor").map(({ address }) => address),
    );
    return this.descriptors;
  }
}
