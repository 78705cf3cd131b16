/**
 * Says what the pieces of printed C are. While text is built, a mark travels inside it between control
 * characters, which printed C never holds; `finish` takes them out and gives spans.
 */

export type SpanKind = "keyword" | "literal" | "comment" | "function" | "global" | "local" | "type" | "field";

export interface Span {
  /** Indices into the text; `end` is past the last character. Spans are in order and never overlap. */
  readonly start: number;
  readonly end: number;
  readonly kind: SpanKind;
  /** The path in the model of what it names, or empty. */
  readonly identity: string;
}

export type Mark = (kind: SpanKind, text: string, identity?: string) => string;

export const unmarked: Mark = (_kind, text) => text;

const [OPEN, SEPARATOR, CLOSE] = ["\x01", "\x02", "\x03"];

/** A pattern for what marks add to the text. */
export const MARK_SYNTAX = `${OPEN}\\d+${SEPARATOR}|${CLOSE}`;

export class Markup {
  private readonly marks: { kind: SpanKind; identity: string }[] = [];

  readonly mark: Mark = (kind, text, identity = "") =>
    `${OPEN}${this.marks.push({ kind, identity }) - 1}${SEPARATOR}${text}${CLOSE}`;

  finish(marked: string): { text: string; spans: Span[] } {
    const [first, ...pieces] = marked.split(OPEN);
    const spans: Span[] = [];
    let text = first;
    for (const piece of pieces) {
      const separator = piece.indexOf(SEPARATOR);
      const close = piece.indexOf(CLOSE);
      const { kind, identity } = this.marks[Number(piece.slice(0, separator))];
      spans.push({ start: text.length, end: text.length + close - separator - 1, kind, identity });
      text += piece.slice(separator + 1, close) + piece.slice(close + 1);
    }
    return { text, spans };
  }
}
