// One analysis. It always starts from an empty model, and the user's edits are laid over that after every step:
// later steps build on them, and none can overwrite them.
import type { Binary } from "../../../generated/typescript/model.ts";
import { attachEngine } from "../../../mixins/project/engine.ts";
import { readsFormat } from "../../debug/steps.ts";
import { findPointees } from "../../decompile/evidence/pointees.ts";
import { LAYOUT_STAGES } from "../../layout/steps.ts";
import { NAMING_STAGE } from "../../naming/steps.ts";
import { type Step, StepManager, type StepReport } from "../../steps/index.ts";
import { requireStep } from "../../steps/step-manager.ts";
import { InputError } from "../../support/errors.ts";
import { requireHeap } from "../../support/heap.ts";
import { didYouMean } from "../../support/suggest.ts";
import { ModelError, type Root, revisionOf } from "../../tree/index.ts";
import { Follower } from "../follow/follower.ts";
import type { UserEdits } from "../history/user-edits.ts";
import { type ModelKeeper, modelEngine } from "../model-engine.ts";
import { asUsersCode } from "../plugins/plugin.ts";
import type { Session } from "../session.ts";
import type { BinarySource } from "../store/source.ts";
import type { AnalyzeOptions, UserStep } from "./options.ts";
import { reconcile } from "./reconcile.ts";
import { type BuiltinStep, builtinSteps, layoutStepsOf } from "./schedule.ts";
import { dropUnsoundFacts } from "./unsound-facts.ts";

export interface Analysis {
  readonly session: Session;
  readonly source: BinarySource;
  /** Gains what the user's steps change. */
  readonly edits: UserEdits;
  /** The model that the edits were made in, if there is one. */
  readonly previous: Binary | undefined;
  readonly options: AnalyzeOptions;
}

function withRun(
  step: Step<never>,
  run: (model: Binary) => boolean,
  expose?: BuiltinStep["expose"],
): BuiltinStep {
  return { name: step.name, dependencies: step.dependencies, invalidates: step.invalidates, run, expose };
}

/** A step that names `import-elf`, or the like, runs on a file of any format. `first` is this file's. */
function forAnyFormat(step: UserStep, first: string): UserStep {
  const renamed = (name: string) => (readsFormat(name) ? first : name);
  const { name, after, dependencies, invalidates } = step;
  return {
    name,
    after: after && renamed(after),
    dependencies: dependencies?.map(renamed),
    invalidates,
    run: (model) => step.run(model),
  };
}

const runUserStep = (step: UserStep, subject: Root): boolean =>
  asUsersCode(`step "${step.name}"`, () => step.run(subject as never));

function refuseInStep(what: string): never {
  throw new InputError(`a step cannot ${what}; the analysis stores the model when all steps have run`);
}

/** A model under analysis may lack types that the user's edits refer to, so it is verified only at the end. */
const IN_STEP: ModelKeeper = {
  verify() {},
  commit: () => refuseInStep("commit"),
  revert: () => refuseInStep("revert"),
};

class Run {
  /** Whether the last layout step has run. Before that, edits may refer to types that are still to be recovered. */
  #hasTypes = false;
  #laidRevision: number | undefined;
  #verifiedRevision: number | undefined;
  readonly #follower: Follower | undefined;
  /** The model from before the layout steps, and the user's steps that have changed the graph since. */
  #reshaped: { readonly before: Binary; readonly steps: string[] } | undefined;
  readonly #warn: (text: string) => void;

  constructor(
    private readonly model: Binary,
    private readonly analysis: Analysis,
  ) {
    const { session, edits, previous, options } = analysis;
    for (const { name } of options.steps ?? []) edits.forgetStep(name);
    attachEngine(model, modelEngine(session, model, IN_STEP));
    this.#follower = previous && this.#followerOf(previous);
    this.#warn = options.warn ?? session.warn;
  }

  run(): StepReport[] {
    const { model } = this;
    const { edits, previous, options } = this.analysis;
    const { progress, dump, verifyEach } = options;
    const schedule = this.#schedule();
    const verify = () => (this.#hasTypes || !previous ? model.verify() : []);
    const reports = new StepManager(schedule).run(model, {
      progress({ name, index, total }) {
        requireHeap("this analysis");
        progress?.({ task: name, done: index, total });
      },
      dump(_, report) {
        const { expose } = schedule[report.index];
        if (dump && expose) expose(model, (subject) => dump(subject, report));
        else dump?.(model, report);
      },
      verify: verifyEach ? verify : undefined,
    });

    const [homeless, ...others] = edits.all.filter(({ isWaiting }) => isWaiting);
    if (homeless) {
      const more = others.length > 0 ? ` and ${others.length} more` : "";
      this.#warn(
        `this analysis has no place for your edit at ${homeless.path}${more}; the model's History keeps what you wrote`,
      );
    }
    const problems =
      revisionOf(model) === this.#verifiedRevision
        ? []
        : dropUnsoundFacts(model, model.verify(), edits, this.#warn);
    if (problems.length > 0) throw new ModelError(problems);
    return reports;
  }

  /** The built-in steps with the user's among them. */
  #schedule(): BuiltinStep[] {
    const { session, source, options } = this.analysis;
    const builtin = builtinSteps(session, source, this.#warn, options).map((step) => {
      const run = (model: Binary): boolean => {
        const wasVerified = revisionOf(model) === this.#verifiedRevision;
        const changed = step.run(model);
        // Inferred names break no rule, and a second check of a large model takes long.
        if (wasVerified && step.name === NAMING_STAGE.name) this.#verifiedRevision = revisionOf(model);
        if (step.name === LAYOUT_STAGES.at(-1)?.name) this.#finishTypes();
        else if (step.name === NAMING_STAGE.name) this.analysis.edits.layOver(model);
        else this.#lay();
        return changed;
      };
      return withRun(step, run, step.expose?.bind(step));
    });
    const names = builtin.map(({ name }) => name);
    const given = (options.steps ?? []) as readonly UserStep[];
    for (const step of given) requireStep(step);
    const steps = given.map((step) => forAnyFormat(step, names[0]));
    for (const { name, after } of steps)
      if (after !== undefined && !names.includes(after))
        throw new InputError(
          `step "${name}" is to run after "${after}", which is no step${didYouMean(after, names)}`,
        );
    const following = (step: BuiltinStep | undefined): BuiltinStep[] =>
      steps.filter(({ after }) => after === step?.name).map((each) => this.#adopt(each, step?.expose));
    return [
      ...builtin.flatMap((step, index) =>
        names.lastIndexOf(step.name) === index ? [step, ...following(step)] : step,
      ),
      ...following(undefined),
    ];
  }

  /** A user's step works on what the step before it worked on. What it changes in the binary's model is an edit. */
  #adopt(step: UserStep, expose: BuiltinStep["expose"]): BuiltinStep {
    const onGraph = (model: Binary, lend: NonNullable<typeof expose>): boolean =>
      lend(model, (graph) => {
        const revision = revisionOf(graph);
        const changed = runUserStep(step, graph);
        if (revisionOf(graph) === revision) return changed;
        this.#reshaped ??= { before: model.clone(), steps: [] };
        this.#reshaped.steps.push(step.name);
        return changed;
      });
    if (expose) return withRun(step, (model) => onGraph(model, expose), expose);
    return withRun(step, (model) => {
      const before = model.clone();
      const changed = runUserStep(step, model);
      this.analysis.edits.record(before, model, [step.name]);
      this.#lay();
      return changed;
    });
  }

  #lay(): void {
    const { model } = this;
    const { edits } = this.analysis;
    if (edits.size === 0 || revisionOf(model) === this.#laidRevision) return;
    if (this.#hasTypes) edits.setWaiting(edits.layOver(model));
    else if (this.#follower) this.#follower.layEarly(model, edits);
    else edits.layOver(model);
    this.#laidRevision = revisionOf(model);
  }

  #finishTypes(): void {
    const { model } = this;
    const { session, edits, previous } = this.analysis;
    if (this.#reshaped === undefined) this.#settle(model, previous, this.#follower);
    else {
      // A step on the graph lasts as the edits by which the types differ from those recovered without it.
      const { before: plain, steps } = this.#reshaped;
      for (const step of layoutStepsOf(session, () => {})) step.run(plain);
      this.#settle(plain, previous, previous && this.#followerOf(previous));
      this.#settle(model, plain, this.#followerOf(plain));
      edits.record(plain, model, steps);
    }
    this.#hasTypes = true;
  }

  /** Gives a model whose types were just written the edits of `earlier`, and mends what then does not fit. */
  #settle(model: Binary, earlier: Binary | undefined, follower: Follower | undefined): void {
    const { edits } = this.analysis;
    edits.setWaiting(follower ? follower.follow(model, edits) : edits.layOver(model));
    const [problem] = reconcile(model, earlier ? [earlier] : [], edits);
    if (model !== this.model) return;
    if (!problem) this.#verifiedRevision = revisionOf(model);
    else if (edits.size === 0 && problem.path.includes("-StructDefinition"))
      this.#warn(`recovered type ${problem.path} lost fields: ${problem.message}`);
  }

  #followerOf(earlier: Binary): Follower {
    const { session, edits } = this.analysis;
    return new Follower(earlier, edits, (entry) => findPointees(session.program(earlier), entry));
  }
}

/** Fills `model`, which must be empty. It throws unless the result verifies. */
export function runAnalysis(model: Binary, analysis: Analysis): StepReport[] {
  return new Run(model, analysis).run();
}
