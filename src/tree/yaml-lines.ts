/**
 * A cursor over the block style that yaml-writer.ts writes, as a person may have edited it: one entry to
 * a line, at any indentation, among comments and blank lines, with LF or CRLF. It is several times as
 * quick as a parser of all YAML. What it cannot be sure to read as such a parser would, it gives up on.
 */
import { LONGEST_SIMPLE_KEY } from "./yaml-scalars.ts";

/** Thrown to send the text the general way. */
export class Unusual extends Error {}

export function unusual(): never {
  throw new Unusual();
}

const code = (character: string): number => character.charCodeAt(0);
const [NEWLINE, RETURN, SPACE, HASH, DASH, QUOTE, COLON] = Array.from('\n\r #-":', code);

/** Tabs, what YAML forbids, and what only some readers take for a line break. */
const ODD_CHARACTER = /[^\n\r -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
const LONE_RETURN = /\r(?!\n)/;
// The repeats of groups are bounded, since each takes room on the matcher's stack.
const PLAIN = /-?[\w./+][\w./+-]*(?:[ :][\w./+-]+){0,999}/y;
const QUOTED = /"[^"\\\n]*"/y;
const ESCAPED = /"[^"\\\n]*(?:\\(?:["\\bfnrt]|u[\da-f]{4})[^"\\\n]*){1,9999}"/y;

export class LineCursor {
  /** The column of what comes next, or -1 at the end of the text. */
  column = 0;
  /** Whether the last scalar had no quotes. */
  wasPlain = false;
  private at = 0;
  private readonly text: string;

  constructor(text: string) {
    if (ODD_CHARACTER.test(text)) unusual();
    if (text.includes("\r") && LONE_RETURN.test(text)) unusual();
    this.text = text.endsWith("\n") ? text : `${text}\n`;
    this.enterLine(0);
    if (this.column === 0) this.takeLine("---");
  }

  /** Passes `label`, which ends in a colon, if that is the key here. */
  takeKey(label: string): boolean {
    if (!this.startsWith(label)) return false;
    this.at += label.length;
    if (this.text.charCodeAt(this.at) > SPACE) unusual();
    return true;
  }

  /** Passes the dash of a list's element, if there is one here. */
  takeDash(): boolean {
    const { text, at } = this;
    if (text.charCodeAt(at) !== DASH || text.charCodeAt(at + 1) !== SPACE) return false;
    this.skipSpaces(at + 1);
    this.column += this.at - at;
    return true;
  }

  /** Passes `word` and the end of its line, if that is what comes next. */
  takeLine(word: string): boolean {
    this.skipSpaces(this.at);
    if (!this.startsWith(word)) return false;
    this.at += word.length;
    this.endLine();
    return true;
  }

  /** Reads the scalar that ends this line. */
  scalar(): string {
    const value = this.word();
    this.endLine();
    return value;
  }

  /** Reads any key and its colon, if that is what comes next. */
  key(): string | undefined {
    const { text, at } = this;
    const key = this.word();
    if (text.charCodeAt(this.at) !== COLON) {
      this.at = at;
      return undefined;
    }
    return text.charCodeAt(++this.at) > SPACE || this.at - at > LONGEST_SIMPLE_KEY + 1 ? unusual() : key;
  }

  /** Whether only a comment is left on this line. */
  isAtEnd(): boolean {
    const { at } = this;
    if (this.text.charCodeAt(at) === NEWLINE) return true;
    const next = this.skipSpaces(at);
    this.at = at;
    return next === NEWLINE || next === RETURN || next === HASH;
  }

  private word(): string {
    this.skipSpaces(this.at);
    const { text, at } = this;
    this.wasPlain = text.charCodeAt(at) !== QUOTE;
    if (this.wasPlain) return this.take(PLAIN) ? text.slice(at, this.at) : unusual();
    if (this.take(QUOTED)) return text.slice(at + 1, this.at - 1);
    return this.take(ESCAPED) ? JSON.parse(text.slice(at, this.at)) : unusual();
  }

  /** The scalar under a key of this mapping, which must come before any nested value. Nothing is passed. */
  peek(label: string): string {
    const { at, column } = this;
    while (!this.takeKey(label)) {
      this.enterLine(this.text.indexOf("\n", this.at) + 1);
      if (this.column !== column) unusual();
    }
    const value = this.scalar();
    this.at = at;
    this.column = column;
    return value;
  }

  /** Goes to the next entry. Only a comment may be left on this line. */
  endLine(): void {
    const { text, at } = this;
    let end = at;
    if (text.charCodeAt(at) !== NEWLINE) {
      const next = this.skipSpaces(at);
      if (next !== NEWLINE && next !== RETURN && (next !== HASH || this.at === at)) unusual();
      end = text.indexOf("\n", at);
    }
    this.enterLine(end + 1);
  }

  /** Goes to the first entry on or after the line that starts at `start`. */
  private enterLine(start: number): void {
    const { text } = this;
    for (let line = start; line < text.length; line = text.indexOf("\n", this.at) + 1) {
      const first = this.skipSpaces(line);
      if (first === NEWLINE || first === RETURN || first === HASH) continue;
      this.column = this.at - line;
      return;
    }
    this.at = text.length - 1;
    this.column = -1;
  }

  /** Goes to the first character from `start` on that is no space, and gives its code. */
  private skipSpaces(start: number): number {
    const { text } = this;
    let at = start;
    while (text.charCodeAt(at) === SPACE) at++;
    this.at = at;
    return text.charCodeAt(at);
  }

  private startsWith(word: string): boolean {
    const { text, at } = this;
    for (let index = 0; index < word.length; index++)
      if (text.charCodeAt(at + index) !== word.charCodeAt(index)) return false;
    return true;
  }

  private take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }
}
