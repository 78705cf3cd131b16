/** Free-form data for the quick reader: block style to plain data, with its literals noted. */
import { MAX_FREE_FORM_NESTING } from "./limits.ts";
import { Literal, setPart, spellsLiteral } from "./literals.ts";
import { type LineCursor, unusual } from "./yaml-lines.ts";

/** The free-form data after a key that stands at `column`. */
export function freeForm(lines: LineCursor, column: number, depth: number): unknown {
  if (!lines.isAtEnd()) return freeFormLine(lines);
  lines.endLine();
  return lines.column > column ? freeFormItem(lines, depth) : unusual();
}

/** The free-form data that starts here, at the start of a line or after a dash. */
export function freeFormItem(lines: LineCursor, depth: number): unknown {
  const { column } = lines;
  if (depth > MAX_FREE_FORM_NESTING) unusual();
  const list: unknown[] = [];
  while (lines.column === column && lines.takeDash())
    setPart(list, list.length, freeFormItem(lines, depth + 1));
  if (list.length > 0) return list;
  if (lines.takeLine("{}")) return {};
  if (lines.takeLine("[]")) return [];
  const mapping = {};
  let key = lines.key();
  if (key === undefined) return freeFormLine(lines);
  while (!Object.hasOwn(mapping, key)) {
    setPart(mapping, key, freeForm(lines, column, depth + 1));
    if (lines.column !== column) return mapping;
    key = lines.key() ?? unusual();
  }
  return unusual();
}

function freeFormLine(lines: LineCursor): unknown {
  if (lines.takeLine("{}")) return {};
  if (lines.takeLine("[]")) return [];
  const text = lines.scalar();
  return lines.wasPlain && spellsLiteral(text) ? new Literal(text) : text;
}
