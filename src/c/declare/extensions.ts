/**
 * The grammar knows only some of GNU C and C23, and attributes only in some places. So all of these are
 * made blank before parsing, and noted by position for the declarations to pick up.
 */

import { ANY_ARGUMENTS } from "../tree/prelude.ts";
import { annotationsIn, DIALECT_WORDS } from "./dialects.ts";

export interface Note {
  readonly start: number;
  /** An attribute's name without underscores; or `bitint`, `complex`, `thread`, `underlying` or `directive`. */
  readonly name: string;
  readonly argument: string;
  /** Whether it was written in `[[ ]]`. */
  readonly isStandard?: boolean;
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
  [ANY_ARGUMENTS]: "",
  __extension__: "",
  restrict: "",
  __restrict: "",
  __restrict__: "",
  _Nullable: "",
  _Nonnull: "",
  __inline: "",
  __inline__: "",
  ...DIALECT_WORDS,
};
/** What stands for the `_Atomic` of `_Atomic(int)`, which the grammar then takes for a macro. */
export const ATOMIC_SPECIFIER = "_atomic";
const ALIASES: Readonly<Record<string, string>> = {
  __const: "const",
  __const__: "const",
  __volatile__: "volatile",
  __signed: "signed",
  __signed__: "signed",
  // The grammar knows only the word that may come with it.
  __ptr32: "__sptr",
};
/** Words that are followed by parentheses. */
const GROUPS =
  "__attribute__|__attribute|__declspec|_Pragma|__pragma|_Alignas|alignas|_BitInt|_ExtInt|_Static_assert|static_assert|__asm__|__asm|asm";

/** The grammar cannot read `enum e : 3`, a bit-field with no name. So its type becomes one word, `enum$e`. */
export const ENUM_PREFIX = "enum$";
const INTEGER_WORDS = /^\s*((un)?signed|char|short|int|long|bool|_Bool|\w+_t|__int\d+)\b/;

const COMMENT_OR_DIRECTIVE = new RegExp(String.raw`${COMMENT_OR_LITERAL.source}|(?<=^|\n)[ \t]*#[^\n]*`, "g");
const TOKEN = new RegExp(
  [
    COMMENT_OR_LITERAL.source,
    String.raw`\b(?:${GROUPS})\s*\(`,
    String.raw`\[(?=\s*\[)`,
    String.raw`\b(?:${[...Object.keys(WORDS), ...Object.keys(ALIASES)].join("|")})\b`,
    String.raw`\b_Atomic(?=\s*\()`,
  ].join("|"),
  "g",
);

function blank(text: string): string {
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

function isUnclosed(token: string): boolean {
  return token.startsWith("/*") && (token.length < 4 || !token.endsWith("*/"));
}

function attributeNotes(list: string, start: number): Note[] {
  const isStandard = list[0] === "[";
  return (readGroup(list, 1)?.parts ?? []).flatMap((part) => {
    const [, vendor, name, argument = ""] =
      /^(?:_*(\w+?)_*\s*::\s*)?_*(\w+?)_*\s*(?:\(([\s\S]*)\))?$/.exec(part) ?? [];
    // Compilers ignore `[[packed]]`, which is not `[[gnu::packed]]`.
    const isKnown = !isStandard || vendor === "gnu" || vendor === "clang" || /^noreturn$/i.test(name);
    return name === undefined || !isKnown
      ? []
      : { start, name: name.toLowerCase(), argument: argument.trim(), isStandard, isTaken: false };
  });
}

/** Text of the same length and lines that the grammar accepts, and notes in order of position. */
export function maskExtensions(original: string): { masked: string; notes: Note[] } {
  const notes: Note[] = [];
  const note = (start: number, name: string, argument = ""): void =>
    void notes.push({ start, name, argument, isTaken: false });
  // These go first, since the preprocessor may put a line marker between any two tokens.
  const code = original.replace(COMMENT_OR_DIRECTIVE, (token: string, start: number) => {
    if (/^\s*#/.test(token)) note(start, "directive", token.trim());
    return /^["']/.test(token) || isUnclosed(token) ? token : blank(token);
  });
  let text = "";
  for (const { start, end, hasArguments, note: name } of annotationsIn(code)) {
    if (start < text.length) continue;
    if (name) note(start, name);
    text +=
      code.slice(text.length, start) +
      blank(code.slice(start, (hasArguments && readGroup(code, end)?.end) || end));
  }
  text += code.slice(text.length);
  let masked = "";
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(text); match !== null; match = tokens.exec(text)) {
    const { 0: token, index: start } = match;
    if (token[0] === '"' || token[0] === "'") continue;
    if (isUnclosed(token)) break;
    let end = tokens.lastIndex;
    if (WORDS[token]) note(start, WORDS[token]);
    else if (token === "[" || /^\w+\s*\($/.test(token)) {
      const group = readGroup(text, end);
      if (group === undefined) break;
      const [inside] = group.parts;
      const declspec = token.startsWith("__declspec") ? /\balign\s*\((.*)\)/s.exec(inside) : null;
      if (/^(\[|__attr)/.test(token)) notes.push(...attributeNotes(inside, start));
      else if (/^_?alignas/i.test(token)) note(start, "alignas", inside);
      else if (/^_(Bit|Ext)Int/.test(token)) note(start, "bitint", inside);
      else if (declspec) note(start, "aligned", declspec[1].trim());
      else if (/^__declspec/.test(token) && /\bnoreturn\b/.test(inside)) note(start, "noreturn");
      else if (/^_+pragma/i.test(token))
        note(start, "directive", `#pragma ${inside.replace(/^"(.*)"$/s, "$1")}`);
      end = group.end;
    }
    const standIn =
      token === "_Atomic" ? ATOMIC_SPECIFIER : /^_(Bit|Ext)Int/.test(token) ? "int" : (ALIASES[token] ?? "");
    masked += text.slice(masked.length, start) + standIn + blank(text.slice(start + standIn.length, end));
    tokens.lastIndex = end;
  }
  masked = (masked + text.slice(masked.length))
    // The grammar would take the second word of `f(unsigned __int64)` for the parameter's name.
    .replace(/\b((?:un)?signed)(\s+)(__int(?:8|16|32|64|128))\b/g, "$3$2$1")
    // A qualifier means nothing where nothing but the tag is declared.
    .replace(/\b(const|volatile)(?=\s+(struct|union)\s+[\w$:]+\s*(\{[^{}]*\}\s*)?;)/g, blank)
    // IDA names a type as C++ does.
    .replace(/\b::\b/g, "__")
    .replace(
      /\benum(\s+\w+)?(\s*):([\w\s]*)(.?)/g,
      (whole, tag = "", space: string, type: string, next: string, start: number) => {
        if (next !== "{" && !INTEGER_WORDS.test(type))
          return tag === ""
            ? whole
            : `${ENUM_PREFIX}${tag.trim().padEnd(tag.length - 1)}${space}:${type}${next}`;
        note(start + 1, "underlying", type.trim());
        return `enum${tag}${space}${blank(`:${type}`)}${next}`;
      },
    )
    .replace(/(^|[;{])([\s;]*;)/g, (_, first: string, stray: string) => first + blank(stray));
  return { masked, notes: notes.sort((a, b) => a.start - b.start) };
}
