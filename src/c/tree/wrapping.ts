/** Breaks a long line of printed C where it binds least: between operands, and outermost first. */
import { MARK_SYNTAX } from "./markup.ts";

export const WIDTH = 100;
/** What a line may hold however deep it is indented. */
const LEAST_ROOM = 60;
const CONTINUATION = 4;

const TOKENS = new RegExp(
  String.raw`${MARK_SYNTAX}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*|[()[\]]|[,;] | (?=[?:] )|\|\| |&& `,
  "g",
);
const MARKS = new RegExp(MARK_SYNTAX, "g");
const LOOSEST_FIRST = ["; ", ", ", " ", "|| ", "&& "];

interface Break {
  readonly index: number;
  /** The same position, not counting marks. */
  readonly column: number;
  readonly rank: number;
}

/** The places to break at, with the start and the end of the line around them. */
function findBreaks(line: string, start: number): Break[] {
  const breaks = [{ index: start, column: start, rank: 0 }];
  let depth = 0;
  let hidden = 0;
  for (const { 0: token, index } of line.matchAll(TOKENS)) {
    const looseness = LOOSEST_FIRST.indexOf(token);
    const end = index + token.length;
    if (looseness >= 0)
      breaks.push({ index: end, column: end - hidden, rank: depth * LOOSEST_FIRST.length + looseness });
    else if (token === "(" || token === "[") depth++;
    else if (token === ")" || token === "]") depth--;
    else hidden += token.length - token.replace(MARKS, "").length;
  }
  breaks.push({ index: line.length, column: line.length - hidden, rank: 0 });
  return breaks;
}

export function wrapLine(line: string): string[] {
  const margin = line.length - line.trimStart().length;
  const limit = Math.max(WIDTH, margin + LEAST_ROOM);
  const breaks = findBreaks(line, margin);
  const lines: string[] = [];
  const fits = (from: number, to: number, indent: number): boolean =>
    indent + breaks[to].column - breaks[from].column <= limit;

  const place = (from: number, to: number, firstIndent: number, indent: number): void => {
    if (to === from + 1 || fits(from, to, firstIndent)) {
      lines.push(" ".repeat(firstIndent) + line.slice(breaks[from].index, breaks[to].index).trimEnd());
      return;
    }
    let loosest = Infinity;
    for (let at = from + 1; at < to; at++) loosest = Math.min(loosest, breaks[at].rank);
    const deeper = Math.min(indent + 2, margin + 20);
    let start = from;
    let end = from;
    for (let at = from + 1; at <= to; at++) {
      if (at < to && breaks[at].rank > loosest) continue;
      const own = start === from ? firstIndent : indent;
      if (end > start && !fits(start, at, own)) {
        place(start, end, own, deeper);
        start = end;
      }
      end = at;
    }
    place(start, to, indent, deeper);
  };
  place(0, breaks.length - 1, margin, margin + CONTINUATION);
  return lines;
}
