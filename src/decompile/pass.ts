/** What a pass of the C back end is, and how a table of them becomes a schedule. */
import type { Statement } from "../c/tree/nodes.ts";
import type { IRContext } from "../ir/context.ts";
import type { Pass } from "../opt/pass.ts";
import { runPass } from "../opt/pipeline.ts";
import { ScheduleError, StepManager } from "../steps/index.ts";
import type { ExpressionOrigins, ResolvedAddress } from "./access/origins.ts";
import type { Local } from "./emit/locals.ts";
import type { Variables } from "./emit/variables.ts";
import type { Environment } from "./environment.ts";
import type { Handlers } from "./exceptions/handlers.ts";
import type { FlowGraph } from "./structure/flow-node.ts";
import type { Label } from "./tidy/names.ts";

/** All that passes hand on. The first three are there from the start. */
export interface Products {
  readonly environment: Environment;
  readonly code: IRContext;
  /** Only for a caller who wants the `addresses`. */
  readonly origins?: ExpressionOrigins;
  readonly handlers: Handlers;
  readonly variables: Variables;
  readonly graph: FlowGraph;
  readonly addresses: readonly ResolvedAddress[];
  readonly body: Statement[];
  /** The locals that the body declares. */
  readonly locals: readonly Local[];
  readonly labels: readonly Label[];
}

export type PassProduct = keyof Products;

/** One function on its way through the passes. */
export type Work = Pick<Products, "environment" | "code"> & Partial<Products>;

export interface BackEndPass<
  Needed extends PassProduct = PassProduct,
  Given extends PassProduct = PassProduct,
> {
  readonly name: string;
  readonly summary: string;
  /** The passes that must come before it, each with the reason. */
  readonly after?: Readonly<Record<string, string>>;
  /** All that it may read or change. */
  readonly needs: readonly Needed[];
  /** What it returns. */
  readonly gives?: Given;
  /** What no later pass may need, since a change to it would no longer reach the C. */
  readonly usesUp?: Needed;
  /** For a pass on the IR, the same as the optimiser would run and audit it. */
  readonly onIr?: Pass;
  run(products: Pick<Products, Needed>): [Given] extends [never] ? unknown : Products[Given];
}

/** Has the compiler hold `run` to what the pass declares. */
export function pass<Needed extends PassProduct, Given extends PassProduct = never>(
  declared: BackEndPass<Needed, Given>,
): BackEndPass {
  return declared as BackEndPass;
}

export function irPass({ after, ...onIr }: Pass & Pick<BackEndPass, "after">): BackEndPass {
  const { name, summary } = onIr;
  return pass({ name, summary, after, onIr, needs: ["code"], run: ({ code }) => runPass(onIr, code) });
}

/** Throws a `ScheduleError` if a pass comes before one that it must follow, or lacks what it needs. */
export function schedule(passes: readonly BackEndPass[]): StepManager<Work> {
  const manager = new StepManager<Work>();
  const available = new Set<PassProduct>(["environment", "code", "origins"]);
  for (const { name, after = {}, needs, gives, usesUp, run } of passes) {
    const missing = needs.find((product) => !available.has(product));
    if (missing) throw new ScheduleError(`cannot add step "${name}": there is no ${missing} at that point`);
    if (usesUp) available.delete(usesUp);
    if (gives) available.add(gives);
    manager.addStep({
      name,
      dependencies: Object.keys(after),
      reasons: after,
      run(work) {
        const given: unknown = run(work as Products);
        if (gives) (work as Record<PassProduct, unknown>)[gives] = given;
        // Only passes on the IR tell whether they changed it.
        return given !== false;
      },
    });
  }
  return manager;
}
