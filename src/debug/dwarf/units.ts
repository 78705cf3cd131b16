// A file's DWARF sections, and the units in them.
import type { DwarfContent } from "../../binary/debug-file.ts";
import { ByteReader, type Encoding, MalformedError } from "../../binary/reader.ts";
import { StringTable } from "../../binary/string-table.ts";
import type { Address } from "../../support/address.ts";
import { Abbreviations, type AbbreviationTable } from "./abbreviations.ts";
import type { Language } from "./constants.ts";
import type { UnitFormat } from "./forms.ts";
import { readShares, type Shares, WHOLE_SECTIONS } from "./package-index.ts";

/** The sections of one file, each decompressed when it is first needed. */
export class DwarfFile {
  readonly strings: StringTable;
  private lineStringTable: StringTable | undefined;
  private readonly readers = new Map<string, ByteReader>();

  /** `encoding` is the binary's own, since a shared file has no segments to take an address bias from. */
  constructor(
    private readonly content: DwarfContent,
    readonly encoding: Encoding,
    /** Whether it is a `.dwo` or a `.dwp` file. */
    readonly isSplit = false,
  ) {
    this.strings = new StringTable(this.section("str"));
  }

  get lineStrings(): StringTable {
    this.lineStringTable ??= new StringTable(this.section("line_str"));
    return this.lineStringTable;
  }

  section(name: string): ByteReader {
    let reader = this.readers.get(name);
    if (!reader) {
      reader = new ByteReader(this.content.section(name), this.encoding);
      this.readers.set(name, reader);
    }
    return reader;
  }
}

const UnitType = { type: 2, skeleton: 4, splitCompile: 5, splitType: 6 } as const;

export class Unit implements UnitFormat {
  readonly start: number;
  readonly end: number;
  /** Where its first entry lies. */
  readonly contentStart: number;
  readonly version: number;
  readonly addressSize: number;
  readonly offsetSize: number;
  readonly abbreviations: AbbreviationTable;
  /** For a type unit, the hash by which others refer to its type, and where that type lies. */
  readonly signature: { readonly hash: bigint; readonly offset: number } | undefined;

  // The rest is filled in as its entries are scanned.
  /** The range of its rows in the table of entries. */
  firstEntry = 0;
  endEntry = 0;
  /** For each stretch of its bytes, the first row that lies there or later. */
  entryIndex: Int32Array = new Int32Array(0);
  /** False for line tables only (`-g1`), where every function looks like `void f(void)`. */
  hasTypes = false;
  language: Language = "unknown";
  isFromLlvm = false;
  baseAddress: Address = 0;
  stringOffsetsBase = 0;
  addressBase = 0;
  rangeListsBase = 0;
  /** The `.dwo` file that holds its real content, with split DWARF. */
  splitFile = "";
  /** Where it was compiled. */
  directory = "";
  /** What a skeleton and its split unit have in common. */
  splitId: bigint | undefined;
  /** Before DWARF 5, where the ranges of a skeleton's split unit start. */
  splitRangesBase = 0;
  /** For a split unit: the unit in the binary that has its addresses. */
  skeleton: Unit | undefined;

  /** Reads the header at the reader's position. */
  constructor(
    readonly file: DwarfFile,
    readonly reader: ByteReader,
    abbreviations: Abbreviations,
    isInTypesSection: boolean,
    readonly shares: Shares,
  ) {
    this.start = reader.position;
    const shortLength = reader.u32();
    this.offsetSize = shortLength === 0xffffffff ? 8 : 4;
    const body = reader.skip(this.offsetSize === 8 ? reader.u64() : shortLength);
    this.end = reader.position;
    this.version = reader.seek(body).u16();
    if (this.version < 2 || this.version > 5)
      throw new MalformedError(`unknown DWARF version ${this.version}`);
    const type = this.version === 5 ? reader.u8() : 0;
    const earlyAddressSize = this.version === 5 ? reader.u8() : undefined;
    const abbreviationOffset = reader.unsigned(this.offsetSize);
    this.addressSize = earlyAddressSize ?? reader.u8();
    if (![2, 4, 8].includes(this.addressSize))
      throw new MalformedError(`an address cannot be ${this.addressSize} bytes long`);
    if (type === UnitType.skeleton || type === UnitType.splitCompile) this.splitId = reader.exactU64();
    if (isInTypesSection || type === UnitType.type || type === UnitType.splitType)
      this.signature = { hash: reader.exactU64(), offset: this.start + reader.unsigned(this.offsetSize) };
    this.contentStart = reader.position;
    this.abbreviations = abbreviations.tableAt(shares.abbreviations + abbreviationOffset, this);
    if (!file.isSplit) return;
    // A split unit states no bases. Its tables start after their headers, which only DWARF 5 has.
    this.stringOffsetsBase = shares.stringOffsets + (this.version === 5 ? 2 * this.offsetSize : 0);
    this.rangeListsBase = shares.rangeLists + 2 * this.offsetSize + 4;
  }

  adopt(skeleton: Unit): void {
    this.skeleton = skeleton;
    this.baseAddress = skeleton.baseAddress;
  }

  indexedString(index: number): string {
    const offsets = this.file.section("str_offsets").seek(this.stringOffsetsBase + index * this.offsetSize);
    return this.file.strings.at(offsets.unsigned(this.offsetSize));
  }

  indexedAddress(index: number): Address {
    if (this.skeleton) return this.skeleton.indexedAddress(index);
    return this.file
      .section("addr")
      .seek(this.addressBase + index * this.addressSize)
      .address(this.addressSize);
  }
}

/** The units of `.debug_info`, or of the `.debug_types` of DWARF 4, in order. */
export function readUnits(file: DwarfFile, section: "info" | "types"): Unit[] {
  const reader = file.section(section);
  const abbreviations = new Abbreviations(file.section("abbrev"));
  const indices = file.isSplit ? [file.section("cu_index"), file.section("tu_index")] : [];
  const shares = readShares(indices, section);
  const units: Unit[] = [];
  for (reader.seek(0); !reader.atEnd; ) {
    const unit = new Unit(
      file,
      reader,
      abbreviations,
      section === "types",
      shares.get(reader.position) ?? WHOLE_SECTIONS,
    );
    units.push(unit);
    reader.seek(unit.end);
  }
  return units;
}
