// AArch64's carry is the opposite of a borrow. Its flags are kept as the common ones, whose `b` is then a clear carry.
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Flags } from "../../machine/lifting/flags.ts";
import { ComputedFlags, type Condition, type Flag, StatusFlags } from "../../machine/lifting/status-flags.ts";

// biome-ignore format: a table
const COMMON_NAMES: Readonly<Record<string, Condition>> = {
  eq: "e", ne: "ne", hs: "ae", lo: "b", mi: "s", pl: "ns", vs: "o", vc: "no",
  hi: "a", ls: "be", ge: "ge", lt: "l", gt: "g", le: "le",
};
// biome-ignore format: a table
const FLOAT_TESTS: Partial<Record<Condition, Op>> = {
  e: Op.FEq, ne: Op.FNe, s: Op.FLt, b: Op.FLt, be: Op.FLe, g: Op.FGt, ge: Op.FGe, o: Op.FUnordered,
};
/** The place of each flag in the four bits N, Z, C and V. */
export const FLAG_BITS: Readonly<Partial<Record<Flag, number>>> = { s: 8, e: 4, b: 2, o: 1 };

/** Whether a condition such as `hi` holds. */
export function holds(builder: Builder, flags: Flags<Condition>, name: string): Value {
  return name in COMMON_NAMES ? flags.test(builder, COMMON_NAMES[name]) : builder.fn.bool(true);
}

/** After an addition or a bitwise operation, whose carry the common flags have the other way round. */
export class OppositeCarry extends StatusFlags {
  constructor(private readonly common: Flags<Condition>) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    if (condition === "b" || condition === "ae")
      return this.common.test(builder, condition === "b" ? "ae" : "b");
    return condition === "be" || condition === "a"
      ? super.test(builder, condition)
      : this.common.test(builder, condition);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    return this.test(builder, flag);
  }
}

/** After `fcmp`, which sets carry and overflow for a NaN. */
export class FloatComparison extends StatusFlags {
  constructor(
    private readonly left: Value,
    private readonly right: Value,
  ) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    if (condition === "l" || condition === "le")
      return builder.unary(Op.Not, this.test(builder, condition === "l" ? "ge" : "g"));
    const op = FLOAT_TESTS[condition];
    return op === undefined ? super.test(builder, condition) : builder.binary(op, this.left, this.right);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    return this.test(builder, flag);
  }
}

/** The flags in the low four bits of a number. */
export function flagsFrom(bits: Value): Flags<Condition> {
  return ComputedFlags.of((flag, builder) =>
    builder.binaryWith(
      flag === "b" ? Op.Eq : Op.Ne,
      builder.binaryWith(Op.And, bits, FLAG_BITS[flag] ?? 0),
      0,
    ),
  );
}

/** After `ccmp`, with which compilers join two tests by `&&` or `||`. */
export class ChosenFlags implements Flags<Condition> {
  constructor(
    private readonly choice: Value,
    private readonly ifTrue: Flags<Condition>,
    private readonly ifFalse: Flags<Condition>,
  ) {}

  test(builder: Builder, condition: Condition): Value {
    const otherwise = this.ifFalse.test(builder, condition);
    return builder.select(this.choice, this.ifTrue.test(builder, condition), otherwise);
  }
}
