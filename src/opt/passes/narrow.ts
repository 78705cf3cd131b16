/**
 * Computes each integer at the width that is used. Machines work on whole registers, so their code
 * carries upper bytes that nothing reads: dropping those gives back the source's widths, and removes the
 * merges of partial registers. Loads keep their width, which is evidence of what they read.
 */

import { allBytes, bytesOtherThan, demandedBytes } from "../../ir/analysis/demanded-bytes.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { areZero } from "../../ir/rules/facts.ts";
import { type IRType, integerType } from "../../ir/types.ts";
import { current, refreshOperands, type Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

export const narrow: Pass = {
  name: "narrow",
  summary: "compute integers at the width that is used, and drop merges of partial registers",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const { fn } = context;
    const demanded = demandedBytes(fn);
    const builder = new Builder(fn);
    const phis: [wide: Value, narrowed: Value][] = [];
    let changed = false;
    for (const block of context.cfg.order)
      for (let value = block.first; value !== null; value = value.next) {
        if (value.op > Op.Phi || value.id >= demanded.length) continue;
        refreshOperands(value);
        const bytes = demanded[value.id];
        if (bytes === 0 || bytes === allBytes(value.type)) continue;
        builder.before(value);
        const narrowed =
          value.op === Op.Phi ? narrowPhi(builder, value, bytes) : narrowOperation(builder, value, bytes);
        if (narrowed === null) continue;
        if (value.op === Op.Phi) phis.push([value, narrowed]);
        context.replace(value, builder.resize(narrowed, value.type));
        changed = true;
      }
    for (const [wide, narrowed] of phis) fillPhi(builder, wide, narrowed);
    return changed;
  },
};

/** The narrowest of the usual integers that holds these bytes. */
function typeFor(bytes: number): IRType {
  return integerType(bytes < 2 ? 1 : bytes < 4 ? 2 : bytes < 16 ? 4 : bytes < 256 ? 8 : 16);
}

function narrowPhi(builder: Builder, phi: Value, bytes: number): Value | null {
  const type = typeFor(bytes);
  if (type.size >= phi.type.size) return null;
  const narrowed = builder.phi(phi.block as Block, type);
  narrowed.address = phi.address;
  return narrowed;
}

function fillPhi(builder: Builder, wide: Value, narrowed: Value): void {
  (narrowed.block as Block).predecessors.forEach((source, index) => {
    const input = current(wide.operands[index]);
    builder.atEnd(source).address = source.terminator.address;
    narrowed.operands.push(builder.resize(input, narrowed.type));
  });
}

/** A value, of any width, that agrees with the operation on the demanded bytes. */
function narrowOperation(builder: Builder, value: Value, bytes: number): Value | null {
  const { op, operands } = value;
  const [x, y] = operands;
  const passed = passedOperand(value, bytes);
  if (passed !== null) return passed;
  const type = typeFor(bytes);
  if (type.size >= value.type.size) return null;
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return builder.binary(op, builder.resize(x, type), builder.resize(y, type));
    case Op.Neg:
    case Op.Not:
      return builder.unary(op, builder.resize(x, type));
    case Op.Shl:
      return isBelowWidth(y, type) ? builder.binary(op, builder.resize(x, type), y) : null;
    case Op.Select:
      return builder.select(x, builder.resize(y, type), builder.resize(operands[2], type));
    default:
      return null;
  }
}

function isBelowWidth(amount: Value, type: IRType): boolean {
  return areZero(amount, Math.log2(type.bits), amount.type.bits);
}

/** The operand that the demanded bytes come from unchanged, if any. */
function passedOperand(value: Value, bytes: number): Value | null {
  const [x, y] = value.operands;
  const low = 8 * (31 - Math.clz32(bytes & -bytes));
  const high = 8 * (32 - Math.clz32(bytes));
  switch (value.op) {
    case Op.And:
      if (y.op !== Op.Const) return null;
      if ((bytesOtherThan(y, 0) & bytes) === 0) return y;
      return (bytesOtherThan(y, 1) & bytes) === 0 ? x : null;
    case Op.Or:
    case Op.Xor:
      return areZero(y, low, high) ? x : areZero(x, low, high) ? y : null;
    case Op.Concat:
      return high <= y.type.bits ? y : null;
    default:
      return null;
  }
}
