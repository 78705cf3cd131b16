// The relocations that the loader applies: REL, RELA and RELR.
import type { Address } from "../../support/address.ts";
import { MalformedError, Reader } from "../reader.ts";
import { type DynamicSection, DynamicTag } from "./dynamic.ts";
import { SectionType } from "./headers.ts";
import type { ElfImage } from "./image.ts";
import { type RelocationKind, relocationKind } from "./machines.ts";
import type { ElfSymbol } from "./symbols.ts";

export interface ElfRelocation {
  /** The place that is filled. */
  readonly address: Address;
  readonly kind: RelocationKind;
  /** The machine's own number for it; 0 for one that was packed as RELR. */
  readonly type: number;
  readonly symbol: ElfSymbol | undefined;
  /** Read from the place itself where the table has none. For `relative` and `irelative`, an address. */
  readonly addend: number;
}

interface Table {
  readonly entries: Reader;
  readonly hasAddends: boolean;
}

function tablesOf(image: ElfImage, dynamic: DynamicSection): Table[] {
  const hasPltAddends = dynamic.value(DynamicTag.pltRelocationsFormat) === DynamicTag.rela;
  const listed = [
    { entries: dynamic.table(DynamicTag.rela, DynamicTag.relaSize), hasAddends: true },
    { entries: dynamic.table(DynamicTag.rel, DynamicTag.relSize), hasAddends: false },
    {
      entries: dynamic.table(DynamicTag.pltRelocations, DynamicTag.pltRelocationsSize),
      hasAddends: hasPltAddends,
    },
  ].filter((table): table is Table => table.entries !== undefined);
  if (listed.length > 0) return listed;
  // A static executable applies its own IRELATIVE relocations, which only a section describes.
  const section = image.sections.find(
    ({ type, isAllocated, size }) =>
      isAllocated && size > 0 && (type === SectionType.rela || type === SectionType.rel),
  );
  return section
    ? [{ entries: image.sectionReader(section), hasAddends: section.type === SectionType.rela }]
    : [];
}

/** Calls `visit` for each entry, with the table's reader at the addend. */
function forEachEntry(
  image: ElfImage,
  { entries, hasAddends }: Table,
  visit: (address: Address, type: number, symbolIndex: number) => void,
): void {
  const entrySize = (hasAddends ? 3 : 2) * image.pointerSize;
  for (let at = 0; at + entrySize <= entries.length; at += entrySize) {
    const address = entries.seek(at).address();
    const first = entries.u32();
    if (image.pointerSize === 4) visit(address, first & 0xff, first >>> 8);
    // MIPS64 packs three types into single bytes after the symbol, whatever the byte order.
    else if (image.architecture === "mips64") visit(address, entries.take(4)[3], first);
    else if (image.encoding.isBigEndian) visit(address, entries.u32(), first);
    else visit(address, first, entries.u32());
  }
}

/** One more than the highest symbol index that a relocation uses. */
export function countRelocatedSymbols(image: ElfImage, dynamic: DynamicSection): number {
  let count = 0;
  for (const table of tablesOf(image, dynamic))
    forEachEntry(image, table, (_address, _type, symbolIndex) => {
      count = Math.max(count, symbolIndex + 1);
    });
  return count;
}

/** In address order, one for each place. */
export function readRelocations(
  image: ElfImage,
  dynamic: DynamicSection,
  symbols: readonly ElfSymbol[],
): ElfRelocation[] {
  const relocations: ElfRelocation[] = [];
  const file = new Reader(image.bytes, image.encoding);

  function add(address: Address, kind: RelocationKind, type: number, symbolIndex: number, explicit?: Reader) {
    const segment = image.segmentAt(address);
    if (!segment) return;
    const offset = address - segment.address;
    // A slot of the GOT or PLT is overwritten, so what it holds is no addend.
    const isInPlace = kind !== "got" && kind !== "plt" && offset + image.pointerSize <= segment.fileSize;
    const source = explicit ?? (isInPlace ? file.seek(segment.offset + offset) : undefined);
    const isAddress = kind === "relative" || kind === "irelative";
    const addend = (isAddress ? source?.address() : source?.signed(image.pointerSize)) ?? 0;
    relocations.push({ address, kind, type, symbol: symbolIndex ? symbols[symbolIndex] : undefined, addend });
  }

  for (const table of tablesOf(image, dynamic))
    forEachEntry(image, table, (address, type, symbolIndex) => {
      if (type === 0) return;
      const listed = relocationKind(image.architecture, type);
      const kind = listed === "absolute" && symbolIndex === 0 ? "relative" : listed;
      add(address, kind, type, symbolIndex, table.hasAddends ? table.entries : undefined);
    });
  const packed = dynamic.table(DynamicTag.relr, DynamicTag.relrSize);
  if (packed) for (const address of unpack(packed, image)) add(address, "relative", 0, 0);

  relocations.sort((a, b) => a.address - b.address);
  return relocations.filter(({ address }, index) => address !== relocations[index + 1]?.address);
}

/** RELR: an even word is a place; an odd one is a bitmap of the places that follow. */
function unpack(table: Reader, image: ElfImage): Address[] {
  const { pointerSize, isBigEndian } = image.encoding;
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
    if (places.length * pointerSize > image.bytes.length)
      throw new MalformedError("it relocates more places than the file holds");
  }
  return places;
}
