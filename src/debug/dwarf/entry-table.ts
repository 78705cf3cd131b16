import { MalformedError } from "../../binary/reader.ts";
import { lastAtMost } from "../../support/search.ts";
import { type Abbreviation, skipAttributes } from "./abbreviations.ts";
import { Tag } from "./constants.ts";
import { type DwarfFile, readUnits, type Unit } from "./units.ts";

/** A row of the table. Rows are in file order, so an entry's descendants follow it. */
export type EntryId = number;

/** No entry: as a type, `void`. */
export const NONE: EntryId = -1;
/** An entry of a kind that the table does not hold. */
export const UNKNOWN: EntryId = -2;

const MAX_NESTING = 1000;
const MAX_ENTRIES = 50_000_000;

const Column = { offset: 0, code: 1, unit: 2, parent: 3, end: 4 } as const;
const ROW_WIDTH = 5;
/** A unit's index has a slot for every 32 bytes. */
const INDEX_SHIFT = 5;
/** Few files have more rows than this allows for, so the table seldom grows. */
const BYTES_PER_ROW = 12;

/**
 * Where the entries that import may need lie, and how they nest. It is made in one pass that decodes no
 * attribute. Other entries, such as blocks and inlined calls, are left out: their children count as
 * children of the nearest entry that is in the table.
 */
export class EntryTable {
  readonly units: Unit[] = [];
  private count = 0;
  private rows: Int32Array;
  private readonly infoUnits = new Map<DwarfFile | undefined, readonly Unit[]>();
  private readonly typeUnits = new Map<bigint, EntryId>();

  constructor(
    readonly main: DwarfFile,
    readonly shared: DwarfFile | undefined,
  ) {
    this.rows = new Int32Array(
      ROW_WIDTH * Math.min(MAX_ENTRIES, Math.ceil((main.section("info").length + 1) / BYTES_PER_ROW)),
    );
  }

  /** Scans a file's units, and gives them. */
  addFile(file: DwarfFile): Unit[] {
    const infoUnits = readUnits(file, "info");
    this.infoUnits.set(file, infoUnits);
    const units = [...infoUnits, ...readUnits(file, "types")];
    for (const unit of units) {
      this.scan(unit, this.units.push(unit) - 1);
      if (unit.signature) this.typeUnits.set(unit.signature.hash, this.inUnit(unit, unit.signature.offset));
    }
    return units;
  }

  get length(): number {
    return this.count;
  }

  unit(id: EntryId): Unit {
    return this.units[this.rows[id * ROW_WIDTH + Column.unit]];
  }

  abbreviation(id: EntryId): Abbreviation {
    const abbreviation = this.unit(id).abbreviations[this.rows[id * ROW_WIDTH + Column.code]];
    if (!abbreviation) throw new Error(`entry ${id} is not in the table`);
    return abbreviation;
  }

  /** 0 for `NONE` and `UNKNOWN`. */
  tag(id: EntryId): number {
    return id < 0 ? 0 : this.abbreviation(id).tag;
  }

  offset(id: EntryId): number {
    return this.rows[id * ROW_WIDTH + Column.offset];
  }

  parent(id: EntryId): EntryId {
    return this.rows[id * ROW_WIDTH + Column.parent];
  }

  children(id: EntryId): EntryId[] {
    const { rows } = this;
    const children = [];
    const end = rows[id * ROW_WIDTH + Column.end];
    for (let child = id + 1; child < end; child = rows[child * ROW_WIDTH + Column.end]) children.push(child);
    return children;
  }

  /** The entry at a section offset that lies in `unit`. */
  inUnit(unit: Unit, offset: number): EntryId {
    if (offset < unit.contentStart || offset >= unit.end)
      throw new MalformedError("a reference leaves its unit");
    let id = unit.entryIndex[(offset - unit.start) >> INDEX_SHIFT];
    while (id < unit.endEntry && this.offset(id) < offset) id++;
    return id < unit.endEntry && this.offset(id) === offset ? id : UNKNOWN;
  }

  /** The entry at an offset of a file's `.debug_info`. */
  inFile(file: DwarfFile | undefined, offset: number): EntryId {
    const units = this.infoUnits.get(file) ?? [];
    const unit = units[lastAtMost(units, offset, startOf)];
    if (!unit) throw new MalformedError("a reference points into no unit");
    return this.inUnit(unit, offset);
  }

  withSignature(hash: bigint): EntryId {
    return this.typeUnits.get(hash) ?? UNKNOWN;
  }

  private scan(unit: Unit, unitIndex: number): void {
    const reader = unit.reader.seek(unit.contentStart);
    /** For each open entry: its row, or `NONE` if it is left out, or `UNKNOWN` if its parameters are too. */
    const open: EntryId[] = [];
    let parent = NONE;
    const index = new Int32Array(((unit.end - unit.start) >> INDEX_SHIFT) + 1);
    let indexed = 0;
    unit.firstEntry = this.count;
    while (reader.position < unit.end) {
      const offset = reader.position;
      const code = reader.uleb();
      if (code === 0) {
        if ((open.pop() ?? NONE) >= 0) parent = this.close(parent);
        continue;
      }
      const abbreviation = unit.abbreviations[code];
      if (!abbreviation)
        throw new MalformedError(`the entry at 0x${offset.toString(16)} has an unknown code`);
      skipAttributes(reader, abbreviation, unit);
      if (abbreviation.hasType) unit.hasTypes = true;
      const { tag } = abbreviation;
      const isParameter = tag === Tag.formalParameter || tag === Tag.unspecifiedParameters;
      const isKept = abbreviation.isWanted && !(isParameter && open.at(-1) === UNKNOWN);
      while (indexed <= (offset - unit.start) >> INDEX_SHIFT) index[indexed++] = this.count;
      if (isKept) this.add(offset, code, unitIndex, parent);
      if (!abbreviation.hasChildren) continue;
      if (open.length === MAX_NESTING)
        throw new MalformedError(`entries nest deeper than the limit of ${MAX_NESTING}`);
      if (isKept) parent = this.count - 1;
      const isOwnPack = tag === Tag.formalParameterPack && open.at(-1) !== UNKNOWN;
      open.push(isKept ? parent : isOwnPack ? NONE : UNKNOWN);
    }
    if (reader.position > unit.end) throw new MalformedError("an entry runs past the end of its unit");
    while (parent !== NONE) parent = this.close(parent);
    unit.endEntry = this.count;
    unit.entryIndex = index.fill(this.count, indexed);
  }

  private add(offset: number, code: number, unit: number, parent: EntryId): void {
    const row = this.count * ROW_WIDTH;
    if (this.count === MAX_ENTRIES) throw new MalformedError("it has over the limit of 50 million entries");
    if (row === this.rows.length) {
      const grown = new Int32Array(2 * row);
      grown.set(this.rows);
      this.rows = grown;
    }
    this.rows[row + Column.offset] = offset;
    this.rows[row + Column.code] = code;
    this.rows[row + Column.unit] = unit;
    this.rows[row + Column.parent] = parent;
    this.rows[row + Column.end] = ++this.count;
  }

  /** Ends an entry's descendants, and gives its parent. */
  private close(id: EntryId): EntryId {
    this.rows[id * ROW_WIDTH + Column.end] = this.count;
    return this.parent(id);
  }
}

function startOf(unit: Unit): number {
  return unit.start;
}
