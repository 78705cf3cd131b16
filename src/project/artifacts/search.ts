import type { SearchRow } from "../../../mixins/project/rows.ts";
import { search } from "../questions/search.ts";
import { columns, quote } from "./listing.ts";
import type { Producer } from "./producer.ts";

export const listMatches = (rows: readonly SearchRow[]): string =>
  columns(
    ["kind", "address", "name"],
    rows.map(({ kind, address, name }) => [kind, address, kind === "string" ? quote(name) : name]),
  );

/** With no words, it lists everything. */
export const produceSearch: Producer = ({ model, subjects, hasBinary, program }) => {
  const data = search(model, hasBinary ? program() : undefined, subjects.join(" "));
  return { text: listMatches(data), data };
};
