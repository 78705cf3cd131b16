// Decodes the attributes of debugging information entries.
import { MalformedError } from "../../binary/reader.ts";
import type { Address } from "../../support/address.ts";
import { Attribute, Form, languageOf, Operation, Tag } from "./constants.ts";
import { type EntryId, EntryTable, NONE, UNKNOWN } from "./entry-table.ts";
import {
  isBlock,
  isConstant,
  readBlockLength,
  readIndirectForm,
  readValue,
  sizeOfForm,
  VARIABLE_SIZE,
} from "./forms.ts";
import type { DwarfFile, Unit } from "./units.ts";

/** The attributes that import uses. A number that is only known at run time reads as `NaN`. */
export class Entry {
  name = "";
  linkageName = "";
  /** Of a base type only. */
  description = "";
  type = NONE;
  /** The entry that this one completes, is an instance of, or imports. */
  origin = NONE;
  /** For a stub, the real type in its type unit. */
  signature = NONE;
  byteSize: number | undefined = undefined;
  bitSize = 0;
  /** Before DWARF 4: the distance of a bit-field from the most significant bit of its storage unit. */
  bitOffset: number | undefined = undefined;
  dataBitOffset: number | undefined = undefined;
  memberOffset = 0;
  alignment = 0;
  encoding = 0;
  /** 1 for big-endian, 2 for little-endian, 0 for the order of the machine. */
  endianity = 0;
  isVector = false;
  callingConvention = 0;
  defaulted = 0;
  count: number | undefined = undefined;
  lowerBound = 0;
  upperBound: number | undefined = undefined;
  /** An enumerator's value. It is negative only if its form is a signed one. */
  constant = 0n;
  /** Where a function starts or a static variable lies; for a thread-local one, its offset. */
  address: Address | undefined = undefined;
  isThreadLocal = false;
  hasLocation = false;
  /** The one operation that gives a function's frame base, or 0; and a local's distance from that base. */
  frameBase = 0;
  frameOffset: number | undefined = undefined;
  /** Where a function's list of ranges lies in its section. */
  ranges: number | undefined = undefined;
  isDeclaration = false;
  isExternal = false;
  isArtificial = false;
  isPrototyped = false;
  isNoReturn = false;
  isVirtual = false;
  isDeleted = false;
  /** Whether each call that this function makes has an entry. */
  listsAllCalls = false;

  constructor(
    readonly id: EntryId,
    readonly tag: number,
    readonly unit: Unit,
  ) {}
}

const MAX_ORIGIN_DEPTH = 16;
const MAX_NAME_LENGTH = 1 << 16;
const SCOPE_TAGS = new Set<number>([Tag.namespace, Tag.structureType, Tag.classType, Tag.unionType]);

export class Entries extends EntryTable {
  private readonly scopePrefixes = new Map<EntryId, string>();

  constructor(main: DwarfFile, shared: DwarfFile | undefined) {
    super(main, shared);
    this.addFile(main);
    if (shared) this.addFile(shared);
  }

  override addFile(file: DwarfFile): Unit[] {
    const units = super.addFile(file);
    // A root entry may use the bases of its unit's tables before it gives them, so they are read first.
    for (const unit of units) {
      if (unit.firstEntry === unit.endEntry) continue;
      this.read(unit.firstEntry, true);
      unit.baseAddress = this.read(unit.firstEntry).address ?? 0;
    }
    return units;
  }

  read(id: EntryId, basesOnly = false): Entry {
    const unit = this.unit(id);
    const abbreviation = this.abbreviation(id);
    const entry = new Entry(id, abbreviation.tag, unit);
    const reader = unit.reader.seek(this.offset(id));
    reader.uleb();
    for (const attribute of abbreviation.attributes) {
      if (!attribute.isWanted && attribute.size !== VARIABLE_SIZE) {
        reader.position += attribute.size;
        continue;
      }
      const form = attribute.form === Form.indirect ? readIndirectForm(reader) : attribute.form;
      const size = form === attribute.form ? attribute.size : sizeOfForm(form, unit);
      const start = reader.position;
      const value = form === Form.implicitConst ? attribute.constant : readValue(reader, form, size);
      const end = reader.position;
      reader.position = start;
      if (basesOnly) storeBase(unit, attribute.name, value);
      else this.store(entry, attribute.name, form, value);
      reader.position = end;
    }
    return entry;
  }

  /** `entry`, then what it is an instance or a completion of, and so on. */
  withOrigins(entry: Entry): Entry[] {
    const chain = [entry];
    for (let id = entry.origin; id >= 0; id = chain[chain.length - 1].origin) {
      if (chain.length === MAX_ORIGIN_DEPTH) throw new MalformedError("an entry is its own origin");
      chain.push(this.read(id));
    }
    return chain;
  }

  /** The name with its namespaces and classes, as in `std::string::size_type`; empty if it has none. */
  qualifiedName(entry: Entry): string {
    if (entry.origin < 0) return entry.name && this.scopePrefix(this.parent(entry.id)) + entry.name;
    const chain = this.withOrigins(entry);
    const name = chain.find((each) => each.name)?.name;
    return name ? this.scopePrefix(this.parent(chain[chain.length - 1].id)) + name : "";
  }

  private scopePrefix(scope: EntryId): string {
    const unnamed: Entry[] = [];
    let prefix = "";
    for (let id = scope; SCOPE_TAGS.has(this.tag(id)); ) {
      const known = this.scopePrefixes.get(id);
      if (known !== undefined) {
        prefix = known;
        break;
      }
      // Settled below. Marking it now ends a walk that damage has made circular.
      this.scopePrefixes.set(id, "");
      const entry = this.read(id);
      unnamed.push(entry);
      const elsewhere = entry.signature >= 0 ? entry.signature : entry.origin;
      if (elsewhere >= 0) entry.name = "";
      else if (entry.tag === Tag.namespace) entry.name ||= "(anonymous namespace)";
      id = elsewhere >= 0 ? elsewhere : this.parent(id);
    }
    for (const { id, name } of unnamed.reverse()) {
      if (name && prefix.length < MAX_NAME_LENGTH) prefix += `${name}::`;
      this.scopePrefixes.set(id, prefix);
    }
    return prefix;
  }

  /** The unit's reader is at the value, for the forms that `value` does not capture. */
  private store(entry: Entry, attribute: number, form: number, value: number): void {
    const { unit } = entry;
    switch (attribute) {
      case Attribute.name:
        if (entry.id !== unit.firstEntry) entry.name = this.string(unit, form, value);
        break;
      case Attribute.linkageName:
      case Attribute.mipsLinkageName:
        entry.linkageName = this.string(unit, form, value);
        break;
      case Attribute.description:
        if (entry.tag === Tag.baseType) entry.description = this.string(unit, form, value);
        break;
      case Attribute.type:
        entry.type = this.reference(unit, form, value);
        break;
      case Attribute.abstractOrigin:
      case Attribute.specification:
      case Attribute.import:
        entry.origin = this.reference(unit, form, value);
        break;
      case Attribute.signature:
        entry.signature = this.reference(unit, form, value);
        break;
      case Attribute.byteSize:
        entry.byteSize = naturalOf(form, value);
        break;
      case Attribute.bitSize:
        entry.bitSize = naturalOf(form, value);
        break;
      case Attribute.bitOffset:
        entry.bitOffset = form === Form.data8 ? unit.reader.signed(8) : value;
        break;
      case Attribute.dataBitOffset:
        entry.dataBitOffset = naturalOf(form, value);
        break;
      case Attribute.dataMemberLocation:
        entry.memberOffset = isBlock(form) ? readMemberOffset(unit, form) : naturalOf(form, value);
        break;
      case Attribute.alignment:
        entry.alignment = value;
        break;
      case Attribute.endianity:
        entry.endianity = value;
        break;
      case Attribute.gnuVector:
        entry.isVector = value !== 0;
        break;
      case Attribute.encoding:
        entry.encoding = value;
        break;
      case Attribute.callingConvention:
        entry.callingConvention = value;
        break;
      case Attribute.defaulted:
        entry.defaulted = value;
        break;
      case Attribute.count:
        entry.count = naturalOf(form, value);
        break;
      case Attribute.lowerBound:
        entry.lowerBound = isConstant(form) ? value : Number.NaN;
        break;
      case Attribute.upperBound:
        entry.upperBound = isConstant(form) ? value : Number.NaN;
        break;
      case Attribute.constValue:
        if (entry.tag === Tag.enumerator) entry.constant = readExactConstant(unit, form, value);
        break;
      case Attribute.lowPc:
        entry.address =
          form === Form.addr ? unit.reader.address(unit.addressSize) : unit.indexedAddress(value);
        break;
      case Attribute.ranges:
        if (entry.tag === Tag.subprogram)
          entry.ranges =
            form === Form.rnglistx
              ? indexedRanges(unit, value)
              : value + (unit.version === 5 ? unit.shares.rangeLists : 0);
        break;
      case Attribute.location:
        entry.hasLocation = true;
        if (entry.tag === Tag.variable && isBlock(form)) readFixedLocation(entry, form);
        break;
      case Attribute.frameBase:
        if (isBlock(form) && readBlockLength(unit.reader, form) === 1) entry.frameBase = unit.reader.u8();
        break;
      case Attribute.declaration:
        entry.isDeclaration = value !== 0;
        break;
      case Attribute.external:
        entry.isExternal = value !== 0;
        break;
      case Attribute.artificial:
        entry.isArtificial = value !== 0;
        break;
      case Attribute.prototyped:
        entry.isPrototyped = value !== 0;
        break;
      case Attribute.noReturn:
        entry.isNoReturn = value !== 0;
        break;
      case Attribute.virtuality:
        entry.isVirtual = value !== 0;
        break;
      case Attribute.deleted:
        entry.isDeleted = value !== 0;
        break;
      case Attribute.producer:
        unit.isFromLlvm = /clang|LLVM/.test(this.string(unit, form, value));
        break;
      case Attribute.listsAllCalls:
      case Attribute.gnuListsAllCalls:
        entry.listsAllCalls = value !== 0;
        break;
      case Attribute.directory:
        unit.directory = this.string(unit, form, value);
        break;
      case Attribute.gnuDwoId:
        if (form === Form.data8) unit.splitId = unit.reader.exactU64();
        break;
      case Attribute.dwoName:
      case Attribute.gnuDwoName:
        if (!unit.file.isSplit) unit.splitFile = this.string(unit, form, value);
        break;
    }
  }

  private string(unit: Unit, form: number, value: number): string {
    switch (form) {
      case Form.string:
        return unit.reader.stringAt(unit.reader.position);
      case Form.strp:
        return unit.file.strings.at(value);
      case Form.lineStrp:
        return unit.file.lineStrings.at(value);
      case Form.strpSup:
      case Form.gnuStrpAlt:
        if (!this.shared) throw new MalformedError("it uses a shared file that it does not name");
        return this.shared.strings.at(value);
      default:
        return unit.indexedString(value);
    }
  }

  reference(unit: Unit, form: number, value: number): EntryId {
    if (form >= Form.ref1 && form <= Form.refUdata) return this.inUnit(unit, unit.start + value);
    if (form === Form.refAddr) return this.inFile(unit.file, value);
    if (form === Form.refSig8) return this.withSignature(unit.reader.exactU64());
    const isShared = form === Form.gnuRefAlt || form === Form.refSup4 || form === Form.refSup8;
    return isShared ? this.inFile(this.shared, value) : UNKNOWN;
  }
}

function storeBase(unit: Unit, attribute: number, value: number): void {
  if (attribute === Attribute.language) unit.language = languageOf(value);
  else if (attribute === Attribute.stringOffsetsBase) unit.stringOffsetsBase = value;
  else if (attribute === Attribute.addressBase || attribute === Attribute.gnuAddressBase)
    unit.addressBase = value;
  else if (attribute === Attribute.rangeListsBase) unit.rangeListsBase = value;
  else if (attribute === Attribute.gnuRangesBase) unit.splitRangesBase = value;
}

/** Sizes and offsets above this are taken for damage: in bits, they would not be exact. */
export const MAX_TYPE_BYTES = 2 ** 48;

function naturalOf(form: number, value: number): number {
  return isConstant(form) && value >= 0 && value <= MAX_TYPE_BYTES ? value : Number.NaN;
}

function indexedRanges(unit: Unit, index: number): number {
  const offsets = unit.file.section("rnglists").seek(unit.rangeListsBase + index * unit.offsetSize);
  return unit.rangeListsBase + offsets.unsigned(unit.offsetSize);
}

/** DWARF 2 gives an offset as an expression that adds it. Any other expression finds a virtual base. */
function readMemberOffset({ reader }: Unit, form: number): number {
  const end = readBlockLength(reader, form) + reader.position;
  if (reader.position === end || reader.u8() !== Operation.plusUconst) return Number.NaN;
  const offset = naturalOf(Form.udata, reader.uleb());
  return reader.position === end ? offset : Number.NaN;
}

const INDEXED_OPERATIONS = new Set<number>([
  Operation.addrx,
  Operation.constx,
  Operation.gnuAddressIndex,
  Operation.gnuConstantIndex,
]);

function readFixedLocation(entry: Entry, form: number): void {
  const { unit } = entry;
  const { reader } = unit;
  const end = readBlockLength(reader, form) + reader.position;
  if (reader.position === end) return;
  const operation = reader.u8();
  if (operation === Operation.fbreg) {
    const offset = reader.sleb();
    if (reader.position === end) entry.frameOffset = offset;
    return;
  }
  let value: number;
  if (operation === Operation.addr) value = reader.address(unit.addressSize);
  else if (INDEXED_OPERATIONS.has(operation)) value = unit.indexedAddress(reader.uleb());
  else if (operation === Operation.const4u) value = reader.u32();
  else if (operation === Operation.const8u) value = reader.u64();
  else if (operation === Operation.constu) value = reader.uleb();
  else return;
  const last = reader.position + 1 === end ? reader.u8() : undefined;
  entry.isThreadLocal = last === Operation.formTlsAddress || last === Operation.gnuPushTlsAddress;
  const isAddress =
    operation === Operation.addr || operation === Operation.addrx || operation === Operation.gnuAddressIndex;
  if (entry.isThreadLocal || (isAddress && last === undefined && reader.position === end))
    entry.address = value;
}

function readExactConstant({ reader }: Unit, form: number, value: number): bigint {
  if (form === Form.data16 || isBlock(form)) {
    const length = form === Form.data16 ? 16 : Math.min(16, readBlockLength(reader, form));
    const bytes = Buffer.from(reader.take(length));
    return BigInt(`0x0${(reader.encoding.isBigEndian ? bytes : bytes.reverse()).toString("hex")}`);
  }
  if (Number.isSafeInteger(value) || form === Form.implicitConst) return BigInt(value);
  return form === Form.sdata || form === Form.udata
    ? reader.exactLeb(form === Form.sdata)
    : reader.exactU64();
}
