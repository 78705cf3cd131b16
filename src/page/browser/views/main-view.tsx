/** Chooses the view for the place that is shown. */
import { isTypeKind, parsePlace } from "../../content/place.ts";
import { Notice } from "../parts/messages.tsx";
import type { View } from "../state/router.ts";
import { ClassesView } from "./classes-view.tsx";
import { DataView } from "./data-view.tsx";
import { DiffView } from "./diff-view.tsx";
import { FunctionView } from "./function-view.tsx";
import { HistoryView } from "./history-view.tsx";
import { Overview } from "./overview.tsx";
import { TypeView } from "./type-view.tsx";

function Content({ view }: { view: View }) {
  const { place, sheet, notice, memory } = view;
  const { kind } = parsePlace(place);
  if (sheet === undefined) {
    if (kind === "classes") return <ClassesView place={place} />;
    if (kind === "diff" && notice === undefined) return <DiffView place={place} />;
    return kind === "history" && notice === undefined ? <HistoryView /> : <Overview notice={notice} />;
  }
  if (isTypeKind(kind)) return <TypeView sheet={sheet} view={view} />;
  const Shown = kind === "function" || kind === "import" ? FunctionView : DataView;
  return <Shown sheet={sheet} memory={memory} />;
}

export function MainView({ view }: { view: View | undefined }) {
  return (
    <main tabIndex={-1}>
      {view && (
        <article>
          {view.sheet && <Notice text={view.notice} />}
          <Content view={view} />
        </article>
      )}
    </main>
  );
}
