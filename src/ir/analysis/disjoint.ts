/** Tells a load from a store by their addresses alone. */
import { same } from "../rules/facts.ts";
import type { Value } from "../value.ts";
import { baseOf, mayOverlap, offsetOf } from "./addresses.ts";

export function areDisjoint(load: Value, store: Value): boolean {
  const [read] = load.operands;
  const [written, stored] = store.operands;
  const readBase = baseOf(read);
  const writtenBase = same(readBase, baseOf(written)) ? readBase : baseOf(written);
  return !mayOverlap(
    readBase,
    offsetOf(read),
    load.type.size,
    writtenBase,
    offsetOf(written),
    stored.type.size,
  );
}
