/** Finds lines in pages: those that use something, and those that hold some text. */
import type { SpanKind } from "../../c/tree/markup.ts";
import { type Line, type ListingMark, linesOf, type MarkRole, piecesOf } from "./listing.ts";
import type { Page } from "./page.ts";
import { type Place, within } from "./place.ts";

export type Styled = readonly (readonly [text: string, style?: SpanKind | undefined])[];

export interface Occurrence {
  readonly place: Place;
  /** The name of its page. */
  readonly owner: string;
  readonly line?: number;
  readonly role?: MarkRole | undefined;
  readonly excerpt: readonly [before: Styled, found: Styled, after: Styled];
}

/** How often a member is used in one way. */
export type Tally = readonly [link: Place, role: MarkRole, count: number];

/** A part of a long answer, so that the reader sees it grow and can ask something else meanwhile. */
export interface Slice<Item> {
  readonly items: readonly Item[];
  /** How many pages have been read, which is where to go on from. */
  readonly done: number;
  readonly total: number;
}

type Mention = Pick<ListingMark, "start" | "end" | "role" | "link">;

const SLICE_MILLISECONDS = 60;
const MOST_BEFORE = { use: 60, text: 10 };
const MOST_AFTER = 160;
export const SHORTEST_TEXT = 3;

export function readSlice<Source, Item>(
  sources: readonly Source[],
  from: number,
  find: (source: Source) => readonly Item[],
): Slice<Item> {
  const found: (readonly Item[])[] = [];
  const deadline = performance.now() + SLICE_MILLISECONDS;
  let done = from;
  while (done < sources.length && (done === from || performance.now() < deadline))
    found.push(find(sources[done++]));
  return { items: found.flat(), done, total: sources.length };
}

function occurrence(page: Page, line: Line, { start, end }: Pick<Mention, "start" | "end">, lead: number) {
  const { text } = page;
  const indented = line.start + text.slice(line.start, line.end).search(/\S|$/);
  const first = Math.min(Math.max(indented, start - lead), start);
  const styled = (from: number, to: number): Styled =>
    piecesOf(text, from, to, line.marks).map(([piece, mark]) => (mark ? [piece, mark.style] : [piece]));
  const before: Styled = [...(first > indented ? [["…"] as const] : []), ...styled(first, start)];
  const excerpt = [before, styled(start, end), styled(end, Math.min(line.end, end + MOST_AFTER))] as const;
  return { place: within(page.place, line.number), owner: page.name, line: line.number, excerpt };
}

/** A line counts once for each role in which it has a link. */
function* mentionsIn(page: Page, isWanted: (link: Place) => boolean): Generator<[Line, Mention]> {
  const covered = (page.covered ?? [])
    .filter(([, , link]) => isWanted(link))
    .map(([start, end, link]): Mention => ({ start, end, link, role: "write" }));
  if (covered.length === 0 && !page.links.some(isWanted)) return;
  for (const line of linesOf(page)) {
    const seen = new Set<string>();
    for (const mention of [...line.marks, ...covered]) {
      const { start, role, link } = mention;
      if (link === undefined || role === "declaration" || start < line.start || start >= line.end) continue;
      if (!isWanted(link) || seen.has(`${role} ${link}`)) continue;
      seen.add(`${role} ${link}`);
      yield [line, mention];
    }
  }
}

/** A use of an enum's member is one of the enum. */
export function usesIn(page: Page, subject: Place): Occurrence[] {
  const isUse = (link: Place): boolean =>
    link === subject || (subject.startsWith("enum/") && link.startsWith(`${subject}/`));
  return Array.from(mentionsIn(page, isUse), ([line, mention]) => ({
    ...occurrence(page, line, mention, MOST_BEFORE.use),
    role: mention.role,
  }));
}

export function talliesIn(page: Page, members: ReadonlySet<Place>): Tally[] {
  const counts = new Map<string, Tally>();
  for (const [, { link = "", role }] of mentionsIn(page, (each) => members.has(each)))
    counts.set(`${role} ${link}`, [link, role, (counts.get(`${role} ${link}`)?.[2] ?? 0) + 1]);
  return [...counts.values()];
}

/** In any case. */
export function textIn(page: Page, query: string): Occurrence[] {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  if (!pattern.test(page.text)) return [];
  return linesOf(page).flatMap((line) => {
    const column = page.text.slice(line.start, line.end).search(pattern);
    const found = { start: line.start + column, end: line.start + column + query.length };
    return column < 0 ? [] : occurrence(page, line, found, MOST_BEFORE.text);
  });
}
