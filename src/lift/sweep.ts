import type { IRFunction } from "../ir/function.ts";
import { isLeaf, Op } from "../ir/opcodes.ts";
import { refreshOperands, type Value, VOLATILE } from "../ir/value.ts";

/**
 * Deletes what no effect depends on: the results that machine code computes and never reads. A load that nothing
 * at all reads stays, as a volatile one, if it `isDeliberate`.
 */
export function sweep(fn: IRFunction, isDeliberate: (load: Value) => boolean): void {
  const isLive = new Uint8Array(fn.valueCount);
  const pending: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.hasEffect) {
        isLive[value.id] = 1;
        pending.push(value);
      }
  markOperands(pending, isLive);
  const dead: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (isLive[value.id] === 0) dead.push(value);
  for (const load of unreadLoads(dead, isDeliberate)) {
    load.imm = VOLATILE;
    isLive[load.id] = 1;
    pending.push(load);
  }
  markOperands(pending, isLive);
  for (const value of dead) if (isLive[value.id] === 0) value.block?.remove(value);
}

function markOperands(pending: Value[], isLive: Uint8Array): void {
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    refreshOperands(value);
    for (const operand of value.operands)
      if (isLive[operand.id] === 0 && !isLeaf(operand.op)) {
        isLive[operand.id] = 1;
        pending.push(operand);
      }
  }
}

function unreadLoads(dead: readonly Value[], isDeliberate: (load: Value) => boolean): Value[] {
  const loads = dead.filter((value) => value.op === Op.Load && isDeliberate(value));
  if (loads.length === 0) return loads;
  dead.forEach(refreshOperands);
  const read = new Set(dead.flatMap(({ operands }) => operands));
  return loads.filter((load) => !read.has(load));
}
