import { InputError } from "../../support/errors.ts";
import { formatOf, unknownFormat } from "../identify.ts";
import { Memory } from "../memory.ts";
import { ByteReader, type Encoding, MalformedError } from "../reader.ts";
import { loadedSegments } from "../segments.ts";
import {
  type ElfSection,
  type ElfSegment,
  type FileHeader,
  readFileHeader,
  readSections,
  readSegments,
  SectionType,
  SegmentType,
} from "./headers.ts";
import { architectureOf, type ElfArchitecture } from "./machines.ts";

const NO_BYTES = new Uint8Array(0);

/** An ELF file's headers, and the memory that they describe. `ElfImage` adds the tables that lie in it. */
export class ElfFile extends Memory {
  readonly header: FileHeader;
  readonly encoding: Encoding;
  readonly architecture: ElfArchitecture;
  readonly programHeaders: readonly ElfSegment[];
  readonly segments: readonly ElfSegment[];
  /** Empty if the file has no section headers, or damaged ones. */
  readonly sections: readonly ElfSection[];

  /** Throws `InputError` unless `bytes` is an ELF file with sound headers. */
  constructor(bytes: Uint8Array, path: string) {
    super(bytes, path);
    if (formatOf(bytes) !== "ELF") throw unknownFormat(bytes, path);
    try {
      this.header = readFileHeader(bytes);
      this.programHeaders = readSegments(bytes, this.header);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      throw new InputError(`${path}: the ELF header is damaged: ${error.message}`);
    }
    this.encoding = this.header.encoding;
    this.architecture = architectureOf(this.header);
    this.segments = loadedSegments(
      this,
      this.programHeaders.filter(({ type }) => type === SegmentType.load),
    );
    this.sections = this.salvage("the section table", [], () => readSections(bytes, this.header));
  }

  get isBuiltByLlvm(): boolean {
    const { offset = 0, size = 0 } = this.section(".comment") ?? {};
    return /clang|rustc/.test(Buffer.from(this.bytes.subarray(offset, offset + size)).toString("latin1"));
  }

  programHeader(type: number): ElfSegment | undefined {
    return this.programHeaders.find((segment) => segment.type === type);
  }

  section(name: string): ElfSection | undefined {
    return this.sections.find((section) => section.name === name);
  }

  /** A section's bytes as they are stored. Throws `MalformedError` if they are not in the file. */
  sectionReader(section: ElfSection): ByteReader {
    if (section.type === SectionType.noBits) return new ByteReader(NO_BYTES, this.encoding);
    const file = new ByteReader(this.bytes, this.encoding, section.offset);
    return new ByteReader(file.take(section.size), this.encoding);
  }
}
