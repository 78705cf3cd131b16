/** The binary's name, the views that are no entity's, and the commands that belong to no page. */
import { parsePlace } from "../../content/place.ts";
import type { Status } from "../../content/questions.ts";
import { type CommandName, commandNamed } from "../commands.tsx";
import { Icon, IconButton, type IconName } from "../parts/icon.tsx";
import { Keys, spellKey } from "../parts/keys.tsx";
import { useWorkspace } from "../state/workspace.ts";

const VIEW_TITLES: Record<string, string> = {
  "": "Overview",
  classes: "Classes",
  diff: "Diff",
  history: "History",
};

function CommandButton({
  name,
  icon,
  ...rest
}: {
  name: CommandName;
  icon: IconName;
  class?: string;
  disabled?: boolean;
}) {
  const workspace = useWorkspace();
  const { title, keys, run } = commandNamed(name);
  const label = keys.length > 0 ? `${title} (${spellKey(keys[0])})` : title;
  return <IconButton icon={icon} label={label} onClick={() => run(workspace)} {...rest} />;
}

export function AnalysisProgress({
  analysis: { task, done, total },
}: {
  analysis: NonNullable<Status["analysis"]>;
}) {
  const workspace = useWorkspace();
  return (
    <div class="analysis" role="status">
      <span class="task">{task}</span>
      <progress value={done} max={total} />
      <button
        type="button"
        class="button"
        onClick={() => workspace.attempt("cancel", {}, "The analysis was cancelled")}
      >
        Cancel
      </button>
    </div>
  );
}

function ProjectTools({ status }: { status: Status }) {
  const workspace = useWorkspace();
  return (
    <>
      <CommandButton name="undo" icon="undo" />
      <CommandButton name="redo" icon="redo" />
      {status.analysis ? (
        <AnalysisProgress analysis={status.analysis} />
      ) : (
        <button
          type="button"
          class="button"
          title="Analyse again, with all edits so far"
          onClick={() => commandNamed("analyse").run(workspace)}
        >
          <Icon name="analyse" /> Analyse
        </button>
      )}
    </>
  );
}

export function TopBar({ status }: { status: Status }) {
  const workspace = useWorkspace();
  const { router, source } = workspace;
  const { kind } = parsePlace(router.view.value?.place ?? "?");
  return (
    <div class="bar">
      <CommandButton name="sidebar" icon="sidebar" class="menu" />
      <a class="home" href={`#${router.views[0]}`}>
        {status.name}
      </a>
      <IconButton
        class="wide"
        icon="back"
        label="Back (Esc)"
        disabled={router.depth.value === 0}
        onClick={() => history.back()}
      />
      <IconButton class="wide" icon="forward" label="Forward" onClick={() => history.forward()} />
      <nav class="views" aria-label="Views">
        {router.views.map((view) => (
          <a href={`#${view}`} aria-current={view === kind ? "page" : undefined}>
            {VIEW_TITLES[view]}
          </a>
        ))}
      </nav>
      {source.isLive && <ProjectTools status={status} />}
      <button type="button" class="button wide" onClick={() => commandNamed("palette").run(workspace)}>
        Commands <Keys keys={["Mod+K"]} />
      </button>
    </div>
  );
}
