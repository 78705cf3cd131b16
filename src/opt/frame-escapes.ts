/** Finds how a function uses its frame: by plain accesses at known offsets, or through computed pointers. */
import type { Block } from "../ir/block.ts";
import { Op } from "../ir/opcodes.ts";
import { hasConstant } from "../ir/rules/facts.ts";
import type { Value } from "../ir/value.ts";

export interface FrameUse {
  /** The loads and stores whose address is a `frame` leaf, volatile ones aside. */
  readonly accesses: Value[];
  /** The offsets that pointers are made from, and those that constants then move them to. */
  readonly escapes: number[];
  /** The offsets from which a pointer is seen to move down by an unknown distance. */
  readonly descents: number[];
  readonly returnsTwice: boolean;
}

/** `order` is a reverse post-order. */
export function findFrameUse(order: readonly Block[]): FrameUse {
  const accesses: Value[] = [];
  const escapes: number[] = [];
  const descents: number[] = [];
  let returnsTwice = false;
  /** The frame offset of each computed pointer, less its variable part. */
  const offsets = new Map<Value, number>();
  const phis: Value[] = [];
  for (const block of order)
    for (let value = block.first; value !== null; value = value.next) {
      const { op, operands } = value;
      returnsTwice ||= op === Op.Call && value.call.returnsTwice;
      const isAccess =
        (op === Op.Load || op === Op.Store) && operands[0].op === Op.Frame && !value.isVolatile;
      if (isAccess) accesses.push(value);
      const movesPointer =
        op === Op.Add || op === Op.Sub || op === Op.And || op === Op.Phi || op === Op.Select;
      let base: number | undefined;
      for (let index = isAccess ? 1 : 0; index < operands.length; index++) {
        const operand = operands[index];
        if (operand.op === Op.Frame) escapes.push(operand.imm);
        if (!movesPointer || (op === Op.Sub && index === 1)) continue;
        const offset =
          operand.op === Op.Frame ? operand.imm : escapes.length > 0 ? offsets.get(operand) : undefined;
        if (offset !== undefined) base = Math.min(base ?? offset, offset);
      }
      if (base === undefined) continue;
      if (op === Op.Sub && isFramePointer(operands[1], offsets)) continue;
      if (hasConstant(value, Op.Add)) base += operands[1].imm;
      else if (op === Op.Sub || (op === Op.Add && operands.some(isNegativeMultiple))) descents.push(base);
      else if (op === Op.Phi) phis.push(value);
      offsets.set(value, base);
      escapes.push(base);
    }
  for (const phi of phis) {
    const start = offsets.get(phi) as number;
    if (phi.operands.some((input) => (offsets.get(input) ?? start) < start)) descents.push(start);
  }
  return { accesses, escapes, descents, returnsTwice };
}

function isFramePointer(value: Value, offsets: ReadonlyMap<Value, number>): boolean {
  return value.op === Op.Frame || offsets.has(value);
}

function isNegativeMultiple(value: Value): boolean {
  const term =
    hasConstant(value, Op.Shl) || (hasConstant(value, Op.Mul) && value.operands[1].imm > 0)
      ? value.operands[0]
      : value;
  return term.op === Op.Neg || term.op === Op.Not || (hasConstant(term, Op.Mul) && term.operands[1].imm < 0);
}
