// Containment: where a class lies inside a struct, a frame or the binary's data, and what that says of it.
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, type Part, type Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import type { Comparer } from "./comparison.ts";

/** The search for the end of a member's room gives up after this many parts. */
const MAX_SCANNED = 24;
const UNBOUNDED = Number.POSITIVE_INFINITY;

/** An edge from a class to a container that it is a member of. */
export interface Place {
  readonly container: number;
  readonly part: Part;
}

/** The places of each class that has some, by root. */
export function placesOf(comparer: Comparer): Map<number, Place[]> {
  const { graph } = comparer;
  const places = new Map<number, Place[]>();
  graph.forEachShape(({ parts, isArea }, container) => {
    for (const part of parts) {
      if (part.size > 0 || part.value === NO_NODE || (part.offset <= 0 && !isArea)) continue;
      const period = isArea ? 0 : comparer.profileOf(container).shape.period;
      if (period > 0 && part.offset % period === 0) continue;
      const root = graph.find(part.value);
      const list = places.get(root);
      if (list === undefined) places.set(root, [{ container, part }]);
      else list.push({ container, part });
    }
  });
  return places;
}

/** At most `count` of some items, evenly spread. */
export function sampleOf<Item>(items: readonly Item[], count: number): readonly Item[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]);
}

export interface Room {
  /** The distance to the next address that code takes. That may be another member, or one of its own. */
  readonly likely: number;
  /** The distance to the end of the container, of the variable or of the element. */
  readonly most: number;
}

export function roomOf(graph: LayoutGraph, container: Shape, member: Part): Room {
  const { parts } = container;
  const offset = container.fold(member.offset);
  const stride = member.stride;
  const end = container.period || container.size;
  let likely = UNBOUNDED;
  let most = end > offset ? end - offset : UNBOUNDED;
  if (stride >= container.wordSize) most = Math.min(most, stride);
  const own = graph.find(member.value);
  const first = firstFrom(parts, offset + 1);
  for (let index = first; index < Math.min(parts.length, first + MAX_SCANNED); index++) {
    const part = parts[index];
    if (part.size === 0) likely = Math.min(likely, part.offset - offset);
    // No struct holds another of its own type.
    const isSibling = part.size === 0 && part.value !== NO_NODE && graph.find(part.value) === own;
    if (part.traits & Trait.Boundary || isSibling)
      return { likely, most: Math.min(most, part.offset - offset) };
  }
  return { likely: Math.min(likely, most), most };
}
