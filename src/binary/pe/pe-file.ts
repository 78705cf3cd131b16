import type { Address } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { Memory, type Segment } from "../memory.ts";
import { ByteReader, biasFor, type Encoding, LITTLE_ENDIAN_64, MalformedError } from "../reader.ts";
import { loadedSegments } from "../segments.ts";
import { type CoffHeader, type CoffSection, readCoffHeader, readCoffSections, SectionFlag } from "./coff.ts";
import { readTrampolines, type TrampolineTable } from "./trampolines.ts";

/** The tables that the optional header points to, by their places in it. */
export const Directory = {
  exports: 0,
  imports: 1,
  resources: 2,
  unwind: 3,
  relocations: 5,
  debug: 6,
  threadData: 9,
  loadConfiguration: 10,
  delayedImports: 13,
  managedCode: 14,
} as const;

export interface Span {
  readonly rva: number;
  readonly size: number;
}

interface PeHeader extends CoffHeader {
  readonly encoding: Encoding;
  readonly base: Address;
  readonly linkerVersion: number;
  readonly entryRva: number;
  readonly sectionAlignment: number;
  readonly headerBytes: number;
  readonly subsystem: number;
  readonly stackBytes: number;
  readonly directories: readonly Span[];
}

const NEW_HEADER_POINTER = 0x3c;
const PE_SIGNATURE = 0x4550;
const POINTER_SIZES: Readonly<Record<number, 4 | 8 | undefined>> = { 267: 4, 523: 8 };
const DIRECTORY_COUNT = 16;
const GNU_LINKER_VERSION = 2;
const PAGE_BYTES = 4096;
const SECTOR_BYTES = 512;

function readHeader(bytes: Uint8Array, path: string): PeHeader {
  const file = new ByteReader(bytes, LITTLE_ENDIAN_64);
  const start = file.seek(NEW_HEADER_POINTER).u32();
  if (start + 4 > file.length || file.seek(start).u32() !== PE_SIGNATURE)
    throw new InputError(`${path}: a DOS or 16-bit Windows program, with no PE header`);
  const coff = readCoffHeader(file);
  const at = (offset: number) => file.seek(coff.optionalOffset + offset);
  const pointerSize = POINTER_SIZES[at(0).u16()];
  if (pointerSize === undefined) throw new MalformedError("it is neither PE32 nor PE32+");
  const baseOffset = coff.optionalOffset + 32 - pointerSize;
  const unbiased = file.seek(baseOffset).address(pointerSize);
  const addressBias = biasFor(unbiased);
  const encoding = { isBigEndian: false, pointerSize, addressBias };
  const directoryCount = Math.min(at(76 + 4 * pointerSize).u32(), DIRECTORY_COUNT);
  return {
    ...coff,
    encoding,
    directories: Array.from({ length: directoryCount }, () => ({ rva: file.u32(), size: file.u32() })),
    base: new ByteReader(bytes, encoding, baseOffset).address(),
    linkerVersion: at(2).u8(),
    entryRva: at(16).u32(),
    sectionAlignment: at(32).u32(),
    headerBytes: at(60).u32(),
    subsystem: at(68).u16(),
    stackBytes: at(72).unsigned(pointerSize),
  };
}

/** A PE file's headers, and the memory that they describe. `PeImage` adds the tables that lie in it. */
export class PeFile extends Memory {
  readonly header: PeHeader;
  readonly encoding: Encoding;
  /** In the file's order, by which symbols number them. */
  readonly sections: readonly CoffSection[];
  /** The headers, which code finds through `__ImageBase`, and then each section that is not debug info. */
  readonly segments: readonly (Segment & { readonly section: CoffSection | undefined })[];
  readonly trampolines: TrampolineTable | undefined;

  /** Throws `InputError` unless `bytes` is a PE file with sound headers. */
  constructor(bytes: Uint8Array, path: string) {
    super(bytes, path);
    try {
      this.header = readHeader(bytes, path);
      this.encoding = this.header.encoding;
      this.sections = readCoffSections(this.reader, this.header);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      throw new InputError(`${path}: the PE header is damaged: ${error.message}`);
    }
    this.segments = loadedSegments(this, this.listedSegments());
    if (!this.segments.some(({ section }) => section))
      throw new InputError(`${path}: the file has no section to load`);
    this.trampolines = this.header.architecture === "x86_64" ? readTrampolines(this) : undefined;
  }

  /** The address at which it prefers to be loaded. */
  get base(): Address {
    return this.header.base;
  }

  /** The function that a pointer stands for, if it points to one of an incremental linker's jumps; else itself. */
  followed(address: Address): Address {
    return this.trampolines?.targets.get(address) ?? address;
  }

  get isFromGnuLinker(): boolean {
    return this.header.linkerVersion === GNU_LINKER_VERSION;
  }

  hasSection(name: string): boolean {
    return this.sections.some((each) => each.name === name);
  }

  sectionHolds(name: string, text: string): boolean {
    const { buffer, byteOffset, length } = this.contentOf(name);
    return Buffer.from(buffer, byteOffset, length).includes(text, "latin1");
  }

  /** A new cursor over the whole file. */
  get reader(): ByteReader {
    return new ByteReader(this.bytes, this.encoding);
  }

  directory(name: keyof typeof Directory): Span | undefined {
    const span = this.header.directories[Directory[name]];
    return span?.rva ? span : undefined;
  }

  /** A cursor from an offset in the image to the end of its section, or over `size` bytes. */
  at(rva: number, size?: number): ByteReader {
    return this.readerAt(this.base + rva, size);
  }

  /** A section's bytes as they are stored, without the padding to the file's alignment. */
  contentOf(name: string): Uint8Array {
    const {
      offset = 0,
      fileSize = 0,
      virtualSize = 0,
    } = this.sections.find((each) => each.name === name) ?? {};
    return this.bytes.subarray(offset, offset + Math.min(fileSize, virtualSize || fileSize));
  }

  private listedSegments(): PeFile["segments"] {
    const { sectionAlignment: alignment, headerBytes } = this.header;
    const loaded = this.sections.filter(
      ({ name, flags }) => !(flags & SectionFlag.discardable && /^\.(z?debug|gnu_debug)/.test(name)),
    );
    const headers = {
      rva: 0,
      virtualSize: headerBytes,
      offset: 0,
      fileSize: headerBytes,
      flags: SectionFlag.readable,
    };
    return [undefined, ...loaded].map((section) => {
      const { rva, virtualSize, offset, fileSize, flags } = section ?? headers;
      // Windows reads whole sectors, unless it maps the file flat.
      const slack = alignment < PAGE_BYTES ? 0 : offset % SECTOR_BYTES;
      return {
        section,
        address: this.base + rva,
        memorySize: virtualSize || fileSize,
        offset: offset - slack,
        fileSize: section && offset === 0 ? 0 : fileSize + slack,
        alignment,
        isReadable: (flags & SectionFlag.readable) !== 0,
        isWritable: (flags & SectionFlag.writable) !== 0,
        // 32-bit programs may run code from a section that says only that it holds some.
        isExecutable: (flags & (SectionFlag.executable | SectionFlag.code)) !== 0,
      };
    });
  }
}
