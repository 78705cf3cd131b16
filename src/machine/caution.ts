/**
 * Lifting for C that must behave as the binary does. Machine code does not say which accesses were volatile or atomic,
 * and C leaves undefined what the processor defines. Readable C goes by evidence; cautious C assumes the worst,
 * and its calls pass all that their signatures cannot rule out.
 */
import { baseOf } from "../ir/analysis/addresses.ts";
import { Builder } from "../ir/builder.ts";
import type { IRFunction } from "../ir/function.ts";
import { isFloatToInteger, isTest, Op } from "../ir/opcodes.ts";
import { mayDivisionTrap } from "../ir/traps.ts";
import { BOOL, I32, type IRType } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import type { Program } from "./program.ts";

/** What a program can observe, beyond its results and its traps. */
export interface Caution {
  /** Whether another thread, process or signal handler may see its memory. */
  readonly sharesMemory: boolean;
  /** Whether its callers are unknown. They may test the flags of a float operation that it runs only for those. */
  readonly isLibrary: boolean;
  /** Whether it changes the rounding mode, or looks at the exception flags. */
  readonly usesFloatEnvironment: boolean;
  /** Makes the choices of readable C all the same, such as separate locals, so that they can be run. */
  readonly isForReader?: boolean;
}

/** Whether a load reads memory that may change or be unmapped: neither a fixed slot of the frame nor a constant. */
export function isExposed(program: Program, { operands: [address] }: Value): boolean {
  const base = baseOf(address);
  const table = base.op === Op.Add ? base.operands[0] : base;
  if (table.op === Op.Global) return !program.image.isReadOnly(table.imm, 1);
  return address.op !== Op.Frame && address.op !== Op.Undef;
}

/** Builds as `strict` each operation that a C compiler could fold or move where the processor would not. */
export class CautiousBuilder extends Builder {
  constructor(
    fn: IRFunction,
    readonly caution: Caution,
  ) {
    super(fn);
  }

  override binary(op: Op, left: Value, right: Value): Value {
    const isFloat = (op >= Op.FAdd && op <= Op.FDiv) || (op >= Op.FLt && op <= Op.FGe);
    return mayDivisionTrap(op, right) || (isFloat && this.#isWatched(left) && this.#isWatched(right))
      ? this.#strict(op, isTest(op) ? BOOL : left.type, [left, right])
      : super.binary(op, left, right);
  }

  override unary(op: Op, operand: Value): Value {
    return (op === Op.FSqrt || op === Op.FNearest) && this.#isWatched(operand)
      ? this.#strict(op, operand.type, [operand])
      : super.unary(op, operand);
  }

  override convert(op: Op, operand: Value, type: IRType): Value {
    if (op < Op.SToF || operand.type === type) return super.convert(op, operand, type);
    const isStrict = this.#isWatched(operand) || (isFloatToInteger(op) && operand.op > Op.Undef);
    if (!isStrict) return super.convert(op, operand, type);
    return op === Op.FToS && type.size < I32.size
      ? this.#toShort(operand, type)
      : this.#strict(op, type, [operand]);
  }

  /** C converts to an `int` first, so it has another result for what only the narrow type cannot hold. */
  #toShort(operand: Value, type: IRType): Value {
    const wide = this.#strict(Op.FToS, I32, [operand]);
    const narrow = this.convert(Op.Trunc, wide, type);
    const fits = this.binary(Op.Eq, this.convert(Op.SExt, narrow, I32), wide);
    return this.select(fits, narrow, this.fn.constant(type, 2 ** (type.bits - 1)));
  }

  #isWatched(operand: Value): boolean {
    return this.fn.hasFloatFlags && operand.op !== Op.Undef;
  }

  #strict(op: Op, type: IRType, operands: Value[]): Value {
    return this.emit(Op.Strict, type, operands, op);
  }
}

/** For a comparison that, unlike a `strict` one, raises the invalid flag for any NaN. Converting a NaN does the same. */
export function signalIfUnordered(builder: Builder, left: Value, right: Value): void {
  if (!(builder instanceof CautiousBuilder) || !builder.fn.hasFloatFlags) return;
  for (const operand of [left, right]) {
    const zero = builder.fn.constantBits(operand.type, 0n);
    builder.convert(Op.FToS, builder.select(builder.binary(Op.FNe, operand, operand), operand, zero), I32);
  }
}
