import type { ABI, Architecture } from "../../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import type { DebugFile } from "../debug-file.ts";
import { readCallSites } from "../eh-frame.ts";
import { Image } from "../image.ts";
import type { Segment } from "../memory.ts";
import type { Opening } from "../opening.ts";
import type { Encoding } from "../reader.ts";
import type {
  CodeRoot,
  Fixup,
  ImageSymbol,
  ObjectiveCClass,
  Section,
  UnwindCallSite,
  UnwindFrame,
} from "../tables.ts";
import { dwarfIn, findDebugBundle } from "./debug-bundles.ts";
import { type CompactUnwind, framesOf, readCompactUnwind, readFunctionStarts } from "./frames.ts";
import { Linkage } from "./linkage.ts";
import { Command, MachOFile } from "./macho-file.ts";
import { type ObjectiveCMetadata, readObjectiveC, selectorStubs } from "./objective-c.ts";
import { readRoots } from "./roots.ts";
import { mappedSections, sealedRanges, threadDataOf } from "./section-roles.ts";
import { definitionOf, type RawSymbol, readExports, readSymbolTable, threadOffsetOf } from "./symbols.ts";
import { chooseSlice, slicesOf } from "./universal.ts";

const FileType = { program: 2, preloaded: 5, library: 6, loader: 7, bundle: 8, extension: 11 } as const;
const REFUSED_TYPES = new Map([
  [1, "a relocatable file"],
  [4, "a core dump"],
  [9, "the stub of a library, without its code"],
  [10, "the debug info of another file, which --debug-dir finds by its dSYM bundle"],
  [12, "a kernel collection"],
]);
const POSITION_INDEPENDENT = 0x200000;

const LIBRARY_COMMANDS = [
  Command.library,
  Command.weakLibrary,
  Command.reexportedLibrary,
  Command.lazyLibrary,
  Command.upwardLibrary,
];

function requireReadable(file: MachOFile): void {
  const { path, type } = file;
  if (!Object.values<number>(FileType).includes(type)) {
    const kind = REFUSED_TYPES.get(type) ?? `a Mach-O file of type ${type}`;
    throw new InputError(`${path}: ${kind}; Osteon reads linked Mach-O programs, libraries and bundles`);
  }
  if (file.segments.length === 0) throw new InputError(`${path}: the file has no segment to load`);
  const encryption = file.command(Command.encryption, Command.encryption64);
  if (encryption && file.salvage("a load command", 0, () => encryption.seek(16).u32()) !== 0)
    throw new InputError(
      `${path}: its code is encrypted, as the App Store's is; Osteon needs a decrypted copy`,
    );
}

/** A program, a library or a bundle. Only the load commands are read at first, and each table when it is asked for. */
export class MachOImage extends Image {
  readonly format = "Mach-O";
  readonly encoding: Encoding;
  readonly segments: readonly Segment[];
  readonly architecture: Architecture;
  readonly defaultAbi: ABI;
  readonly isPositionIndependent: boolean;
  readonly sections: readonly Section[];
  readonly sealed: readonly AddressRange[];
  readonly threadData: Segment | undefined;
  readonly neededLibraries: readonly string[];
  readonly libraryName: string | undefined;
  readonly interpreter: string | undefined;
  readonly linkBase = undefined;
  readonly relinking = undefined;
  readonly file: MachOFile;
  private readonly tables: {
    rawSymbols?: RawSymbol[];
    symbols?: ImageSymbol[];
    metadata?: ObjectiveCMetadata;
    exports?: Map<string, ImageSymbol>;
    dynamicSymbols?: ImageSymbol[];
    linkage?: Linkage;
    roots?: CodeRoot[];
    starts?: { readonly all: readonly Address[] | undefined };
    unwind?: CompactUnwind;
    frames?: UnwindFrame[];
  } = {};

  /** Of a universal file, the image is one slice. */
  constructor(bytes: Uint8Array, path: string, { arch }: Opening = {}) {
    const slices = slicesOf(bytes, path);
    const slice = slices && chooseSlice(slices, path, arch);
    const file = new MachOFile(slice?.bytes ?? bytes, path);
    super(file.bytes, path, file.warnings);
    requireReadable(file);
    const others = slices?.filter((each) => each !== slice).map(({ name }) => name) ?? [];
    if (arch === undefined && others.length > 0)
      this.warnings.push(
        `${path}: taking the ${slice?.name} slice of this universal file; --arch picks ${others.join(" or ")}`,
      );
    this.file = file;
    this.encoding = file.encoding;
    this.segments = file.segments;
    this.architecture = file.processor.architecture;
    this.defaultAbi = file.processor.abi;
    // Before Mac OS X 10.6, pointers were marked by relocations, which are not read.
    this.isPositionIndependent =
      (file.type !== FileType.program || (file.flags & POSITION_INDEPENDENT) !== 0) &&
      file.command(Command.loaderInfo, Command.chainedFixups) !== undefined;
    this.sections = mappedSections(file);
    this.sealed = sealedRanges(file);
    this.threadData = threadDataOf(file);
    this.neededLibraries = file.pathsOf(...LIBRARY_COMMANDS);
    this.libraryName = file.pathsOf(Command.identity).at(0);
    this.interpreter = file.pathsOf(Command.loader).at(0);
  }

  override get variant(): string {
    return this.file.processor.name;
  }

  get symbols(): readonly ImageSymbol[] {
    this.tables.symbols ??= this.definitionsIn(this.rawSymbols);
    return this.tables.symbols;
  }

  get dynamicSymbols(): readonly ImageSymbol[] {
    this.tables.dynamicSymbols ??= [...this.exports.values(), ...this.linkage.imports.values()];
    return this.tables.dynamicSymbols;
  }

  get fixups(): readonly Fixup[] {
    return this.linkage.fixups;
  }

  get roots(): readonly CodeRoot[] {
    this.tables.roots ??= readRoots(this, this.file);
    return this.tables.roots;
  }

  get frames(): readonly UnwindFrame[] {
    this.tables.frames ??= framesOf(this.file, this.listedStarts, this.compactUnwind);
    return this.tables.frames;
  }

  override get functionStarts(): readonly Address[] {
    if (this.listedStarts) return [];
    return this.compactUnwind.runs.flatMap(({ start, canUnwind }) => (canUnwind ? start : []));
  }

  override get objectiveCClasses(): readonly ObjectiveCClass[] {
    return this.metadata.classes;
  }

  callSites(frame: UnwindFrame): UnwindCallSite[] {
    return this.salvage("an exception table", [], () => readCallSites(this, frame));
  }

  /** Nothing marks a file as clang's, since nearly all are. */
  isBuiltBy(compiler: "llvm" | "go"): boolean {
    return (this.file.section("__go_buildinfo") !== undefined) === (compiler === "go");
  }

  findDebugFile(directories: readonly string[], warn: (text: string) => void): DebugFile | undefined {
    const own = dwarfIn(this.file);
    if (own) return { path: this.path, content: own, symbols: () => [] };
    const file = findDebugBundle(this.file, directories, warn);
    if (file)
      return {
        path: file.path,
        content: dwarfIn(file),
        symbols: () => this.definitionsIn(readSymbolTable(file)),
      };
    if (this.rawSymbols.some(({ kind }) => kind === "object-file"))
      warn(`${this.path}: its debug info is still in its object files; dsymutil makes a dSYM bundle of it`);
    return undefined;
  }

  /** Debug info gives the address of the variable's descriptor. */
  override threadOffsetOf(value: number): number | undefined {
    return threadOffsetOf(this.file, value);
  }

  private get rawSymbols(): readonly RawSymbol[] {
    this.tables.rawSymbols ??= this.salvage("the symbol table", [], () => readSymbolTable(this.file));
    return this.tables.rawSymbols;
  }

  /** By the name in the file. Before there was a trie, the symbol table listed them. */
  private get exports(): ReadonlyMap<string, ImageSymbol> {
    const { file } = this;
    const read = () =>
      file.command(Command.loaderInfo, Command.exportTrie)
        ? this.salvage("the export trie", [], () => readExports(file))
        : this.rawSymbols.filter(({ kind, binding }) => kind === "defined" && binding !== "local");
    this.tables.exports ??= new Map(read().map((raw) => [raw.name, definitionOf(file, raw, () => true)]));
    return this.tables.exports;
  }

  private get linkage(): Linkage {
    this.tables.linkage ??= new Linkage(this, this.file, this.rawSymbols, this.exports);
    return this.tables.linkage;
  }

  /** Every function's start, ascending, if the file lists them. The linker may leave out its own stubs. */
  private get listedStarts(): readonly Address[] | undefined {
    if (!this.tables.starts) {
      const listed = this.salvage("the list of function starts", undefined, () =>
        readFunctionStarts(this.file),
      );
      const stubs = selectorStubs(this.file).map(({ start }) => start);
      this.tables.starts = { all: listed && [...new Set([...listed, ...stubs])].sort((a, b) => a - b) };
    }
    return this.tables.starts.all;
  }

  private get metadata(): ObjectiveCMetadata {
    this.tables.metadata ??= readObjectiveC(this, this.file);
    return this.tables.metadata;
  }

  private get compactUnwind(): CompactUnwind {
    this.tables.unwind ??= readCompactUnwind(this.file);
    return this.tables.unwind;
  }

  /** What a symbol table defines, and then what only the Objective-C metadata names. */
  private definitionsIn(table: readonly RawSymbol[]): ImageSymbol[] {
    const starts = this.listedStarts;
    const startsFunction = (address: Address) =>
      !starts || starts[lastIndexAtMost(starts, address)] === address;
    const symbols = table
      .filter(({ kind }) => kind === "defined" || kind === "absolute")
      .map((raw) => definitionOf(this.file, raw, startsFunction));
    const named = new Set(symbols.flatMap(({ type, address }) => (type === "none" ? [] : address)));
    return [...symbols, ...this.metadata.symbols.filter(({ address }) => !named.has(address))];
  }
}
