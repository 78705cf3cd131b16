/**
 * Arranges a record in bands of eight bytes. Nested records are opened in place. Each further member of a
 * union starts again at the union's offset, in bands of its own. Rows that one thing fills whole make one
 * band, so that the picture grows with the number of fields and not with the number of bytes.
 */
import type { MemberShape, RecordShape, ShapeSource } from "./shape.ts";

export const ROW_BITS = 64;
const DEEPEST = 4;
/** Nested records are opened only while all their members stay within this number. */
const MOST_NESTED_MEMBERS = 160;
const MOST_BANDS = 1500;

/** A member or a gap, in bits from the start of the outermost record. */
export interface Item {
  readonly start: number;
  readonly end: number;
  /** Absent for a gap. */
  readonly member: MemberShape | undefined;
  /** The members that it lies in, as in `amount.crates.`. */
  readonly prefix: string;
  /** For a member, that no use of it was found. For a gap, that it is more than padding. */
  readonly isUntouched: boolean;
}

/** The part of an item that lies in one band, in bits from the start of the row. */
export interface Cell {
  readonly item: Item;
  readonly from: number;
  readonly to: number;
}

export interface Band {
  readonly row: number;
  readonly rowCount: number;
  /** Whether a further member of a union starts here. */
  readonly isAlternative: boolean;
  readonly cells: Cell[];
}

/** A nested record that was opened. */
export interface Group {
  readonly item: Item;
  readonly depth: number;
  readonly firstBand: number;
  lastBand: number;
}

export class Bands {
  readonly bands: Band[] = [];
  /** Each before those inside it. */
  readonly groups: Group[] = [];
  /** The number of members that there was no room for. */
  omitted = 0;
  /** The band that the next cell joins, if it is in the same row. */
  private current = -1;
  private startsAlternative = false;
  private readonly opened = new Set<string>();

  constructor(
    private readonly source: ShapeSource,
    shape: RecordShape,
  ) {
    this.chooseOpened(shape);
    this.record(shape, undefined, "", 0);
  }

  /** Shallow records come first. A nested record is known by the IDs on the way to it. */
  private chooseOpened(outermost: RecordShape): void {
    let room = MOST_NESTED_MEMBERS;
    const queue = [{ shape: outermost, route: "", depth: 0 }];
    for (const { shape, route, depth } of queue)
      for (const { id, inner, bitSize } of depth < DEEPEST ? shape.members : []) {
        const nested = inner === undefined || bitSize === 0 ? undefined : this.source.shape(inner);
        if (nested === undefined || nested.members.length === 0 || nested.members.length > room) continue;
        room -= nested.members.length;
        this.opened.add(`${route}/${id}`);
        queue.push({ shape: nested, route: `${route}/${id}`, depth: depth + 1 });
      }
  }

  private record(shape: RecordShape, outer: Item | undefined, route: string, depth: number): void {
    const base = outer?.start ?? 0;
    const limit = base + shape.size * 8;
    const name = outer?.member?.name;
    const prefix = (outer?.prefix ?? "") + (name ? `${name}.` : "");
    const gap = (start: number, end: number): void => {
      const isUntouched = shape.isRecovered;
      if (start < end) this.place({ start, end, member: undefined, prefix, isUntouched });
    };
    let covered = base;
    let firstEnding = -1;
    for (const [position, member] of shape.members.entries()) {
      if (this.bands.length >= MOST_BANDS) {
        this.omitted += shape.members.length - position;
        return;
      }
      const start = base + member.bitOffset;
      const isUntouched = outer?.isUntouched === true || this.source.isUnused(member);
      const item = { start, end: start + member.bitSize, member, prefix, isUntouched };
      gap(covered, start);
      this.startsAlternative ||= shape.isUnion && position > 0;
      this.member(item, member, `${route}/${member.id}`, depth);
      covered = Math.max(covered, item.end);
      if (position === 0) firstEnding = this.current;
    }
    // What follows a small union stands beside its first member.
    const first = this.bands[firstEnding];
    if (shape.isUnion && first?.row === Math.floor(covered / ROW_BITS)) this.current = firstEnding;
    gap(covered, limit);
  }

  private member(item: Item, { inner }: MemberShape, route: string, depth: number): void {
    if (inner === undefined || !this.opened.has(route)) {
      this.place(item);
      return;
    }
    const firstBand = this.continues(Math.floor(item.start / ROW_BITS)) ? this.current : this.bands.length;
    const group = { item, depth, firstBand, lastBand: firstBand };
    const bandCount = this.bands.length;
    this.groups.push(group);
    this.record(this.source.shape(inner), item, route, depth + 1);
    if (this.bands.length > bandCount) group.lastBand = this.bands.length - 1;
  }

  private continues(row: number): boolean {
    return !this.startsAlternative && this.bands[this.current]?.row === row;
  }

  /** An item of no size, such as a flexible array, gets one empty cell. */
  private place(item: Item): void {
    let { start } = item;
    do {
      const row = Math.floor(start / ROW_BITS);
      const from = start - row * ROW_BITS;
      const rowCount = from === 0 ? Math.max(Math.floor((item.end - start) / ROW_BITS), 1) : 1;
      if (!this.continues(row))
        this.current =
          this.bands.push({ row, rowCount, isAlternative: this.startsAlternative, cells: [] }) - 1;
      this.startsAlternative = false;
      this.bands[this.current].cells.push({ item, from, to: Math.min(item.end - row * ROW_BITS, ROW_BITS) });
      const next = (row + rowCount) * ROW_BITS;
      // Past 2^53 bits, adding a row changes nothing.
      start = next > start ? next : item.end;
    } while (start < item.end);
  }
}
