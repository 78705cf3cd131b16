/** The first page: what the binary is, where to start, and the keys. */
import type { Overview as Facts } from "../../content/questions.ts";
import { commandsOf } from "../commands.tsx";
import { Keys } from "../parts/keys.tsx";
import { Notice, Pending } from "../parts/messages.tsx";
import { RowContent } from "../parts/rows.tsx";
import { useAnswer } from "../state/answers.ts";
import { useWorkspace } from "../state/workspace.ts";

function Ranking({ title, rows }: Facts["rankings"][number]) {
  return (
    <section class="card ranking">
      <h2>{title}</h2>
      {rows.map((row) => (
        <a class="row" href={`#${row.place}`}>
          <RowContent row={row} />
        </a>
      ))}
    </section>
  );
}

function KeyTable() {
  const commands = commandsOf(useWorkspace()).filter(({ keys, isHidden }) => keys.length > 0 && !isHidden);
  return (
    <section class="card">
      <h2>Keys</h2>
      <ul class="keys">
        {commands.map(({ title, keys }) => (
          <li>
            {title}
            <Keys keys={keys} />
          </li>
        ))}
      </ul>
    </section>
  );
}

/** `notice` says why the reader is here and not where a link led. */
export function Overview({ notice }: { notice: string | undefined }) {
  const { value, error } = useAnswer("overview", {});
  if (value === undefined) return <Pending error={error} />;
  return (
    <div class="document overview">
      <Notice text={notice} />
      <h1>{value.name}</h1>
      <dl>{value.facts.map(([term, text]) => text && [<dt>{term}</dt>, <dd>{text}</dd>])}</dl>
      <Notice text={value.notice} />
      <ul class="counts">
        {value.counts.map(([label, count]) => (
          <li class="card">
            <strong>{count.toLocaleString("en-US")}</strong> {label}
          </li>
        ))}
      </ul>
      <div class="rankings">
        {value.rankings.map((ranking) => ranking.rows.length > 0 && <Ranking {...ranking} />)}
      </div>
      <KeyTable />
    </div>
  );
}
