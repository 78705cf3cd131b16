import type { IRFunction } from "../ir/function.ts";
import { isLeaf } from "../ir/opcodes.ts";
import { refreshOperands, type Value } from "../ir/value.ts";

/** Deletes what no effect depends on: the results that machine code computes and never reads. */
export function sweep(fn: IRFunction): void {
  const isLive = new Uint8Array(fn.valueCount);
  const pending: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.hasEffect) {
        isLive[value.id] = 1;
        pending.push(value);
      }
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    refreshOperands(value);
    for (const operand of value.operands)
      if (isLive[operand.id] === 0 && !isLeaf(operand.op)) {
        isLive[operand.id] = 1;
        pending.push(operand);
      }
  }
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (isLive[value.id] === 0) block.remove(value);
}
