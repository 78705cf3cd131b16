// Imports and fixups, in the terms of `Image`.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import { type Fixup, type FixupTarget, type ImageSymbol, symbolOf } from "../tables.ts";
import { runBinds, runRebases } from "./binding-opcodes.ts";
import { readChainedFixups } from "./chained-fixups.ts";
import { LoaderWrites, type Lookup } from "./loader-writes.ts";
import { Command, type MachOFile, SectionType } from "./macho-file.ts";
import { type RawSymbol, readIndirectSymbols, sourceName, threadOffsetOf } from "./symbols.ts";

/** The C library has several copies of a function whose behaviour or types have changed: `_stat$INODE64`. */
const VARIANT = /^(.+?)\$((?:\$?(?:UNIX2003|INODE64|DARWIN_EXTSN|NOCANCEL|1050|LDBL128|V2))+)$/;

const lookupOf = ({ name, ordinal, binding }: RawSymbol): Lookup => ({
  name,
  ordinal,
  isWeak: binding === "weak",
  addend: 0,
});

/** Damage costs the writes from there to the end of its table. */
function readWrites(file: MachOFile, symbols: readonly RawSymbol[]): LoaderWrites {
  const writes = new LoaderWrites(file);
  const attempt = (table: string, read: () => void) => file.salvage(`the table of ${table}`, undefined, read);
  const [chains, info] = [file.command(Command.chainedFixups), file.command(Command.loaderInfo)];
  if (chains) attempt("chained fixups", () => readChainedFixups(file, file.tableIn(chains), writes));
  else if (info) {
    attempt("rebases", () => runRebases(file, file.tableIn(info.seek(8)), writes));
    attempt("bindings", () => runBinds(file, file.tableIn(info.seek(16)), writes));
    attempt("lazy bindings", () => runBinds(file, file.tableIn(info.seek(32)), writes, true));
    attempt("weak bindings", () => runBinds(file, file.tableIn(info.seek(24)), writes));
  } else
    attempt("indirect symbols", () => {
      const slots = readIndirectSymbols(file, symbols, SectionType.pointers, SectionType.lazyPointers);
      for (const [place, symbol] of slots) writes.bind(place, lookupOf(symbol));
    });
  return writes;
}

export class Linkage {
  /** By address. */
  readonly fixups: Fixup[];
  /** By the name in the file. */
  readonly imports = new Map<string, ImageSymbol>();
  private readonly libraries: readonly string[];
  /** The names of the symbols that have stubs. Nothing else in the file tells a function from a variable. */
  private readonly called: ReadonlySet<string>;
  /** The places that point to the descriptors of thread-local variables. */
  private readonly threadSlots: ReadonlySet<Address>;

  constructor(
    private readonly image: Image,
    private readonly file: MachOFile,
    symbols: readonly RawSymbol[],
    private readonly exports: ReadonlyMap<string, ImageSymbol>,
  ) {
    this.libraries = image.neededLibraries;
    const stubs = file.salvage("the table of stubs", [], () => [
      ...readIndirectSymbols(file, symbols, SectionType.stubs).values(),
    ]);
    this.called = new Set(stubs.map(({ name }) => name));
    this.threadSlots = new Set(
      file.sectionsOf(SectionType.threadPointers).flatMap((each) => file.entriesOf(each)),
    );
    this.fixups = [...readWrites(file, symbols).values]
      .map(([place, value]) => this.fixupOf(place, value))
      .sort((a, b) => a.address - b.address);
    for (const symbol of symbols) if (symbol.kind === "undefined") this.importOf(lookupOf(symbol));
  }

  private importOf({ name, ordinal, isWeak }: Lookup): ImageSymbol {
    let symbol = this.imports.get(name);
    if (symbol) return symbol;
    const library: string | undefined = this.libraries[ordinal - 1];
    const variant = VARIANT.exec(name);
    symbol = symbolOf(sourceName(variant?.[1] ?? name), {
      type: this.called.has(name) ? "function" : isWeak ? "object" : "none",
      binding: isWeak ? "weak" : "global",
      isDefined: false,
      version: variant ? { name: variant[2], library: library ?? "" } : undefined,
      library,
    });
    this.imports.set(name, symbol);
    return symbol;
  }

  private fixupOf(address: Address, value: Address | Lookup): Fixup {
    const { image, file } = this;
    const isSlot = image.sectionAt(address)?.role === "links";
    const fixup = { address, size: image.pointerSize, kind: "pointer" } as const;
    if (typeof value === "number") {
      const target = { importName: undefined, address: value };
      return { ...fixup, target, symbol: undefined, slotFor: isSlot ? "address" : undefined };
    }
    const { name, ordinal, addend } = value;
    const offset = name === "__tlv_bootstrap" ? threadOffsetOf(file, address) : undefined;
    if (offset !== undefined && image.threadData) {
      const target = { importName: undefined, address: image.threadData.address + offset };
      return { ...fixup, kind: "thread-accessor", target, symbol: undefined, slotFor: undefined };
    }
    const own = ordinal > 0 && ordinal <= this.libraries.length ? undefined : this.exports.get(name);
    const symbol = own ?? this.importOf(value);
    const target: FixupTarget = own
      ? { importName: undefined, address: own.address + addend }
      : { importName: symbol.name, offset: addend };
    if (this.threadSlots.has(address) && (!own || (own.type === "tls" && image.threadData))) {
      const variable = own
        ? { importName: undefined, address: (image.threadData?.address ?? 0) + own.address }
        : target;
      return { ...fixup, kind: "thread-accessor", target: variable, symbol, slotFor: "address" };
    }
    const slotFor = !isSlot ? undefined : this.called.has(name) ? "call" : "address";
    return { ...fixup, kind: own?.type === "ifunc" ? "chosen" : "pointer", target, symbol, slotFor };
  }
}
