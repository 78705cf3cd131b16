// Reads many operations, one to a line, with the quoting of a POSIX shell and none of its expansions.
import { InputError } from "../../support/errors.ts";

/** The text of a batch, or its operations as lists of words. */
export type Batch = string | readonly (readonly string[])[];

export interface BatchLine {
  /** For messages, as in `edits.txt, line 12`. */
  readonly place: string;
  readonly words: readonly string[];
}

/** A gap, a line's end, a comment, or a word made of plain, escaped and quoted pieces. */
const TOKEN =
  /([^\S\n]|\\\n)+|(?<end>\n)|#[^\n]*|(?<word>(?:[^\s'"\\]+|\\.|'[^']*'|"(?:[^"\\]+(?=["\\])|\\.)*")+)/sy;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]+(?=["\\])|\\.)*)"/gs;

const unescaped = (char: string): string => (char === "\n" ? "" : char);

function unquoted(word: string): string {
  return word.replace(QUOTED, (_, char?: string, single?: string, double = "") =>
    char === undefined
      ? (single ?? double.replace(/\\(["\\$`\n])/g, (_: string, inner: string) => unescaped(inner)))
      : unescaped(char),
  );
}

export function readBatch(batch: Batch, fileName?: string): BatchLine[] {
  if (typeof batch !== "string")
    return batch.map((words, index) => ({ place: `operation ${index + 1}`, words }));
  const text = `${batch.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")}\n`;
  const placeOf = (line: number): string => `${fileName === undefined ? "" : `${fileName}, `}line ${line}`;
  const lines: BatchLine[] = [];
  let words: string[] = [];
  let line = 1;
  for (let at = 0; at < text.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(text);
    if (token === null) throw new InputError(`${placeOf(line)}: the quote ${text[at]} is never closed`);
    const { word, end } = token.groups ?? {};
    if (word !== undefined && words.push(unquoted(word)) === 1) lines.push({ place: placeOf(line), words });
    if (end !== undefined) words = [];
    line += token[0].split("\n").length - 1;
  }
  return lines;
}
