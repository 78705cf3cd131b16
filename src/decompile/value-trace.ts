/** Ties the expressions of a function's C to the values that they spell, through all the passes that rebuild them. */
import type { Expression } from "../c/tree/nodes.ts";
import type { IRFunction } from "../ir/function.ts";
import type { Value } from "../ir/value.ts";

export class ValueTrace {
  private readonly values = new WeakMap<Expression, Value>();

  /** `onStart` sees the IR before any pass of the back end changes it. */
  constructor(readonly onStart: (fn: IRFunction) => void) {}

  /** Gives the node to use, which is a copy where all the values in one variable would share it. */
  note(expression: Expression, value: Value): Expression {
    const own = expression.kind === "variable" ? { ...expression } : expression;
    if (!this.values.has(own)) this.values.set(own, value);
    return own;
  }

  /** `rebuilt` now stands for `original`, perhaps under casts. */
  readonly carry = (original: Expression, rebuilt: Expression): void => {
    const value = this.values.get(original);
    if (value === undefined || rebuilt.kind === "variable" || this.values.has(rebuilt)) return;
    this.values.set(rebuilt, value);
    if (rebuilt.kind === "conversion") this.carry(original, rebuilt.operand);
  };

  valueAt(expression: Expression): Value | undefined {
    return this.values.get(expression);
  }
}
