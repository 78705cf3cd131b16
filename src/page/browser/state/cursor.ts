/** What is selected in a page's C, and what that stands for. */
import type { Line, ListingMark } from "../../content/listing.ts";
import { lineAddress, memberAt, type Page } from "../../content/page.ts";
import { makePlace } from "../../content/place.ts";
import type { Subject } from "../../content/questions.ts";

export interface Cursor {
  /** From 1. */
  readonly line: number;
  /** The position of a mark in that line. */
  readonly mark?: number | undefined;
  /** An instruction or a byte, if the selection is that exact. */
  readonly address?: string | undefined;
}

export interface Sheet {
  readonly page: Page;
  readonly lines: readonly Line[];
}

export const textOf = ({ page }: Sheet, { start, end }: ListingMark): string => page.text.slice(start, end);

export const markAt = ({ lines }: Sheet, cursor: Cursor | undefined): ListingMark | undefined =>
  cursor?.mark === undefined ? undefined : lines[cursor.line - 1]?.marks[cursor.mark];

const isStop = ({ style, link }: ListingMark): boolean =>
  link !== undefined || ["local", "field", "global", "literal"].includes(style);

/** A line has the address of its last instruction, so an address belongs to the next line at or after it. */
export function lineNear({ page, lines }: Sheet, address: string): number {
  const wanted = Number(BigInt(address) - BigInt(page.address ?? 0));
  const placed = lines
    .flatMap(({ number }) => {
      const offset = page.offsets?.[number - 1];
      return typeof offset === "number" ? { number, offset } : [];
    })
    .sort((left, right) => left.offset - right.offset);
  return (placed.find(({ offset }) => offset >= wanted) ?? placed.at(-1))?.number ?? 1;
}

/** For the last part of a place. Undefined if the page has no such thing. */
export function cursorFor(sheet: Sheet, inside: string): Cursor | undefined {
  const { page, lines } = sheet;
  if (/^\d+$/.test(inside)) return lines[Number(inside) - 1] && { line: Number(inside) };
  if (/^0x[0-9a-f]+$/.test(inside)) return { line: lineNear(sheet, inside), address: inside };
  if (page.layout && !memberAt(page.layout, inside)) return undefined;
  const [name] = inside.split(".");
  const named = lines.flatMap(({ number, marks }) =>
    marks.flatMap((each, mark) => (textOf(sheet, each) === name ? { line: number, mark, ...each } : [])),
  );
  const { line, mark } =
    named.find(({ role, style }) => role === "call" || style === "field") ?? named.at(0) ?? {};
  return line === undefined ? page.layout && { line: 1 } : { line, mark };
}

/**
 * The same selection, after an edit has printed the page again. A comment may have moved its line, and a type that
 * got a name has gained the keyword `struct`.
 */
export function carried(cursor: Cursor, before: Sheet, after: Sheet): Cursor {
  const shift = after.lines.length - before.lines.length;
  const stopsIn = ({ lines }: Sheet, line: number) => lines[line - 1]?.marks.filter(isStop) ?? [];
  const outline = (sheet: Sheet, line: number): string =>
    `${lineAddress(sheet.page, line)} ${stopsIn(sheet, line).map(({ style }) => style)}`;
  const line =
    [cursor.line, cursor.line + shift].find(
      (each) => outline(after, each) === outline(before, cursor.line),
    ) ?? Math.min(cursor.line, after.lines.length);
  const selected = markAt(before, cursor);
  const [old, now] = [stopsIn(before, cursor.line), stopsIn(after, line)].map((stops) =>
    stops.filter(({ style }) => style === selected?.style),
  );
  const mark = selected && now[old.indexOf(selected)];
  return { ...cursor, line, mark: mark && after.lines[line - 1].marks.indexOf(mark) };
}

export function movedByLines({ lines }: Sheet, cursor: Cursor | undefined, step: number): Cursor {
  return { line: Math.min(Math.max((cursor?.line ?? 0) + step, 1), lines.length) };
}

/** To the next or the previous name, on any line. */
export function movedByNames({ lines }: Sheet, cursor: Cursor = { line: 1 }, step: 1 | -1): Cursor {
  let from = cursor.mark;
  for (let line = cursor.line; lines[line - 1] !== undefined; line += step, from = undefined) {
    const { marks } = lines[line - 1];
    for (let mark = (from ?? (step > 0 ? -1 : marks.length)) + step; marks[mark] !== undefined; mark += step)
      if (isStop(marks[mark])) return { line, mark };
  }
  return cursor;
}

/** The selected name; or else what the selected line declares; or else the page's own subject. */
export function subjectAt(sheet: Sheet, cursor: Cursor | undefined): Subject {
  const { page, lines } = sheet;
  const own = { place: page.place, path: page.path };
  const declared = cursor && lines[cursor.line - 1]?.marks.findLast(({ role }) => role === "declaration");
  const mark = markAt(sheet, cursor) ?? declared;
  if (mark === undefined) return own;
  if (mark.link !== undefined) return { place: mark.link };
  const text = textOf(sheet, mark);
  if (page.kind === "function" && (mark.style === "local" || mark.style === "field"))
    return { ...own, local: text };
  const digits = /^data_([0-9a-f]+)$/.exec(text)?.[1];
  return digits === undefined ? own : { place: makePlace("address", `0x${digits}`) };
}

/** The statement on the selected line, if it is one. */
export function statementAt({ page }: Sheet, cursor: Cursor | undefined): Subject | undefined {
  const statement = cursor && lineAddress(page, cursor.line);
  return statement === undefined || statement === page.address
    ? undefined
    : { place: page.place, path: page.path, statement };
}
