/** C in which each name says what it links to, as plain data that is small enough to store for every function. */
import type { SpanKind } from "../../c/tree/markup.ts";
import type { Place } from "./place.ts";

const STYLES = [
  "keyword",
  "literal",
  "comment",
  "function",
  "global",
  "local",
  "type",
  "field",
] as const satisfies readonly SpanKind[];

/** What a piece of C does with the thing that it names. An `update` both reads and writes. */
export const ROLES = ["write", "update", "read", "call", "address", "mention", "declaration"] as const;
export type MarkRole = (typeof ROLES)[number];

export interface ListingMark {
  readonly start: number;
  readonly end: number;
  readonly style: SpanKind;
  readonly role: MarkRole;
  readonly link: Place | undefined;
}

export interface Listing {
  readonly text: string;
  /** As `packMarks` gives them. */
  readonly marks: readonly number[];
  readonly links: readonly Place[];
  /** For each line, its address less the function's; null where it has none. */
  readonly offsets?: readonly (number | null)[] | undefined;
  /** The fields that a line writes as part of a wider store, and does not name. */
  readonly covered?: readonly (readonly [start: number, end: number, link: Place])[] | undefined;
}

const MARK_LENGTH = 4;

/** Small, repetitive numbers, which compress well and parse quickly. */
export function packMarks(marks: readonly ListingMark[]): Pick<Listing, "marks" | "links"> {
  const packed: number[] = [];
  const links = new Map<Place, number>();
  let done = 0;
  for (const { start, end, style, role, link } of marks) {
    if (link !== undefined && !links.has(link)) links.set(link, links.size);
    const kind = ROLES.indexOf(role) * STYLES.length + STYLES.indexOf(style);
    packed.push(start - done, end - start, kind, links.get(link ?? "") ?? -1);
    done = end;
  }
  return { marks: packed, links: [...links.keys()] };
}

function unpackMarks({ marks, links }: Listing): ListingMark[] {
  const unpacked: ListingMark[] = [];
  for (let at = 0, end = 0; at < marks.length; at += MARK_LENGTH) {
    const start = end + marks[at];
    end = start + marks[at + 1];
    const style = STYLES[marks[at + 2] % STYLES.length];
    const role = ROLES[Math.floor(marks[at + 2] / STYLES.length)];
    unpacked.push({ start, end, style, role, link: links[marks[at + 3]] });
  }
  return unpacked;
}

export interface Line {
  /** From 1. */
  readonly number: number;
  readonly start: number;
  readonly end: number;
  /** Cut to the line. */
  readonly marks: readonly ListingMark[];
}

export function linesOf(listing: Listing): Line[] {
  const marks = unpackMarks(listing);
  let [next, first] = [0, 0];
  return listing.text
    .trimEnd()
    .split("\n")
    .map(({ length }, index) => {
      const [start, end] = [next, next + length];
      next = end + 1;
      while (marks[first]?.end <= start) first++;
      let last = first;
      while (marks[last]?.start < end) last++;
      const cut = (mark: ListingMark) => ({
        ...mark,
        start: Math.max(mark.start, start),
        end: Math.min(mark.end, end),
      });
      return { number: index + 1, start, end, marks: marks.slice(first, last).map(cut) };
    });
}

/** A stretch of text, with the mark that it lies in. */
export type Piece = readonly [text: string, mark?: ListingMark];

/** The text from `start` to `end`, cut at the edges of marks. */
export function piecesOf(text: string, start: number, end: number, marks: readonly ListingMark[]): Piece[] {
  const pieces: Piece[] = [];
  let done = start;
  for (const mark of marks) {
    const [from, to] = [Math.max(mark.start, start), Math.min(mark.end, end)];
    if (from >= to) continue;
    if (from > done) pieces.push([text.slice(done, from)]);
    pieces.push([text.slice(from, to), mark]);
    done = to;
  }
  return done < end ? [...pieces, [text.slice(done, end)]] : pieces;
}
