import type { Pass } from "../pass.ts";
import { cleanCfg } from "./clean-cfg.ts";
import { eliminateLoads } from "./eliminate-loads.ts";
import { formSelects } from "./form-selects.ts";
import { keepTraps } from "./keep-traps.ts";
import { markWaits } from "./mark-waits.ts";
import { mergeBranches } from "./merge-branches.ts";
import { mergeInductions } from "./merge-inductions.ts";
import { narrow } from "./narrow.ts";
import { numberAllValues, numberValues } from "./number-values.ts";
import { promoteSlots } from "./promote-slots.ts";
import { propagate } from "./propagate.ts";
import { removeDeadCode } from "./remove-dead-code.ts";
import { removeIdleLoops } from "./remove-idle-loops.ts";
import { retypePhis } from "./retype-phis.ts";
import { simplify } from "./simplify.ts";
import { sink } from "./sink.ts";
import { threadJumps } from "./thread-jumps.ts";

export const PASSES: readonly Pass[] = [
  promoteSlots,
  keepTraps,
  markWaits,
  propagate,
  simplify,
  narrow,
  retypePhis,
  numberValues,
  numberAllValues,
  eliminateLoads,
  mergeInductions,
  mergeBranches,
  threadJumps,
  formSelects,
  removeIdleLoops,
  sink,
  cleanCfg,
  removeDeadCode,
];
