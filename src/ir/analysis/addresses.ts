/** Addresses in the IR. `simplify` adds the constant part last, so that part is read off without a search. */
import { isAddressLeaf, Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { type Arithmetic, LinearSum, type Sum } from "./linear-address.ts";

/** Whether to look into a value that the address has `scale` times. */
type IsOpen = (value: Value, scale: number) => boolean;

class ValueArithmetic implements Arithmetic<Value> {
  constructor(private readonly isOpen: IsOpen) {}

  takeApart(value: Value, scale: number, sum: LinearSum<Value>): boolean {
    const { op, operands } = value;
    switch (op) {
      case Op.Const:
        return this.isOpen(value, scale) && sum.addConstant(value.imm * scale);
      case Op.Add:
      case Op.Sub:
        return (
          this.isOpen(value, scale) &&
          sum.addBoth(operands[0], scale, operands[1], op === Op.Add ? scale : -scale)
        );
      case Op.Neg:
        return this.isOpen(value, scale) && sum.addMultiple(operands[0], -scale);
      case Op.Mul:
      case Op.Shl: {
        const { isSmallConstant, imm } = operands[1];
        const factor = op === Op.Mul ? imm : 2 ** imm;
        return isSmallConstant && this.isOpen(value, scale) && sum.addMultiple(operands[0], scale * factor);
      }
      default:
        return false;
    }
  }

  isSame(first: Value, second: Value): boolean {
    return first === second;
  }
}

/** Crosses sums, differences, and products and shifts by constants. What is not `isOpen` stays a term. */
export function sumOfValue(address: Value, isOpen: IsOpen): Sum<Value> {
  return new LinearSum(new ValueArithmetic(isOpen), address);
}

/** Whether it is a sum with a constant, small enough for `imm`, on the right. */
export function hasOffset(address: Value): boolean {
  return address.op === Op.Add && address.operands[1].isSmallConstant;
}

/** The address, less any constant that is added to it. */
export function baseOf(address: Value): Value {
  return hasOffset(address) ? address.operands[0] : address;
}

export function offsetOf(address: Value): number {
  return hasOffset(address) ? address.operands[1].imm : 0;
}

/** Whether two accesses may share a byte. */
export function mayOverlap(
  base: Value,
  offset: number,
  size: number,
  otherBase: Value,
  otherOffset: number,
  otherSize: number,
): boolean {
  let distance = otherOffset - offset;
  if (base !== otherBase) {
    if (!isAddressLeaf(base.op) || !isAddressLeaf(otherBase.op)) return true;
    // Two imported names may be one symbol, but nothing else lies in the frame.
    if (base.op !== otherBase.op || base.payload !== otherBase.payload)
      return base.op !== Op.Frame && otherBase.op !== Op.Frame;
    distance += otherBase.imm - base.imm;
  }
  return distance < size && -distance < otherSize;
}

/** How far `address` is above `origin`, if they have one base. */
export function distanceBetween(origin: Value, address: Value): number | undefined {
  if (isAddressLeaf(origin.op))
    return address.op === origin.op && address.payload === origin.payload
      ? address.imm - origin.imm
      : undefined;
  return baseOf(origin) === baseOf(address) ? offsetOf(address) - offsetOf(origin) : undefined;
}
