/** Asks for the text of one edit, beside what it is about. A refusal shows under the text, which stays. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../support/errors.ts";
import type { Description, Edit, Subject } from "../../content/questions.ts";
import { REPLACED } from "../../content/questions.ts";
import { Keys, keyOf } from "../parts/keys.tsx";
import { Notice } from "../parts/messages.tsx";
import { Modal } from "../parts/modal.tsx";
import { useWorkspace } from "../state/workspace.ts";
import { type Completer, Completions, useCompletions } from "./completions.tsx";

export interface PromptProps {
  operation: Edit["operation"];
  /** What the edit is about, which may be on a page that has not come yet. */
  subject?(): Promise<Subject | undefined>;
  title(about: Description | undefined): string;
  /** What the box starts with, unless the operation replaces some text of the subject. */
  initial?: string;
  placeholder?: string;
  /** By default, the text alone. */
  operands?(text: string): string[];
  completer?: Completer;
  /** Enter then starts a line, and it takes Ctrl and Enter to confirm. */
  isLarge?: boolean;
  done?(text: string): void;
}

const SELECTION = ".source .line > .selected, .source .line.selected:not(:has(.selected)) > :nth-child(2)";
const MOST_ROWS = 24;
const UNSTORED = "This is not stored. Esc again discards it";

export function Prompt({
  operation,
  subject,
  title,
  initial = "",
  placeholder,
  operands,
  completer,
  isLarge,
  done,
}: PromptProps) {
  const workspace = useWorkspace();
  const box = useRef<HTMLTextAreaElement>(null);
  const attribute = REPLACED[operation as keyof typeof REPLACED] as
    | (typeof REPLACED)[keyof typeof REPLACED]
    | undefined;
  const describe = async (known?: Subject) => {
    const wanted = known ?? (await subject?.());
    return wanted && workspace.source.ask("describe", wanted);
  };
  // The box opens before this is answered, so that no key that is typed meanwhile is lost.
  const [seen, setSeen] = useState(() => describe());
  const [about, setAbout] = useState<Description>();
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  const text = typed ?? (attribute ? (about?.[attribute] ?? "") : initial);
  const completions = useCompletions(completer, typed, box, setTyped);

  useLayoutEffect(() => {
    seen.then(setAbout, (error: unknown) => setRefusal((shown) => shown ?? messageOf(error)));
  }, [seen]);
  useLayoutEffect(() => {
    if (typed === undefined) box.current?.setSelectionRange(0, isLarge ? 0 : text.length);
  }, [about]);

  const confirm = async (): Promise<void> => {
    setBusy(true);
    try {
      const known = await seen;
      const was = attribute && known?.[attribute];
      if (attribute === undefined || was === undefined || (typed ?? was) !== was || refusal !== undefined) {
        const edit = {
          operation,
          subject: known?.subject,
          was,
          operands: operands?.(text) ?? [isLarge ? text : text.trim()],
        };
        await workspace.act("edit", edit);
      }
      if (box.current === null) return;
      workspace.dialog.value = undefined;
      done?.(text);
    } catch (error) {
      // Esc may have closed the box while the edit was under way.
      if (box.current === null) return workspace.say(messageOf(error));
      setRefusal(messageOf(error));
      setBusy(false);
      // The user has now been told of any other writer's change, and may replace it.
      setSeen(seen.then((known) => describe(known?.subject).catch(() => known)));
    }
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (completions.handleKey(event) || event.isComposing) return;
    if (event.key === "Escape" && isLarge && typed !== undefined && refusal !== UNSTORED) {
      event.preventDefault();
      setRefusal(UNSTORED);
    }
    const isNewLine = event.shiftKey && operation === "comment";
    if (keyOf(event) !== "Mod+Enter" && (isLarge || isNewLine || event.key !== "Enter")) return;
    event.preventDefault();
    if (!isBusy) void confirm();
  };
  return (
    <Modal
      label={title(about)}
      class={isLarge ? "prompt large" : "prompt"}
      beside={isLarge ? undefined : (document.querySelector(SELECTION) ?? document.querySelector("h1"))}
    >
      <h2>{title(about)}</h2>
      <textarea
        ref={box}
        aria-label={title(about)}
        aria-invalid={refusal !== undefined}
        rows={Math.min(text.split("\n").length + (isLarge ? 2 : 0), MOST_ROWS)}
        wrap="off"
        spellcheck={false}
        placeholder={placeholder}
        value={text}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Completions {...completions} />
      <Notice text={refusal} />
      <footer>
        <span class="reasons">
          {operation === "rename" || operation === "retype"
            ? about?.reasons.find((each) => each.startsWith(operation === "rename" ? "Name" : "Type"))
            : ""}
        </span>
        <button type="button" class="button primary" disabled={isBusy} onClick={confirm}>
          Apply <Keys keys={[isLarge ? "Mod+Enter" : "Enter"]} />
        </button>
      </footer>
    </Modal>
  );
}
