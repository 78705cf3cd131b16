// The dynamic section. It is found through the program headers, so it needs no section headers.
import type { Address } from "../../support/address.ts";
import type { Reader } from "../reader.ts";
import { SegmentType } from "./headers.ts";
import type { ElfImage } from "./image.ts";
import { StringTable } from "./string-table.ts";

export const DynamicTag = {
  needed: 1,
  pltRelocationsSize: 2,
  pltGot: 3,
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
  gnuHash: 0x6ffffef5,
  symbolVersions: 0x6ffffff0,
  definedVersions: 0x6ffffffc,
  neededVersions: 0x6ffffffe,
} as const;

/** Empty for a static executable. */
export class DynamicSection {
  readonly strings: StringTable;
  private readonly reader: Reader;
  /** Where the values of each tag lie in `reader`. */
  private readonly positions = new Map<number, number[]>();

  constructor(private readonly image: ElfImage) {
    const segment = image.programHeader(SegmentType.dynamic);
    const reader = image.readerAt(segment?.address ?? 0, segment?.fileSize ?? 0);
    while (reader.position + 2 * image.pointerSize <= reader.length) {
      const tag = reader.word();
      if (tag === 0) break;
      const positions = this.positions.get(tag) ?? [];
      positions.push(reader.skip(image.pointerSize));
      this.positions.set(tag, positions);
    }
    this.reader = reader;
    this.strings = new StringTable(
      this.table(DynamicTag.strings, DynamicTag.stringsSize) ?? image.readerAt(0, 0),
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
    return this.image.salvage("the dynamic section", [], () =>
      (this.positions.get(tag) ?? []).map((at) => this.strings.at(this.reader.seek(at).word())),
    );
  }

  /** The table that `tag` points to. Without a size, it runs to the end of its segment. */
  table(tag: number, sizeTag?: number): Reader | undefined {
    const address = this.address(tag);
    if (address === undefined) return undefined;
    return this.image.readerAt(address, sizeTag === undefined ? undefined : (this.value(sizeTag) ?? 0));
  }

  private lastEntry(tag: number): Reader | undefined {
    const position = this.positions.get(tag)?.at(-1);
    return position === undefined ? undefined : this.reader.seek(position);
  }
}
