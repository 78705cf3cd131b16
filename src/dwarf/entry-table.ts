import { lastAtOrBefore } from "../elf/image.ts";
import { MalformedError } from "../elf/reader.ts";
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

/**
 * Where the entries that import may need lie, and how they nest. It is made in one pass that decodes no
 * attribute. Other entries, such as blocks and inlined calls, are left out: their children count as
 * children of the nearest entry that is in the table.
 */
export class EntryTable {
  readonly units: readonly Unit[];
  private count = 0;
  private rows = new Int32Array(1024 * ROW_WIDTH);
  private readonly infoUnits = new Map<DwarfFile | undefined, readonly Unit[]>();
  private readonly typeUnits = new Map<bigint, EntryId>();

  constructor(
    readonly main: DwarfFile,
    readonly shared: DwarfFile | undefined,
  ) {
    for (const file of shared ? [main, shared] : [main]) this.infoUnits.set(file, readUnits(file, "info"));
    this.units = [...[...this.infoUnits.values()].flat(), ...readUnits(main, "types")];
    for (const [index, unit] of this.units.entries()) {
      this.scan(unit, index);
      if (unit.signature) this.typeUnits.set(unit.signature.hash, this.inUnit(unit, unit.signature.offset));
    }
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
    let [low, high] = [unit.firstEntry, unit.endEntry - 1];
    while (low <= high) {
      const middle = (low + high) >>> 1;
      const found = this.offset(middle);
      if (found === offset) return middle;
      if (found < offset) low = middle + 1;
      else high = middle - 1;
    }
    return UNKNOWN;
  }

  /** The entry at an offset of a file's `.debug_info`. */
  inFile(file: DwarfFile | undefined, offset: number): EntryId {
    const units = this.infoUnits.get(file) ?? [];
    const unit = units[lastAtOrBefore(units, offset, startOf)];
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
