/**
 * `volatile int r = 10 / z;` stores to a slot that nothing reads. Once slots are values, the division is dead,
 * though the program may have run it just to see it trap. This runs before any pass would delete it.
 */
import { Analyses } from "../../ir/context.ts";
import type { IRFunction } from "../../ir/function.ts";
import { sweep } from "../../ir/sweep.ts";
import { mayTrap } from "../../ir/traps.ts";
import type { Pass } from "../pass.ts";

export const keepTraps: Pass = {
  name: "keep-traps",
  summary: "keep the unused divisions and float operations that may trap",
  preserves: Analyses.ControlFlow,
  run: ({ fn }) => hasTraps(fn) && sweep(fn),
};

function hasTraps(fn: IRFunction): boolean {
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next) if (mayTrap(fn, value)) return true;
  return false;
}
