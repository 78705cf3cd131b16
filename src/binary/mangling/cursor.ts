// A place in a symbol's text, for readers that descend recursively.

/** Thrown for text that is no symbol, or stands for too much. A stack trace for each would cost more than reading. */
export const UNREADABLE = new Error("unreadable symbol");

export const DIGITS = "0123456789";
const MAX_DEPTH = 200;

export class Cursor {
  position = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

  get isAtEnd(): boolean {
    return this.position >= this.text.length;
  }

  /** Shorter at the end of the text. */
  peek(length = 1): string {
    return this.text.slice(this.position, this.position + length);
  }

  /** Whether the next character is one of these. */
  isAt(characters: string): boolean {
    return !this.isAtEnd && characters.includes(this.text[this.position]);
  }

  take(length = 1): string {
    if (this.position + length > this.text.length) throw UNREADABLE;
    this.position += length;
    return this.text.slice(this.position - length, this.position);
  }

  /** What was taken from `start` on. */
  since(start: number): string {
    return this.text.slice(start, this.position);
  }

  accept(expected: string): boolean {
    const isNext = this.text.startsWith(expected, this.position);
    if (isNext) this.position += expected.length;
    return isNext;
  }

  expect(expected: string): void {
    if (!this.accept(expected)) throw UNREADABLE;
  }

  /** Takes what a sticky pattern matches here, which may be nothing. */
  match(pattern: RegExp): string {
    pattern.lastIndex = this.position;
    return this.take(pattern.exec(this.text)?.[0].length ?? 0);
  }

  /** Reads items up to `end`, and takes that too. */
  until<Item>(end: string, read: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(end)) items.push(read());
    return items;
  }

  /** Each cycle of a grammar passes through here, which bounds the stack. */
  nested<Result>(read: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw UNREADABLE;
    const result = read();
    this.depth--;
    return result;
  }
}

export function required<Value>(value: Value | undefined): Value {
  if (value === undefined) throw UNREADABLE;
  return value;
}

/** A table written as `code=meaning`, with a semicolon between entries. */
export function codeTable(entries: string): ReadonlyMap<string, string> {
  return new Map(
    entries.split(/;\s*/).map((entry) => {
      const sign = entry.indexOf("=");
      return [entry.slice(0, sign), entry.slice(sign + 1)];
    }),
  );
}
