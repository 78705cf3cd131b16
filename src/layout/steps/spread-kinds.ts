import type { GraphStep } from "../analysis.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Part } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Table } from "../table.ts";
import { Trait } from "../traits.ts";

const KIND = Trait.Pointer | Trait.Number | Trait.Float;
/** Kinds spread over this many links. */
const MAX_DISTANCE = 6;

/**
 * Code keeps numbers in `void *` and addresses in integers, so a value that shows nothing of itself takes
 * the kind of the nearest one that does. Numbers are never merged with pointers afterwards.
 */
export const spreadKinds: GraphStep = {
  name: "spread-kinds",
  doc: "Tells pointers from numbers, by the nearest use along data flow.",
  dependencies: ["collect-evidence"],
  run({ graph, hubs }) {
    // What is dereferenced later is a pointer, whatever else it meets.
    for (let index = hubs.order.length - 1; index >= 0; index--) {
      const hub = hubs.order[index];
      if ((graph.traitsOf(hub) & KIND) !== Trait.Pointer || graph.isBlank(hub)) continue;
      for (let spoke = 0; spoke < hubs.spokeCount(hub); spoke++)
        if (!graph.isNumber(hubs.spoke(hub, spoke))) graph.addTraits(hubs.spoke(hub, spoke), Trait.Pointer);
    }
    const sums = new Table(2);
    graph.forEachShape(({ parts, isArea }, root) => {
      for (const { size, value } of isArea ? [] : parts)
        if (size === 0 && value !== NO_NODE) sums.add(root, value);
    });
    let changed = false;
    for (let distance = 0; distance < MAX_DISTANCE && spreadOnce(graph, sums); distance++) changed = true;
    // A sum with a number in the place of its base was no address.
    graph.forEachShape((shape, root) => {
      if (graph.isNumber(root)) shape.parts = [];
      for (const part of shape.parts) countKinds(graph, part);
      for (const slot of shape.slots ?? []) countKinds(graph, slot);
    });
    return changed;
  },
};

function countKinds(graph: LayoutGraph, part: Part): void {
  const traits = part.size === graph.wordSize ? graph.traitsOfValues(part) : Trait.None;
  if (traits & Trait.Pointer) part.asPointer = Math.max(1, part.support);
  else if (traits & (Trait.Number | Trait.Float)) part.asNumber = Math.max(1, part.support);
}

/** `sums` pairs each base with the sum that is made of it. */
function spreadOnce(graph: LayoutGraph, sums: Table): boolean {
  /** By class: its neighbours that are pointers, less those that are numbers. */
  const votes = new Map<number, number>();
  const vote = (node: number, neighbour: number): void => {
    if (graph.traitsOf(node) & KIND || !(graph.traitsOf(neighbour) & KIND)) return;
    const root = graph.find(node);
    votes.set(root, (votes.get(root) ?? 0) + (graph.isNumber(neighbour) ? -1 : 1));
  };
  for (const pairs of [graph.links, sums])
    for (let row = 0; row < pairs.length; row++) {
      vote(pairs.get(row, 0), pairs.get(row, 1));
      vote(pairs.get(row, 1), pairs.get(row, 0));
    }
  for (const [node, balance] of votes) graph.addTraits(node, balance > 0 ? Trait.Pointer : Trait.Number);
  return votes.size > 0;
}
