/** Addresses as a base and a constant offset. */
import { isAddressLeaf, Op } from "../opcodes.ts";
import type { Value } from "../value.ts";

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
