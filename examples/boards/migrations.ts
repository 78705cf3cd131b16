import type { DataObject } from "osteon/tree";

/** Version 1 called a via `Plated`. References to one have that kind in their paths, and follow by themselves. */
export function renamePlated(board: DataObject): void {
  for (const hole of (board.Holes ?? []) as DataObject[]) if (hole.Kind === "Plated") hole.Kind = "Via";
}
