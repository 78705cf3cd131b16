// One analysis. It always starts from an empty model, so that its result depends on the binary and the
// user's edits alone. The edits are laid over the model after every step: later steps build on them, and
// none can overwrite them.
import type { Binary } from "../../../generated/typescript/model.ts";
import { type Step, StepManager, type StepReport } from "../../steps/index.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import { formatProblem, ModelError } from "../../tree/index.ts";
import type { AnalyzeOptions, UserStep } from "./options.ts";
import { reconcile } from "./reconcile.ts";
import type { UserEdits } from "./user-edits.ts";

export interface Analysis {
  readonly builtin: readonly Step<Binary>[];
  /** Gains what the user's steps change. */
  readonly edits: UserEdits;
  /** The model that the edits were made in, if there is one. */
  readonly previous: Binary | undefined;
  readonly options: AnalyzeOptions;
  readonly warn: (text: string) => void;
}

function withRun(step: Step<never>, run: (model: Binary) => boolean): Step<Binary> {
  return { name: step.name, dependencies: step.dependencies, invalidates: step.invalidates, run };
}

function recorded(step: UserStep, edits: UserEdits): Step<Binary> {
  return withRun(step, (model) => {
    const before = model.clone();
    try {
      return step.run(model as never);
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(`step "${step.name}" failed: ${messageOf(error)}`, { cause: error });
    } finally {
      edits.record(before, model, step.name);
    }
  });
}

/** The built-in steps with the user's among them. */
function interleave(
  builtin: readonly Step<Binary>[],
  { edits, options: { steps = [] } }: Analysis,
): Step<Binary>[] {
  const names = builtin.map(({ name }) => name);
  for (const { name, after } of steps)
    if (after !== undefined && !names.includes(after))
      throw new InputError(
        `step "${name}" is to run after "${after}", which is no step${didYouMean(after, names)}`,
      );
  const following = (name: string | undefined): Step<Binary>[] =>
    steps.filter(({ after }) => after === name).map((step) => recorded(step, edits));
  return [
    ...builtin.flatMap((step, index) =>
      names.lastIndexOf(step.name) === index ? [step, ...following(step.name)] : step,
    ),
    ...following(undefined),
  ];
}

/** Fills `model`, which must be empty. It throws unless the result verifies. */
export function runAnalysis(model: Binary, analysis: Analysis): StepReport[] {
  const { builtin, edits, previous, options, warn } = analysis;
  for (const { name } of options.steps ?? []) edits.forgetStep(name);
  const last = builtin.at(-1);
  const edited = builtin.map((step) =>
    withRun(step, () => {
      const changed = step.run(model);
      edits.applyTo(model);
      if (step === last && previous && edits.all.length > 0) reconcile(model, previous, edits.all);
      return changed;
    }),
  );
  const reports = new StepManager(interleave(edited, analysis)).run(model, {
    progress: ({ name, index, total }) => options.progress?.({ task: name, done: index, total }),
    dump: options.dump,
    verify: options.verifyEach ? () => model.verify().map(formatProblem) : undefined,
  });

  const [homeless, ...others] = edits.applyTo(model);
  if (homeless) {
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    warn(
      `this analysis has no place for your edit at ${homeless.at}${more}; edits.json keeps what you wrote`,
    );
  }
  const problems = model.verify();
  if (problems.length > 0) throw new ModelError(problems);
  return reports;
}
