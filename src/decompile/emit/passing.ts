/** Where gcc passes the values of a prototype, as the header spells its types: with their padding and packing. */

import { vectorAlignment } from "../../../mixins/base/alignment.ts";
import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { PlaceAssignment } from "../../abi/place.ts";
import { bitField, MAX_REGISTER_BYTES, type Scalar, type ValueShape, vector } from "../../abi/value-shape.ts";
import { RecordPlans } from "../../c/header/record-plan.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, type FloatType, type FunctionType, VectorType } from "../../c/tree/types.ts";

export class Passings {
  private readonly known = new WeakMap<FunctionType, PlaceAssignment>();
  private readonly plans: RecordPlans;

  constructor(
    private readonly table: TypeTable,
    readonly usual: CallingConvention,
  ) {
    this.plans = new RecordPlans(table);
  }

  conventionOf({ convention }: FunctionType): CallingConvention {
    return typeof convention === "object" ? convention : this.usual;
  }

  of(type: FunctionType): PlaceAssignment {
    let passing = this.known.get(type);
    if (passing === undefined) {
      const result = type.result.resolved.kind === "void" ? undefined : this.shapeOf(type.result);
      passing = this.conventionOf(type).assign(
        type.parameters.map((parameter) => this.shapeOf(parameter)),
        result,
      );
      this.known.set(type, passing);
    }
    return passing;
  }

  private shapeOf({ resolved: whole, size }: CType): ValueShape {
    const scalars: Scalar[] = [];
    const pending: { type: CType; offset: number }[] =
      size > MAX_REGISTER_BYTES ? [] : [{ type: whole, offset: 0 }];
    for (const {
      type: { resolved: part },
      offset,
    } of pending) {
      if (part.size === 0) continue;
      if (part instanceof VectorType) scalars.push(vector(offset, part.size));
      else if (part.kind === "record") {
        // The structs that function bodies make up have no padding members.
        const members = this.table.definitionOf(part) ? this.plans.of(part).slots : part.fields;
        for (const { type, bitOffset, bitSize } of members)
          if (bitSize > 0) scalars.push(bitField(8 * offset + bitOffset, bitSize));
          else pending.push({ type, offset: offset + bitOffset / 8 });
      } else if (part.kind === "array") {
        for (let at = 0; at < part.size; at += part.element.size)
          pending.push({ type: part.element, offset: offset + at });
      } else if (part.kind !== "float") scalars.push({ offset, size: part.size, kind: "integer" });
      else {
        const kind = part.name.startsWith("long") ? "x87" : "float";
        for (let at = 0; at < part.size; at += realSize(part))
          scalars.push({ offset: offset + at, size: realSize(part), kind });
      }
    }
    if (whole instanceof VectorType)
      return { size, alignment: vectorAlignment(size, this.table.model), scalars, form: "vector" };
    if (whole.kind === "record")
      return { size, alignment: this.plans.of(whole).alignment, scalars, form: "record" };
    return {
      size,
      alignment: scalars[0]?.size ?? 1,
      scalars,
      form: scalars.length > 1 ? "complex" : "number",
    };
  }
}

function realSize({ name, size }: FloatType): number {
  return name.endsWith("_Complex") ? size / 2 : size;
}
