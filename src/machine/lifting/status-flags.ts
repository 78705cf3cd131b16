// The usual status flags, kept lazily. An instruction only records its operands; a later test turns them into the comparison that
// the source made, so `cmp a, b` and `jl` give `a < b`, in whichever blocks they lie.

import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { BOOL, I8 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { readUnset } from "../registers/unset.ts";
import type { Flags } from "./flags.ts";

/** Named as x86 names them: `b` and `a` are below and above, without sign. After a subtraction, the carry is the borrow. */
// biome-ignore format: a table
export type Condition = "" | "o" | "no" | "b" | "ae" | "e" | "ne" | "be" | "a" | "s" | "ns" | "p" | "np" | "l" | "ge" | "le" | "g";

/** A flag, by the condition that tests it: overflow, carry, zero, sign and parity. */
export type Flag = "o" | "b" | "e" | "s" | "p";

// biome-ignore format: a table
const NEGATIONS: Partial<Record<Condition, Condition>> = {
  no: "o", ae: "b", ne: "e", a: "be", ns: "s", np: "p", ge: "l", g: "le",
};
// biome-ignore format: a table
const COMPARISONS: Partial<Record<Condition, Op>> = {
  e: Op.Eq, ne: Op.Ne, b: Op.ULt, be: Op.ULe, a: Op.UGt, ae: Op.UGe,
  l: Op.SLt, le: Op.SLe, g: Op.SGt, ge: Op.SGe,
};
// biome-ignore format: a table
const COMPARISONS_WITH_ZERO: Partial<Record<Condition, Op>> = {
  e: Op.Eq, ne: Op.Ne, be: Op.Eq, a: Op.Ne, s: Op.SLt, ns: Op.SGe,
  l: Op.SLt, le: Op.SLe, g: Op.SGt, ge: Op.SGe,
};

/** Flags that answer a condition from the single flags that it tests. */
export abstract class StatusFlags implements Flags<Condition> {
  protected abstract flag(builder: Builder, flag: Flag): Value;

  /** Whether a condition holds. */
  test(builder: Builder, condition: Condition): Value {
    const negated = NEGATIONS[condition];
    if (negated !== undefined) return builder.unary(Op.Not, this.test(builder, negated));
    switch (condition) {
      case "be":
        return builder.binary(Op.Or, this.test(builder, "b"), this.test(builder, "e"));
      case "l":
        return builder.binary(Op.Xor, this.test(builder, "s"), this.test(builder, "o"));
      case "le":
        return builder.binary(Op.Or, this.test(builder, "l"), this.test(builder, "e"));
      default:
        return this.flag(builder, condition as Flag);
    }
  }
}

class Undefined extends StatusFlags {
  protected flag(builder: Builder): Value {
    return readUnset(builder, "flags", BOOL);
  }
}

export const UNDEFINED_FLAGS: Flags<Condition> = new Undefined();

/** The flags that follow from a result alone; undefined for carry and overflow. */
export function resultFlag(builder: Builder, flag: Flag, result: Value): Value | undefined {
  if (flag === "e") return builder.binaryWith(Op.Eq, result, 0);
  if (flag === "s") return builder.binaryWith(Op.SLt, result, 0);
  if (flag !== "p") return undefined;
  const ones = builder.unary(Op.PopCount, builder.convert(Op.Trunc, result, I8));
  return builder.binaryWith(Op.Eq, builder.binaryWith(Op.And, ones, 1), 0);
}

/** After `test` and the bitwise operations. */
export class Logic extends StatusFlags {
  constructor(private readonly result: Value) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    const op = COMPARISONS_WITH_ZERO[condition];
    return op === undefined ? super.test(builder, condition) : builder.binaryWith(op, this.result, 0);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    return resultFlag(builder, flag, this.result) ?? builder.fn.bool(false);
  }
}

/** After `cmp`, which has no result, and `sub`. */
export class Difference extends StatusFlags {
  constructor(
    private readonly left: Value,
    private readonly right: Value,
    private readonly result: Value | undefined,
  ) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    const op = COMPARISONS[condition];
    if (op === undefined) return super.test(builder, condition);
    if (this.result !== undefined && (op === Op.Eq || op === Op.Ne))
      return builder.binaryWith(op, this.result, 0);
    return builder.binary(op, this.left, this.right);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    const { left, right } = this;
    if (flag === "o") return builder.binary(Op.SSubOverflow, left, right);
    return resultFlag(builder, flag, this.result ?? builder.binary(Op.Sub, left, right)) as Value;
  }
}

/** After `add`. */
export class AdditionFlags extends StatusFlags {
  constructor(
    private readonly left: Value,
    private readonly right: Value,
    private readonly result: Value,
  ) {
    super();
  }

  override test(builder: Builder, condition: Condition): Value {
    const { left, right } = this;
    const op = COMPARISONS[condition];
    if (
      op === undefined ||
      op < Op.SLt ||
      !right.isSmallConstant ||
      right.imm === -(2 ** (right.type.bits - 1))
    )
      return super.test(builder, condition);
    return builder.binaryWith(op, left, -right.imm);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    const { left, right, result } = this;
    if (flag === "o") return builder.binary(Op.SAddOverflow, left, right);
    return resultFlag(builder, flag, result) ?? builder.binary(Op.ULt, result, left);
  }
}

/** Gives a flag, or undefined to leave it as it was. */
export type FlagRule = (flag: Flag, builder: Builder) => Value | undefined;

/** Longer chains of instructions that keep some flags are cut by computing the flags. */
const MAX_CHAIN = 8;

/** The flags of the rarer instructions, one by one. */
export class ComputedFlags extends StatusFlags {
  private constructor(
    private readonly rule: FlagRule,
    private readonly previous: Flags<Condition>,
    private readonly depth: number,
  ) {
    super();
  }

  /** What `rule` does not give is undefined. */
  static of(rule: FlagRule): Flags<Condition> {
    return new ComputedFlags(rule, UNDEFINED_FLAGS, 0);
  }

  /** What `rule` does not give stays as in `previous`. */
  static over(builder: Builder, previous: Flags<Condition>, rule: FlagRule): Flags<Condition> {
    const depth = previous instanceof ComputedFlags ? previous.depth + 1 : 0;
    if (depth < MAX_CHAIN) return new ComputedFlags(rule, previous, depth);
    const flags = ["o", "b", "e", "s", "p"] as const;
    const values = flags.map((flag) => rule(flag, builder) ?? previous.test(builder, flag));
    return ComputedFlags.of((flag) => values[flags.indexOf(flag)]);
  }

  protected flag(builder: Builder, flag: Flag): Value {
    return this.rule(flag, builder) ?? this.previous.test(builder, flag);
  }
}

export function isNegative(builder: Builder, value: Value): Value {
  return builder.binaryWith(Op.SLt, value, 0);
}

/** Adds or subtracts with a carry. Comparisons of two-word numbers test the flags, so those are spelled as comparisons. */
export function carried(
  builder: Builder,
  op: Op.Add | Op.Sub,
  left: Value,
  right: Value,
  carry: Value,
): { result: Value; flags: Flags<Condition> } {
  const partial = builder.binary(op, left, right);
  const result = builder.binary(op, partial, builder.convert(Op.ZExt, carry, left.type));
  const below = (strict: Op, first: Value, second: Value) => {
    const isTie = builder.binary(Op.And, builder.binary(Op.Eq, first, second), carry);
    return builder.binary(Op.Or, builder.binary(strict, first, second), isTie);
  };
  const flags = ComputedFlags.of((flag) => {
    if (flag === "b") return op === Op.Sub ? below(Op.ULt, left, right) : below(Op.ULt, result, left);
    if (flag !== "o") return resultFlag(builder, flag, result);
    if (op === Op.Sub) return builder.binary(Op.Xor, below(Op.SLt, left, right), isNegative(builder, result));
    const changes = [left, right].map((operand) => builder.binary(Op.Xor, operand, result));
    return isNegative(builder, builder.binary(Op.And, changes[0], changes[1]));
  });
  return { result, flags };
}
