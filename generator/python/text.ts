/** Python spellings of text and data, out of which no content can break. */

const LINE_WIDTH = 100;

/** JSON's escapes are all Python's too. Some editors and tools also break lines at the characters added. */
export function stringLiteral(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A doc string for a body at this depth, or nothing for no text. */
export function docString(text: string, depth: number): string {
  const indent = "    ".repeat(depth);
  const wrapped = new RegExp(`\\S.{0,${LINE_WIDTH - indent.length}}(?=\\s|$)|\\S+`, "g");
  const lines = text
    .trim()
    .replace(/\\|"(?="|$)/g, "\\$&")
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .flatMap((line) => line.replace(/[\p{Cc}\p{Cs}]/gu, " ").match(wrapped) ?? [""])
    .map((line, at) => (at === 0 || line === "" ? line : indent + line).trimEnd());
  if (lines.length > 1) return `"""${lines.join("\n")}\n${indent}"""`;
  return lines[0] ? `"""${lines[0]}"""` : "";
}

/** JSON data as a Python expression. What does not fit on a line has a line for each item. */
export function dataLiteral(data: unknown, indent = ""): string {
  if (typeof data === "string") return stringLiteral(data);
  if (typeof data === "boolean") return data ? "True" : "False";
  if (typeof data !== "object" || data === null) return String(data ?? "None");
  const inner = `${indent}    `;
  const items = Array.isArray(data)
    ? data.map((item) => dataLiteral(item, inner))
    : Object.entries(data)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${stringLiteral(name)}: ${dataLiteral(value, inner)}`);
  const [open, close] = Array.isArray(data) ? "[]" : "{}";
  const line = `${open}${items.join(", ")}${close}`;
  if (indent.length + line.length <= LINE_WIDTH + 20 && !line.includes("\n")) return line;
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}${close}`;
}
