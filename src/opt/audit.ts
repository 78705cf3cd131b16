import { instructionsIn } from "../ir/block.ts";
import { IRContext } from "../ir/context.ts";
import { printIR } from "../ir/text/print.ts";
import { describeProblems, verifyFunction } from "../ir/verify.ts";
import type { Pass } from "./pass.ts";

/** The pass, made to throw if it breaks the function, or is wrong about what it changed or preserved. */
export function audited(pass: Pass): Pass {
  return {
    ...pass,
    run(context: IRContext): boolean {
      const { fn } = context;
      const before = printIR(fn);
      // Describing the analyses builds them, so that there is something to go stale.
      describeAnalyses(context);
      const changed = pass.run(context);
      if (changed) {
        fn.applyReplacements();
        context.keepOnly(pass.preserves);
      }
      const problems = describeProblems(fn, verifyFunction(fn));
      const after = printIR(fn);
      if (changed !== (after !== before)) problems.push(`it wrongly reports ${changed ? "a" : "no"} change`);
      if (problems.length === 0) {
        const fresh = describeAnalyses(new IRContext(fn));
        for (const [name, kept] of Object.entries(describeAnalyses(context)))
          if (kept !== fresh[name]) problems.push(`it leaves ${name} stale`);
      }
      if (problems.length > 0)
        throw new Error(
          `${pass.name}${fn.name && ` on ${fn.name}`}: ${problems.join("; ")}\nBefore:\n${before}After:\n${after}`,
        );
      return changed;
    },
  };
}

function describeAnalyses(context: IRContext): Record<string, string> {
  const { fn, cfg, dominators, postDominators, loops, regions, defUse } = context;
  const ids = (items: readonly ({ id: number } | null | undefined)[]) => items.map((item) => item?.id).join();
  const values = [...fn.parameters, ...instructionsIn(fn.blocks)];
  return {
    "the block order": ids(cfg.order),
    "the dominators": ids(cfg.order.map((block) => dominators.parent(block))),
    "the post-dominators": ids(cfg.order.map((block) => postDominators.parent(block))),
    "the loops": ids(
      cfg.order.flatMap((block) => [loops.loopOf(block)?.header, loops.loopOf(block)?.parent?.header]),
    ),
    "the regions": ids(
      cfg.order
        .map((block) => regions.regionOf(block))
        .flatMap((region) => [region?.entry, region?.exit, region?.parent?.exit]),
    ),
    "the uses": values.map((value) => `${defUse.useCount(value)}:${ids(defUse.users(value))}`).join(" "),
  };
}
