import type { Address } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { lastAtMost } from "../../support/search.ts";
import { DynamicSection, DynamicTag } from "./dynamic.ts";
import { FileType, SectionType } from "./headers.ts";
import { addressOf, ElfImage } from "./image.ts";
import { countRelocatedSymbols, type ElfRelocation, readRelocations } from "./relocations.ts";
import {
  type ElfSymbol,
  readDynamicSymbols,
  readStaticSymbols,
  readVersions,
  type SymbolVersion,
  type VersionTable,
} from "./symbols.ts";
import { readCallSites, readUnwindFrames, type UnwindCallSite, type UnwindFrame } from "./unwind.ts";

export type { ElfSection, ElfSegment } from "./headers.ts";
export type { AddressRange } from "./image.ts";
export type { RelocationKind } from "./machines.ts";
export type { ElfRelocation, ElfSymbol, SymbolVersion, UnwindCallSite, UnwindFrame };

/**
 * An executable or a shared library. Only the headers are read at first, and each table when it is first
 * asked for. Only the constructor throws: a damaged table reads as empty, and adds to `warnings`.
 */
export class ElfFile extends ElfImage {
  private readonly dynamic: DynamicSection;
  private readonly tables: {
    symbols?: ElfSymbol[];
    dynamicSymbols?: ElfSymbol[];
    versions?: VersionTable;
    relocations?: ElfRelocation[];
    frames?: UnwindFrame[];
  } = {};

  constructor(bytes: Uint8Array, path: string) {
    super(bytes, path);
    const { type } = this.header;
    if (type !== FileType.executable && type !== FileType.shared) {
      const known = { [FileType.relocatable]: "a relocatable file", [FileType.core]: "a core dump" }[type];
      const kind = known ?? `an ELF file of type ${type}`;
      throw new InputError(`${path}: ${kind}; Osteon reads linked executables and shared libraries`);
    }
    if (this.segments.length === 0) throw new InputError(`${path}: the file has no segment to load`);
    this.dynamic = new DynamicSection(this);
  }

  /** `.symtab`, in table order; empty in a stripped file. */
  get symbols(): readonly ElfSymbol[] {
    this.tables.symbols ??= this.salvage("the symbol table", [], () => readStaticSymbols(this));
    return this.tables.symbols;
  }

  /** Imports and exports, in table order. */
  get dynamicSymbols(): readonly ElfSymbol[] {
    this.tables.dynamicSymbols ??= this.salvage("the dynamic symbol table", [], () =>
      readDynamicSymbols(this, this.dynamic, this.versionTable, () =>
        countRelocatedSymbols(this, this.dynamic),
      ),
    );
    return this.tables.dynamicSymbols;
  }

  /** The symbol versions that the file needs, then those that it defines. */
  get versions(): SymbolVersion[] {
    return [...this.versionTable.values()];
  }

  /** All that the loader applies, by address. */
  get relocations(): readonly ElfRelocation[] {
    this.tables.relocations ??= this.salvage("the relocation table", [], () =>
      readRelocations(this, this.dynamic, this.dynamicSymbols),
    );
    return this.tables.relocations;
  }

  relocationAt(address: Address): ElfRelocation | undefined {
    const { relocations } = this;
    const relocation = relocations[lastAtMost(relocations, address, addressOf)];
    return relocation?.address === address ? relocation : undefined;
  }

  /**
   * The pointer that lies at `address` once the file is loaded at its own addresses. Undefined if it comes
   * from another library or a resolver, or is not in the file. A place without a relocation gives its bytes.
   */
  pointerAt(address: Address): Address | undefined {
    const relocation = this.relocationAt(address);
    if (!relocation) {
      const place = this.readerAt(address, this.pointerSize);
      return place.length === this.pointerSize ? place.address() : undefined;
    }
    const { kind, symbol, addend } = relocation;
    if (kind === "relative") return addend;
    const isSymbolic = kind === "absolute" || kind === "got" || kind === "plt";
    return isSymbolic && symbol?.isDefined && symbol.type !== "ifunc" ? symbol.address + addend : undefined;
  }

  get neededLibraries(): string[] {
    return this.dynamic.names(DynamicTag.needed);
  }

  get soname(): string | undefined {
    return this.dynamic.names(DynamicTag.soname)[0];
  }

  /** The folders in which the file asks the loader to look for libraries. `$ORIGIN` is not expanded. */
  get searchPaths(): string[] {
    const list = this.dynamic.names(DynamicTag.runpath).at(-1) ?? this.dynamic.names(DynamicTag.rpath).at(-1);
    return list ? list.split(":") : [];
  }

  /** The table that PLT stubs jump through, `.got.plt`. */
  get pltGot(): Address | undefined {
    return this.dynamic.address(DynamicTag.pltGot);
  }

  /** `_init`, which runs before `initArray`. */
  get init(): Address | undefined {
    return this.dynamic.address(DynamicTag.init) ?? this.section(".init")?.address;
  }

  /** `_fini`, which runs after `finiArray`. */
  get fini(): Address | undefined {
    return this.dynamic.address(DynamicTag.fini) ?? this.section(".fini")?.address;
  }

  get preinitArray(): Address[] {
    return this.functionArray(DynamicTag.preinitArray, DynamicTag.preinitArraySize, SectionType.preinitArray);
  }

  /** The constructors, in the order in which they run. */
  get initArray(): Address[] {
    return this.functionArray(DynamicTag.initArray, DynamicTag.initArraySize, SectionType.initArray);
  }

  /** The destructors, which run last to first. */
  get finiArray(): Address[] {
    return this.functionArray(DynamicTag.finiArray, DynamicTag.finiArraySize, SectionType.finiArray);
  }

  /** The entries of `.eh_frame`, by address. */
  get frames(): readonly UnwindFrame[] {
    this.tables.frames ??= readUnwindFrames(this);
    return this.tables.frames;
  }

  /** The unwind entry that covers `address`. */
  frameAt(address: Address): UnwindFrame | undefined {
    const frame = this.frames[lastAtMost(this.frames, address, startOf)];
    return frame && address < frame.end ? frame : undefined;
  }

  /** Where the exceptions of the calls in `frame` land, by address. */
  callSites(frame: UnwindFrame): UnwindCallSite[] {
    return this.salvage("an exception table", [], () => readCallSites(this, frame));
  }

  private get versionTable(): VersionTable {
    this.tables.versions ??= this.salvage<VersionTable>("the table of symbol versions", new Map(), () =>
      readVersions(this.dynamic),
    );
    return this.tables.versions;
  }

  private functionArray(tag: number, sizeTag: number, sectionType: number): Address[] {
    const section = this.sections.find(({ type }) => type === sectionType);
    const start = this.dynamic.address(tag) ?? section?.address;
    if (start === undefined) return [];
    const size = this.bytesAt(start, this.dynamic.value(sizeTag) ?? section?.size ?? 0).length;
    const functions: Address[] = [];
    for (let offset = 0; offset < size; offset += this.pointerSize) {
      const target = this.pointerAt(start + offset);
      if (target && this.segmentAt(target)?.isExecutable) functions.push(target);
    }
    return functions;
  }
}

function startOf(frame: UnwindFrame): Address {
  return frame.start;
}
