// An analysis of a project that may have been analysed, and edited, before.
import { dirname } from "node:path";
import type { Carried } from "../../../generated/typescript/carry.ts";
import { Binary } from "../../../generated/typescript/project-model.ts";
import type { StepReport } from "../../steps/index.ts";
import { InputError } from "../../support/errors.ts";
import { isSameFile } from "../../support/files.ts";
import { findAt } from "../../tree/index.ts";
import { carryOver, type Start } from "../carry/carry-over.ts";
import type { Opened } from "../compare/builds.ts";
import type { Analysed, Draft, Repository } from "../history/repository.ts";
import { type Edit, isLabel, UserEdits } from "../history/user-edits.ts";
import { bodyOf, Version } from "../history/version.ts";
import { markAsGiven } from "../libraries/given.ts";
import { carryCommand, type Session } from "../session.ts";
import type { BinarySource } from "../store/source.ts";
import type { AnalyzeOptions } from "./options.ts";
import { runAnalysis } from "./run-analysis.ts";

export interface AnalysisRequest {
  readonly session: Session;
  readonly repository: Repository;
  /** What messages call the model. */
  readonly file: string;
  readonly source: BinarySource;
  readonly draft: Draft | undefined;
  readonly options: AnalyzeOptions;
  /** The project that `options.from` names. */
  readonly old: Opened | undefined;
}

/** The name that such an edit replaced may have been typed, and must not pass for the analysis's. */
const replacesLabel = ({ path, was, steps, isWaiting }: Edit): boolean =>
  isLabel(path) && was !== "" && steps.length === 0 && !isWaiting;

/** All the edits in `previous`, the draft's model. Those that another tool made are found by comparison. */
function findEdits(request: AnalysisRequest, draft: Draft, previous: Binary): UserEdits {
  const { session, repository, source, file } = request;
  const { version } = draft;
  const analysed = version.coverage === "all" ? undefined : repository.analysisBehind(draft);
  const edits = (analysed ?? version).edits();
  if (analysed) edits.record(...analysed.excerpts(version.body));
  edits.readValues(previous);
  const isComplete = version.coverage === "all" || analysed !== undefined;

  const binary = session.binary();
  if (!binary.isDescribedBy(previous) && (!isComplete || edits.size > 0))
    throw new InputError(
      `${file} holds your work on a binary other than ${binary.path}; ${carryCommand(binary.path, dirname(file))} carries that work over`,
    );
  if (isComplete) return edits;
  // With no copy of the last analysis, the other edits are whatever a new one would not say.
  const model = new Binary();
  const options = { ...session.options, warn: () => {} };
  const found = new UserEdits(edits.all.filter((edit) => !replacesLabel(edit)));
  runAnalysis(model, { session, source, edits: new UserEdits(found.all), previous, options });
  // An earlier Osteon inferred fewer names, and their lack is no edit.
  const isLacking = (path: string): boolean =>
    /\/(InferredName|NameReason)$/.test(path) ||
    (path.endsWith("/Constants") && !findAt(previous, path)) ||
    (path.endsWith("/Name") &&
      !findAt(previous, path) &&
      !findAt(previous, path.replace(/Name$/, "InferredName")));
  found.record(
    model,
    previous,
    [],
    (path) => !isLacking(path) && (version.coverage !== "structure" || isLabel(path)),
  );
  return found.readValues(previous);
}

export interface Outcome extends Analysed {
  readonly reports: StepReport[];
  readonly carried: Carried | undefined;
}

export function analyze(request: AnalysisRequest): Outcome {
  const { session, source, draft, file, options, old } = request;
  const itself = source.libraries.find((path) => [file, dirname(file)].some((own) => isSameFile(path, own)));
  if (itself) throw new InputError(`${itself} cannot be a library of its own`);
  markAsGiven(options.libraries ?? []);
  const earlier = draft?.version;
  const previous = earlier?.isUntouched === false ? earlier.parse() : undefined;
  const found = draft && previous ? findEdits(request, draft, previous) : new UserEdits();
  const input =
    earlier === undefined || earlier.coverage === "all"
      ? earlier
      : Version.of(file, earlier.body, found, "all", earlier.history.analysis);

  const settings = { ...session.options, ...options };
  const steps = [...session.plugins.steps, ...(settings.steps ?? [])];
  const own: Start = { edits: found, previous: found.size > 0 ? previous : undefined };
  const start = old ? carryOver(old, { session, source }, own, settings) : own;
  const { edits, carried } = start;
  const model = new Binary();
  const reports = runAnalysis(model, {
    session,
    source,
    edits,
    previous: start.previous,
    options: { ...settings, steps },
  });
  const version = Version.of(file, bodyOf(model), edits, "all");
  return {
    model,
    version,
    source,
    input,
    hasSteps: steps.length > 0 || old !== undefined,
    reports: [...(start.reports ?? []), ...reports],
    carried,
  };
}
