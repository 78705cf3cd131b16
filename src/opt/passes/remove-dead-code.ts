import { Analyses, type IRContext } from "../../ir/context.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

/** Marks from the instructions with effects, so that cycles of phis that feed only each other go too. */
export const removeDeadCode: Pass = {
  name: "remove-dead-code",
  summary: "delete instructions that no effect depends on",
  preserves: Analyses.ControlFlow | Analyses.DefUse,
  run(context: IRContext): boolean {
    const { fn } = context;
    const isLive = new Uint8Array(fn.valueCount);
    const pending: Value[] = [];
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next)
        if (value.hasEffect) markLive(value, isLive, pending);
    let changed = false;
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next) {
        if (isLive[value.id] === 1) continue;
        context.kill(value);
        changed = true;
      }
    return changed;
  },
};

function markLive(root: Value, isLive: Uint8Array, pending: Value[]): void {
  isLive[root.id] = 1;
  for (let value: Value | undefined = root; value !== undefined; value = pending.pop()) {
    const { operands } = value;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (isLive[operand.id] === 1) continue;
      isLive[operand.id] = 1;
      if (operand.block !== null) pending.push(operand);
    }
  }
}
