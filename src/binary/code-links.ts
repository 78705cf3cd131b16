// What symbols and fixups say of the places that code calls.

import type { Address } from "../support/address.ts";
import { isFunctionSymbol } from "./function-symbols.ts";
import type { Image } from "./image.ts";

/** The variable from which functions copy the stack canary, where the thread has no place for it. */
export const CANARY_NAME = "__stack_chk_guard";

export class CodeLinks {
  private names: Map<Address, string> | undefined;
  private descriptors: Set<Address> | undefined;
  private starts: Set<Address> | undefined;
  private canary: Address | undefined;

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

  /** Whether the unwind table, or a list of entries, starts a function at an address. */
  startsFunction(address: Address): boolean {
    this.starts ??= new Set(this.image.functionStarts);
    return this.starts.has(address) || this.image.frameAt(address)?.start === address;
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

  /** Whether the binary keeps the stack canary at an address. */
  isCanary(address: Address): boolean {
    const { symbols, dynamicSymbols } = this.image;
    this.canary ??=
      [...symbols, ...dynamicSymbols].find(({ name, isDefined }) => isDefined && name === CANARY_NAME)
        ?.address ?? Number.NaN;
    return address === this.canary || this.image.importAt(address)?.importName === CANARY_NAME;
  }

  isCanarySlot(slot: Address): boolean {
    return this.nameThrough(slot) === CANARY_NAME;
  }

  /** Whether a slot points to a thread-local variable's descriptor. A load from it is read as taking its address. */
  standsForDescriptor(slot: Address): boolean {
    const fixup = this.image.fixupAt(slot);
    return fixup?.kind === "thread-accessor" && fixup.slotFor !== undefined;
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
