/** A header ready for reading: its syntax, and what the grammar does not see, by position. */
import { lastAtMost } from "../../support/search.ts";
import { COMMENT_OR_LITERAL, maskExtensions, type Note } from "./extensions.ts";
import { type LayoutPragmas, Pragmas } from "./pragmas.ts";
import { preprocess, TARGET_PRAGMA } from "./preprocess.ts";
import { parseC, type SyntaxNode, type TopLevel } from "./syntax.ts";

interface Origin {
  /** The line of the preprocessed text from which on it holds, counted from 0. */
  readonly from: number;
  readonly file: string;
  readonly line: number;
  readonly isSystem: boolean;
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

function commentBody(comment: string): string {
  if (comment.startsWith("//")) return comment.replace(/^\/\/[/!]?<? ?/, "").trimEnd();
  const lines = comment
    .slice(2, -2)
    .replace(/^[*!]<?/, "")
    .split("\n");
  return lines
    .map((line) => line.replace(/^\s*(\* |\*$)?/, "").trimEnd())
    .join("\n")
    .trim();
}

export class HeaderSource {
  readonly declarations: readonly TopLevel[];
  /** The architecture that it was preprocessed for, if it was. */
  readonly target: string | undefined;
  private readonly text: string;
  private readonly notes: readonly Note[];
  private readonly lineStarts: readonly number[];
  private readonly origins: Origin[];
  private ownTags: ReadonlySet<string> | undefined;
  private readonly pragmas = new Pragmas();
  /** The comments of the file itself, by the line that they stand above or end. */
  private readonly commentsAbove = new Map<number, string>();
  private readonly commentsAfter = new Map<number, string>();

  constructor(
    typed: string,
    readonly fileName: string,
    /** Whether it may run the preprocessor, which reads any file that the text names. */
    isTrusted = false,
  ) {
    const original = typed
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .replace(/[\u00A0\f]/g, " ");
    const { masked, notes } = maskExtensions(preprocess(original, fileName, isTrusted));
    this.text = masked;
    this.notes = notes.filter(({ name }) => name !== "directive");
    this.lineStarts = lineStartsOf(masked);
    this.origins = [{ from: 0, file: fileName, line: 1, isSystem: false }];
    for (const note of notes) if (note.name === "directive") this.readDirective(note);
    this.target = notes
      .findLast(({ argument }) => argument.startsWith(TARGET_PRAGMA))
      ?.argument.slice(TARGET_PRAGMA.length);
    this.readComments(original);
    this.declarations = parseC(masked);
  }

  textOf({ start, end }: SyntaxNode): string {
    return this.text.slice(start, end);
  }

  /** Whether it has a `struct name;` or a `struct name {` of its own. */
  declaresTag(name: string): boolean {
    this.ownTags ??= new Set(
      Array.from(this.text.matchAll(/\b(?:struct|union|enum)\s+(\w+)\s*[;{]/g), ([, tag]) => tag),
    );
    return this.ownTags.has(name);
  }

  /** The first few tokens from a position on, for a message. */
  excerpt(at: number): string {
    return (
      /^\s*([^\n]{0,40})/
        .exec(this.text.slice(at, at + 200))?.[1]
        .trim()
        .replace(/\s+/g, " ")
        .replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1)) ?? ""
    );
  }

  /** `file.h:12`. */
  placeOf(at: number): string {
    const { file, line } = this.locate(at);
    return `${file}:${line}`;
  }

  isSystem(node: SyntaxNode): boolean {
    return this.locate(node.start).isSystem;
  }

  pragmasAt(at: number): LayoutPragmas {
    return this.pragmas.at(at);
  }

  /** The notes in a range or the blanks around it that nothing inside it has taken. */
  takeNotes(start: number, end: number, isWanted = (_: Note) => true): Note[] {
    if (this.notes.length === 0) return [];
    let from = start;
    let to = end;
    while (from > 0 && this.text[from - 1] <= " ") from--;
    // Past a semicolon, they belong to the next declaration.
    while (this.text[end - 1] !== ";" && to < this.text.length && this.text[to] <= " ") to++;
    const taken: Note[] = [];
    for (
      let at = lastAtMost(this.notes, from - 1, (note) => note.start) + 1;
      this.notes[at]?.start < to;
      at++
    ) {
      const note = this.notes[at];
      if (!isWanted(note)) continue;
      if (!note.isTaken) taken.push(note);
      note.isTaken = true;
    }
    return taken;
  }

  /** The notes of a struct, a union or an enum. Past its brace, `_Alignas` and `[[ ]]` are not among them. */
  takeTypeNotes({ start, end }: SyntaxNode): Note[] {
    return this.takeNotes(
      start + 1,
      end,
      (note) => note.start < end || !(note.isStandard || note.name === "alignas"),
    );
  }

  /** The comment on the lines just above a declaration, or else after it on its last line. */
  commentOf({ start, end }: SyntaxNode): string | undefined {
    if (this.commentsAbove.size + this.commentsAfter.size === 0) return undefined;
    const [first, last] = [this.locate(start), this.locate(end)];
    if (first.file !== this.fileName) return undefined;
    const startsLine = this.text.slice(this.lineStarts[this.lineAt(start)], start).trim() === "";
    const endsLine = /^[\s,;]*$/.test(this.text.slice(end, this.lineStarts[this.lineAt(end) + 1]));
    return (
      (startsLine ? this.commentsAbove.get(first.line) : undefined) ??
      (endsLine ? this.commentsAfter.get(last.line) : undefined)
    );
  }

  private lineAt(at: number): number {
    return lastAtMost(this.lineStarts, at, (start) => start);
  }

  private locate(at: number): Omit<Origin, "from"> {
    const line = this.lineAt(at);
    const origin = this.origins[lastAtMost(this.origins, line, ({ from }) => from)];
    return { ...origin, line: origin.line + line - origin.from };
  }

  private readDirective({ start, argument }: Note): void {
    const marker = /^# (\d+) "(.*)"(.*)$/.exec(argument);
    if (marker !== null) {
      const [, line, quoted, flags] = marker;
      const file = Buffer.from(
        Buffer.from(quoted)
          .toString("latin1")
          .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
            code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
          ),
        "latin1",
      ).toString();
      // The text of a system header's macro is flagged too, in the midst of the user's own file.
      const isSystem =
        flags.includes("3") &&
        file !== this.fileName &&
        (flags.includes("1") || this.origins.some((origin) => origin.isSystem && origin.file === file));
      this.origins.push({ from: this.lineAt(start) + 1, file, line: Number(line), isSystem });
      return;
    }
    this.pragmas.read(start, argument);
  }

  private readComments(original: string): void {
    const starts = lineStartsOf(original);
    for (const { 0: token, index } of original.matchAll(COMMENT_OR_LITERAL)) {
      if (token[0] !== "/") continue;
      const [first, last] = [index, index + token.length].map(
        (at) => lastAtMost(starts, at, (start) => start) + 1,
      );
      if (original.slice(index + token.length, starts[last]).trim() !== "") continue;
      if (original.slice(starts[first - 1], index).trim() !== "") {
        this.commentsAfter.set(first, commentBody(token));
        continue;
      }
      const earlier = token[1] === "/" ? this.commentsAbove.get(first) : undefined;
      this.commentsAbove.set(
        last + 1,
        earlier === undefined ? commentBody(token) : `${earlier}\n${commentBody(token)}`,
      );
    }
  }
}
