/**
 * A `pattern` is checked by JavaScript and by Python, whose regular expressions differ in corners: `$` before
 * a last line break, what `.` and `\s` match, and what each has that the other lacks. So it is respelled in
 * what they share, or refused.
 */
import { messageOf } from "../../src/support/errors.ts";
import type { Located } from "../document.ts";

export interface Pattern {
  readonly pattern: string;
  readonly regex: string;
}

const SPACES = " \\t\\n\\r\\f\\v";
const ALL_BUT_SPACES = "\\x00-\\x08\\x0e-\\x1f!-\u{10ffff}";
const OUTSIDE_CLASS: Record<string, string> = {
  ".": "[^\\n]",
  $: "(?![\\s\\S])",
  "\\s": `[${SPACES}]`,
  "\\S": `[^${SPACES}]`,
  "\\b": "\\b",
};
const SHARED_ESCAPE = /^\\([dDwWtnrfv]|x[\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4})$/;
const TOKEN = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)|\(\?.?|\[\^?\]?|./gsu;

const hexEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16)}`;

/** The pattern at a place, or undefined after reporting why it is none. */
export function readPattern(at: Located): Pattern | undefined {
  const pattern = at.text();
  if (pattern === undefined) return undefined;
  let regex = "";
  let isInClass = false;
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(pattern); match !== null; match = tokens.exec(pattern)) {
    // In a class, only an escape is more than one character.
    const token: string = isInClass && /^[([]/.test(match[0]) ? match[0][0] : match[0];
    tokens.lastIndex = match.index + token.length;
    const spelled: string | undefined = isInClass ? spellInClass(token, regex) : spellOutsideClass(token);
    if (spelled === undefined)
      return at.report(`a pattern cannot have ${token} here, as JavaScript and Python would not agree on it`);
    regex += spelled;
    isInClass = isInClass ? token !== "]" : token.startsWith("[");
  }
  try {
    new RegExp(regex, "u");
    return { pattern, regex };
  } catch (error) {
    return at.report(`this is no regular expression: ${messageOf(error).split(": ").at(-1)?.toLowerCase()}`);
  }
}

function spellEscape(token: string): string | undefined {
  if (/^\\[ -/:-@[-`{-~]$/.test(token)) return hexEscape(token[1]);
  return SHARED_ESCAPE.test(token) ? token : undefined;
}

function spellOutsideClass(token: string): string | undefined {
  if (Object.hasOwn(OUTSIDE_CLASS, token)) return OUTSIDE_CLASS[token];
  if (token.startsWith("\\")) return spellEscape(token);
  if (token.startsWith("(?")) return /[:=!]$/.test(token) ? token : undefined;
  return /^\[.*\]$/.test(token) ? undefined : token;
}

/** Python warns that it may come to read `[[`, `&&`, `||`, `~~` and `--` as operations on sets. */
function spellInClass(token: string, before: string): string | undefined {
  if (token === "\\s") return SPACES;
  if (token === "\\S") return ALL_BUT_SPACES;
  if (token.startsWith("\\")) return spellEscape(token);
  return "[&|~".includes(token) || (token === "-" && before.endsWith("-")) ? hexEscape(token) : token;
}
