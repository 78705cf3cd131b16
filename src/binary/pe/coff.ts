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

export const StorageClass = { external: 2, static: 3, file: 103 } as const;

export interface CoffHeader {
  readonly architecture: Architecture;
  readonly sectionCount: number;
  readonly timeStamp: number;
  readonly symbolOffset: number;
  readonly symbolCount: number;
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
  readonly flags: number;
}

export interface CoffSymbol {
  readonly name: string;
  /** Its offset in the section. */
  readonly value: number;
  /** From 1. An undefined symbol has 0, and those that are no addresses have negative numbers. */
  readonly section: number;
  readonly isFunction: boolean;
  readonly storageClass: number;
}

const HEADER_BYTES = 20;
const SYMBOL_BYTES = 18;
const NAME_BYTES = 8;
const FUNCTION_TYPE = 0x20;

/** Reads from the reader's position. */
export function readCoffHeader(file: ByteReader): CoffHeader {
  const optionalOffset = file.position + HEADER_BYTES;
  return {
    architecture: MACHINES[file.u16()] ?? "other",
    sectionCount: file.u16(),
    timeStamp: file.u32(),
    symbolOffset: file.u32(),
    symbolCount: file.u32(),
    optionalOffset,
    sectionOffset: optionalOffset + file.u16(),
    flags: file.u16(),
  };
}

/** Names of more than eight bytes follow the symbols. */
function longNames({ bytes, encoding }: ByteReader, { symbolOffset, symbolCount }: CoffHeader): ByteReader {
  const start = symbolOffset === 0 ? bytes.length : symbolOffset + symbolCount * SYMBOL_BYTES;
  return new ByteReader(bytes.subarray(start), encoding);
}

const shortName = (file: ByteReader): string =>
  new ByteReader(file.take(NAME_BYTES), file.encoding).stringAt(0);

export function readCoffSections(file: ByteReader, header: CoffHeader): CoffSection[] {
  const names = longNames(file, header);
  file.seek(header.sectionOffset);
  return Array.from({ length: header.sectionCount }, () => {
    const name = shortName(file);
    const [virtualSize, rva, fileSize, offset] = [file.u32(), file.u32(), file.u32(), file.u32()];
    file.skip(12);
    const longName = /^\/\d+$/.test(name) ? names.stringAt(Number(name.slice(1))) : "";
    return { name: longName || name, rva, virtualSize, offset, fileSize, flags: file.u32() };
  });
}

export function readCoffSymbols(file: ByteReader, header: CoffHeader): CoffSymbol[] {
  const { symbolOffset, symbolCount } = header;
  if (symbolOffset === 0) return [];
  if (symbolOffset + symbolCount * SYMBOL_BYTES > file.length) throw new MalformedError("it is cut short");
  const names = new StringTable(longNames(file, header));
  const symbols: CoffSymbol[] = [];
  for (let index = 0; index < symbolCount; index += 1 + file.u8()) {
    const start = symbolOffset + index * SYMBOL_BYTES;
    symbols.push({
      name: file.seek(start).u32() === 0 ? names.at(file.u32()) : shortName(file.seek(start)),
      value: file.u32(),
      section: file.signed(2),
      isFunction: (file.u16() & 0xf0) === FUNCTION_TYPE,
      storageClass: file.u8(),
    });
  }
  return symbols;
}
