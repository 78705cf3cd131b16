/** What a terminal would obey, or be made to reorder text by. Tabs and the ends of lines are only layout. */
const COMMANDING = /(?!\r\n)[^\P{Cc}\t\n]|[\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells each such character as `\u001b` does, which in a string of JSON or YAML means the same. */
export function forTerminal(text: string): string {
  return text.replace(COMMANDING, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
