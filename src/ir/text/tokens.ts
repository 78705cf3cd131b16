import { InputError } from "../../support/errors.ts";

export type TokenKind = "word" | "value" | "number" | "string" | "symbol" | "newline" | "end";

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly line: number;
  readonly column: number;
}

const KINDS: readonly (TokenKind | "blank")[] = [
  "blank",
  "newline",
  "value",
  "number",
  "word",
  "string",
  "symbol",
];
const TOKEN =
  /([^\S\r\n]+|[;#][^\r\n]*)|(\r\n|\r|\n)|(%[\w.]+)|(-?0x[\da-f]+|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)|([a-z_][\w.]*)|("[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*")|(->|\.\.\.|[(){}<>,:=@])/iy;

/** The tokens of IR text, one at a time. Every failure is an `InputError` with its line and column. */
export class Tokens {
  /** The token that comes next. */
  next: Token = { kind: "newline", text: "", line: 1, column: 1 };
  #position = 0;
  #line = 1;
  #lineStart = 0;

  constructor(
    readonly text: string,
    readonly fileName: string,
  ) {
    this.take();
  }

  take(): Token {
    const taken = this.next;
    this.next = this.#scan();
    return taken;
  }

  /** Takes the next token if it is this word or symbol. */
  accept(text: string): boolean {
    if (this.next.text !== text) return false;
    this.take();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`"${text}"`);
  }

  expectKind(kind: TokenKind, what: string): Token {
    if (this.next.kind !== kind) throw this.unexpected(what);
    return this.take();
  }

  skipBlankLines(): void {
    while (this.next.kind === "newline") this.take();
  }

  endLine(): void {
    if (this.next.kind !== "end" && this.next.text !== "}") this.expectKind("newline", "the end of the line");
    this.skipBlankLines();
  }

  /** Items with commas between them, up to a closing symbol. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(close)) {
      if (items.length > 0 && !this.accept(",")) throw this.unexpected(`"," or "${close}"`);
      items.push(item());
    }
    return items;
  }

  string(): string {
    const token = this.expectKind("string", "a quoted string");
    try {
      return JSON.parse(token.text);
    } catch {
      throw this.error(token, "the string has an escape or a control character that JSON does not allow");
    }
  }

  /** The exact value of a token that should be an integer. */
  integerOf(token: Token): bigint {
    if (!/^-?(0x[\da-f]{1,40}|\d{1,48})$/i.test(token.text))
      throw this.error(token, "expected an integer of at most 128 bits");
    return token.text.startsWith("-") ? -BigInt(token.text.slice(1)) : BigInt(token.text);
  }

  integer(least = Number.MIN_SAFE_INTEGER, most = Number.MAX_SAFE_INTEGER): number {
    const token = this.expectKind("number", "an integer");
    const value = this.integerOf(token);
    if (value < least || value > most)
      throw this.error(token, `expected an integer from ${least} to ${most}`);
    return Number(value);
  }

  unexpected(wanted: string): InputError {
    const { kind, text } = this.next;
    const found =
      kind === "end" ? "the end of the file" : kind === "newline" ? "the end of the line" : text.slice(0, 40);
    return this.error(this.next, `expected ${wanted}, but found ${found}`);
  }

  error({ line, column }: Pick<Token, "line" | "column">, message: string): InputError {
    return new InputError(`${this.fileName}:${line}:${column}: ${message}`);
  }

  #scan(): Token {
    for (;;) {
      const line = this.#line;
      const column = this.#position - this.#lineStart + 1;
      if (this.#position === this.text.length) return { kind: "end", text: "", line, column };
      TOKEN.lastIndex = this.#position;
      const match = TOKEN.exec(this.text);
      if (match === null) {
        const character = this.text[this.#position];
        const cause =
          character === '"'
            ? "the string is not closed"
            : `unexpected character ${JSON.stringify(character)}`;
        throw this.error({ line, column }, cause);
      }
      this.#position = TOKEN.lastIndex;
      const kind = KINDS[match.indexOf(match[0], 1) - 1];
      if (kind === "newline") [this.#line, this.#lineStart] = [line + 1, this.#position];
      if (kind !== "blank") return { kind, text: match[0], line, column };
    }
  }
}
