// What the artifacts that list functions, strings and references have in common.
import type { Binary } from "../../../generated/typescript/model.ts";
import type { Names } from "../../c/names/index.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { quoteBytes } from "../../c/tree/literals.ts";
import type { Referent } from "../../discover/listing/referents.ts";
import { formatAddress } from "../../support/address.ts";

/** A column is not widened for the sake of a few very long cells. */
const MAX_COLUMN_WIDTH = 40;

/** Rows with their columns aligned, under a line of headings. */
export function columns(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = headings.map((heading, column) =>
    rows.reduce(
      (width, row) => Math.max(width, Math.min(row[column].length, MAX_COLUMN_WIDTH)),
      heading.length,
    ),
  );
  const lines = [headings, ...rows].map((row) =>
    row.map((cell, column) => cell.padEnd(widths[column])).join("  "),
  );
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

/** As a C literal, so that text from the binary cannot drive a terminal. */
export function quote(text: string): string {
  return quoteBytes(Buffer.from(text).toString("latin1"));
}

/** Names things as the C output does. */
export class ListingNames {
  readonly names: Names;

  constructor(model: Binary) {
    this.names = currentTable(model).names;
  }

  /** As in `table+8`; empty if the model has nothing there. */
  nameOf({ entity, offset }: Pick<Referent, "entity" | "offset">): string {
    return entity === undefined ? "" : this.names.of(entity) + (offset === 0 ? "" : `+${offset}`);
  }

  /** Its name, or else its text, or else its address. */
  describe(referent: Referent): string {
    if (referent.text !== undefined) return quote(referent.text);
    return this.nameOf(referent) || formatAddress(referent.address ?? 0);
  }
}
