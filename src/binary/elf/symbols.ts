// Symbol tables, and the versions of dynamic symbols.

import { type ByteReader, MalformedError } from "../reader.ts";
import { StringTable } from "../string-table.ts";
import type { ImageSymbol, SymbolVersion } from "../tables.ts";
import { type DynamicSection, DynamicTag } from "./dynamic.ts";
import type { ElfFile } from "./elf-file.ts";
import { EXTENDED_INDEX, SectionType } from "./headers.ts";

const TYPES: Readonly<Record<number, ImageSymbol["type"] | undefined>> = {
  0: "none",
  1: "object",
  2: "function",
  3: "section",
  4: "file",
  5: "object",
  6: "tls",
  10: "ifunc",
};
const BINDINGS: Readonly<Record<number, ImageSymbol["binding"] | undefined>> = {
  0: "local",
  2: "weak",
  10: "unique",
};
/** These mark where ARM code and data start. In thread-local data, they have the type of a variable. */
const MAPPING_SYMBOL = /^\$[adtx](\.|$)/;
export const FIRST_RESERVED_SECTION = 0xff00;
export const ABSOLUTE_SECTION = 0xfff1;
/** The second is x86-64's, for large variables. */
const COMMON_SECTIONS = [0xfff2, 0xff02];
const HIDDEN_VERSION = 0x8000;
/** Marks the version definition that only names the file. */
const BASE_VERSION = 1;
const MAX_VERSION_RECORDS = 1 << 17;

/** Versions by the index that symbols use for them. */
export type VersionTable = ReadonlyMap<number, SymbolVersion>;

export function symbolSize(file: ElfFile): number {
  return file.pointerSize === 8 ? 24 : 16;
}

function readSymbol(
  table: ByteReader,
  names: StringTable,
  versionEntry: number,
  versions?: VersionTable,
): ImageSymbol {
  const is64Bit = table.encoding.pointerSize === 8;
  const start = table.skip(is64Bit ? 24 : 16);
  const end = table.position;
  const name = names.at(table.seek(start).u32());
  const info = table.seek(start + (is64Bit ? 4 : 12)).u8();
  table.skip(1);
  const sectionIndex = table.u16();
  const type = TYPES[info & 0xf] ?? "other";
  table.seek(start + (is64Bit ? 8 : 4));
  const address = type === "tls" ? table.word() : table.address();
  const size = table.word();
  table.seek(end);
  const versionStart = name.indexOf("@");
  return {
    name: versionStart > 0 ? name.slice(0, versionStart) : name,
    address,
    size,
    type: size === 0 && MAPPING_SYMBOL.test(name) ? "other" : type,
    binding: BINDINGS[info >> 4] ?? "global",
    isDefined: sectionIndex !== 0,
    isAbsolute: sectionIndex === ABSOLUTE_SECTION,
    version: versions?.get(versionEntry & ~HIDDEN_VERSION),
    isHiddenVersion: (versionEntry & HIDDEN_VERSION) !== 0,
  };
}

export function readStaticSymbols(file: ElfFile): ImageSymbol[] {
  const section = file.sections.find(({ type }) => type === SectionType.symbols);
  if (!section) return [];
  const strings = file.sections[section.link];
  if (!strings) throw new MalformedError("it has no string table");
  const [table, names] = [file.sectionReader(section), new StringTable(file.sectionReader(strings))];
  return Array.from({ length: Math.floor(table.length / symbolSize(file)) }, () =>
    readSymbol(table, names, 0),
  );
}

/** The section of each static symbol of a 64-bit object, or 0 for none. */
export function readSectionIndices(file: ElfFile): (number | "common")[] {
  const [table, extended] = [SectionType.symbols, SectionType.symbolSections].map((wanted) => {
    const section = file.sections.find(({ type }) => type === wanted);
    return section && file.sectionReader(section);
  });
  if (!table) return [];
  return Array.from({ length: Math.floor(table.length / symbolSize(file)) }, (_, at) => {
    const index = table.seek(at * symbolSize(file) + 6).u16();
    if (index === EXTENDED_INDEX) return extended?.seek(4 * at).u32() ?? 0;
    return COMMON_SECTIONS.includes(index) ? "common" : index < FIRST_RESERVED_SECTION ? index : 0;
  });
}

/** `usedCount` gives how many symbols the relocations reach; it is asked only when no section gives the count. */
export function readDynamicSymbols(
  file: ElfFile,
  dynamic: DynamicSection,
  versions: VersionTable,
  usedCount: () => number,
): ImageSymbol[] {
  const table = dynamic.table(DynamicTag.symbols);
  if (!table) return [];
  const section = file.sections.find(({ type }) => type === SectionType.dynamicSymbols);
  const count = section
    ? Math.floor(section.size / symbolSize(file))
    : Math.max(hashedCount(file, dynamic), usedCount());
  if (count * symbolSize(file) > table.length) throw new MalformedError("it runs past its segment");
  const entries = dynamic.table(DynamicTag.symbolVersions);
  return Array.from({ length: count }, () =>
    readSymbol(table, dynamic.strings, entries?.u16() ?? 0, versions),
  );
}

/** The dynamic section does not give the number of symbols, but its hash tables reach the last exported one. */
function hashedCount(file: ElfFile, dynamic: DynamicSection): number {
  const hash = dynamic.table(DynamicTag.hash);
  if (hash) return file.architecture === "systemz" ? hash.seek(8).u64() : hash.seek(4).u32();
  const gnuHash = dynamic.table(DynamicTag.gnuHash);
  if (!gnuHash) return 0;
  const [bucketCount, firstHashed, bloomWords] = [gnuHash.u32(), gnuHash.u32(), gnuHash.u32()];
  gnuHash.skip(4 + bloomWords * file.pointerSize);
  let last = 0;
  for (let bucket = 0; bucket < bucketCount; bucket++) last = Math.max(last, gnuHash.u32());
  if (last < firstHashed) return firstHashed;
  gnuHash.skip(4 * (last - firstHashed));
  while ((gnuHash.u32() & 1) === 0) last++;
  return last + 1;
}

export function readVersions(dynamic: DynamicSection): VersionTable {
  const versions = new Map<number, SymbolVersion>();
  const nameAt = (table: ByteReader, at: number) => dynamic.strings.at(table.seek(at).u32());
  let records = 0;

  /** The positions of a list's records, each of which holds the distance to the next at `linkOffset`. */
  function chain(table: ByteReader, first: number, linkOffset: number): number[] {
    const positions = [];
    for (let at = first, step = -1; step !== 0; at += step) {
      if (++records > MAX_VERSION_RECORDS) throw new MalformedError("it has too many entries");
      positions.push(at);
      step = table.seek(at + linkOffset).u32();
    }
    return positions;
  }

  const needed = dynamic.table(DynamicTag.neededVersions);
  if (needed)
    for (const file of chain(needed, 0, 12)) {
      const library = nameAt(needed, file + 4);
      for (const at of chain(needed, file + needed.seek(file + 8).u32(), 12)) {
        const index = needed.seek(at + 6).u16() & ~HIDDEN_VERSION;
        versions.set(index, { name: nameAt(needed, at + 8), library });
      }
    }
  const defined = dynamic.table(DynamicTag.definedVersions);
  if (defined)
    for (const at of chain(defined, 0, 16)) {
      const [flags, index] = [defined.seek(at + 2).u16(), defined.u16()];
      const names = chain(defined, at + defined.seek(at + 12).u32(), 4).map((each) => nameAt(defined, each));
      if (!(flags & BASE_VERSION)) versions.set(index, { name: names[0], library: undefined });
    }
  return versions;
}
