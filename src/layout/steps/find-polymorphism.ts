import type { GraphStep } from "../analysis.ts";
import { isCode } from "../graph/forms.ts";
import { type LayoutGraph, LinkColumn, Reason } from "../graph/graph.ts";
import { periodOf } from "../graph/periods.ts";
import type { Part } from "../graph/shape.ts";
import { Comparer } from "../joining/comparison.ts";
import { NO_NODE } from "../summary/summary.ts";

export const findPolymorphism: GraphStep = {
  name: "find-polymorphism",
  doc: "Marks the fields that point to different types, and finds the base that a type starts with.",
  dependencies: ["merge-flows"],
  run({ graph }) {
    joinNumbers(graph);
    graph.forEachShape((shape, root) => {
      if (!shape.isArea && shape.known === undefined && shape.parts[0]?.offset < 0)
        joinNeighbours(graph, root);
    });
    graph.forEachShape((shape, root) => {
      if (shape.slots !== undefined && !isCode(shape)) graph.touch(root).slots = undefined;
      const period = periodOf(graph, root, shape);
      if (period !== shape.period) graph.touch(root).setPeriod(period);
    });
    graph.forEachShape(({ parts, slots }) => {
      for (const part of parts) settle(graph, part);
      for (const slot of slots ?? []) settle(graph, slot);
    });
    findBases(graph);
    return true;
  },
};

/** Numbers that meet share their signedness. */
function joinNumbers(graph: LayoutGraph): void {
  const { links } = graph;
  const isFree = (node: number): boolean =>
    graph.isNumber(node) && !graph.isIsolated(node) && !graph.shapeOf(node)?.identity;
  for (let row = 0; row < links.length; row++) {
    const [hub, spoke] = [links.get(row, LinkColumn.Hub), links.get(row, LinkColumn.Spoke)];
    if (isFree(hub) && isFree(spoke)) graph.join(hub, spoke, links.get(row, LinkColumn.Reason));
  }
}

/** Code reaches backwards from a list's link. What that points to, and what points back to it, is another link. */
function joinNeighbours(graph: LayoutGraph, link: number): void {
  const isWord = ({ offset, size }: Part): boolean => size === graph.wordSize && offset >= 0;
  for (const part of graph.touch(link).parts.filter(isWord)) {
    const target = graph.targetOf(part);
    const other = target === NO_NODE || graph.isIsolated(target) ? undefined : graph.ownShape(target);
    if (
      other === undefined ||
      (other.known ?? other.identity) !== undefined ||
      other.extent > 2 * graph.wordSize
    )
      continue;
    if (other.parts.every(isWord) && other.parts.some((field) => graph.targetOf(field) === graph.find(link)))
      graph.join(link, target, Reason.Field);
  }
}

/** A field points to the class that most of its values have, of those of which something is known. */
function settle(graph: LayoutGraph, part: Part): void {
  if (part.others === undefined) return;
  const counts = new Map<number, number>();
  let [best, total] = [NO_NODE, 0];
  for (const node of [part.value, ...part.others]) {
    const root = graph.find(node);
    if (graph.isBlank(root)) continue;
    total++;
    counts.set(root, (counts.get(root) ?? 0) + 1);
    if ((counts.get(root) ?? 0) > (counts.get(best) ?? 0)) best = root;
  }
  if (best === NO_NODE) return;
  if (2 * (counts.get(best) ?? 0) <= total) part.isPolymorphic = true;
  else if (graph.find(part.value) !== best) {
    part.others.push(part.value);
    part.value = best;
  }
}

/** A struct that flows into a smaller one, and agrees with it, starts with it. Of several, the largest is its base. */
function findBases(graph: LayoutGraph): void {
  const { links } = graph;
  const comparer = new Comparer(graph);
  const seen = new Set<number>();
  for (let row = 0; row < links.length; row++) {
    const hub = graph.find(links.get(row, LinkColumn.Hub));
    const spoke = graph.find(links.get(row, LinkColumn.Spoke));
    const pair = hub * graph.nodeCount + spoke;
    if (hub === spoke || !links.get(row, LinkColumn.IsSource) || seen.has(pair)) continue;
    seen.add(pair);
    const [base, derived] = [comparer.profileOf(hub), comparer.profileOf(spoke)];
    // Of a struct that only holds objects, code may show nothing but their addresses.
    const reach = base.shape.identity && !derived.shape.isArea ? derived.shape.reach : derived.extent;
    const isRecord = derived.isRecord || reach > Math.max(base.extent, derived.extent);
    if (!base.isRecord || !isRecord || derived.shape.known !== undefined) continue;
    // RTTI knows better, and a class with a vtable starts with no member.
    if (derived.shape.identity?.fieldNames.has(0) || derived.shape.identity?.bases?.[0]?.offset === 0)
      continue;
    const size = base.baseSize || base.extent;
    // A function that serves all instances of a template shows each whole, and no part of it.
    if (derived.shape.identity && !base.shape.identity && base.extent >= derived.extent) continue;
    const earlier = graph.touch(spoke).base;
    if (earlier !== NO_NODE && comparer.profileOf(earlier).extent >= base.extent) continue;
    if (size > Math.max(reach, derived.shape.size) || graph.touch(hub).base === spoke) continue;
    if (base.baseSize > 0 || !comparer.compare(base, derived).isConflict) graph.touch(spoke).base = hub;
  }
}
