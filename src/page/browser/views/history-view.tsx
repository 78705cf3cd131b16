/** Each commit that can be undone or redone, with who made it. */
import { counted } from "../../../draw/text.ts";
import type { HistoryChange, HistoryEntry } from "../../content/questions.ts";
import { Empty, Pending } from "../parts/messages.tsx";
import { useAnswer } from "../state/answers.ts";
import { useWorkspace } from "../state/workspace.ts";

function Change({ subject, place, action, before, after }: HistoryChange) {
  return (
    <p class="change">
      <span class="action">{action}</span>
      {place === undefined ? <code>{subject}</code> : <a href={`#${place}`}>{subject}</a>}
      {before !== "" && <del>{before}</del>}
      {after !== "" && <ins>{after}</ins>}
    </p>
  );
}

function Entry({ entry, move }: { entry: HistoryEntry; move: (() => void) | undefined }) {
  const { author, isUndone, changes, omitted } = entry;
  return (
    <li class={isUndone ? "commit undone" : "commit"}>
      <span class="author" data-author={author}>
        {author ?? "script"}
      </span>
      <div>
        {changes.map((change) => (
          <Change {...change} />
        ))}
        {omitted > 0 && <p class="faint">and {counted(omitted, "more change")}</p>}
      </div>
      {move ? (
        <button type="button" class="button" onClick={move}>
          {isUndone ? "Redo" : "Undo"}
        </button>
      ) : (
        isUndone && <small>undone</small>
      )}
    </li>
  );
}

export function HistoryView() {
  const workspace = useWorkspace();
  const { value: entries, error } = useAnswer("history", {});
  if (entries === undefined) return <Pending error={error} />;
  const newest = entries.filter(({ isUndone }) => isUndone).length;
  /** Besides the newest commit, each author's newest can be taken back, from under those of others. */
  const moveOf = ({ author, isUndone }: HistoryEntry, index: number) => {
    if (isUndone)
      return index === newest - 1
        ? () => workspace.attempt("edit", { operation: "redo", operands: [] })
        : undefined;
    const isAuthorsLast =
      author !== undefined && entries.findIndex((each) => !each.isUndone && each.author === author) === index;
    const undo = () =>
      workspace.attempt("edit", { operation: "undo", operands: author === undefined ? [] : [author] });
    return index === newest || isAuthorsLast ? undo : undefined;
  };
  return (
    <div class="document">
      <h1>History</h1>
      <p class="faint">Each edit is a commit to model.yml, whoever makes it. The newest come first.</p>
      {entries.length === 0 ? (
        <Empty>Nothing has been edited on this machine yet.</Empty>
      ) : (
        <ol class="card commits">
          {entries.map((entry, index) => (
            <Entry entry={entry} move={moveOf(entry, index)} />
          ))}
        </ol>
      )}
    </div>
  );
}
