import type { ComponentChild } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Place } from "../../content/place.ts";
import { useWorkspace } from "../state/workspace.ts";
import { LinkList } from "./link-list.tsx";

interface Props<Item> {
  label: string;
  /** At least one. */
  items: readonly Item[];
  /** That of the chosen item. Any other chooses the first. */
  place: Place;
  row(item: Item): ComponentChild;
  detail(item: Item): ComponentChild;
}

/** A list, which has the keyboard at first, beside the whole of its chosen item. */
export function MasterDetail<Item extends { readonly place: Place }>({
  label,
  items,
  place,
  row,
  detail,
}: Props<Item>) {
  const { router } = useWorkspace();
  const cursor = Math.max(
    items.findIndex((item) => item.place === place),
    0,
  );
  const choose = (index: number) => router.go(items[index].place);
  useLayoutEffect(() => {
    if (!document.activeElement?.closest("input, dialog"))
      document.querySelector<HTMLElement>(".master > .list")?.focus();
  }, []);
  return (
    <div class="panes master">
      <LinkList label={label} items={items} choice={{ count: items.length, cursor, move: choose, choose }}>
        {row}
      </LinkList>
      {detail(items[cursor])}
    </div>
  );
}
