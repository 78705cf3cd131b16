// One analysis. It always starts from an empty model, so that its result depends on the binary and the
// user's edits alone. The edits are laid over the model after every step: later steps build on them, and
// none can overwrite them.
import type { Binary } from "../../../generated/typescript/model.ts";
import { type Step, StepManager, type StepReport } from "../../steps/index.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { requireHeap } from "../../support/heap.ts";
import { didYouMean } from "../../support/suggest.ts";
import { formatProblem, ModelError, type Root, revisionOf } from "../../tree/index.ts";
import type { AnalyzeOptions, UserStep } from "./options.ts";
import { reconcile } from "./reconcile.ts";
import type { BuiltinStep } from "./schedule.ts";
import { dropUnsoundFacts } from "./unsound-facts.ts";
import type { UserEdits } from "./user-edits.ts";

export interface Analysis {
  readonly builtin: readonly BuiltinStep[];
  /** Gains what the user's steps change. */
  readonly edits: UserEdits;
  /** Gives the model that the edits were made in, if there is one. */
  readonly previous: (() => Binary) | undefined;
  readonly options: AnalyzeOptions;
  readonly warn: (text: string) => void;
}

function withRun(
  step: Step<never>,
  run: (model: Binary) => boolean,
  expose?: BuiltinStep["expose"],
): BuiltinStep {
  return { name: step.name, dependencies: step.dependencies, invalidates: step.invalidates, run, expose };
}

function runUserStep(step: UserStep, subject: Root): boolean {
  try {
    return step.run(subject as never);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`step "${step.name}" failed: ${messageOf(error)}`, { cause: error });
  }
}

/** A user's step works on what the step before it worked on. Its changes to the binary's model are edits. */
function adopt(step: UserStep, edits: UserEdits, expose: BuiltinStep["expose"]): BuiltinStep {
  if (expose) return withRun(step, () => expose((subject) => runUserStep(step, subject)), expose);
  return withRun(step, (model) => {
    const before = model.clone();
    const changed = runUserStep(step, model);
    edits.record(before, model, step.name);
    edits.applyTo(model);
    return changed;
  });
}

/** The built-in steps with the user's among them. */
function interleave(
  builtin: readonly BuiltinStep[],
  steps: readonly UserStep[],
  edits: UserEdits,
): BuiltinStep[] {
  const names = builtin.map(({ name }) => name);
  for (const { name, after } of steps)
    if (after !== undefined && !names.includes(after))
      throw new InputError(
        `step "${name}" is to run after "${after}", which is no step${didYouMean(after, names)}`,
      );
  const following = (step: BuiltinStep | undefined): BuiltinStep[] =>
    steps.filter(({ after }) => after === step?.name).map((each) => adopt(each, edits, step?.expose));
  return [
    ...builtin.flatMap((step, index) =>
      names.lastIndexOf(step.name) === index ? [step, ...following(step)] : step,
    ),
    ...following(undefined),
  ];
}

/** Fills `model`, which must be empty. It throws unless the result verifies. */
export function runAnalysis(
  model: Binary,
  { builtin, edits, previous, options, warn }: Analysis,
): StepReport[] {
  const { steps = [], progress, dump, verifyEach } = options;
  for (const { name } of steps) edits.forgetStep(name);
  let isComplete = false;
  let verifiedRevision: number | undefined;
  const edited = builtin.map((step) => {
    const run = (): boolean => {
      const changed = step.run(model);
      edits.applyTo(model);
      isComplete = step === builtin.at(-1);
      if (!isComplete) return changed;
      const [problem] = reconcile(model, previous, edits.all);
      if (!problem) verifiedRevision = revisionOf(model);
      else if (edits.all.length === 0 && problem.path.includes("-StructDefinition"))
        warn(`recovered type ${problem.path} lost fields: ${problem.message}`);
      return changed;
    };
    return withRun(step, run, step.expose?.bind(step));
  });
  const schedule = interleave(edited, steps, edits);
  // Until the last built-in step, the user's edits may refer to types that are still to be recovered.
  const verify = (): string[] => (isComplete || !previous ? model.verify().map(formatProblem) : []);
  const reports = new StepManager(schedule).run(model, {
    progress({ name, index, total }) {
      requireHeap("this analysis");
      progress?.({ task: name, done: index, total });
    },
    dump(_, report) {
      const { expose } = schedule[report.index];
      if (dump && expose) expose((subject) => dump(subject, report));
      else dump?.(model, report);
    },
    verify: verifyEach ? verify : undefined,
  });

  const [homeless, ...others] = edits.applyTo(model);
  if (homeless) {
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    warn(
      `this analysis has no place for your edit at ${homeless.at}${more}; edits.json keeps what you wrote`,
    );
  }
  const problems =
    revisionOf(model) === verifiedRevision ? [] : dropUnsoundFacts(model, model.verify(), edits.all, warn);
  if (problems.length > 0) throw new ModelError(problems);
  return reports;
}
