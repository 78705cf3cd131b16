/** Identifiers as words. */

/** In lower case: `log`, `msg` and `id` for `logMsg_ID`. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Such a symbol speaks of classes, which have their own analysis. */
export const isMangled = (symbol: string): boolean => /^(_Z|_R|\?)/.test(symbol);

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** A piece of the binary's text, short and plain enough for a reason. */
export function quoted(text: string): string {
  const plain = text.trim().replace(/[^ -~]+/g, " ");
  return `"${plain.length > 60 ? `${plain.slice(0, 57)}...` : plain}"`;
}
