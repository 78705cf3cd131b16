// The relocations that the loader applies: REL, RELA and RELR, and Android's forms of each.

import type { Address } from "../../support/address.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import type { ImageSymbol } from "../tables.ts";
import { type DynamicSection, DynamicTag } from "./dynamic.ts";
import type { ElfFile } from "./elf-file.ts";
import { SectionType } from "./headers.ts";
import { type RelocationKind, relocationKind } from "./machines.ts";
import { unpackAndroidTable } from "./packed-relocations.ts";

export interface ElfRelocation {
  /** The place that is filled. */
  readonly address: Address;
  readonly kind: RelocationKind;
  readonly symbol: ImageSymbol | undefined;
  /** Read from the place itself where the table has none. For `relative` and `irelative`, an address. */
  readonly addend: number;
}

interface Table {
  readonly entries: ByteReader;
  readonly hasAddends: boolean;
}

function tablesOf(file: ElfFile, dynamic: DynamicSection): Table[] {
  const hasPltAddends = dynamic.value(DynamicTag.pltRelocationsFormat) === DynamicTag.rela;
  const unpacked = (tag: number, sizeTag: number, hasAddends: boolean) => {
    const packed = dynamic.table(tag, sizeTag);
    return { entries: packed && unpackAndroidTable(file, packed, hasAddends), hasAddends };
  };
  const listed = [
    unpacked(DynamicTag.androidRela, DynamicTag.androidRelaSize, true),
    unpacked(DynamicTag.androidRel, DynamicTag.androidRelSize, false),
    { entries: dynamic.table(DynamicTag.rela, DynamicTag.relaSize), hasAddends: true },
    { entries: dynamic.table(DynamicTag.rel, DynamicTag.relSize), hasAddends: false },
    {
      entries: dynamic.table(DynamicTag.pltRelocations, DynamicTag.pltRelocationsSize),
      hasAddends: hasPltAddends,
    },
  ].filter((table): table is Table => table.entries !== undefined);
  if (listed.length > 0) return listed;
  // A static executable applies its own IRELATIVE relocations, which only a section describes.
  const section = file.sections.find(
    ({ type, isAllocated, size }) =>
      isAllocated && size > 0 && (type === SectionType.rela || type === SectionType.rel),
  );
  return section
    ? [{ entries: file.sectionReader(section), hasAddends: section.type === SectionType.rela }]
    : [];
}

/** Calls `visit` for each entry, with the table's reader at the addend. */
function forEachEntry(
  file: ElfFile,
  { entries, hasAddends }: Table,
  visit: (address: Address, type: number, symbolIndex: number) => void,
): void {
  const entrySize = (hasAddends ? 3 : 2) * file.pointerSize;
  for (let at = 0; at + entrySize <= entries.length; at += entrySize) {
    const address = entries.seek(at).address();
    const first = entries.u32();
    if (file.pointerSize === 4) visit(address, first & 0xff, first >>> 8);
    // MIPS64 packs three types into single bytes after the symbol, whatever the byte order.
    else if (file.architecture === "mips64") visit(address, entries.take(4)[3], first);
    else if (file.encoding.isBigEndian) visit(address, entries.u32(), first);
    else visit(address, first, entries.u32());
  }
}

/** One more than the highest symbol index that a relocation uses. */
export function countRelocatedSymbols(file: ElfFile, dynamic: DynamicSection): number {
  let count = 0;
  for (const table of tablesOf(file, dynamic))
    forEachEntry(file, table, (_address, _type, symbolIndex) => {
      count = Math.max(count, symbolIndex + 1);
    });
  return count;
}

/** In address order, one for each place. */
export function readRelocations(
  file: ElfFile,
  dynamic: DynamicSection,
  symbols: readonly ImageSymbol[],
): ElfRelocation[] {
  const relocations: ElfRelocation[] = [];
  const whole = new ByteReader(file.bytes, file.encoding);

  function add(address: Address, kind: RelocationKind, symbolIndex: number, explicit?: ByteReader) {
    const segment = file.segmentAt(address);
    if (!segment) return;
    const offset = address - segment.address;
    // A slot of the GOT or PLT is overwritten, so what it holds is no addend.
    const isInPlace = kind !== "got" && kind !== "plt" && offset + file.pointerSize <= segment.fileSize;
    const source = explicit ?? (isInPlace ? whole.seek(segment.offset + offset) : undefined);
    const isAddress = kind === "relative" || kind === "irelative";
    const addend = (isAddress ? source?.address() : source?.signed(file.pointerSize)) ?? 0;
    relocations.push({ address, kind, symbol: symbolIndex ? symbols[symbolIndex] : undefined, addend });
  }

  for (const table of tablesOf(file, dynamic))
    forEachEntry(file, table, (address, type, symbolIndex) => {
      if (type === 0) return;
      const listed = relocationKind(file.architecture, type);
      const kind = listed === "absolute" && symbolIndex === 0 ? "relative" : listed;
      add(address, kind, symbolIndex, table.hasAddends ? table.entries : undefined);
    });
  const packed =
    dynamic.table(DynamicTag.relr, DynamicTag.relrSize) ??
    dynamic.table(DynamicTag.androidRelr, DynamicTag.androidRelrSize);
  if (packed) for (const address of unpack(packed, file)) add(address, "relative", 0);

  relocations.sort((a, b) => a.address - b.address);
  return relocations.filter(({ address }, index) => address !== relocations[index + 1]?.address);
}

/** RELR: an even word is a place; an odd one is a bitmap of the places that follow. */
function unpack(table: ByteReader, file: ElfFile): Address[] {
  const { pointerSize, isBigEndian } = file.encoding;
  const places: Address[] = [];
  let next = 0;
  while (table.position + pointerSize <= table.length) {
    const word = table.take(pointerSize);
    const hasBit = (bit: number) =>
      word[isBigEndian ? pointerSize - 1 - (bit >> 3) : bit >> 3] & (1 << (bit & 7));
    if (hasBit(0)) {
      for (let bit = 1; bit < 8 * pointerSize; bit++, next += pointerSize) if (hasBit(bit)) places.push(next);
    } else {
      next = table.seek(table.position - pointerSize).address();
      places.push(next);
      next += pointerSize;
    }
    if (places.length * pointerSize > file.bytes.length)
      throw new MalformedError("it relocates more places than the file holds");
  }
  return places;
}
