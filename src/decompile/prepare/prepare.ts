import { Cfg } from "../../ir/analysis/cfg.ts";
import { removeUnreachableBlocks } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { unrotateLoops } from "./loops.ts";
import { recomputePhis } from "./phis.ts";
import { returnKnownConstant, splitReturns } from "./returns.ts";
import { sinkSteps } from "./steps.ts";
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
  for (const block of cfg.order) returnKnownConstant(block);
  sinkSteps(cfg.order);
  return cfg;
}
