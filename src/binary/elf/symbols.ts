// Symbol tables, and the versions of dynamic symbols.
import type { Address } from "../../support/address.ts";
import { MalformedError, type Reader } from "../reader.ts";
import { type DynamicSection, DynamicTag } from "./dynamic.ts";
import { SectionType } from "./headers.ts";
import type { ElfImage } from "./image.ts";
import { StringTable } from "./string-table.ts";

type SymbolType = "none" | "object" | "function" | "section" | "file" | "tls" | "ifunc" | "other";

export interface SymbolVersion {
  /** As in `GLIBC_2.14`. */
  readonly name: string;
  /** The library that must provide it; undefined for a version that this file defines. */
  readonly library: string | undefined;
  /** For a defined version, the ones that it inherits from. */
  readonly parents: readonly string[];
}

export interface ElfSymbol {
  /** Without any `@version`. */
  readonly name: string;
  /** For a `tls` symbol, its offset in the TLS segment. An ARM function's has its Thumb bit. */
  readonly address: Address;
  readonly size: number;
  readonly type: SymbolType;
  readonly binding: "local" | "global" | "weak" | "unique";
  readonly visibility: "default" | "internal" | "hidden" | "protected";
  /** False for an import. The target of a copy relocation counts as defined. */
  readonly isDefined: boolean;
  /** Whether `address` is a plain number, which the loader does not move. */
  readonly isAbsolute: boolean;
  /** Only dynamic symbols have one. */
  readonly version: SymbolVersion | undefined;
  /** `name@version` rather than `name@@version`: only old programs link to it. */
  readonly isHiddenVersion: boolean;
}

const TYPES: Readonly<Record<number, SymbolType | undefined>> = {
  0: "none",
  1: "object",
  2: "function",
  3: "section",
  4: "file",
  5: "object",
  6: "tls",
  10: "ifunc",
};
const BINDINGS: Readonly<Record<number, ElfSymbol["binding"] | undefined>> = {
  0: "local",
  2: "weak",
  10: "unique",
};
const VISIBILITIES = ["default", "internal", "hidden", "protected"] as const;
const ABSOLUTE_SECTION = 0xfff1;
const HIDDEN_VERSION = 0x8000;
/** Marks the version definition that only names the file. */
const BASE_VERSION = 1;
const MAX_VERSION_RECORDS = 1 << 17;

/** Versions by the index that symbols use for them. */
export type VersionTable = ReadonlyMap<number, SymbolVersion>;

function symbolSize(image: ElfImage): number {
  return image.pointerSize === 8 ? 24 : 16;
}

function readSymbol(
  table: Reader,
  names: StringTable,
  versionEntry: number,
  versions?: VersionTable,
): ElfSymbol {
  const is64Bit = table.encoding.pointerSize === 8;
  const start = table.skip(is64Bit ? 24 : 16);
  const end = table.position;
  const name = names.at(table.seek(start).u32());
  const info = table.seek(start + (is64Bit ? 4 : 12)).u8();
  const visibility = VISIBILITIES[table.u8() & 3];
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
    type,
    binding: BINDINGS[info >> 4] ?? "global",
    visibility,
    isDefined: sectionIndex !== 0,
    isAbsolute: sectionIndex === ABSOLUTE_SECTION,
    version: versions?.get(versionEntry & ~HIDDEN_VERSION),
    isHiddenVersion: (versionEntry & HIDDEN_VERSION) !== 0,
  };
}

export function readStaticSymbols(image: ElfImage): ElfSymbol[] {
  const section = image.sections.find(({ type }) => type === SectionType.symbols);
  if (!section) return [];
  const strings = image.sections[section.link];
  if (!strings) throw new MalformedError("it has no string table");
  const [table, names] = [image.sectionReader(section), new StringTable(image.sectionReader(strings))];
  return Array.from({ length: Math.floor(table.length / symbolSize(image)) }, () =>
    readSymbol(table, names, 0),
  );
}

/** `usedCount` gives how many symbols the relocations reach; it is asked only when no section gives the count. */
export function readDynamicSymbols(
  image: ElfImage,
  dynamic: DynamicSection,
  versions: VersionTable,
  usedCount: () => number,
): ElfSymbol[] {
  const table = dynamic.table(DynamicTag.symbols);
  if (!table) return [];
  const section = image.sections.find(({ type }) => type === SectionType.dynamicSymbols);
  const count = section
    ? Math.floor(section.size / symbolSize(image))
    : Math.max(hashedCount(image, dynamic), usedCount());
  if (count * symbolSize(image) > table.length) throw new MalformedError("it runs past its segment");
  const entries = dynamic.table(DynamicTag.symbolVersions);
  return Array.from({ length: count }, () =>
    readSymbol(table, dynamic.strings, entries?.u16() ?? 0, versions),
  );
}

/** The dynamic section does not give the number of symbols, but its hash tables reach the last exported one. */
function hashedCount(image: ElfImage, dynamic: DynamicSection): number {
  const hash = dynamic.table(DynamicTag.hash);
  if (hash) return image.architecture === "systemz" ? hash.seek(8).u64() : hash.seek(4).u32();
  const gnuHash = dynamic.table(DynamicTag.gnuHash);
  if (!gnuHash) return 0;
  const [bucketCount, firstHashed, bloomWords] = [gnuHash.u32(), gnuHash.u32(), gnuHash.u32()];
  gnuHash.skip(4 + bloomWords * image.pointerSize);
  let last = 0;
  for (let bucket = 0; bucket < bucketCount; bucket++) last = Math.max(last, gnuHash.u32());
  if (last < firstHashed) return firstHashed;
  gnuHash.skip(4 * (last - firstHashed));
  while ((gnuHash.u32() & 1) === 0) last++;
  return last + 1;
}

export function readVersions(dynamic: DynamicSection): VersionTable {
  const versions = new Map<number, SymbolVersion>();
  const nameAt = (table: Reader, at: number) => dynamic.strings.at(table.seek(at).u32());
  let records = 0;

  /** The positions of a list's records, each of which holds the distance to the next at `linkOffset`. */
  function chain(table: Reader, first: number, linkOffset: number): number[] {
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
        versions.set(index, { name: nameAt(needed, at + 8), library, parents: [] });
      }
    }
  const defined = dynamic.table(DynamicTag.definedVersions);
  if (defined)
    for (const at of chain(defined, 0, 16)) {
      const [flags, index] = [defined.seek(at + 2).u16(), defined.u16()];
      const names = chain(defined, at + defined.seek(at + 12).u32(), 4).map((each) => nameAt(defined, each));
      if (!(flags & BASE_VERSION))
        versions.set(index, { name: names[0], library: undefined, parents: names.slice(1) });
    }
  return versions;
}
