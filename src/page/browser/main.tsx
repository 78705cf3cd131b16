// The page's own script. The build bundles it, and src/page/html.ts puts it in each report and in the workbench.
import { options, render } from "preact";
import { App } from "./app.tsx";
import { reportSource, serverSource } from "./state/source.ts";
import { Workspace, WorkspaceContext } from "./state/workspace.ts";

// What a key opens must be there for the next key.
options.debounceRendering = (draw) => queueMicrotask(draw);

async function start(): Promise<void> {
  const contents = document.getElementById("contents")?.textContent;
  const workspace = new Workspace(contents ? await reportSource(contents) : serverSource);
  document.body.replaceChildren();
  render(
    <WorkspaceContext value={workspace}>
      <App />
    </WorkspaceContext>,
    document.body,
  );
}

void start();
