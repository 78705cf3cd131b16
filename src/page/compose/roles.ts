/**
 * Tells reads from writes, and calls from other uses, by the operators around a name in printed C. It
 * relies on the printer's habit of spacing binary operators and not unary ones.
 */
import type { Span } from "../../c/tree/markup.ts";
import type { CType } from "../../c/tree/types.ts";
import type { MarkRole } from "../content/listing.ts";

const ASSIGNMENT = /\s+([-+*/%&|^]|<<|>>)?=\s/y;
const STEP = /^(\+\+|--)$/;
/** As in `*(uint64_t *)&item->id`, which accesses the field under another type. */
const REINTERPRETATION = /\*\([\w ]+\*+\)&?$/;
const LONGEST_CAST = 80;

/** The text with its literals and comments blanked, so that every bracket in it is one of C's. */
function blanked(text: string, spans: readonly Span[]): string {
  let [result, done] = ["", 0];
  for (const { kind, start, end } of spans)
    if (kind === "literal" || kind === "comment") {
      result += text.slice(done, start) + "0".repeat(end - start);
      done = end;
    }
  return result + text.slice(done);
}

/** The position of the bracket that matches the one at `from`, looking forwards (1) or backwards (-1). */
function matching(text: string, from: number, step: 1 | -1): number {
  let depth = 0;
  for (let at = from; at >= 0 && at < text.length; at += step) {
    if (text[at] === "(" || text[at] === "[") depth++;
    else if (text[at] === ")" || text[at] === "]") depth--;
    if (depth === 0) return at;
  }
  return from;
}

/** The text with each `(&s->v[0])[i]` made to read as `s->v[i]`, and every name left in its place. */
function withPlainSubscripts(text: string): string {
  let characters: string[] | undefined;
  for (const { index } of text.matchAll(/\[0\]\)\[/g)) {
    const start = matching(text, index + 3, -1);
    if (text[start + 1] !== "&") continue;
    characters ??= text.split("");
    characters.fill("_", start, start + 2).fill(" ", index + 1, index + 5);
  }
  return characters?.join("") ?? text;
}

/** Where the postfix expression starts that goes on at `from`, as `a->b[1].` does before `c`. */
function postfixStart(text: string, from: number): number {
  for (let at = from; ; ) {
    const previous = text[at - 1] ?? "";
    const followsOperand = /[-.[(]/.test(text[at]);
    if (previous === ">" && text[at - 2] === "-") at -= 2;
    else if (/[\w$.]/.test(previous)) at--;
    else if (previous === "]" || (previous === ")" && followsOperand)) at = matching(text, at - 1, -1);
    else return at;
  }
}

/** The role of a variable or a field. `later` has those of the names after it, by where they start. */
function accessRole(text: string, span: Span, type: CType, later: ReadonlyMap<number, MarkRole>): MarkRole {
  let { resolved } = type;
  let { end } = span;
  for (; text[end] === "[" && resolved.kind === "array"; resolved = resolved.element.resolved)
    end = matching(text, end, 1) + 1;
  const isArray = resolved.kind === "array";
  if (text[end] === ".") return later.get(end + 1) ?? "read";
  if (isArray && text.startsWith("->", end)) return later.get(end + 2) ?? "read";
  if (text[end] === "[" || text[end] === "(" || text.startsWith("->", end)) return "read";
  if (STEP.test(text.slice(end, end + 2))) return "update";

  const start = postfixStart(text, span.start);
  const prefix = text[start - 1];
  if (STEP.test(text.slice(start - 2, start))) return "update";
  if (prefix === "&" || isArray) {
    const before = text.slice(Math.max(start - LONGEST_CAST, 0), start);
    if (prefix !== "*" && !REINTERPRETATION.test(before)) return "address";
  } else if (prefix === "*" || prefix === ")") return "read";
  ASSIGNMENT.lastIndex = end;
  const assignment = ASSIGNMENT.exec(text);
  return assignment === null ? "read" : assignment[1] ? "update" : "write";
}

/** One for each span of a function's definition. `typeOf` knows the variables and the fields. */
export function rolesOf(
  code: { readonly text: string; readonly spans: readonly Span[] },
  typeOf: (identity: string) => CType | undefined,
): MarkRole[] {
  const { spans } = code;
  const text = withPlainSubscripts(blanked(code.text, spans));
  const own = spans.find(({ kind }) => kind === "function");
  const roles = spans.map((): MarkRole => "mention");
  const later = new Map<number, MarkRole>();
  for (let index = spans.length - 1; index >= 0; index--) {
    const span = spans[index];
    const type = span.kind === "field" || span.kind === "global" ? typeOf(span.identity) : undefined;
    if (span === own) roles[index] = "declaration";
    else if (span.kind === "function")
      roles[index] = /^\)?\(/.test(text.slice(span.end, span.end + 2)) ? "call" : "address";
    else if (type !== undefined) {
      roles[index] = accessRole(text, span, type, later);
      later.set(span.start, roles[index]);
    }
  }
  return roles;
}
