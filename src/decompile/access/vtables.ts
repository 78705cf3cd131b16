/**
 * A class keeps the pointer to its vtable in its base, whose table lacks the slots that the class adds. So a call of one
 * of those reads `((struct Label_vtable *)label->base.vtable)->widen`.
 */
import { bitCast } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, pointeeOf, pointerTo } from "../../c/tree/types.ts";
import { classNameOf, vtableStructNamed } from "../../runtime/classes/structs.ts";
import type { PointerArithmetic } from "./pointer-arithmetic.ts";

function vtableOf(table: TypeTable, type: CType): CType | undefined {
  const definition = table.definitionOf(type.resolved);
  const name = definition && classNameOf(table.model, definition);
  const struct = name === undefined ? undefined : vtableStructNamed(table.model, name);
  return struct && table.defined(struct);
}

/** The same address, from the table of the nearest class around the pointer that has a slot there. */
export function inDerivedVtable(table: TypeTable, arithmetic: PointerArithmetic): PointerArithmetic {
  const { base, offset, terms } = arithmetic;
  const isPastEnd = terms.length === 0 && offset >= (pointeeOf(base.type)?.size ?? Number.POSITIVE_INFINITY);
  if (!isPastEnd || base.kind !== "member" || base.field.name !== "vtable") return arithmetic;
  for (
    let inner: Expression = base;
    inner.kind === "member" && inner.field.offset === 0;
    inner = inner.record
  ) {
    const vtable = vtableOf(table, inner.record.type);
    if (vtable && offset < vtable.size)
      return { ...arithmetic, base: bitCast(base, pointerTo(vtable, base.type.size)) };
  }
  return arithmetic;
}
