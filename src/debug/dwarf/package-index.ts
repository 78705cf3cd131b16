// The indices of a `.dwp` package, which tell each unit's share of the sections that all have in common.
import { type ByteReader, MalformedError } from "../../binary/reader.ts";

/** Where a unit's part of each section starts. */
export interface Shares {
  readonly abbreviations: number;
  readonly stringOffsets: number;
  readonly rangeLists: number;
}

export const WHOLE_SECTIONS: Shares = { abbreviations: 0, stringOffsets: 0, rangeLists: 0 };

/** DWARF 5 has no `types`, and before it the number of `rangeLists` stood for macros, which are not read. */
const Column = { info: 1, types: 2, abbreviations: 3, stringOffsets: 6, rangeLists: 8 } as const;
const MAX_COLUMNS = 16;

/** By where the unit starts in `section`. */
export function readShares(indices: readonly ByteReader[], section: "info" | "types"): Map<number, Shares> {
  const shares = new Map<number, Shares>();
  for (const index of indices) {
    if (index.length === 0) continue;
    const [columnCount, unitCount, slotCount] = [index.seek(4).u32(), index.u32(), index.u32()];
    if (unitCount === 0) continue;
    if (columnCount === 0 || columnCount > MAX_COLUMNS)
      throw new MalformedError(`a package's index has ${columnCount} columns`);
    index.skip(12 * slotCount);
    const readRow = () => Array.from({ length: columnCount }, () => index.u32());
    const columns = readRow();
    if (!columns.includes(Column[section])) continue;
    const rows: number[][] = [];
    while (rows.length < unitCount) rows.push(readRow());
    for (const row of rows) {
      // The rows of sizes follow those of offsets. A unit of the other section has no bytes in this one.
      if (readRow()[columns.indexOf(Column[section])] === 0) continue;
      const start = (column: number) => row[columns.indexOf(column)] ?? 0;
      shares.set(start(Column[section]), {
        abbreviations: start(Column.abbreviations),
        stringOffsets: start(Column.stringOffsets),
        rangeLists: start(Column.rangeLists),
      });
    }
  }
  return shares;
}
