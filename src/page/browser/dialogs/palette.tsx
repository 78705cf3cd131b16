/** One box that goes to a name or an address, or runs a command. */
import type { ComponentChild } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { hex } from "../../../draw/text.ts";
import { addressIn } from "../../../support/word-search.ts";
import { makePlace } from "../../content/place.ts";
import type { Row } from "../../content/questions.ts";
import { Icon } from "../parts/icon.tsx";
import { Keys } from "../parts/keys.tsx";
import { handleListKey } from "../parts/link-list.tsx";
import { Empty, Pending } from "../parts/messages.tsx";
import { Modal } from "../parts/modal.tsx";
import { Option, RowContent } from "../parts/rows.tsx";
import { useAnswer } from "../state/answers.ts";
import { useWorkspace, type Workspace } from "../state/workspace.ts";

export interface Command {
  readonly title: string;
  /** As `keyOf` spells them. */
  readonly keys: readonly string[];
  /** For one that only moves the cursor, which no list of commands needs. */
  readonly isHidden?: boolean;
  run(workspace: Workspace): void;
}

interface Item {
  readonly content: ComponentChild;
  run(): void;
}

const MOST_PLACES = 50;

/** An address at which nothing is known can still be looked at. */
function withAddress(rows: readonly Row[], query: string): readonly Row[] {
  const address = addressIn(query);
  if (address === undefined || !/^0/.test(query) || rows.some(({ detail }) => detail === hex(address)))
    return rows;
  return [
    { kind: "address", name: hex(address), place: makePlace("address", hex(address)), detail: "address" },
    ...rows,
  ];
}

export function Palette({ commands, placeholder }: { commands: readonly Command[]; placeholder: string }) {
  const workspace = useWorkspace();
  const [typed, setTyped] = useState("");
  const [cursor, setCursor] = useState(0);
  const [isAwaited, setAwaited] = useState(false);
  const query = typed.trim();
  const found = useAnswer("search", query === "" ? undefined : { query });
  const words = query.toLowerCase().split(/\s+/);
  const matching = commands.filter(({ title }) => words.every((word) => title.toLowerCase().includes(word)));
  const rows = query === "" ? [] : withAddress(found.latest?.slice(0, MOST_PLACES) ?? [], query);
  const items: Item[] = [
    ...matching.map(({ title, keys, run }) => ({
      content: [<span class="name command">{title}</span>, <Keys keys={keys} />],
      run: () => run(workspace),
    })),
    ...rows.map((row) => ({ content: <RowContent row={row} />, run: () => workspace.router.go(row.place) })),
  ];
  const isCurrent = query === "" || found.value !== undefined;
  const choose = (index: number): void => {
    // Enter may come before the answer to what was typed.
    const isKnown = isCurrent || index < matching.length;
    setAwaited(!isKnown);
    if (!isKnown || items[index] === undefined) return;
    workspace.dialog.value = undefined;
    items[index].run();
  };
  useLayoutEffect(() => {
    if (isAwaited && isCurrent) choose(0);
    document.querySelector(".palette [aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  });
  const onInput = (event: Event): void => {
    setTyped((event.target as HTMLInputElement).value);
    setCursor(0);
  };
  return (
    <Modal label={placeholder} class="palette">
      <label class="search-box">
        <Icon name="search" />
        <input
          aria-label={placeholder}
          placeholder={placeholder}
          spellcheck={false}
          onInput={onInput}
          onKeyDown={(event) =>
            handleListKey(event, { count: items.length, cursor, move: setCursor, choose })
          }
        />
      </label>
      {query !== "" && isCurrent && items.length === 0 && <Empty>Nothing found.</Empty>}
      {!isCurrent && items.length === 0 && <Pending error={found.error}>Searching…</Pending>}
      <div class="choices" role="listbox" aria-label="Choices">
        {items.map(({ content }, index) => (
          <Option isSelected={index === cursor} choose={() => choose(index)}>
            {content}
          </Option>
        ))}
      </div>
    </Modal>
  );
}
