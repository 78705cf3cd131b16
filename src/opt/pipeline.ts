import type { ConstantMemory } from "../ir/constant-memory.ts";
import { IRContext } from "../ir/context.ts";
import type { IRFunction } from "../ir/function.ts";
import type { IRModule } from "../ir/module.ts";
import type { Value } from "../ir/value.ts";
import { StepManager } from "../steps/index.ts";
import { audited } from "./audit.ts";
import { expandFlags, namesFile } from "./flags.ts";
import type { Pass } from "./pass.ts";

export interface PipelineOptions {
  /** Without it, no memory counts as read-only. */
  readonly memory?: ConstantMemory;
  /** Called after each pass on each function. */
  readonly afterPass?: (pass: string, fn: IRFunction, changed: boolean) => void;
  /** Told why a pass left an instruction alone. */
  readonly onBailOut?: (fn: IRFunction, instruction: Value, reason: string) => void;
}

/** A schedule of passes. It is checked once, and runs on any number of functions. */
export class Pipeline {
  readonly #manager: StepManager<IRContext>;

  constructor(readonly passes: readonly Pass[]) {
    this.#manager = new StepManager(
      passes.map((pass) => ({ name: pass.name, run: (context: IRContext) => runPass(pass, context) })),
    );
  }

  /** The flags that spell this pipeline without presets or files. */
  get flags(): string[] {
    return this.passes.map(({ name }) => `--${name}`);
  }

  equals({ passes }: Pipeline): boolean {
    return passes.length === this.passes.length && passes.every((pass, index) => pass === this.passes[index]);
  }

  /** The same passes, each followed by the verifier and a check of what it claims. It is far slower. */
  audited(): Pipeline {
    return new Pipeline(this.passes.map(audited));
  }

  /** Returns the context, whose analyses describe the result. */
  run(subject: IRFunction | IRModule, { memory, afterPass, onBailOut }: PipelineOptions = {}): IRContext {
    const context = new IRContext(subject, memory);
    context.onBailOut = onBailOut && ((instruction, reason) => onBailOut(context.fn, instruction, reason));
    context.processCallTrees(() =>
      this.#manager
        .run(context, { dump: afterPass && ((_, { name, changed }) => afterPass(name, context.fn, changed)) })
        .some(({ changed }) => changed),
    );
    return context;
  }
}

const pipelines = new Map<string, Pipeline>();

/** No flags mean `-O`. Asking again is cheap, unless the flags name a file, which is read each time. */
export function createPipeline(flags: readonly string[] = []): Pipeline {
  const key = JSON.stringify(flags);
  const pipeline = pipelines.get(key) ?? new Pipeline(expandFlags(flags.length > 0 ? flags : ["-O"]));
  if (!flags.some(namesFile)) pipelines.set(key, pipeline);
  return pipeline;
}

/** Runs one pass, and drops the analyses that it does not preserve. */
export function runPass(pass: Pass, context: IRContext): boolean {
  const changed = pass.run(context);
  context.onKill = undefined;
  if (changed) {
    context.fn.applyReplacements();
    context.keepOnly(pass.preserves);
  }
  return changed;
}
