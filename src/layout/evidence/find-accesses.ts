// Which fields a function's instructions touch, going by the model's types, whoever made those.
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { imageStart } from "../summary/image.ts";
import { AccessColumn, ArgumentColumn } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { walkType } from "./places.ts";
import { TypedNodes } from "./typed-nodes.ts";

export interface FieldAccess {
  readonly definition: bigint;
  /** The field's position in the definition. */
  readonly index: number;
  readonly address: Address;
  readonly kind: "Read" | "Write" | "Address";
  readonly size: number;
}

/** A job for any thread. An access to a nested field is listed for each struct around it too. */
export function findAccesses(program: Program, entry: Address): FieldAccess[] {
  const nodes = TypedNodes.of(program, entry);
  if (nodes === undefined) return [];
  const { tables } = nodes;
  const passed = new Set<number>();
  for (let row = 0; row < tables.arguments.length; row++)
    passed.add(tables.arguments.get(row, ArgumentColumn.Value));
  const start = imageStart(program);
  const { accesses } = tables;
  const found: FieldAccess[] = [];
  for (let row = 0; row < accesses.length; row++) {
    const size = accesses.get(row, AccessColumn.Size);
    const traits = accesses.get(row, AccessColumn.Traits);
    const address = accesses.get(row, AccessColumn.Address);
    const place = nodes.placeOf(row);
    if (
      place === undefined ||
      address < 0 ||
      (size === 0 && !passed.has(accesses.get(row, AccessColumn.Value)))
    )
      continue;
    const kinds =
      size === 0
        ? (["Address"] as const)
        : (["Read", "Write"] as const).filter((kind) => traits & Trait[kind]);
    walkType(place, size, (record, index) => {
      for (const kind of kinds)
        found.push({ definition: record.id, index, address: address + start, kind, size });
    });
  }
  return found;
}
