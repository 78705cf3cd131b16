/**
 * The grammar knows only some of GNU C and C23, and attributes only in some places. So all of these are
 * made blank before parsing, and noted by position for the declarations to pick up.
 */

export interface Note {
  readonly start: number;
  /** An attribute's name without underscores; or `complex`, `thread`, `underlying` or `directive`. */
  readonly name: string;
  readonly argument: string;
  isTaken: boolean;
}

export const COMMENT_OR_LITERAL =
  /\/\*[\s\S]*?(?:\*\/|$)|\/\/(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;

/** Words that stand alone, with the note that each leaves, if any. */
const WORDS: Readonly<Record<string, string>> = {
  _Complex: "complex",
  __complex__: "complex",
  _Thread_local: "thread",
  thread_local: "thread",
  __thread: "thread",
  _Noreturn: "noreturn",
  __extension__: "",
  restrict: "",
  __restrict: "",
  __restrict__: "",
  _Nullable: "",
  _Nonnull: "",
  __inline: "",
  __inline__: "",
  __cdecl: "",
};
const ALIASES: Readonly<Record<string, string>> = {
  __const: "const",
  __const__: "const",
  __volatile__: "volatile",
  __signed: "signed",
  __signed__: "signed",
};
/** Words that are followed by parentheses. */
const GROUPS =
  "__attribute__|__attribute|__declspec|_Alignas|alignas|_Static_assert|static_assert|__asm__|__asm|asm";

const TOKEN = new RegExp(
  [
    COMMENT_OR_LITERAL.source,
    String.raw`(?<=^|\n)[ \t]*#[^\n]*`,
    String.raw`\b(?:${GROUPS})\s*\(`,
    String.raw`\[\[`,
    String.raw`\b(?:${[...Object.keys(WORDS), ...Object.keys(ALIASES)].join("|")})\b`,
    String.raw`\b_Atomic\b`,
  ].join("|"),
  "g",
);

export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Splits at the commas outside brackets, from just inside an opening one. `end` is past the closing one. */
function readGroup(text: string, start: number): { parts: string[]; end: number } | undefined {
  const marks = new RegExp(`${COMMENT_OR_LITERAL.source}|[()[\\],]`, "g");
  const parts: string[] = [];
  let from = start;
  let depth = 1;
  marks.lastIndex = start;
  for (let mark = marks.exec(text); mark !== null; mark = marks.exec(text)) {
    const [token] = mark;
    if (token === "(" || token === "[") depth++;
    else if (token === ")" || token === "]") depth--;
    if (depth > 0 && (token !== "," || depth > 1)) continue;
    parts.push(text.slice(from, mark.index).trim());
    from = marks.lastIndex;
    if (depth === 0) return { parts, end: from };
  }
  return undefined;
}

function attributeNotes(list: string, start: number): Note[] {
  return (readGroup(list, 1)?.parts ?? []).flatMap((part) => {
    const [, name, argument = ""] = /^(?:\w+::)?_*(\w+?)_*\s*(?:\(([\s\S]*)\))?$/.exec(part) ?? [];
    return name === undefined
      ? []
      : { start, name: name.toLowerCase(), argument: argument.trim(), isTaken: false };
  });
}

/** Text of the same length and lines that the grammar accepts, and notes in order of position. */
export function maskExtensions(text: string): { masked: string; notes: Note[] } {
  const notes: Note[] = [];
  const note = (start: number, name: string, argument = ""): void =>
    void notes.push({ start, name, argument, isTaken: false });
  let masked = "";
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(text); match !== null; match = tokens.exec(text)) {
    const { 0: token, index: start } = match;
    if (token[0] === '"' || token[0] === "'") continue;
    if (token.startsWith("/*") && (token.length < 4 || !token.endsWith("*/"))) break;
    let end = tokens.lastIndex;
    if (/^\s*#/.test(token)) note(start, "directive", token.trim());
    else if (WORDS[token]) note(start, WORDS[token]);
    else if (token === "[[" || /^\w+\s*\($/.test(token)) {
      const group = readGroup(text, token === "[[" ? start + 1 : end);
      if (group === undefined) break;
      if (/^(\[|__attr)/.test(token)) notes.push(...attributeNotes(group.parts[0], start));
      else if (/^_?alignas/i.test(token)) note(start, "alignas", group.parts[0]);
      end = group.end;
    }
    masked +=
      text.slice(masked.length, start) +
      (ALIASES[token]?.padEnd(token.length) ?? blank(text.slice(start, end)));
    const atomic = token === "_Atomic" ? /^\s*\(/.exec(text.slice(end, end + 80)) : null;
    const closing = atomic && readGroup(text, end + atomic[0].length)?.end;
    if (atomic && closing) {
      masked += `${blank(atomic[0])}${text.slice(end + atomic[0].length, closing - 1)} `;
      end = closing;
    }
    tokens.lastIndex = end;
  }
  masked = (masked + text.slice(masked.length))
    .replace(/(?<=\benum\s+(?:\w+\s*)?):([\w\s]+)(?=\{)/g, (whole, type: string, start: number) => {
      note(start, "underlying", type.trim());
      return blank(whole);
    })
    .replace(/(^|[;{])([\s;]*;)/g, (_, first: string, stray: string) => first + blank(stray));
  return { masked, notes: notes.sort((a, b) => a.start - b.start) };
}
