/** A function or an import: its C and, in the workbench, its instructions or its graph beside that. */
import { useMemo } from "preact/hooks";
import { anchorOf, lineAddress } from "../../content/page.ts";
import { parsePlace } from "../../content/place.ts";
import type { Link } from "../../content/questions.ts";
import { useAnswer } from "../state/answers.ts";
import type { Sheet } from "../state/cursor.ts";
import type { Memory } from "../state/router.ts";
import { type SidePane, useWorkspace } from "../state/workspace.ts";
import { CodeView } from "./code-view.tsx";
import { Disassembly } from "./disassembly.tsx";
import { Graph } from "./graph.tsx";
import { Chips, PageHeader } from "./page-header.tsx";

const PANES: Record<SidePane, string> = { none: "C only", disassembly: "Disassembly", graph: "Graph" };

function PaneSwitch() {
  const { sidePane } = useWorkspace();
  const choose = (pane: SidePane) => () => {
    sidePane.value = pane;
  };
  return (
    <div class="segments">
      {(Object.keys(PANES) as SidePane[]).map((pane) => (
        <button type="button" aria-pressed={sidePane.value === pane} onClick={choose(pane)}>
          {PANES[pane]}
        </button>
      ))}
    </div>
  );
}

/** In the order of their first calls. */
function calleesOf({ lines }: Sheet): Link[] {
  const places = lines.flatMap(({ marks }) =>
    marks.flatMap(({ role, link }) => (role === "call" && link) || []),
  );
  return Array.from(new Set(places), (place) => ({ place, name: parsePlace(place).identifier }));
}

export function FunctionView({ sheet, memory }: { sheet: Sheet; memory: Memory }) {
  const { source, sidePane } = useWorkspace();
  const { page, lines } = sheet;
  const related = useAnswer("related", anchorOf(page)).value;
  const margins = useMemo(() => lines.map(({ number }) => ({ label: lineAddress(page, number) })), [sheet]);
  const callees = useMemo(() => calleesOf(sheet), [sheet]);
  const hasCode = page.offsets !== undefined;
  const pane = source.isLive && hasCode ? sidePane.value : "none";
  return (
    <>
      <PageHeader page={page} tools={source.isLive && hasCode && <PaneSwitch />}>
        <div class="users" key={`users ${page.path}`}>
          <Chips label="Callers" links={related?.callers} />
          {related && related.referrers.length > 0 && <Chips label="Referrers" links={related.referrers} />}
        </div>
        {hasCode && <Chips key={`callees ${page.path}`} label="Callees" links={callees} />}
      </PageHeader>
      <div class="panes">
        <CodeView sheet={sheet} memory={memory} margins={margins} />
        {pane === "disassembly" && <Disassembly key={page.path} page={page} />}
        {pane === "graph" && <Graph key={page.path} sheet={sheet} />}
      </div>
    </>
  );
}
