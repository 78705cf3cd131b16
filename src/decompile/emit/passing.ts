/** Where gcc passes the values of a prototype, as the header spells its types: with their padding and packing. */

import { scalarAlignment } from "../../abi/alignment.ts";
import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { Place, PlaceAssignment } from "../../abi/place.ts";
import { buildShape, type Makeup, type ValueShape } from "../../abi/value-shape.ts";
import { RecordPlans } from "../../c/header/record-plan.ts";
import { isLongDouble, realOf } from "../../c/tree/primitives.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, type FunctionType, type ResolvedType, VectorType } from "../../c/tree/types.ts";

export class Passings {
  private readonly known = new WeakMap<FunctionType, PlaceAssignment>();
  private readonly plans: RecordPlans;

  constructor(
    readonly table: TypeTable,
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
        type.isVariadic ? type.parameters.length : undefined,
      );
      this.known.set(type, passing);
    }
    return passing;
  }

  /** Where the last of these arguments starts. `named` counts those before `...`, if there is one. */
  lastPlace(types: readonly CType[], convention: CallingConvention, named: number | undefined): Place {
    const shapes = types.map((type) => this.shapeOf(type));
    return convention.assign(shapes, undefined, named).arguments[types.length - 1][0].place;
  }

  private shapeOf({ resolved: whole }: CType): ValueShape {
    // To a call, a 16-byte integer is aligned, although the header's typedef of it is not.
    const isWide = whole.kind !== "record" && whole.kind !== "float" && whole.size === 16;
    const alignment = isWide
      ? scalarAlignment(whole.size, this.table.dataModel)
      : this.plans.alignmentOf(whole);
    const shape = buildShape<CType>(whole, alignment ?? whole.size, ({ resolved }) =>
      this.makeupOf(resolved),
    );
    if (whole.kind !== "record" || whole.size === 0 || !this.table.definitionOf(whole)) return shape;
    const { slots, isPacked } = this.plans.of(whole);
    const memberAlignment = slots.reduce(
      (most, { type, askedAlignment = 1 }) =>
        Math.max(most, askedAlignment, isPacked ? 1 : (this.plans.alignmentOf(type) ?? 1)),
      1,
    );
    return { ...shape, memberAlignment };
  }

  private makeupOf(type: ResolvedType): Makeup<CType> {
    const { size } = type;
    if (type instanceof VectorType) return { form: "vector", size };
    switch (type.kind) {
      case "record": {
        if (size === 0) return { form: "record", size, members: [] };
        // The structs that function bodies make up have no padding members.
        const members = this.table.definitionOf(type) ? this.plans.of(type).slots : type.fields;
        return { form: "record", size, members };
      }
      case "array":
        return { form: "array", size, element: type.element, stride: type.element.size };
      case "float": {
        const real = realOf(type);
        const kind = isLongDouble(real) && this.table.dataModel.isLongDoubleX87 ? "x87" : "float";
        return {
          form: real === type ? "number" : "complex",
          size,
          kind,
          isDecimal: type.name.startsWith("_Decimal"),
        };
      }
      default:
        return { form: "number", size, kind: "integer" };
    }
  }
}
