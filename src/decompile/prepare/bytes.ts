import { baseOf, offsetOf } from "../../ir/analysis/addresses.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

/** Bytes from a base. The frame's base is undefined. */
export interface Bytes {
  readonly base: Value | undefined;
  readonly start: number;
  readonly end: number;
}

/** Neighbouring globals are separate variables in C. */
export const isGlobal = ({ base }: Bytes): boolean => base !== undefined && isAddressLeaf(base.op);

export function bytesAt(address: Value, size: number): Bytes {
  const start = address.op === Op.Frame ? address.imm : offsetOf(address);
  return { base: address.op === Op.Frame ? undefined : baseOf(address), start, end: start + size };
}

/** Neither a parameter nor a global points into the frame. */
export function areApart(first: Bytes, second: Bytes): boolean {
  if (first.base === second.base) return first.end <= second.start || second.end <= first.start;
  const other = first.base === undefined ? second : second.base === undefined ? first : undefined;
  return other !== undefined && (other.base?.op === Op.Param || isGlobal(other));
}
