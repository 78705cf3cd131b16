/** What the workbench shows until there is a project. */
import type { Status } from "../../content/questions.ts";
import { Notice } from "../parts/messages.tsx";
import { useWorkspace } from "../state/workspace.ts";
import { AnalysisProgress } from "./top-bar.tsx";

export function Welcome({ status }: { status: Status }) {
  const { name, analysis, problem, revision } = status;
  const isOpening = status.isOpening || revision !== undefined;
  const workspace = useWorkspace();
  const isStopped = analysis === undefined && !isOpening;
  return (
    <main class={isOpening ? "welcome pending" : "welcome"}>
      <h1>{name}</h1>
      <p class="faint">
        {analysis
          ? "Finding its functions and types…"
          : isOpening
            ? "Opening the project…"
            : "There is no project to show."}
      </p>
      {analysis && <AnalysisProgress analysis={analysis} />}
      <Notice text={problem} />
      {isStopped && (
        <button type="button" class="button" onClick={() => workspace.attempt("analyse", {})}>
          Analyse
        </button>
      )}
    </main>
  );
}
