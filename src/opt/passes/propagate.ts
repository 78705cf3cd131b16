/**
 * Constant and copy propagation through phis. It is optimistic: phis that feed each other in a cycle are
 * taken to be equal until an input shows otherwise. Constants in plain instructions are `simplify`'s job.
 */
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";
import { phisOf } from "../phi-webs.ts";

/** A sweep in reverse post-order settles one more level of loops. Past this many, the pass gives up. */
const MAX_SWEEPS = 24;

export const propagate: Pass = {
  name: "propagate",
  summary: "replace phis that can only hold one constant or value",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const phis = phisOf(context.cfg.order);
    if (phis.length === 0) return false;
    /** What each phi is taken to equal: itself if its inputs differ, and undefined if it has seen none. */
    const equals = new Array<Value | undefined>(context.fn.valueCount);
    let sweeps = 0;
    while (sweep(context, phis, equals)) if (++sweeps === MAX_SWEEPS) return false;
    let changed = false;
    for (const phi of phis) {
      if (equals[phi.id] === phi) continue;
      context.replace(phi, equals[phi.id] ?? context.fn.undef(phi.type));
      changed = true;
    }
    return changed;
  },
};

function sweep(context: IRContext, phis: readonly Value[], equals: (Value | undefined)[]): boolean {
  let changed = false;
  for (const phi of phis) {
    if (equals[phi.id] === phi) continue;
    let only: Value | undefined;
    let sawUndefined = false;
    for (const operand of phi.operands) {
      const input = operand.op === Op.Phi ? equals[operand.id] : operand;
      if (input === undefined || input.op === Op.Undef) sawUndefined = true;
      else if (only === undefined || only === input) only = input;
      else {
        only = phi;
        break;
      }
    }
    if (only !== undefined && only !== phi && sawUndefined && !isAvailable(context, only, phi)) only = phi;
    if (only === equals[phi.id]) continue;
    equals[phi.id] = only;
    changed = true;
  }
  return changed;
}

/** Whether the value exists on every path to the phi, those that bring `undef` included. */
function isAvailable(context: IRContext, value: Value, phi: Value): boolean {
  if (value.block === null) return true;
  return (
    value.block !== phi.block && phi.block !== null && context.dominators.dominates(value.block, phi.block)
  );
}
