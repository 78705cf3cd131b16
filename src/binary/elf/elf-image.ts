import type { ABI } from "../../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import type { DebugFile } from "../debug-file.ts";
import { readCallSites, readUnwindFrames } from "../eh-frame.ts";
import { type DebugTables, Image, type Relinking } from "../image.ts";
import type { Segment } from "../memory.ts";
import { ByteReader, type Encoding } from "../reader.ts";
import type { CodeRoot, Fixup, ImageSymbol, Section, UnwindCallSite, UnwindFrame } from "../tables.ts";
import { findDebugFile } from "./debug-files.ts";
import { DynamicSection, DynamicTag } from "./dynamic.ts";
import { ElfFile } from "./elf-file.ts";
import { fixupOf } from "./fixups.ts";
import { FileType, SegmentType } from "./headers.ts";
import { ABIS, type ElfArchitecture, STUB_PATTERNS } from "./machines.ts";
import { countRelocatedSymbols, readRelocations } from "./relocations.ts";
import { readRoots, startUpLists } from "./roots.ts";
import { mappedSections } from "./section-roles.ts";
import { readDynamicSymbols, readStaticSymbols, readVersions, type VersionTable } from "./symbols.ts";
import { writeDebugTables } from "./write-debug-tables.ts";

/** An executable or a shared library. Only the headers are read at first, and each table when it is first asked for. */
export class ElfImage extends Image {
  readonly format = "ELF";
  readonly encoding: Encoding;
  readonly segments: readonly Segment[];
  readonly architecture: ElfArchitecture;
  readonly defaultAbi: ABI;
  readonly isPositionIndependent: boolean;
  readonly sections: readonly Section[];
  readonly sealed: readonly AddressRange[];
  readonly threadData: Segment | undefined;
  readonly linkBase: Address | undefined;
  readonly file: ElfFile;
  private readonly dynamic: DynamicSection;
  private readonly tables: {
    symbols?: ImageSymbol[];
    dynamicSymbols?: ImageSymbol[];
    versions?: VersionTable;
    fixups?: Fixup[];
    roots?: CodeRoot[];
    frames?: UnwindFrame[];
  } = {};

  constructor(bytes: Uint8Array, path: string) {
    const file = new ElfFile(bytes, path);
    super(bytes, path, file.warnings);
    const { type } = file.header;
    if (type !== FileType.executable && type !== FileType.shared) {
      const kind = type === FileType.core ? "a core dump" : `an ELF file of type ${type}`;
      throw new InputError(`${path}: ${kind}; Osteon reads executables, shared libraries and objects`);
    }
    if (file.segments.length === 0) throw new InputError(`${path}: the file has no segment to load`);
    this.file = file;
    this.encoding = file.encoding;
    this.segments = file.segments;
    this.architecture = file.architecture;
    this.defaultAbi = ABIS[file.architecture] ?? "Other";
    this.isPositionIndependent = type === FileType.shared;
    this.sections = mappedSections(file);
    const relro = file.programHeader(SegmentType.relro);
    this.sealed = relro ? [{ start: relro.address, end: relro.address + relro.memorySize }] : [];
    this.threadData = file.programHeader(SegmentType.tls);
    this.linkBase = (file.section(".got.plt") ?? file.section(".got"))?.address;
    this.dynamic = new DynamicSection(file);
  }

  override withDebugTables(tables: DebugTables): Uint8Array {
    return writeDebugTables(this.file, tables);
  }

  get symbols(): readonly ImageSymbol[] {
    this.tables.symbols ??= this.salvage("the symbol table", [], () => readStaticSymbols(this.file));
    return this.tables.symbols;
  }

  get dynamicSymbols(): readonly ImageSymbol[] {
    const { file, dynamic } = this;
    this.tables.dynamicSymbols ??= this.salvage("the dynamic symbol table", [], () =>
      readDynamicSymbols(file, dynamic, this.versions, () => countRelocatedSymbols(file, dynamic)),
    );
    return this.tables.dynamicSymbols;
  }

  get neededLibraries(): string[] {
    return this.dynamic.names(DynamicTag.needed);
  }

  get libraryName(): string | undefined {
    return this.dynamic.names(DynamicTag.soname)[0];
  }

  get interpreter(): string | undefined {
    const segment = this.file.programHeader(SegmentType.interpreter);
    return segment && new ByteReader(this.bytes, this.encoding).stringAt(segment.offset);
  }

  get fixups(): readonly Fixup[] {
    this.tables.fixups ??= this.salvage("the relocation table", [], () =>
      readRelocations(this.file, this.dynamic, this.dynamicSymbols).map((each) => fixupOf(each, this)),
    );
    return this.tables.fixups;
  }

  get roots(): readonly CodeRoot[] {
    this.tables.roots ??= readRoots(this, this.file, this.dynamic);
    return this.tables.roots;
  }

  get frames(): readonly UnwindFrame[] {
    this.tables.frames ??= this.readFrames();
    return this.tables.frames;
  }

  get relinking(): Relinking {
    const { file, dynamic } = this;
    const paths = dynamic.names(DynamicTag.runpath).at(-1) ?? dynamic.names(DynamicTag.rpath).at(-1);
    return {
      searchPaths: paths ? paths.split(":") : [],
      versions: [...this.versions.values()].flatMap(({ name, library }) =>
        library === undefined ? name : [],
      ),
      hasExecutableStack: file.programHeader(SegmentType.stack)?.isExecutable === true,
      startUpLists: startUpLists(this, file, dynamic),
    };
  }

  callSites(frame: UnwindFrame): UnwindCallSite[] {
    return this.salvage("an exception table", [], () => readCallSites(this, frame));
  }

  isBuiltBy(compiler: "llvm" | "go"): boolean {
    if (compiler === "llvm") return this.file.isBuiltByLlvm;
    return [".go.buildinfo", ".gopclntab"].some((name) => this.file.section(name) !== undefined);
  }

  findDebugFile(directories: readonly string[], warn: (text: string) => void): DebugFile | undefined {
    return findDebugFile(this.file, directories, warn);
  }

  /** With split DWARF, gcc gives the address of the initial value in place of its offset. */
  override threadOffsetOf(value: number): number {
    const { address = 0, memorySize = 0 } = this.threadData ?? {};
    return value < memorySize ? value : value - address;
  }

  /** Without sections, only their bytes show stubs. */
  override coversStubs(frame: UnwindFrame): boolean {
    if (this.sections.length > 0) return super.coversStubs(frame);
    const first = Buffer.from(this.bytesAt(frame.start, 16)).toString("hex");
    return (frame.end - frame.start) % 8 === 0 && STUB_PATTERNS[this.architecture]?.test(first) === true;
  }

  /** In the first ABI of 64-bit PowerPC, a function's symbol is that of its descriptor. */
  override codeAt(value: Address): Address | undefined {
    const code = super.codeAt(value);
    const entry = code === undefined && this.architecture === "ppc64" ? this.pointerAt(value) : undefined;
    return entry === undefined ? code : super.codeAt(entry);
  }

  private get versions(): VersionTable {
    this.tables.versions ??= this.salvage<VersionTable>("the table of symbol versions", new Map(), () =>
      readVersions(this.dynamic),
    );
    return this.tables.versions;
  }

  private readFrames(): UnwindFrame[] {
    const section = this.file.section(".eh_frame");
    if (section?.isAllocated) return readUnwindFrames(this, "table", section.address, section.size);
    const header = this.file.programHeader(SegmentType.ehFrameHeader);
    return header?.fileSize ? readUnwindFrames(this, "header", header.address, header.fileSize) : [];
  }
}
