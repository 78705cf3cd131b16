/** Which bytes of each integer can affect what the function does. Bit `i` of a mask stands for byte `i`. */
import type { IRFunction } from "../function.ts";
import { Op } from "../opcodes.ts";
import { bitsAre, shiftAmount } from "../rules/facts.ts";
import type { IRType } from "../types.ts";
import type { Value } from "../value.ts";

/** By value ID. A value that is not an integer is demanded whole or not at all. `follows` can leave uses out. */
export function demandedBytes(
  fn: IRFunction,
  follows?: (user: Value, index: number) => boolean,
): Uint16Array {
  const demanded = new Uint16Array(fn.valueCount);
  const pending: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next) {
      if (!value.hasEffect) continue;
      // A call happens whatever is wanted of its result.
      if (value.op !== Op.Call) demanded[value.id] = allBytes(value.type);
      pending.push(value);
    }
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    const { operands } = user;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if ((operand.block === null && operand.op !== Op.Param) || follows?.(user, index) === false) continue;
      const known = demanded[operand.id];
      const wanted = (known | demandOn(user, index, demanded[user.id])) & allBytes(operand.type);
      if (wanted === known) continue;
      demanded[operand.id] = wanted;
      pending.push(operand);
    }
  }
  return demanded;
}

export function allBytes(type: IRType): number {
  return type.isInteger ? (1 << type.size) - 1 : 1;
}

/** The bytes of a constant that are not all `bit`. */
export function bytesOtherThan(constant: Value, bit: 0 | 1): number {
  let mask = 0;
  for (let byte = 0; byte < constant.type.size; byte++)
    if (!bitsAre(constant, byte * 8, byte * 8 + 8, bit)) mask |= 1 << byte;
  return mask;
}

const ALL = 0xffff;

/** The bytes up to the highest in the mask, since carries run upwards. */
function andBelow(mask: number): number {
  return mask === 0 ? 0 : -1 >>> Math.clz32(mask);
}

function demandOn(user: Value, index: number, result: number): number {
  const { op, operands } = user;
  if (op > Op.Phi || !user.type.isInteger) return ALL;
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.Neg:
      return andBelow(result);
    case Op.And: {
      // A mask that clears upper bytes is the source's own, and says nothing of the width of its operand.
      const kept = operands[1].op === Op.Const ? result & bytesOtherThan(operands[1], 0) : result;
      return result & -(kept & -kept);
    }
    case Op.Or:
    case Op.Xor:
    case Op.Not:
    case Op.Phi:
    case Op.Trunc:
    case Op.ZExt:
      return result;
    case Op.Select:
      return index === 0 ? ALL : result;
    case Op.SExt: {
      const { size } = operands[0].type;
      return result >> size === 0 ? result : result | (1 << (size - 1));
    }
    case Op.Concat:
      return index === 0 ? result >> operands[1].type.size : result;
    case Op.Shl: {
      const amount = shiftAmount(user, op);
      if (index === 1) return ALL;
      return amount < 0 ? andBelow(result) : (result >> (amount >> 3)) | (result >> ((amount + 7) >> 3));
    }
    case Op.LShr:
    case Op.AShr: {
      const amount = shiftAmount(user, op);
      if (amount < 0) return ALL;
      const shifted = (result << (amount >> 3)) | (result << ((amount + 7) >> 3));
      const { size } = user.type;
      return op === Op.AShr && shifted >>> size !== 0 ? shifted | (1 << (size - 1)) : shifted;
    }
    default:
      return ALL;
  }
}
