import type { Binary } from "../../../generated/typescript/model.ts";
import { revisionOf } from "../../tree/index.ts";
import { relabelledSince } from "../names/relabelled.ts";
import { TypeTable } from "./type-table.ts";

const latest = new WeakMap<Binary, { table: TypeTable; revision: number }>();

/**
 * The C types and identifiers of a model as it is now. A rename that takes no name from anything else
 * changes just that identifier; and unless it is in a type, the C types stay too.
 */
export function currentTable(model: Binary): TypeTable {
  const revision = revisionOf(model);
  const known = latest.get(model);
  if (known?.revision === revision) return known.table;
  const table = (known && followed(known.table, known.revision)) ?? new TypeTable(model);
  latest.set(model, { table, revision });
  return table;
}

function followed(table: TypeTable, revision: number): TypeTable | undefined {
  const { model, names } = table;
  const entities = relabelledSince(model, revision);
  if (!entities?.every((entity) => names.follow(entity))) return undefined;
  return entities.some((entity) => "kind" in entity) ? new TypeTable(model, false, names) : table;
}
