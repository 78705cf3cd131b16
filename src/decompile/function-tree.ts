/** From one function's IR to its C tree, by the table of passes. */

import type { FunctionDefinition, Statement } from "../c/tree/nodes.ts";
import { observingRebuilds } from "../c/tree/walk.ts";
import { IRContext } from "../ir/context.ts";
import type { IRFunction } from "../ir/function.ts";
import type { StepReport } from "../steps/index.ts";
import { ExpressionOrigins } from "./access/origins.ts";
import type { FrameMember } from "./emit/locals.ts";
import type { Environment } from "./environment.ts";
import { dumpWork } from "./inspect/dump.ts";
import { verified } from "./inspect/verify.ts";
import { type Products, schedule, type Work } from "./pass.ts";
import { C_PASSES, RESOLVING_PASSES } from "./passes.ts";
import type { Label } from "./tidy/names.ts";
import type { ValueTrace } from "./value-trace.ts";

export interface FunctionTree {
  readonly definition: FunctionDefinition;
  /** The locals that the model can say something about. */
  readonly locals: readonly FrameMember[];
  readonly labels: readonly Label[];
  /** Whether the function was past its budget of work, and so has more variables than it needs. */
  readonly isCoarse: boolean;
}

export interface PassOptions {
  /** Whether to verify the function after each pass, and throw with the name of one that breaks it. It is far slower. */
  readonly audit?: boolean | undefined;
  /** Called after each pass. `dump` prints the function as it then is. */
  readonly afterPass?: ((report: StepReport, dump: () => string) => void) | undefined;
  /** Learns which value each expression spells. */
  readonly trace?: ValueTrace | undefined;
}

const COARSE_NOTE: Statement = {
  kind: "comment",
  text: "This function is too large to merge all its variables.",
};

const PLAIN = schedule(C_PASSES);
const AUDITED = schedule(C_PASSES.map(verified));

const RESOLVING = schedule(RESOLVING_PASSES);

export type ResolvedFunction = Pick<Products, "variables" | "addresses">;

/**
 * Only types the values and resolves the addresses. It leaves out the passes on the IR, which make one load of
 * those of several instructions.
 */
export function resolveAddresses(fn: IRFunction, environment: Environment): ResolvedFunction {
  const work: Work = { environment, code: new IRContext(fn), origins: new ExpressionOrigins() };
  RESOLVING.run(work);
  return work as Products;
}

/** It uses up `fn`, which it changes. */
export function buildFunctionTree(
  fn: IRFunction,
  environment: Environment,
  { audit, afterPass, trace }: PassOptions = {},
): FunctionTree {
  const work: Work = { environment, code: new IRContext(fn), origins: trace && new ExpressionOrigins(trace) };
  const run = () =>
    (audit ? AUDITED : PLAIN).run(work, {
      dump: afterPass && ((_, report) => afterPass(report, () => dumpWork(work))),
    });
  trace?.onStart(fn);
  if (trace) observingRebuilds(trace.carry, run);
  else run();
  const { variables, body, locals, labels } = work as Products;
  const { isCoarse } = variables;
  return {
    definition: variables.define(isCoarse ? [COARSE_NOTE, ...body] : body),
    locals: [...locals, ...variables.locals.slots],
    labels,
    isCoarse,
  };
}
