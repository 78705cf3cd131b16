/** Slips of editing and pasting after which a YAML parser's own message points nowhere useful. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^<{7} /m, "it has the markers of an unresolved merge"],
  [/^```/m, "it has a Markdown fence; remove that line"],
  [/^[ -]*(\w+:)?\u00a0/m, "it has a no-break space where YAML needs a plain one"],
];

/** The likely cause of a syntax error in the text, if it is one of those. */
export function findSlip(text: string): { offset: number; message: string } | undefined {
  for (const [pattern, message] of SLIPS) {
    const offset = text.search(pattern);
    if (offset >= 0) return { offset, message };
  }
  return undefined;
}
