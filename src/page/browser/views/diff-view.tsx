/** What differs in another build: a list of functions, and the patch of the chosen one. */
import { useMemo } from "preact/hooks";
import { makePlace, type Place } from "../../content/place.ts";
import type { ComparedFunction, Comparison } from "../../content/questions.ts";
import { MasterDetail } from "../parts/master-detail.tsx";
import { Empty, Pending } from "../parts/messages.tsx";
import { useAnswer } from "../state/answers.ts";
import { useWorkspace } from "../state/workspace.ts";

const STATUSES = ["changed", "removed", "added"];
const LINE_CLASSES: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk" };

function Patch({ fn: { name, place, patch } }: { fn: ComparedFunction }) {
  const [before, after, ...lines] = patch.trimEnd().split("\n");
  const titles = [before, after].map((title) => title.slice("--- ".length).replace("/dev/null", "nothing"));
  return (
    <section class="pane patch" aria-label={`The changes of ${name}`}>
      <h2>
        {place === undefined ? titles[0] : <a href={`#${place}`}>{titles[0]}</a>} → {titles[1]}
      </h2>
      <pre>
        {lines.map((line) => (
          <div class={LINE_CLASSES[line[0]]}>{line}</div>
        ))}
      </pre>
    </section>
  );
}

function Changes({
  comparison: { other, unchanged, functions },
  place,
}: {
  comparison: Comparison;
  place: Place;
}) {
  const { status } = useWorkspace();
  const items = useMemo(
    () => functions.map((fn) => ({ fn, place: makePlace("diff", fn.status, fn.name) })),
    [functions],
  );
  const counts = STATUSES.map((each) => `${functions.filter((fn) => fn.status === each).length} ${each}`);
  return (
    <>
      <header>
        <div class="title">
          <h1>
            <span class="faint">diff </span>
            {status.value?.name} → {other}
          </h1>
          <p class="facts">{[...counts, `${unchanged} the same`].join(" · ")}</p>
        </div>
      </header>
      {items.length === 0 ? (
        <Empty>No function differs.</Empty>
      ) : (
        <MasterDetail
          label="Functions that differ"
          items={items}
          place={place}
          row={({ fn }) => [
            <span class="name">{fn.name}</span>,
            <small class={fn.status}>{fn.status}</small>,
          ]}
          detail={(item) => <Patch key={item.place} fn={item.fn} />}
        />
      )}
    </>
  );
}

export function DiffView({ place }: { place: Place }) {
  const { value, error } = useAnswer("diff", {});
  if (value === undefined) return <Pending error={error}>Comparing the two builds…</Pending>;
  if (value !== null) return <Changes comparison={value} place={place} />;
  return (
    <div class="document">
      <h1>Diff</h1>
      <p class="faint">
        To see what changed in another build, name it when you open the workbench. It may be a project or a
        binary.
      </p>
      <pre class="card command">osteon open this.osteon --against other-build</pre>
    </div>
  );
}
