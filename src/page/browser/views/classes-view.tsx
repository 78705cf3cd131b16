/** The C++ classes: a tree by first bases, and the bases, vtables and methods of the chosen one. */
import { useMemo } from "preact/hooks";
import { counted } from "../../../draw/text.ts";
import { groupBy } from "../../../support/group-by.ts";
import type { Place } from "../../content/place.ts";
import type { ClassEntry } from "../../content/questions.ts";
import { MasterDetail } from "../parts/master-detail.tsx";
import { Empty, Pending } from "../parts/messages.tsx";
import { useAnswer } from "../state/answers.ts";

type Branch = ClassEntry & { readonly depth: number };

const MOST_INDENTS = 8;

/** Each class comes once, even if hostile RTTI makes it its own base. */
function asTree(classes: readonly ClassEntry[]): Branch[] {
  const derived = groupBy(classes, ({ base }) => base);
  const branches = new Map<string, Branch>();
  const pending = [...(derived.get(undefined) ?? []), ...classes]
    .map((each) => ({ ...each, depth: 0 }))
    .reverse();
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (branches.has(next.name)) continue;
    branches.set(next.name, next);
    for (const each of derived.get(next.name)?.toReversed() ?? [])
      pending.push({ ...each, depth: next.depth + 1 });
  }
  return [...branches.values()];
}

function Group({ title, members }: ClassEntry["groups"][number]) {
  return (
    <section class="card members">
      <h2>{title}</h2>
      {members.map(({ label, name, place, note }) => (
        <a class="row" href={place && `#${place}`} title={name}>
          {label && <small>{label}</small>}
          <span class="name">{name}</span>
          <small>{note}</small>
        </a>
      ))}
    </section>
  );
}

function ClassDetail({ name, detail, struct, groups }: ClassEntry) {
  return (
    <section class="pane document class" aria-label={name}>
      <div class="title">
        <h2>{name}</h2>
        <p class="facts">{detail}</p>
        {struct && (
          <a class="button" href={`#${struct}`}>
            Fields
          </a>
        )}
      </div>
      {groups.map((group) => (
        <Group {...group} />
      ))}
    </section>
  );
}

export function ClassesView({ place }: { place: Place }) {
  const { value, error } = useAnswer("classes", {});
  const branches = useMemo(() => asTree(value ?? []), [value]);
  if (value === undefined) return <Pending error={error} />;
  return (
    <>
      <header>
        <div class="title">
          <h1>Classes</h1>
          <p class="facts">{counted(value.length, "class", "classes")}, from RTTI, vtables and symbols</p>
        </div>
      </header>
      {value.length === 0 ? (
        <Empty>No C++ class was found.</Empty>
      ) : (
        <MasterDetail
          label="Classes"
          items={branches}
          place={place}
          row={({ name, depth }) => (
            <span class="name" title={name}>
              {"  ".repeat(Math.min(depth, MOST_INDENTS)) + name}
            </span>
          )}
          detail={(entry) => <ClassDetail key={entry.place} {...entry} />}
        />
      )}
    </>
  );
}
