/**
 * Code may move 16 bytes at any address, as `_mm_loadu_si128` does through an `__m128i *`. Through an aligned
 * type, a compiler would use an instruction that faults there, so such moves go through `uint128_t`.
 */

import { RecordPlans } from "../../c/header/record-plan.ts";
import { bitCast, pointerSizeOf } from "../../c/tree/conversions.ts";
import { addressOf, assign, dereference } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  LONG_DOUBLE,
  pointerTo,
  qualified,
  qualifiersOf,
  U128,
  unqualified,
  VOLATILE,
} from "../../c/tree/types.ts";
import { mapOperands, takesPlace } from "../../c/tree/walk.ts";
import { enclosing } from "./aliasing.ts";

export class UnalignedMoves {
  private readonly plans: RecordPlans;

  /** If it `trustsTypes`, it takes a struct's members to be aligned as the struct says. */
  constructor(
    table: TypeTable,
    private readonly trustsTypes: boolean,
  ) {
    this.plans = new RecordPlans(table);
  }

  /** An expression whose value nobody reads. */
  readonly effect = (expression: Expression): Expression => {
    if (expression.kind !== "binary" || expression.operator !== "=") return this.value(expression);
    const [left, right] = [this.place(expression.left), this.value(expression.right)];
    return this.mayFault(left) ? assign(asBytes(left), bitCast(right, U128)) : { ...expression, left, right };
  };

  readonly value = (expression: Expression): Expression => {
    if (expression.kind === "variable" || expression.kind === "integer") return expression;
    if (expression.kind === "binary" && expression.operator === "=") {
      const store = this.effect(expression);
      return store.type === expression.type ? store : bitCast(store, expression.type);
    }
    const result = this.place(expression);
    return this.mayFault(result) ? bitCast(asBytes(result), unqualified(result.type)) : result;
  };

  /** Rewrites what is read to find it, but not the place itself. */
  private readonly place = (expression: Expression): Expression => {
    const isAddress =
      (expression.kind === "unary" && takesPlace(expression)) ||
      (expression.kind === "conversion" && expression.conversion === "decay");
    return mapOperands(expression, isAddress || expression.kind === "member" ? this.place : this.value);
  };

  private mayFault(place: Expression): boolean {
    const { size, resolved } = place.type;
    if (size !== U128.size || resolved === LONG_DOUBLE || resolved.kind === "array") return false;
    const [outermost] = enclosing(place).slice(-1);
    const isPointedTo =
      outermost.kind === "subscript" || (outermost.kind === "unary" && outermost.operator === "*");
    if (!isPointedTo || (this.trustsTypes && outermost !== place)) return false;
    return [place, outermost].some(({ type }) => (this.plans.alignmentOf(type) ?? size) >= size);
  }
}

function asBytes(place: Expression): Expression {
  return dereference(
    bitCast(
      addressOf(place),
      pointerTo(qualified(U128, qualifiersOf(place.type) & VOLATILE), pointerSizeOf(place)),
    ),
  );
}
