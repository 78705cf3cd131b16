/** The lines that use something. It stays open while they are visited. */
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type MarkRole, ROLES } from "../../content/listing.ts";
import type { Occurrence } from "../../content/occurrences.ts";
import { nameAt, parsePlace } from "../../content/place.ts";
import { IconButton } from "../parts/icon.tsx";
import { LinkList } from "../parts/link-list.tsx";
import { Empty, Notice, Progress } from "../parts/messages.tsx";
import { Excerpt } from "../parts/rows.tsx";
import { useAnswer, useSlices } from "../state/answers.ts";
import type { UsesState } from "../state/router.ts";
import { useWorkspace } from "../state/workspace.ts";
import { countedRole } from "../views/type-view.tsx";

function Filters({ uses, state }: { uses: readonly Occurrence[]; state: UsesState }) {
  const { router } = useWorkspace();
  const roles = ROLES.filter((role) => uses.some((use) => use.role === role));
  const filter = (role: MarkRole | undefined) => (
    <button
      type="button"
      class="chip"
      aria-pressed={role === state.role}
      onClick={() => router.showUses({ subject: state.subject, role })}
    >
      {countedRole(uses.filter((use) => role === undefined || use.role === role).length, role ?? "use")}
    </button>
  );
  return (
    <div class="filters">
      {uses.length > 0 && [undefined, ...(roles.length > 1 ? roles : [])].map(filter)}
    </div>
  );
}

function UseRow({ use }: { use: Occurrence }) {
  return (
    <>
      <span class="role" data-role={use.role}>
        {use.role}
      </span>
      <span class="where">
        <span class="name">{use.owner}</span>
        {use.line !== undefined && <span class="faint">:{use.line}</span>}
      </span>
      <Excerpt occurrence={use} />
    </>
  );
}

export function UsesPanel({ state }: { state: UsesState }) {
  const workspace = useWorkspace();
  const { router, source } = workspace;
  const located = useAnswer("locate", state.subject);
  const subject = located.value ?? state.subject;
  const hasPath =
    state.subject.path !== undefined || !source.isLive || parsePlace(subject.place).kind === "address";
  const { value: found, error = located.error } = useSlices("uses", hasPath ? state.subject : undefined);
  // With its path, the subject outlasts a rename.
  useLayoutEffect(() => {
    if (!hasPath && located.value) router.showUses({ ...state, subject });
  }, [located.value]);

  const all = found?.items ?? [];
  const uses = useMemo(
    () => ROLES.flatMap((role) => all.filter((use) => use.role === role && (state.role ?? role) === role)),
    [all, state.role],
  );
  const [moved, setMoved] = useState<{ from: UsesState; cursor: number }>();
  const cursor = moved?.from === state ? moved.cursor : (state.index ?? -1);
  const choose = (index: number): void => {
    if (uses[index] !== undefined) router.go(uses[index].place, { ...state, index });
  };
  workspace.stepUses = (step) => choose(Math.max(cursor + step, 0));
  const isEmpty = found !== undefined && found.done >= found.total && all.length === 0;
  return (
    <section class="uses" aria-label="Uses">
      <header>
        <h2>
          Uses of{" "}
          <a class="subject" href={`#${subject.place}`}>
            {nameAt(subject.place)}
          </a>
        </h2>
        <Filters uses={all} state={state} />
        <IconButton class="close" icon="close" label="Close" onClick={() => router.showUses(undefined)} />
      </header>
      {found && <Progress {...found} />}
      <Notice text={error} />
      {isEmpty && <Empty>No use was found.</Empty>}
      <LinkList
        label="Uses"
        rowClass="use"
        items={uses}
        revealKey={uses.length > cursor && `${subject.path ?? subject.place} ${state.role}`}
        choice={{ count: uses.length, cursor, move: (to) => setMoved({ from: state, cursor: to }), choose }}
      >
        {(use) => <UseRow use={use} />}
      </LinkList>
    </section>
  );
}
