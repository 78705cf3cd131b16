// The dynamic section. It is found through the program headers, so it needs no section headers.
import type { Address } from "../../support/address.ts";
import type { ByteReader } from "../reader.ts";
import { StringTable } from "../string-table.ts";
import type { ElfFile } from "./elf-file.ts";
import { SegmentType } from "./headers.ts";

export const DynamicTag = {
  needed: 1,
  pltRelocationsSize: 2,
  hash: 4,
  strings: 5,
  symbols: 6,
  rela: 7,
  relaSize: 8,
  stringsSize: 10,
  init: 12,
  fini: 13,
  soname: 14,
  rpath: 15,
  rel: 17,
  relSize: 18,
  pltRelocationsFormat: 20,
  pltRelocations: 23,
  initArray: 25,
  finiArray: 26,
  initArraySize: 27,
  finiArraySize: 28,
  runpath: 29,
  preinitArray: 32,
  preinitArraySize: 33,
  relrSize: 35,
  relr: 36,
  androidRel: 0x6000000f,
  androidRelSize: 0x60000010,
  androidRela: 0x60000011,
  androidRelaSize: 0x60000012,
  androidRelr: 0x6fffe000,
  androidRelrSize: 0x6fffe001,
  gnuHash: 0x6ffffef5,
  symbolVersions: 0x6ffffff0,
  definedVersions: 0x6ffffffc,
  neededVersions: 0x6ffffffe,
} as const;

/** Empty for a static executable. */
export class DynamicSection {
  readonly strings: StringTable;
  private readonly reader: ByteReader;
  /** Where the values of each tag lie in `reader`. */
  private readonly positions = new Map<number, number[]>();

  constructor(private readonly file: ElfFile) {
    const segment = file.programHeader(SegmentType.dynamic);
    const reader = file.readerAt(segment?.address ?? 0, segment?.fileSize ?? 0);
    while (reader.position + 2 * file.pointerSize <= reader.length) {
      const tag = reader.word();
      if (tag === 0) break;
      const positions = this.positions.get(tag) ?? [];
      positions.push(reader.skip(file.pointerSize));
      this.positions.set(tag, positions);
    }
    this.reader = reader;
    this.strings = new StringTable(
      this.table(DynamicTag.strings, DynamicTag.stringsSize) ?? file.readerAt(0, 0),
    );
  }

  value(tag: number): number | undefined {
    return this.lastEntry(tag)?.word();
  }

  address(tag: number): Address | undefined {
    return this.lastEntry(tag)?.address();
  }

  /** The strings that the entries with this tag name, in order. */
  names(tag: number): string[] {
    return this.file.salvage("the dynamic section", [], () =>
      (this.positions.get(tag) ?? []).map((at) => this.strings.at(this.reader.seek(at).word())),
    );
  }

  /** The table that `tag` points to. Without a size, it runs to the end of its segment. */
  table(tag: number, sizeTag?: number): ByteReader | undefined {
    const address = this.address(tag);
    if (address === undefined) return undefined;
    return this.file.readerAt(address, sizeTag === undefined ? undefined : (this.value(sizeTag) ?? 0));
  }

  private lastEntry(tag: number): ByteReader | undefined {
    const position = this.positions.get(tag)?.at(-1);
    return position === undefined ? undefined : this.reader.seek(position);
  }
}
