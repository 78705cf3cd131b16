import { forTerminal } from "../../support/terminal-text.ts";
import type { Span, SpanKind } from "./markup.ts";

/** Only the terminal's own eight colours, so that any theme suits. */
const CODES: Partial<Record<SpanKind, number>> = {
  keyword: 35,
  literal: 32,
  comment: 2,
  function: 34,
  global: 33,
  type: 36,
};

/** The code with escape sequences for a terminal, and no other control characters. */
export function colourCode({ text, spans }: { text: string; spans: readonly Span[] }): string {
  const part = (start: number, end?: number): string => forTerminal(text.slice(start, end));
  let coloured = "";
  let done = 0;
  for (const { start, end, kind } of spans) {
    const code = CODES[kind];
    if (code === undefined) continue;
    coloured += `${part(done, start)}\x1b[${code}m${part(start, end)}\x1b[0m`;
    done = end;
  }
  return coloured + part(done);
}
