import type { Pass } from "./pass.ts";
import { cleanCfg } from "./passes/clean-cfg.ts";
import { eliminateLoads } from "./passes/eliminate-loads.ts";
import { formSelects } from "./passes/form-selects.ts";
import { keepTraps } from "./passes/keep-traps.ts";
import { markWaits } from "./passes/mark-waits.ts";
import { mergeBranches } from "./passes/merge-branches.ts";
import { mergeInductions } from "./passes/merge-inductions.ts";
import { narrow } from "./passes/narrow.ts";
import { numberAllValues, numberValues } from "./passes/number-values.ts";
import { promoteSlots } from "./passes/promote-slots.ts";
import { propagate } from "./passes/propagate.ts";
import { removeDeadCode } from "./passes/remove-dead-code.ts";
import { removeIdleLoops } from "./passes/remove-idle-loops.ts";
import { retypePhis } from "./passes/retype-phis.ts";
import { simplify } from "./passes/simplify.ts";
import { sink } from "./passes/sink.ts";
import { threadJumps } from "./passes/thread-jumps.ts";

/** Dead code goes first, since an unused address would count as an escape. */
const LEAST = [removeDeadCode, promoteSlots, keepTraps, cleanCfg, removeDeadCode];

/** `simplify` takes apart only what has one use, so dead users go first. */
const ALGEBRA = [narrow, retypePhis, numberValues, removeDeadCode, simplify];

const READABLE = [
  promoteSlots,
  keepTraps,
  propagate,
  cleanCfg,
  markWaits,
  eliminateLoads,
  ...ALGEBRA,
  // These need the comparisons and the sums that the first round leaves.
  mergeInductions,
  mergeBranches,
  removeDeadCode,
  threadJumps,
  formSelects,
  cleanCfg,
  ...ALGEBRA,
  removeDeadCode,
  cleanCfg,
];

const SHORTEST = [
  ...READABLE,
  removeIdleLoops,
  numberAllValues,
  eliminateLoads,
  propagate,
  simplify,
  removeDeadCode,
  sink,
  cleanCfg,
];

export const PRESETS: ReadonlyMap<string, readonly Pass[]> = new Map([
  ["-O0", LEAST],
  ["-O", READABLE],
  ["-Os", SHORTEST],
]);
