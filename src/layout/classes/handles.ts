/**
 * A class that is one pointer, such as `QString`, fits the parameters of any other such class, and temporaries of all of
 * them share the slots of a frame. So one call says little of what a function without a symbol takes, and the calls vote.
 */
import type { ClassNode } from "../../runtime/classes/hierarchy.ts";
import { groupBy } from "../../support/group-by.ts";
import type { LayoutAnalysis } from "../analysis.ts";
import { LinkColumn, Reason } from "../graph/graph.ts";
import { FRAME_NODE, NO_NODE } from "../summary/summary.ts";
import type { ClassGraph } from "./class-graph.ts";

const MIN_VOTES = 6;
/** The share of the votes that a class needs. Each call votes for all the classes that its slot is taken for. */
const MAJORITY = 0.8;

export function bindHandles({ graph, bodies }: LayoutAnalysis, classes: ClassGraph): void {
  const { links, wordSize } = graph;
  /** For the address of each slot, the distance to the next. */
  const rooms = new Map<number, number>();
  for (const body of bodies) {
    const members = graph.shapeOf(body.node(FRAME_NODE))?.parts.filter(({ size }) => size === 0) ?? [];
    for (const [index, { value, others = [], offset }] of members.entries())
      for (const node of value === NO_NODE ? [] : [value, ...others])
        rooms.set(node, (members.at(index + 1)?.offset ?? offset) - offset);
  }
  const passings: { parameter: number; slot: number }[] = [];
  for (let row = 0; row < links.length; row++)
    if (links.get(row, LinkColumn.Reason) === Reason.Argument && rooms.has(links.get(row, LinkColumn.Spoke)))
      passings.push({ parameter: links.get(row, LinkColumn.Hub), slot: links.get(row, LinkColumn.Spoke) });
  const takenFor = new Map<number, Set<ClassNode>>();
  for (const { parameter, slot } of passings) {
    const owner = classes.classOf(parameter);
    if (owner && !classes.isDynamic(owner))
      takenFor.set(slot, (takenFor.get(slot) ?? new Set<ClassNode>()).add(owner));
  }
  const own = new Set(bodies.flatMap(({ slots }) => [...slots.values()].map(({ node }) => node)));
  for (const [parameter, calls] of groupBy(passings, (passing) => passing.parameter)) {
    if (!own.has(parameter) || (graph.shapeOf(parameter)?.extent ?? 0) > wordSize) continue;
    const voters = calls.filter(({ slot }) => takenFor.has(slot));
    const votes = groupBy(
      voters.flatMap(({ slot }) => [...(takenFor.get(slot) ?? [])]),
      (owner) => owner,
    );
    const [owner, { length }] = [...votes].sort(([, a], [, b]) => b.length - a.length).at(0) ?? [
      undefined,
      [],
    ];
    if (owner && length >= Math.max(MIN_VOTES, MAJORITY * voters.length, calls.length / 2))
      classes.bind(parameter, owner);
  }
  // No code of the binary may look into such a class. It is one word if another slot has been seen to follow at once.
  for (const [slot, owners] of takenFor)
    for (const owner of rooms.get(slot) === wordSize ? owners : []) {
      const node = classes.nodes.get(owner);
      if (node !== undefined && graph.touch(node).extent === 0) graph.touch(node).size ||= wordSize;
    }
}
