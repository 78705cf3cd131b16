import type { IRFunction } from "./function.ts";
import { Op } from "./opcodes.ts";

/** Functions that may call each other. Analysing a binary makes one for each function, and drops it. */
export class IRModule {
  constructor(readonly functions: readonly IRFunction[]) {}

  /** The functions of this module that one calls or takes the address of, in instruction order. */
  #calleesOf(fn: IRFunction, byAddress: ReadonlyMap<number, IRFunction>): IRFunction[] {
    const callees = new Set<IRFunction>();
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next)
        for (const operand of value.operands) {
          const callee = operand.op === Op.Global ? byAddress.get(operand.imm) : undefined;
          if (callee) callees.add(callee);
        }
    return [...callees];
  }

  /**
   * Visits each function that the entry points reach, once and breadth first, and returns whether any
   * visit reported a change. Callees are collected after the visit, so a deleted call is not followed.
   * If no function is marked as an entry point, all are.
   */
  processCallTrees(visit: (fn: IRFunction) => boolean): boolean {
    if (this.functions.length === 1) return visit(this.functions[0]);
    const marked = this.functions.filter((fn) => fn.isEntryPoint);
    const queue = new Set(marked.length > 0 ? marked : this.functions);
    const byAddress = new Map(this.functions.map((fn) => [fn.address, fn]));
    let changed = false;
    for (const fn of queue) {
      changed = visit(fn) || changed;
      for (const callee of this.#calleesOf(fn, byAddress)) queue.add(callee);
    }
    return changed;
  }
}
