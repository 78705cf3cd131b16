// The file header, the program headers and the section headers.

import type { Address } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import { ByteReader, biasFor, type Encoding, MalformedError } from "../reader.ts";
import { StringTable } from "../string-table.ts";

export const FileType = { relocatable: 1, executable: 2, shared: 3, core: 4 } as const;

export const SegmentType = {
  load: 1,
  dynamic: 2,
  interpreter: 3,
  note: 4,
  tls: 7,
  ehFrameHeader: 0x6474e550,
  stack: 0x6474e551,
  relro: 0x6474e552,
} as const;

export const SectionType = {
  programBits: 1,
  symbols: 2,
  strings: 3,
  rela: 4,
  dynamic: 6,
  note: 7,
  noBits: 8,
  rel: 9,
  dynamicSymbols: 11,
  initArray: 14,
  finiArray: 15,
  preinitArray: 16,
  group: 17,
  symbolSections: 18,
  compactRelocations: 0x4000_0014,
} as const;

export interface FileHeader {
  readonly encoding: Encoding;
  readonly type: number;
  readonly machine: number;
  readonly flags: number;
  /** Undefined where the header says 0, as a library's does. */
  readonly entry: Address | undefined;
  readonly programHeaders: HeaderTable;
  readonly sectionHeaders: HeaderTable;
  readonly sectionNamesIndex: number;
}

interface HeaderTable {
  readonly offset: number;
  readonly entrySize: number;
  readonly count: number;
}

export interface ElfSegment extends Segment {
  readonly type: number;
}

export interface ElfSection {
  readonly name: string;
  readonly type: number;
  readonly address: Address;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  readonly alignment: number;
  readonly isAllocated: boolean;
  readonly isWritable: boolean;
  readonly isExecutable: boolean;
  readonly isThreadLocal: boolean;
  readonly isCompressed: boolean;
}

export function readFileHeader(bytes: Uint8Array): FileHeader {
  const [fileClass, byteOrder] = [bytes[4], bytes[5]];
  if (bytes.length < (fileClass === 1 ? 52 : 64)) throw new MalformedError("it is cut short");
  if (fileClass !== 1 && fileClass !== 2) throw new MalformedError(`unknown class ${fileClass}`);
  if (byteOrder !== 1 && byteOrder !== 2) throw new MalformedError(`unknown byte order ${byteOrder}`);
  const unbiased: Encoding = {
    isBigEndian: byteOrder === 2,
    pointerSize: fileClass === 1 ? 4 : 8,
    addressBias: 0,
  };
  const header = readHeaderFields(new ByteReader(bytes, unbiased));
  const base = readSegments(bytes, header).find(({ type }) => type === SegmentType.load)?.address ?? 0;
  const addressBias = biasFor(base);
  return addressBias === 0 ? header : readHeaderFields(new ByteReader(bytes, { ...unbiased, addressBias }));
}

function readHeaderFields(reader: ByteReader): FileHeader {
  const type = reader.seek(16).u16();
  const machine = reader.u16();
  const entry = reader.seek(24).word() === 0 ? undefined : reader.seek(24).address();
  const programOffset = reader.word();
  const sectionOffset = reader.word();
  const flags = reader.u32();
  reader.skip(2);
  return {
    encoding: reader.encoding,
    type,
    machine,
    flags,
    entry,
    programHeaders: { offset: programOffset, entrySize: reader.u16(), count: reader.u16() },
    sectionHeaders: { offset: sectionOffset, entrySize: reader.u16(), count: reader.u16() },
    sectionNamesIndex: reader.u16(),
  };
}

export function readSegments(bytes: Uint8Array, header: FileHeader): ElfSegment[] {
  const { offset, entrySize, count } = header.programHeaders;
  const is64Bit = header.encoding.pointerSize === 8;
  if (count > 0 && entrySize < (is64Bit ? 56 : 32))
    throw new MalformedError(`a program header cannot be ${entrySize} bytes long`);
  if (count > 0 && offset + count * entrySize > bytes.length)
    throw new MalformedError("the program headers lie past the end of the file");
  const reader = new ByteReader(bytes, header.encoding);
  return Array.from({ length: count }, (_, index) => {
    const type = reader.seek(offset + index * entrySize).u32();
    const earlyFlags = is64Bit ? reader.u32() : 0;
    const fileOffset = reader.word();
    const address = reader.address();
    reader.word();
    const fileSize = reader.word();
    const memorySize = reader.word();
    const flags = is64Bit ? earlyFlags : reader.u32();
    return {
      type,
      address,
      memorySize,
      offset: fileOffset,
      fileSize,
      alignment: reader.word(),
      isReadable: (flags & 4) !== 0,
      isWritable: (flags & 2) !== 0,
      isExecutable: (flags & 1) !== 0,
    };
  });
}

/** Says that the real index of a section is elsewhere. That of the names' section is in the first section header. */
export const EXTENDED_INDEX = 0xffff;

export function readSections(bytes: Uint8Array, header: FileHeader): ElfSection[] {
  const { offset, entrySize, count: shortCount } = header.sectionHeaders;
  if (offset === 0) return [];
  if (entrySize < (header.encoding.pointerSize === 8 ? 64 : 40))
    throw new MalformedError(`an entry cannot be ${entrySize} bytes long`);
  const reader = new ByteReader(bytes, header.encoding);
  const sectionAt = (index: number, names?: StringTable) =>
    readSection(reader.seek(offset + index * entrySize), names);

  const first = sectionAt(0);
  const count = shortCount || first.size;
  reader.seek(offset).skip(count * entrySize);
  const namesIndex = header.sectionNamesIndex === EXTENDED_INDEX ? first.link : header.sectionNamesIndex;
  const table = sectionAt(namesIndex);
  const names = new StringTable(new ByteReader(reader.seek(table.offset).take(table.size), header.encoding));
  return Array.from({ length: count }, (_, index) => sectionAt(index, names));
}

function readSection(reader: ByteReader, names: StringTable | undefined): ElfSection {
  const nameOffset = reader.u32();
  const type = reader.u32();
  const flags = reader.word();
  const address = reader.address();
  const offset = reader.word();
  const size = reader.word();
  const [link, info] = [reader.u32(), reader.u32()];
  return {
    name: names?.at(nameOffset) ?? "",
    type,
    address,
    offset,
    size,
    link,
    info,
    alignment: reader.word(),
    isWritable: (flags & 0x1) !== 0,
    isAllocated: (flags & 0x2) !== 0,
    isExecutable: (flags & 0x4) !== 0,
    isThreadLocal: (flags & 0x400) !== 0,
    isCompressed: (flags & 0x800) !== 0,
  };
}
