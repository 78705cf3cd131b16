import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import { VOLATILE } from "../ir/value.ts";

/**
 * A block that repeats without changing anything can only be waiting for another thread or a signal handler,
 * so its loads are volatile.
 */
export function markWaits(fn: IRFunction): void {
  for (const block of fn.blocks) {
    if (block.first?.op === Op.Phi || !block.successors.includes(block)) continue;
    const body = block.instructions().slice(0, -1);
    if (body.some(({ hasEffect }) => hasEffect)) continue;
    for (const value of body) if (value.op === Op.Load) value.imm = VOLATILE;
  }
}
