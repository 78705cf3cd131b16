// An analysis of a project that may have been analysed, and edited, before.
import { dirname, join } from "node:path";
import { Binary } from "../../../generated/typescript/project-model.ts";
import type { StepReport } from "../../steps/index.ts";
import { InputError } from "../../support/errors.ts";
import type { Session } from "../session.ts";
import type { BinarySource } from "../store/source.ts";
import type { History, Store, Stored } from "../store/store.ts";
import type { AnalyzeOptions } from "./options.ts";
import { runAnalysis } from "./run-analysis.ts";
import { builtinSteps } from "./schedule.ts";
import { UserEdits } from "./user-edits.ts";

export interface AnalysisResult {
  readonly model: Binary;
  readonly reports: StepReport[];
  readonly stored: NonNullable<Stored["analysis"]>;
}

export interface Earlier {
  /** It may be read anew at each call, so that it takes no memory during the analysis. */
  readonly model: () => Binary;
  readonly history: History | undefined;
}

/** Whether the stored model holds nothing of the user's, so that a new analysis need not read it. */
export function isUntouched(model: string | undefined, history: History | undefined): boolean {
  return history !== undefined && model === history.analysed && history.edits === new UserEdits().format();
}

export function analyze(
  session: Session,
  store: Store,
  source: BinarySource,
  earlier: Earlier | undefined,
  options: AnalyzeOptions,
): AnalysisResult {
  const run = (edits: UserEdits, chosen: AnalyzeOptions): { model: Binary; reports: StepReport[] } => {
    const model = new Binary();
    const { warn } = session;
    const builtin = builtinSteps(session, source);
    const analysis = {
      builtin,
      edits,
      previous: earlier?.model,
      options: { ...session.options, ...chosen },
      warn,
    };
    return { model, reports: runAnalysis(model, analysis) };
  };

  const beside = (name: string): string => join(dirname(store.modelPath), name);
  const history = earlier?.history;
  const edits = history ? UserEdits.parse(history.edits, beside("edits.json")) : new UserEdits();
  const recordEdits = (model: Binary): void => {
    if (history) edits.record(Binary.fromYaml(history.analysed, beside("analysed.yml")), model);
    const binary = session.binary();
    if (!binary.isDescribedBy(model) && (!history || edits.all.length > 0))
      throw new InputError(
        `${store.modelPath} holds your work on a binary other than ${binary.path}; analyse into another folder, or delete that one`,
      );
    // With no record of the last analysis, the edits are whatever a new one would not say.
    if (!history) edits.record(run(new UserEdits(), {}).model, model);
  };
  if (earlier) recordEdits(earlier.model());
  const { model, reports } = run(edits, options);
  return { model, reports, stored: { history: { analysed: model.toYaml(), edits: edits.format() }, source } };
}
