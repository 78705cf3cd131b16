// What PE images share with COFF objects: the file header, the section table and the symbol table.
import type { Architecture } from "../../../generated/typescript/model.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { StringTable } from "../string-table.ts";

const MACHINES: Readonly<Record<number, Architecture | undefined>> = {
  332: "x86",
  448: "arm",
  450: "arm",
  452: "arm",
  20530: "riscv32",
  20580: "riscv64",
  34404: "x86_64",
  43620: "aarch64",
};

export const SectionFlag = {
  code: 0x20,
  discardable: 0x0200_0000,
  executable: 0x2000_0000,
  readable: 0x4000_0000,
  writable: 0x8000_0000,
} as const;

export const StorageClass = { external: 2, static: 3, file: 103, weak: 105 } as const;

export interface CoffHeader {
  readonly architecture: Architecture;
  readonly sectionCount: number;
  readonly timeStamp: number;
  readonly symbolOffset: number;
  readonly symbolCount: number;
  /** Those of a `/bigobj` file have longer section numbers. */
  readonly symbolBytes: 18 | 20;
  readonly flags: number;
  /** Where the optional header starts, and the section table after it. */
  readonly optionalOffset: number;
  readonly sectionOffset: number;
}

export interface CoffSection {
  readonly name: string;
  /** From the image's base. */
  readonly rva: number;
  readonly virtualSize: number;
  readonly offset: number;
  readonly fileSize: number;
  readonly relocationOffset: number;
  readonly relocationCount: number;
  readonly flags: number;
}

export interface CoffSymbol {
  /** Its place in the table, by which relocations name it. */
  readonly index: number;
  readonly name: string;
  /** Its offset in the section. */
  readonly value: number;
  /** From 1. An undefined symbol has 0, and those that are no addresses have negative numbers. */
  readonly section: number;
  readonly isFunction: boolean;
  readonly storageClass: number;
  /** The records that follow it. */
  details(): ByteReader;
}

const HEADER_BYTES = 20;
const BIG_HEADER_BYTES = 56;
/** Short section numbers from here up are negative. */
const FIRST_SPECIAL_SECTION = 0xff00;
const NAME_BYTES = 8;
const FUNCTION_TYPE = 0x20;

/** Reads from the reader's position. */
export function readCoffHeader(file: ByteReader, isBig = false): CoffHeader {
  if (isBig) return readBigHeader(file);
  const optionalOffset = file.position + HEADER_BYTES;
  return {
    architecture: MACHINES[file.u16()] ?? "other",
    sectionCount: file.u16(),
    timeStamp: file.u32(),
    symbolOffset: file.u32(),
    symbolCount: file.u32(),
    symbolBytes: 18,
    optionalOffset,
    sectionOffset: optionalOffset + file.u16(),
    flags: file.u16(),
  };
}

function readBigHeader(file: ByteReader): CoffHeader {
  return {
    architecture: MACHINES[file.seek(6).u16()] ?? "other",
    timeStamp: file.u32(),
    sectionCount: file.seek(44).u32(),
    symbolOffset: file.u32(),
    symbolCount: file.u32(),
    symbolBytes: 20,
    flags: 0,
    optionalOffset: BIG_HEADER_BYTES,
    sectionOffset: BIG_HEADER_BYTES,
  };
}

/** Names of more than eight bytes follow the symbols. */
function longNames(
  { bytes, encoding }: ByteReader,
  { symbolOffset, symbolCount, symbolBytes }: CoffHeader,
): ByteReader {
  const start = symbolOffset === 0 ? bytes.length : symbolOffset + symbolCount * symbolBytes;
  return new ByteReader(bytes.subarray(start), encoding);
}

const shortName = (file: ByteReader): string =>
  new ByteReader(file.take(NAME_BYTES), file.encoding).stringAt(0);

export function readCoffSections(file: ByteReader, header: CoffHeader): CoffSection[] {
  const names = longNames(file, header);
  if (header.sectionCount > file.length) throw new MalformedError("it is cut short");
  file.seek(header.sectionOffset);
  return Array.from({ length: header.sectionCount }, () => {
    const name = shortName(file);
    const [virtualSize, rva, fileSize, offset] = [file.u32(), file.u32(), file.u32(), file.u32()];
    const [relocationOffset, , relocationCount] = [file.u32(), file.u32(), file.u16(), file.u16()];
    const longName = /^\/\d+$/.test(name) ? names.stringAt(Number(name.slice(1))) : "";
    return {
      name: longName || name,
      rva,
      virtualSize,
      offset,
      fileSize,
      relocationOffset,
      relocationCount,
      flags: file.u32(),
    };
  });
}

const shortSectionNumber = (bits: number): number => (bits < FIRST_SPECIAL_SECTION ? bits : bits - 0x10000);

export function readCoffSymbols(file: ByteReader, header: CoffHeader): CoffSymbol[] {
  const { symbolOffset, symbolCount, symbolBytes } = header;
  if (symbolOffset === 0) return [];
  if (symbolOffset + symbolCount * symbolBytes > file.length) throw new MalformedError("it is cut short");
  const names = new StringTable(longNames(file, header));
  const symbols: CoffSymbol[] = [];
  for (let index = 0; index < symbolCount; index += 1 + file.u8()) {
    const start = symbolOffset + index * symbolBytes;
    symbols.push({
      index,
      details: () => file.seek(start + symbolBytes).rest(),
      name: file.seek(start).u32() === 0 ? names.at(file.u32()) : shortName(file.seek(start)),
      value: file.u32(),
      section: symbolBytes === 20 ? file.signed(4) : shortSectionNumber(file.u16()),
      isFunction: (file.u16() & 0xf0) === FUNCTION_TYPE,
      storageClass: file.u8(),
    });
  }
  return symbols;
}
