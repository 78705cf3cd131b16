import { InputError } from "../support/errors.ts";
import { didYouMean } from "../support/suggest.ts";
import { formatProblem, type Problem } from "../tree/problems.ts";
import type { Step } from "./step.ts";

/** A step that does not fit the schedule. The manager is as it was before the attempt. */
export class ScheduleError extends InputError {
  override name = "ScheduleError";
}

/** A step after which the model no longer verifies. */
export class VerificationError extends InputError {
  override name = "VerificationError";

  constructor(
    readonly step: string,
    readonly problems: readonly string[],
  ) {
    super(`step "${step}" left the model invalid:\n${problems.map((problem) => `  ${problem}`).join("\n")}`);
  }
}

export interface StepProgress {
  readonly name: string;
  /** The step's place in the schedule, from 0. */
  readonly index: number;
  readonly total: number;
}

export interface StepReport extends StepProgress {
  readonly changed: boolean;
  readonly milliseconds: number;
}

export interface RunOptions<Model> {
  /** Called before each step. */
  readonly progress?: (next: StepProgress) => void;
  /** Called after each step and before `verify`, so that a broken model can be looked at. */
  readonly dump?: (model: Model, report: StepReport) => void;
  /** Lists a model's problems. Any problem after a step ends the run, and names that step. */
  readonly verify?: (model: Model) => readonly (Problem | string)[];
}

const SYNCHRONOUS = "nothing waits for a step, so do what must be awaited beforehand";

const spell = (problem: Problem | string): string =>
  typeof problem === "string" ? problem : formatProblem(problem);

function refuse({ name }: Step<never>, reason: string | undefined): void {
  if (reason) throw new ScheduleError(`cannot add step "${name}": ${reason}`);
}

/** Whether a function is `async` or a generator, and so would return before it has done its work. */
export const returnsEarly = (run: object): boolean => Symbol.toStringTag in run;

function flawOf({ name, run, dependencies = [], invalidates = [] }: Step<never>): string | undefined {
  if (typeof name !== "string" || name === "") return "it has no name";
  if (typeof run !== "function") return "it has no method run";
  if (returnsEarly(run)) return `its run is async or a generator: ${SYNCHRONOUS}`;
  if (!Array.isArray(dependencies) || !Array.isArray(invalidates))
    return "its dependencies and invalidations must be lists of step names";
  if (dependencies.includes(name)) return "it depends on itself";
  return invalidates.includes(name) ? "it invalidates itself" : undefined;
}

/** Throws a `ScheduleError` for a step that no schedule can take. */
export function requireStep(step: Step<never>): void {
  refuse(step, flawOf(step));
}

/** Returns whether the step changed the model. */
function runStep<Model>(step: Step<Model>, model: Model): boolean {
  const result: unknown = step.run(model);
  if (result instanceof Promise)
    throw new InputError(`step "${step.name}" returned a promise: ${SYNCHRONOUS}`);
  return Boolean(result);
}

/**
 * An ordered schedule of steps. Every check happens as a step is added, so a schedule is checked once
 * and can run on any number of models. Nothing is ever reordered or rerun automatically.
 */
export class StepManager<Model> {
  readonly #schedule: Step<Model>[] = [];
  readonly #valid = new Set<string>();
  /** Each invalidated kind, with the step that invalidated it. */
  readonly #invalidatedBy = new Map<string, string>();

  constructor(steps: Iterable<Step<Model>> = []) {
    for (const step of steps) this.addStep(step);
  }

  get steps(): readonly Step<Model>[] {
    return this.#schedule;
  }

  /** Appends a step, or throws a `ScheduleError` that says why it cannot run here. */
  addStep(step: Step<Model>): this {
    requireStep(step);
    refuse(step, this.#unmetDependency(step));
    for (const kind of step.invalidates ?? [])
      if (this.#valid.delete(kind)) this.#invalidatedBy.set(kind, step.name);
    this.#valid.add(step.name);
    this.#invalidatedBy.delete(step.name);
    this.#schedule.push(step);
    return this;
  }

  reset(): void {
    this.#schedule.length = 0;
    this.#valid.clear();
    this.#invalidatedBy.clear();
  }

  /** Runs every step once, in order. What a step throws ends the run and passes through unchanged. */
  run(model: Model, { progress, dump, verify }: RunOptions<Model> = {}): StepReport[] {
    const total = this.#schedule.length;
    return this.#schedule.map((step, index) => {
      const { name } = step;
      progress?.({ name, index, total });
      const started = performance.now();
      const changed = runStep(step, model);
      const report = { name, index, total, changed, milliseconds: performance.now() - started };
      dump?.(model, report);
      const problems = verify?.(model);
      if (problems?.length) throw new VerificationError(name, problems.map(spell));
      return report;
    });
  }

  #unmetDependency({ dependencies = [], reasons }: Step<Model>): string | undefined {
    for (const kind of dependencies) {
      if (this.#valid.has(kind)) continue;
      const culprit = this.#invalidatedBy.get(kind);
      const dependency = `it depends on "${kind}"${reasons?.[kind] ? ` (${reasons[kind]})` : ""}`;
      return culprit === undefined
        ? `${dependency}, which has not been added${didYouMean(kind, this.#valid)}`
        : `${dependency}, which "${culprit}" invalidated; add "${kind}" again first`;
    }
    return undefined;
  }
}
