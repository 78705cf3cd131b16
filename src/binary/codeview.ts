import { type ByteReader, MalformedError } from "./reader.ts";

/**
 * Walks CodeView's types or symbols, each of which starts with its length and its kind. For each, `visit` finds the
 * reader at what follows the kind, and may move it.
 */
export function forEachRecord(records: ByteReader, visit: (kind: number, end: number) => void): void {
  for (let start = records.position; start + 4 <= records.length; ) {
    const length = records.seek(start).u16();
    start += 2 + length;
    if (length < 2 || start > records.length) throw new MalformedError("a record has an impossible length");
    visit(records.u16(), start);
  }
}
