import { Analyses, type IRContext } from "../../ir/context.ts";
import { cleanCfg } from "../../opt/passes/clean-cfg.ts";
import { propagate } from "../../opt/passes/propagate.ts";
import { removeDeadCode } from "../../opt/passes/remove-dead-code.ts";
import { simplify } from "../../opt/passes/simplify.ts";
import { runPass } from "../../opt/pipeline.ts";

const PASSES = [cleanCfg, propagate, simplify, removeDeadCode, cleanCfg];

/** Removes what an edit has left without a use. It must come before the passes that shape code for C. */
export function cleanUpCode(code: IRContext): void {
  code.fn.applyReplacements();
  code.keepOnly(Analyses.None);
  for (const pass of PASSES) runPass(pass, code);
}
