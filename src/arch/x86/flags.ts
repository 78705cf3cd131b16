// The flags that only x86 sets in its way.
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Flags } from "../../machine/lifting/flags.ts";
import { type Condition, type Flag, StatusFlags } from "../../machine/lifting/status-flags.ts";

export type X86Flags = Flags<Condition>;

/** After `inc` and `dec`, which leave the carry alone. */
export class KeptCarry extends StatusFlags {
  private readonly carry: X86Flags;

  constructor(
    private readonly others: X86Flags,
    previous: X86Flags,
  ) {
    super();
    this.carry = previous instanceof KeptCarry ? previous.carry : previous;
  }

  override test(builder: Builder, condition: Condition): Value {
    if (condition === "be" || condition === "a") return super.test(builder, condition);
    return (condition === "b" || condition === "ae" ? this.carry : this.others).test(builder, condition);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    return this.test(builder, flag);
  }
}

/** After `ucomisd` and its kin, which set zero, parity and carry for a NaN. */
export class FloatComparison extends StatusFlags {
  constructor(
    readonly left: Value,
    readonly right: Value,
  ) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    if (condition === "a") return builder.binary(Op.FGt, this.left, this.right);
    if (condition === "be") return builder.unary(Op.Not, this.test(builder, "a"));
    return super.test(builder, condition);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    const { left, right } = this;
    if (flag === "b") return builder.unary(Op.Not, builder.binary(Op.FGe, left, right));
    if (flag === "p") return builder.binary(Op.FUnordered, left, right);
    if (flag === "e")
      return builder.binary(Op.Or, builder.binary(Op.FEq, left, right), this.flag(builder, "p"));
    return builder.fn.bool(false);
  }
}
