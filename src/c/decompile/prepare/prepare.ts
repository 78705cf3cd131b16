import { Cfg } from "../../../ir/analysis/cfg.ts";
import type { Block } from "../../../ir/block.ts";
import { removeUnreachableBlocks } from "../../../ir/edges.ts";
import type { IRFunction } from "../../../ir/function.ts";
import { Op } from "../../../ir/opcodes.ts";
import type { Value } from "../../../ir/value.ts";
import { unrotateLoops } from "./loops.ts";
import { recomputePhis } from "./phis.ts";
import { splitReturns } from "./returns.ts";
import { formSwitches } from "./switches.ts";
import { mergeTwinBranches } from "./twins.ts";

/** Brings a function's IR closer to the shape of source code, and gives the order of its blocks. */
export function prepare(fn: IRFunction): Cfg {
  mergeTwinBranches(fn);
  formSwitches(unrotateLoops(fn));
  splitReturns(fn);
  const cfg = new Cfg(fn);
  removeUnreachableBlocks(fn, cfg);
  recomputePhis(fn, cfg.order);
  for (const block of cfg.order) sinkSteps(block);
  return cfg;
}

/** How far a step moves at most. */
const MAX_SINKING = 64;

/**
 * Moves each `phi + constant` down to its first use. Compilers step a counter early and keep using the
 * old value, which in C would take a second variable.
 */
function sinkSteps(block: Block): void {
  for (let value = block.last, before: Value | null; value !== null; value = before) {
    before = value.previous;
    if (value.op !== Op.Add || value.operands[0].op !== Op.Phi || value.operands[1].op !== Op.Const) continue;
    let user = value.next;
    for (let steps = 0; user !== null && user !== block.last && steps < MAX_SINKING; steps++) {
      if (user.operands.includes(value)) break;
      user = user.next;
    }
    if (user === value.next) continue;
    block.remove(value);
    block.insert(value, user);
  }
}
