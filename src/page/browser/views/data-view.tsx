/** A variable, a string or a bare address: its C and, in the workbench, the bytes around it. */
import { useMemo } from "preact/hooks";
import type { Sheet } from "../state/cursor.ts";
import type { Memory } from "../state/router.ts";
import { useWorkspace } from "../state/workspace.ts";
import { CodeView } from "./code-view.tsx";
import { HexView } from "./hex-view.tsx";
import { PageHeader } from "./page-header.tsx";

export function DataView({ sheet, memory }: { sheet: Sheet; memory: Memory }) {
  const { source } = useWorkspace();
  const { page, lines } = sheet;
  const margins = useMemo(() => lines.map(() => ({})), [sheet]);
  return (
    <>
      <PageHeader page={page} />
      <div class="panes data">
        <CodeView sheet={sheet} memory={memory} margins={margins} />
        {source.isLive && page.address !== undefined && (
          <HexView
            key={page.address}
            address={page.address}
            size={page.size}
            pointed={memory.cursor.value?.address}
          />
        )}
      </div>
    </>
  );
}
