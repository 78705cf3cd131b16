/** Completes the word before the caret. Tab takes a completion, and so does Enter once the arrows have chosen one. */
import type { RefObject } from "preact";
import { useState } from "preact/hooks";
import { rankMatches } from "../../../support/word-search.ts";
import { Option } from "../parts/rows.tsx";
import { useAnswer } from "../state/answers.ts";

/** Gives the choices, from the names of the project's types. */
export type Completer = (typeNames: readonly string[]) => readonly string[];

const MOST_SHOWN = 7;
const LAST_WORD = /(?:\b(?:struct|union|enum) +)?(\w*)$/;

interface Completing {
  readonly choices: readonly string[];
  readonly cursor: number;
  take(choice: string): void;
  /** Whether it has used the key. */
  handleKey(event: KeyboardEvent): boolean;
}

function matching(names: readonly string[], typed: string): string[] {
  const candidates = names.map((name) => ({
    row: { kind: "type", name },
    word: name.replace(/^\w+ /, "").toLowerCase(),
    haystack: name.toLowerCase(),
  }));
  const { exact, others } = rankMatches(candidates, typed);
  return [...exact, ...others].map(({ name }) => name).slice(0, MOST_SHOWN);
}

export function useCompletions(
  completer: Completer | undefined,
  text: string | undefined,
  box: RefObject<HTMLTextAreaElement | null>,
  setText: (text: string) => void,
): Completing {
  const names = useAnswer("typeNames", completer && {}).value ?? [];
  const [moved, setMoved] = useState({ text, cursor: -1 });
  const caret = box.current?.selectionStart ?? 0;
  const [typed = ""] = LAST_WORD.exec(text?.slice(0, caret) ?? "") ?? [];
  const found = typed === "" || completer === undefined ? [] : matching(completer(names), typed);
  const choices = found[0] === typed ? [] : found;
  const cursor = moved.text === text ? moved.cursor : -1;
  const take = (choice: string): void => {
    box.current?.focus();
    box.current?.setRangeText(choice, caret - typed.length, caret, "end");
    setText(box.current?.value ?? "");
  };
  const handleKey = (event: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (choices.length === 0) return false;
    if (step !== undefined)
      setMoved({ text, cursor: Math.min(Math.max(cursor + step, 0), choices.length - 1) });
    else if (event.key === "Tab" || (event.key === "Enter" && cursor >= 0))
      take(choices[Math.max(cursor, 0)]);
    else return false;
    event.preventDefault();
    return true;
  };
  return { choices, cursor, take, handleKey };
}

export function Completions({ choices, cursor, take }: Completing) {
  return choices.length === 0 ? null : (
    <div class="completions" role="listbox" aria-label="Completions">
      {choices.map((choice, index) => (
        <Option isSelected={index === cursor} choose={() => take(choice)}>
          <span class="name">{choice}</span>
          {index === Math.max(cursor, 0) && <kbd>Tab</kbd>}
        </Option>
      ))}
    </div>
  );
}
