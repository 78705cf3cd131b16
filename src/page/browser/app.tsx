/** Joins the parts of the page, and hands keys and clicks on links to whatever they mean. */
import { useLayoutEffect } from "preact/hooks";
import { commandsOf } from "./commands.tsx";
import { Inspector } from "./panels/inspector.tsx";
import { Sidebar } from "./panels/sidebar.tsx";
import { TopBar } from "./panels/top-bar.tsx";
import { UsesPanel } from "./panels/uses-panel.tsx";
import { Welcome } from "./panels/welcome.tsx";
import { keyOf } from "./parts/keys.tsx";
import { isPlainClick } from "./parts/link-list.tsx";
import { Notice, sentence } from "./parts/messages.tsx";
import { useWorkspace, type Workspace } from "./state/workspace.ts";
import { MainView } from "./views/main-view.tsx";

const OFFLINE =
  "The server does not answer. All edits that it confirmed are stored. Run `osteon open` again to go on.";
/** The only keys that mean something in the search box. */
const WHILE_TYPING = ["Escape", "Mod+K"];

function handleKey(workspace: Workspace, event: KeyboardEvent): void {
  const [key, target] = [keyOf(event), event.target as Element];
  if (event.defaultPrevented || target.closest("dialog") || workspace.dialog.peek()) return;
  if (target.matches("input") && !WHILE_TYPING.includes(key)) return;
  const isNative = target.matches("button")
    ? key === "Enter" || key === " "
    : key === "Enter" && target.matches("a:not(.line > *)");
  const command = isNative ? undefined : commandsOf(workspace).find(({ keys }) => keys.includes(key));
  if (command === undefined) return;
  event.preventDefault();
  command.run(workspace);
}

/** Inside a notebook's frame, a link's own address would be the notebook's. */
function handleClick({ router, dialog }: Workspace, event: MouseEvent): void {
  const target = event.target as Element;
  // A button that was clicked would otherwise take the Space and the Enter that are meant for the page.
  if (event.detail > 0 && !target.closest("dialog")) target.closest("button")?.blur();
  const href = target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.defaultPrevented || !isPlainClick(event)) return;
  event.preventDefault();
  dialog.value = undefined;
  router.go(href.slice(1));
}

function Messages() {
  const { toast, isOffline, status } = useWorkspace();
  const problem = status.value?.revision === undefined ? undefined : status.value.problem;
  return (
    <>
      <div class="banner">
        <Notice text={isOffline.value ? OFFLINE : problem} />
      </div>
      <div class="toast" role="status" hidden={toast.value === undefined}>
        {toast.value && sentence(toast.value)}
      </div>
    </>
  );
}

export function App() {
  const workspace = useWorkspace();
  const { router, source, dialog } = workspace;
  const [status, view, uses] = [workspace.status.value, router.view.value, router.uses.value];
  useLayoutEffect(() => {
    document.addEventListener("keydown", (event) => handleKey(workspace, event));
    document.addEventListener("click", (event) => handleClick(workspace, event));
  }, []);
  useLayoutEffect(() => {
    document.title = [view?.sheet?.page.name, status?.name].filter(Boolean).join(" · ") || "Osteon";
  });
  return (
    <>
      <Messages />
      {status && view === undefined && <Welcome status={status} />}
      {status && view && (
        <>
          <TopBar status={status} />
          <Sidebar />
          <MainView view={view} />
          {uses && <UsesPanel state={uses} />}
          {source.isLive && <Inspector />}
        </>
      )}
      {dialog.value}
    </>
  );
}
