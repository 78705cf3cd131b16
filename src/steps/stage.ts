// Steps that hand each other data which is no part of the model, such as traced code or the layout graph.
import type { Step } from "./step.ts";

/** A kind of such data. A stage names it in `takes` or `gives`. */
export class Handover<Value> {
  declare readonly value: Value;
}

/** A built-in step. It holds no state, and is described without the `Context` that it needs to run. */
export interface Stage<Model, Context, Input = unknown, Output = unknown> extends Omit<Step<Model>, "run"> {
  readonly doc: string;
  /** The stage uses it up, unless it gives it again. If no earlier stage gave it, this one does nothing. */
  readonly takes?: Handover<Input>;
  readonly gives?: Handover<Output>;
  run(model: Model, context: Context, input: Input): { changed: boolean; output?: Output | undefined };
}

export interface BoundStage<Model, Output> extends Step<Model> {
  readonly run: (model: Model) => boolean;
  /** What it gave when it ran on this model, unless a later stage has taken that. */
  outputFor(model: Model): Output | undefined;
}

/** The stages as steps. What they hand over is kept for each model, so they can run on any number. */
export function bindStages<Model extends object, Context, Output>(
  stages: readonly Stage<Model, Context, unknown, Output>[],
  context: Context,
): BoundStage<Model, Output>[] {
  const handedByModel = new WeakMap<Model, Map<Handover<unknown> | undefined, Output | undefined>>();
  return stages.map((stage) => {
    const { takes, gives } = stage;
    const run = (model: Model): boolean => {
      const handed = handedByModel.get(model) ?? new Map();
      handedByModel.set(model, handed);
      const input = handed.get(takes);
      if (takes && input === undefined) return false;
      handed.delete(takes);
      const { changed, output } = stage.run(model, context, input);
      if (gives) handed.set(gives, output);
      return changed;
    };
    return {
      ...stage,
      run,
      outputFor: (model) => handedByModel.get(model)?.get(gives),
    };
  });
}
