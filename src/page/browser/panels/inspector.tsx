/** The bottom line of the workbench: what is selected, why it is as it is, and the edits that apply to it. */
import type { Description } from "../../content/questions.ts";
import { type CommandName, commandNamed } from "../commands.tsx";
import { Keys } from "../parts/keys.tsx";
import { useAnswer } from "../state/answers.ts";
import { useWorkspace } from "../state/workspace.ts";

const ACTIONS: readonly [name: CommandName, label: string, applies: (selected: Description) => boolean][] = [
  ["rename", "Rename", ({ name }) => name !== undefined],
  ["retype", "Retype", ({ type }) => type !== undefined],
  ["comment", "Comment", ({ comment }) => comment !== undefined],
  ["split", "Split", ({ pointsToStruct }) => pointsToStruct],
  ["uses", "Uses", ({ subject }) => subject.local === undefined],
];

function Selection({ selected }: { selected: Description }) {
  const workspace = useWorkspace();
  const { noun, name, type, reasons } = selected;
  return (
    <>
      <span class="faint">{noun}</span>
      <code class="selected-name">{name}</code>
      <code class="selected-type">{type}</code>
      <span class="reasons" title={reasons.join("\n")}>
        {reasons.join(" · ")}
      </span>
      {ACTIONS.filter(([, , applies]) => applies(selected)).map(([command, label]) => (
        <button type="button" onClick={() => commandNamed(command).run(workspace)}>
          <Keys keys={commandNamed(command).keys.slice(0, 1)} /> {label}
        </button>
      ))}
    </>
  );
}

export function Inspector() {
  const subject = useWorkspace().subject.value;
  const { latest } = useAnswer("describe", subject);
  return (
    <footer class="inspector">
      {subject && latest ? (
        <Selection selected={latest} />
      ) : (
        <span class="faint">Each edit is stored at once.</span>
      )}
    </footer>
  );
}
