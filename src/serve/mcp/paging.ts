import { InputError } from "../../support/errors.ts";

/** About 6,000 tokens of C. */
export const PAGE_CHARACTERS = 20_000;
const LONGEST_LINE = 2000;

const cut = (line: string): string =>
  line.length > LONGEST_LINE
    ? `${line.slice(0, LONGEST_LINE)}... (${line.length - LONGEST_LINE} more characters)`
    : line;

/** The whole lines that fit a page, from line `offset` on, and then how to get the next ones. */
export function pageOf(text: string, offset = 0): string {
  const lines = text.trimEnd().split("\n");
  if (offset >= lines.length)
    throw new InputError(`the result has only ${lines.length} lines; give a smaller offset, or none`);
  const page: string[] = [];
  for (let size = 0; offset + page.length < lines.length; ) {
    const line = cut(lines[offset + page.length]);
    size += line.length + 1;
    if (size > PAGE_CHARACTERS) break;
    page.push(line);
  }
  const end = offset + page.length;
  if (end < lines.length)
    page.push(`[Lines ${offset + 1} to ${end} of ${lines.length}. For more, call again with offset ${end}.]`);
  return page.join("\n");
}
