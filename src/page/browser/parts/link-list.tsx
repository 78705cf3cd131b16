import type { ComponentChild } from "preact";
import type { Place } from "../../content/place.ts";
import { VirtualRows } from "./virtual-rows.tsx";

/** lists.css gives `.row` the same height. */
const ROW_HEIGHT = 24;
const PAGE_ROWS = 12;
const STEPS: Partial<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
};

export interface Choice {
  readonly count: number;
  /** -1 for none. */
  readonly cursor: number;
  move(cursor: number): void;
  choose(index: number): void;
}

/** The arrows move the cursor of a list, and Enter chooses. A box that filters the list takes the same keys. */
export function handleListKey(event: KeyboardEvent, { count, cursor, move, choose }: Choice): void {
  const step = event.altKey ? undefined : STEPS[event.key];
  if (step !== undefined) move(Math.min(Math.max(cursor + step, 0), count - 1));
  else if (event.key === "Enter") choose(Math.max(cursor, 0));
  else return;
  event.preventDefault();
}

export const isPlainClick = ({ ctrlKey, metaKey, shiftKey }: MouseEvent): boolean =>
  !(ctrlKey || metaKey || shiftKey);

interface Props<Item> {
  label: string;
  items: readonly Item[];
  choice: Choice;
  rowClass?: string;
  /** The list returns to its cursor whenever this changes. */
  revealKey?: unknown;
  children(item: Item): ComponentChild;
}

export function LinkList<Item extends { readonly place: Place }>({
  label,
  items,
  choice,
  rowClass = "",
  revealKey,
  children,
}: Props<Item>) {
  const onClick = (event: MouseEvent, index: number): void => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    choice.choose(index);
  };
  const row = (item: Item, index: number) => (
    <a
      key={index}
      class={`row ${rowClass}`}
      href={`#${item.place}`}
      role="option"
      tabIndex={-1}
      aria-selected={index === choice.cursor}
      onClick={(event) => onClick(event, index)}
    >
      {children(item)}
    </a>
  );
  return (
    <VirtualRows
      class="list"
      role="listbox"
      aria-label={label}
      tabIndex={0}
      onKeyDown={(event) => handleListKey(event, choice)}
      count={items.length}
      rowHeight={ROW_HEIGHT}
      revealed={Math.max(choice.cursor, 0)}
      revealKey={revealKey}
      rows={(first, end) => items.slice(first, end).map((item, offset) => row(item, first + offset))}
    />
  );
}
