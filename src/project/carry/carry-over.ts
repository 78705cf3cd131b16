// Carrying, as a part of an analysis: to be matched, the new build must first be analysed by itself.
import type { Carried } from "../../../generated/typescript/carry.ts";
import { Binary } from "../../../generated/typescript/project-model.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import type { StepReport } from "../../steps/index.ts";
import type { OpenOptions } from "../analysis/options.ts";
import { runAnalysis } from "../analysis/run-analysis.ts";
import { correspond, type Opened } from "../compare/builds.ts";
import { UserEdits } from "../history/user-edits.ts";
import { carry } from "./carry.ts";
import { hasDebugTypes } from "./knowledge.ts";

/** What an analysis starts from: the edits, and the model that they were made in. */
export interface Start {
  readonly edits: UserEdits;
  readonly previous: Binary | undefined;
  readonly reports?: readonly StepReport[];
  readonly carried?: Carried;
}

/** Carried edits count as a step's. So they never replace a person's, and carrying again replaces them. */
const stepFor = ({ model }: Opened): string => `from-${model.binaries.at(0)?.hash.slice(0, 8)}`;

const quietly = ({ progress }: OpenOptions): OpenOptions => ({ progress, warn: () => {} });

/** Adds what an old project knows to the start of an analysis. */
export function carryOver(
  old: Opened,
  { session, source }: Omit<Opened, "model">,
  { edits, previous }: Start,
  options: OpenOptions,
): Start {
  edits.forgetStep(stepFor(old));
  const model = new Binary();
  const reports = runAnalysis(model, { session, source, edits, previous, options: quietly(options) });
  const started = performance.now();
  const heir = model.clone();
  const result = carry(correspond(old, { session, source, model }), heir, edits, stepFor(old));
  const report = { ...reports[0], name: "carry", changed: true, milliseconds: performance.now() - started };
  return { ...result, previous: heir, reports: [...reports, report] };
}

/** The new project as it would be after carrying, in memory alone. Its C then has the old one's types and names. */
export function withKnowledgeOf(old: Opened, fresh: Opened, pairs: Correspondence): Opened {
  const { session, source } = fresh;
  const own = UserEdits.fromStored(fresh.model.history.edits).readValues(fresh.model);
  const hasNews =
    old.model.history.edits.length > 0 ||
    old.source.libraries.some((path) => !source.libraries.includes(path)) ||
    (hasDebugTypes(old.model) && !hasDebugTypes(fresh.model));
  if (!hasNews || own.all.some(({ steps }) => steps.includes(stepFor(old)))) return fresh;
  const [previous, model] = [fresh.model.clone(), new Binary()];
  const { edits } = carry(pairs, previous, own, stepFor(old));
  runAnalysis(model, { session, source, edits, previous, options: quietly(session.options) });
  return { session, source, model };
}
