/** What Python may ask of a project. A project goes by the handle of its model. */
import type { Binary } from "../../../generated/typescript/project-model.ts";
import type { ArtifactOptions } from "../../../mixins/project/artifact.ts";
import { engineOf } from "../../../mixins/project/engine.ts";
import type { Step } from "../../steps/index.ts";
import { present } from "../../support/errors.ts";
import { Root } from "../../tree/index.ts";
import type { AnalysisStep, AnalyzeOptions } from "../analysis/options.ts";
import { type EntityLike, findEntities } from "../entities.ts";
import { Project } from "../project.ts";
import { editMethods } from "./edit-methods.ts";
import { type Handle, type Handles, structNamesOf } from "./handles.ts";
import { borrow, type Lent } from "./lent-plugins.ts";
import type { CallPython } from "./messages.ts";
import { reportFields } from "./schedule-methods.ts";

interface Settings {
  readonly options: AnalyzeOptions;
  readonly steps?: readonly Lent[];
  readonly plugins?: readonly Lent[];
}

interface ArtifactRequest extends Handle {
  readonly name: string;
  readonly entities: readonly string[];
  readonly options: ArtifactOptions;
}

interface Comparing extends Handle {
  readonly newer: number;
}

export function projectMethods(handles: Handles, callPython: CallPython) {
  const open = new WeakMap<Root, { project: Project; steps: Step<Binary>[] }>();
  const stateOf = (handle: number) => present(open.get(handles.model(handle)), "an open project");
  const projectOf = ({ handle }: Handle): Project => stateOf(handle).project;

  const optionsOf = ({ options, steps = [], plugins = [] }: Settings): AnalyzeOptions => ({
    ...options,
    steps: steps.map((step) => borrow(step, handles, callPython) as AnalysisStep),
    plugins: plugins.map((plugin) => borrow(plugin, handles, callPython)),
    warn: (text) => callPython("warn", { text }),
  });

  function handOver(project: Project) {
    open.set(project.model, { project, steps: [] });
    const opened = handles.open(project.model, () => project.close());
    return { opened, directory: project.directory, reports: project.reports.map(reportFields) };
  }

  return {
    ...editMethods(projectOf),
    openProject: (request: Settings & { path: string }) =>
      handOver(Project.openSync(request.path, optionsOf(request))),
    analyzePath: (request: Settings & { path: string }) =>
      handOver(Project.analyzeSync(request.path, optionsOf(request))),
    analyze: (request: Handle & Settings) => projectOf(request).analyze(optionsOf(request)).map(reportFields),
    carried: (request: Handle) => projectOf(request).carried?.toData() ?? null,
    close: (request: Handle) => projectOf(request).close(),
    artifact(request: ArtifactRequest) {
      const artifact = engineOf(handles.model(request.handle)).artifactOf(
        request.name,
        request.entities,
        request.options,
      );
      const { name, format, text, data } = artifact;
      const model: unknown = artifact.model;
      const bytes = format === "elf" ? Buffer.from(artifact.bytes).toString("base64") : undefined;
      return {
        name,
        format,
        text,
        bytes,
        data,
        structs: model instanceof Root ? structNamesOf(model) : undefined,
      };
    },
    match: (request: Comparing) =>
      projectOf(request)
        .match(projectOf({ handle: request.newer }))
        .toData(),
    diffBuilds(request: Comparing & { functions: [side: "old" | "new" | "either", spelling: string][] }) {
      const [old, newer] = [projectOf(request), projectOf({ handle: request.newer })];
      const functions = request.functions.flatMap<EntityLike>(([side, text]) =>
        side === "either" ? text : findEntities((side === "old" ? old : newer).model, text, ["Function"]),
      );
      return old.diff(newer, functions).toData();
    },
    builtinSteps({ handle }: Handle) {
      const { project, steps } = stateOf(handle);
      return project.builtinSteps().map((step) => {
        const { name, dependencies, invalidates } = step;
        return { name, dependencies, invalidates, id: steps.push(step) - 1 };
      });
    },
    runBuiltinStep: ({ handle, project, step }: Handle & { project: number; step: number }) =>
      Boolean(stateOf(project).steps[step].run(handles.model(handle) as Binary)),
  };
}
