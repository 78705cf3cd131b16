import type { ABI, Architecture } from "../../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import type { DebugFile } from "../debug-file.ts";
import { Image, type Relinking } from "../image.ts";
import type { Segment } from "../memory.ts";
import type { Encoding } from "../reader.ts";
import {
  type CodeRoot,
  type Fixup,
  type ImageSymbol,
  type Section,
  symbolOf,
  type UnwindCallSite,
  type UnwindFrame,
} from "../tables.ts";
import { findDebugFile } from "./debug-files.ts";
import { nameDisguise } from "./disguises.ts";
import { readBaseRelocations, readPseudoRelocations } from "./fixups.ts";
import { readOwnRelocations } from "./gnu-efi.ts";
import { type Imports, readImports } from "./imports.ts";
import {
  type LoadConfiguration,
  readLoadConfiguration,
  readThreadTable,
  type ThreadTable,
} from "./loader-tables.ts";
import { PeFile } from "./pe-file.ts";
import { type Exports, NO_EXPORTS, readExports, readStaticSymbols, withoutStubs } from "./symbols.ts";
import { readFrames, readHandlers } from "./unwind.ts";

const ABIS: Partial<Record<Architecture, ABI>> = {
  x86: "Microsoft_x86_cdecl",
  x86_64: "Microsoft_x86_64",
  aarch64: "Microsoft_AAPCS64",
};
const GNU_EFI_ABIS: typeof ABIS = { x86_64: "SystemV_x86_64", aarch64: "AAPCS64" };

const FileFlag = { hasNoRelocations: 1, isLibrary: 0x2000 } as const;
const Subsystem = { native: 1, firstOfUefi: 10, lastOfUefi: 13 } as const;
const KERNEL_PART = /^(ntoskrnl|hal)\.|\.sys$/i;
const LOADER_SECTION = /^\.([eipx]data|didat|rsrc|reloc|buildid|gfids|giats|gehcont|dynamic|dynsym|rela)$/;

function sectionsOf({ segments, trampolines }: PeFile): Section[] {
  return segments.map(({ section, address: start, memorySize, alignment, isExecutable }) => {
    const isLoaders = section === undefined || LOADER_SECTION.test(section.name);
    const address = start === trampolines?.start ? trampolines.end : start;
    const role = isExecutable ? "code" : isLoaders ? "loader" : section.name === ".CRT" ? "roots" : "data";
    return { address, size: start + memorySize - address, alignment, role };
  });
}

/** A program, a DLL, a driver or a UEFI image. Its addresses are those at its preferred base. */
export class PeImage extends Image {
  readonly format = "PE";
  override readonly debugFormats = ["DWARF", "PDB"] as const;
  readonly encoding: Encoding;
  readonly segments: readonly Segment[];
  readonly architecture: Architecture;
  readonly defaultAbi: ABI;
  readonly isPositionIndependent: boolean;
  readonly sections: readonly Section[];
  readonly sealed: readonly AddressRange[] = [];
  readonly interpreter = undefined;
  readonly linkBase = undefined;
  readonly file: PeFile;
  private readonly isFromGnuEfi: boolean;
  private readonly keepsConstantsInData: boolean;
  private readonly threadTable: ThreadTable | undefined;
  private readonly configuration: LoadConfiguration | undefined;
  private readonly tables: {
    isMinGw?: boolean;
    symbols?: ImageSymbol[];
    dynamicSymbols?: ImageSymbol[];
    imports?: Imports;
    exports?: Exports;
    fixups?: Fixup[];
    frames?: UnwindFrame[];
  } = {};

  constructor(bytes: Uint8Array, path: string) {
    const file = new PeFile(bytes, path);
    super(bytes, path, file.warnings);
    nameDisguise(file);
    this.file = file;
    this.encoding = file.encoding;
    this.segments = file.segments;
    this.architecture = file.header.architecture;
    this.isFromGnuEfi = this.isUefi && file.hasSection(".dynamic");
    this.keepsConstantsInData = this.isFromGnuEfi && !file.hasSection(".rodata");
    this.defaultAbi = (this.isFromGnuEfi ? GNU_EFI_ABIS : ABIS)[this.architecture] ?? "Other";
    this.isPositionIndependent = (file.header.flags & FileFlag.hasNoRelocations) === 0;
    this.sections = sectionsOf(file);
    this.threadTable = this.salvage("the table of thread-local data", undefined, () => readThreadTable(file));
    this.configuration = this.salvage("the load configuration", undefined, () => readLoadConfiguration(file));
  }

  get threadData(): Segment | undefined {
    return this.threadTable?.data;
  }

  /** With the variables that the load configuration points to, which even a stripped file shows. */
  get symbols(): readonly ImageSymbol[] {
    this.tables.symbols ??= [
      ...withoutStubs(
        this.salvage("the symbol table", [], () => readStaticSymbols(this.file)),
        this.imports.symbols,
      ),
      ...Array.from(this.configuration?.variables ?? [], ([name, address]) =>
        symbolOf(name, { type: "object", address, size: this.pointerSize }),
      ),
    ];
    return this.tables.symbols;
  }

  get dynamicSymbols(): readonly ImageSymbol[] {
    this.tables.dynamicSymbols ??= [...this.imports.symbols, ...this.exports.symbols];
    return this.tables.dynamicSymbols;
  }

  /** LLVM's linker marks its output for mingw with a build ID, unless it strips it. The runtime has a message of its own. */
  override get isMinGw(): boolean {
    const { file } = this;
    this.tables.isMinGw ??=
      !this.isFromGnuEfi &&
      (file.isFromGnuLinker ||
        file.hasSection(".buildid") ||
        file.sectionHolds(".rdata", "Mingw-w64 runtime failure"));
    return this.tables.isMinGw;
  }

  override isUndivided(address: Address): boolean {
    return this.keepsConstantsInData && this.segmentAt(address)?.isWritable === true;
  }

  override get forwarders(): ReadonlyMap<string, string> {
    return this.exports.forwarders;
  }

  get neededLibraries(): readonly string[] {
    return this.imports.libraries;
  }

  get libraryName(): string | undefined {
    return this.file.header.flags & FileFlag.isLibrary ? this.exports.libraryName : undefined;
  }

  /** A delayed import's slot starts as a pointer to the code that loads it, and a use of a variable as one to its slot. */
  get fixups(): readonly Fixup[] {
    const { file, imports } = this;
    this.tables.fixups ??= [
      ...new Map(
        [
          ...this.salvage("the relocation table", [], () => readBaseRelocations(file)),
          ...(this.isMinGw ? readPseudoRelocations(file, imports.slots) : []),
          ...this.guardSlots,
          ...(this.isFromGnuEfi ? readOwnRelocations(file) : []),
          ...imports.slots,
        ].map((fixup) => [fixup.address, fixup]),
      ).values(),
    ].sort((a, b) => a.address - b.address);
    return this.tables.fixups;
  }

  get roots(): readonly CodeRoot[] {
    const { base, header } = this.file;
    const callbacks = this.threadTable?.callbacks ?? [];
    return [
      ...(header.entryRva === 0
        ? []
        : [
            {
              address: this.file.followed(base + header.entryRva),
              kind: "entry",
              name: this.entryName,
            } as const,
          ]),
      ...callbacks.map(
        (address, index) => ({ address, kind: "constructor", name: `TlsCallback_${index}` }) as const,
      ),
    ];
  }

  get frames(): readonly UnwindFrame[] {
    this.tables.frames ??= this.salvage("the unwind table", [], () => readFrames(this.file));
    return this.tables.frames;
  }

  /** mingw's `main` runs the constructors itself. */
  get relinking(): Relinking {
    const startUpLists = new Map([["ctors", []]]);
    return {
      searchPaths: [],
      versions: [],
      hasExecutableStack: false,
      stackBytes: this.file.header.stackBytes,
      startUpLists,
    };
  }

  override get functionStarts(): readonly Address[] {
    return this.configuration?.callTargets ?? [];
  }

  override get trampolines(): ReadonlyMap<Address, Address> {
    return this.file.trampolines?.targets ?? super.trampolines;
  }

  override get hasUnmarkedStubs(): boolean {
    return true;
  }

  override get imageBase(): Address {
    return this.file.base;
  }

  callSites(frame: UnwindFrame): UnwindCallSite[] {
    return this.salvage("an exception table", [], () => readHandlers(this, this.file.base, frame));
  }

  /** Only Go's linker leaves a mark: the start of its build information. */
  isBuiltBy(compiler: "llvm" | "go"): boolean {
    return compiler === "go" && this.file.sectionHolds(".data", "\xff Go buildinf:");
  }

  findDebugFile(directories: readonly string[], warn: (text: string) => void): DebugFile | undefined {
    const found = findDebugFile(this.file, directories, warn);
    return found && { ...found, symbols: () => withoutStubs(found.symbols(), this.imports.symbols) };
  }

  private get isUefi(): boolean {
    const { subsystem } = this.file.header;
    return subsystem >= Subsystem.firstOfUefi && subsystem <= Subsystem.lastOfUefi;
  }

  private get entryName(): string {
    const { subsystem, flags } = this.file.header;
    if (this.isUefi) return "_ModuleEntryPoint";
    const isLibrary = (flags & FileFlag.isLibrary) !== 0;
    const needs = (pattern: RegExp) => this.neededLibraries.some((name) => pattern.test(name));
    // A driver may be marked as a library, and the programs that run while Windows starts are native too.
    if (subsystem === Subsystem.native && (needs(KERNEL_PART) || !(isLibrary || needs(/^ntdll\./i))))
      return "DriverEntry";
    return isLibrary ? "DllEntryPoint" : "_start";
  }

  /** Only a variable needs a pseudo-relocation, and those are found by the slots: so the table may be read twice. */
  /** Where calls are guarded, the loader points these at its own checks. */
  private get guardSlots(): Fixup[] {
    const slot = { size: this.pointerSize, kind: "unknown", target: undefined, symbol: undefined } as const;
    return [...(this.configuration?.variables ?? [])].flatMap(([name, address]) =>
      name.endsWith("_check_icall_fptr") ? { ...slot, address, slotFor: "address" } : [],
    );
  }

  private get imports(): Imports {
    const read = (variables: ReadonlySet<string>): Imports => {
      const imports: Imports = { libraries: [], symbols: [], slots: [] };
      this.salvage("the import table", undefined, () => readImports(this.file, imports, variables));
      return imports;
    };
    if (this.tables.imports === undefined) {
      const first = read(new Set());
      const patched = this.isMinGw ? readPseudoRelocations(this.file, first.slots) : [];
      this.tables.imports =
        patched.length > 0 ? read(new Set(patched.map(({ symbol }) => symbol?.name ?? ""))) : first;
    }
    return this.tables.imports;
  }

  private get exports(): Exports {
    this.tables.exports ??= this.salvage("the export table", NO_EXPORTS, () => readExports(this.file));
    return this.tables.exports;
  }
}
