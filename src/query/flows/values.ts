// How data goes from an operand to the result of a pure operation.
import { isPure, isTest, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { type InValue, wholly } from "./facts.ts";
import type { PointerMap } from "./pointer-map.ts";

/** Whether a value only chooses among the bytes that another operand points to. */
export function isIndexIn(map: PointerMap, sum: Value, operand: Value): boolean {
  const [left, right] = sum.operands;
  if (sum.op === Op.Sub) return operand === right && map.isPointer(left) && !map.isPointer(right);
  return sum.op === Op.Add && map.isPointer(operand === left ? right : left) && !map.isPointer(operand);
}

/**
 * Bytes are followed one by one where two fields can share a register. A comparison passes nothing on: data that
 * only decides what happens is no flow.
 */
export function throughOperation(user: Value, { value, low, high, path }: InValue): InValue | undefined {
  const { op, operands, type } = user;
  const moved = (by: number): InValue | undefined => {
    const [from, to] = [Math.max(low + by, 0), Math.min(high + by, type.size)];
    return from < to ? { value: user, low: from, high: to, path } : undefined;
  };
  const constant = operands[1]?.op === Op.Const ? operands[1] : undefined;
  switch (op) {
    case Op.Select:
      return operands[1] === value || operands[2] === value ? moved(0) : undefined;
    case Op.Phi:
    case Op.BitCast:
    case Op.Trunc:
    case Op.ZExt:
    case Op.Or:
    case Op.Xor:
      return moved(0);
    case Op.Concat:
      return operands[0] === operands[1] ? wholly(user) : moved(operands[0] === value ? value.type.size : 0);
    case Op.And: {
      const mask = constant && BigInt.asUintN(8 * (high - low), constant.bits >> BigInt(8 * low));
      return mask === 0n ? undefined : moved(0);
    }
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      if (constant && constant.imm % 8 === 0)
        return moved((op === Op.Shl ? constant.imm : -constant.imm) / 8);
  }
  const isComputed = (isPure(op) && !isTest(op)) || op === Op.Strict || op === Op.Intrinsic;
  return isComputed && path === undefined ? wholly(user) : undefined;
}

/**
 * The loads that translate an index through a table of the program's or the C library's, as `toupper` does. A
 * table of pointers is left out: the data only chooses one of the program's own.
 */
export function lookUpsBy(map: PointerMap, sum: Value): Value[] {
  const isTable = map.targetsOf(sum).every(({ base, offset }) => {
    if (typeof base === "string") return base === "globals" && map.program.isReadOnly(offset, 1);
    const [holder] = base.op === Op.Load ? base.operands : [];
    return holder?.op === Op.Call && holder.operands.length === 1;
  });
  if (!isTable) return [];
  const addresses = [sum, ...map.uses.users(sum).filter(({ op }) => op === Op.Add)];
  return addresses
    .flatMap((address) => map.uses.users(address))
    .filter(({ op, type }) => op === Op.Load && type.size < map.pointerSize);
}
