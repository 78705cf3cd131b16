import { type Address, formatAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { lastAtMost } from "../../support/search.ts";
import { type Encoding, MalformedError, Reader } from "../reader.ts";
import {
  type ElfSection,
  type ElfSegment,
  type FileHeader,
  FileType,
  readFileHeader,
  readSections,
  readSegments,
  SectionType,
  SegmentType,
} from "./headers.ts";
import { requireElf } from "./identify.ts";
import { architectureOf, type ElfArchitecture } from "./machines.ts";

export interface AddressRange {
  readonly start: Address;
  /** Just past the last byte. */
  readonly end: Address;
}

const NO_BYTES = new Uint8Array(0);
/** Larger segments are taken for damage: offsets into them would not be exact. */
const MAX_SEGMENT_BYTES = 2 ** 48;

/** An ELF file's headers, and the memory that they describe. `ElfFile` adds the tables that lie in it. */
export class ElfImage {
  readonly header: FileHeader;
  readonly encoding: Encoding;
  readonly architecture: ElfArchitecture;
  readonly programHeaders: readonly ElfSegment[];
  /** The loaded segments, by address. `fileSize` counts only bytes that the file really has. */
  readonly segments: readonly ElfSegment[];
  /** Empty if the file has no section headers, or damaged ones. */
  readonly sections: readonly ElfSection[];
  /** Damage that was worked around. It grows as tables are read for the first time. */
  readonly warnings: string[] = [];

  /** Throws `InputError` unless `bytes` is an ELF executable or shared object with sound headers. */
  constructor(
    readonly bytes: Uint8Array,
    readonly path: string,
  ) {
    requireElf(bytes, path);
    try {
      this.header = readFileHeader(bytes);
      this.programHeaders = readSegments(bytes, this.header);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      throw new InputError(`${path}: the ELF header is damaged: ${error.message}`);
    }
    this.encoding = this.header.encoding;
    this.architecture = architectureOf(this.header);
    this.segments = this.loadedSegments();
    this.sections = this.salvage("the section table", [], () => readSections(bytes, this.header));
  }

  get pointerSize(): 4 | 8 {
    return this.encoding.pointerSize;
  }

  get entry(): Address | undefined {
    return this.header.entry;
  }

  /** True for shared libraries and position-independent executables. */
  get isPositionIndependent(): boolean {
    return this.header.type === FileType.shared;
  }

  /** The initial image of thread-local storage. */
  get tls(): ElfSegment | undefined {
    return this.programHeader(SegmentType.tls);
  }

  /** What becomes read-only once the loader has relocated it. */
  get relro(): AddressRange | undefined {
    const segment = this.programHeader(SegmentType.relro);
    return segment && { start: segment.address, end: segment.address + segment.memorySize };
  }

  /** The dynamic loader that an executable asks for. */
  get interpreter(): string | undefined {
    const segment = this.programHeader(SegmentType.interpreter);
    return segment && new Reader(this.bytes, this.encoding).stringAt(segment.offset);
  }

  programHeader(type: number): ElfSegment | undefined {
    return this.programHeaders.find((segment) => segment.type === type);
  }

  section(name: string): ElfSection | undefined {
    return this.sections.find((section) => section.name === name);
  }

  /** The section that is mapped at `address`. */
  sectionAt(address: Address): ElfSection | undefined {
    return this.sections.find(
      (section) =>
        section.isAllocated &&
        address >= section.address &&
        address < section.address + section.size &&
        !(section.isThreadLocal && section.type === SectionType.noBits),
    );
  }

  segmentAt(address: Address): ElfSegment | undefined {
    const segment = this.segments[lastAtMost(this.segments, address, addressOf)];
    return segment && address < segment.address + segment.memorySize ? segment : undefined;
  }

  /**
   * A view of the file's bytes from `address`, before relocation. It is shorter than `length` where the
   * segment's bytes in the file end sooner, and so empty in `.bss` and in unmapped memory.
   */
  bytesAt(address: Address, length = Number.POSITIVE_INFINITY): Uint8Array {
    const segment = this.segmentAt(address);
    if (!segment) return NO_BYTES;
    const start = address - segment.address;
    return this.bytes.subarray(
      segment.offset + start,
      segment.offset + Math.min(segment.fileSize, start + length),
    );
  }

  readerAt(address: Address, length?: number): Reader {
    return new Reader(this.bytesAt(address, length), this.encoding);
  }

  /** A section's bytes as they are stored. Throws `MalformedError` if they are not in the file. */
  sectionReader(section: ElfSection): Reader {
    if (section.type === SectionType.noBits) return new Reader(NO_BYTES, this.encoding);
    const file = new Reader(this.bytes, this.encoding, section.offset);
    return new Reader(file.take(section.size), this.encoding);
  }

  /** The unsigned value of one of this file's addresses, exact even where an `Address` alone is not. */
  exactAddress(address: Address): bigint {
    const bias = BigInt(this.encoding.addressBias) << 32n;
    return BigInt.asUintN(8 * this.pointerSize, BigInt(address) + bias);
  }

  /** What `read` gives; if the table is damaged, `fallback` and a warning. */
  salvage<T>(table: string, fallback: T, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.warnings.push(`${this.path}: ${table} is damaged: ${error.message}`);
      return fallback;
    }
  }

  private loadedSegments(): ElfSegment[] {
    const loaded = this.programHeaders
      .filter(({ type, memorySize }) => type === SegmentType.load && memorySize > 0)
      .sort((a, b) => a.address - b.address);
    const segments: ElfSegment[] = [];
    for (const [index, segment] of loaded.entries()) {
      const name = `the segment at ${formatAddress(this.exactAddress(segment.address))}`;
      const end = segment.address + segment.memorySize;
      const wraps = this.exactAddress(segment.address) > this.exactAddress(end - 1);
      if (segment.memorySize > MAX_SEGMENT_BYTES || !Number.isSafeInteger(end) || wraps)
        throw new InputError(`${this.path}: ${name} has an impossible address or size`);
      // The loader maps segments in order, so a later one replaces what it overlaps.
      const memorySize = Math.min(end, loaded[index + 1]?.address ?? end) - segment.address;
      const wanted = Math.min(segment.fileSize, memorySize);
      const offset = Math.min(segment.offset, this.bytes.length);
      const fileSize = Math.min(wanted, this.bytes.length - offset);
      if (fileSize < wanted) this.warnings.push(`${this.path}: the file is cut short, within ${name}`);
      if (memorySize > 0) segments.push({ ...segment, memorySize, offset, fileSize });
    }
    return segments;
  }
}

export function addressOf(item: { readonly address: Address }): Address {
  return item.address;
}
