/**
 * A function need not read its last parameters, and then its code does not show them. But the functions that one
 * pointer may call have one prototype, so the others and the calls do.
 */
import type { CallableHubs } from "../analysis.ts";
import { isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Part } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";

/**
 * A call may seem to pass a leftover register. So a position counts only up to the last that has a struct, in this
 * share of a pointer's calls and functions.
 */
const SHARE = 0.2;

/** The slots of the parameters from position `first` on, and before `limit`. */
export function unreadSlots(
  graph: LayoutGraph,
  { addresses }: CallableHubs,
  first: number,
  limit: number,
): Part[] {
  const lists = [...new Set(addresses.map((node) => graph.find(node)))]
    .map((root) => graph.ownShape(root)?.slots ?? [])
    .filter(
      (slots) =>
        slots.some(({ support }) => support > addresses.length) ||
        slots.some(({ offset }) => offset >= first),
    )
    .map((slots) => slotsFrom(graph, slots, first, limit, addresses.length));
  // A function that does nothing may fill slots of several prototypes. It has the parameters that all of them have.
  return lists.sort((a, b) => a.length - b.length).at(0) ?? [];
}

function slotsFrom(
  graph: LayoutGraph,
  slots: readonly Part[],
  first: number,
  limit: number,
  own: number,
): Part[] {
  const supportAt = (position: number): number =>
    slots.reduce((sum, { offset, support }) => sum + (offset === position ? support : 0), 0);
  const others = supportAt(0) - (first > 0 ? own : 0);
  const found: Part[] = [];
  let count = 0;
  for (let position = first; position < limit; position++) {
    const [slot] = slots.filter(({ offset }) => offset === position).sort((a, b) => b.support - a.support);
    if (slot === undefined) break;
    found.push(slot);
    const target = graph.targetOf(slot);
    const isStruct = target !== NO_NODE && isRecord(graph.ownShape(target));
    if (isStruct && supportAt(position) >= SHARE * others) count = found.length;
  }
  return found.slice(0, count);
}
