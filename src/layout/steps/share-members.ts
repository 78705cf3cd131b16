import type { GraphStep } from "../analysis.ts";
import { clashWith, compare, compareMember } from "../graph/comparison.ts";
import { isBytes } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, type Part, partIn, type Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** A field gets through this many levels of members. */
const SWEEPS = 2;

export const shareMembers: GraphStep = {
  name: "share-members",
  doc: "Gives a struct the fields of the members whose addresses it passes on, and them its own.",
  dependencies: ["merge-flows"],
  invalidates: ["merge-flows"],
  run({ graph }) {
    let changed = false;
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      graph.forEachShape((container) => {
        const gained: Part[] = [];
        for (const { offset, stride, value, prefix, size } of container.parts)
          if (size === 0 && value !== NO_NODE && prefix < 0 && (offset > 0 || container.isArea))
            changed = share(graph, container, graph.shapeOf(value), offset, stride, gained) || changed;
        container.addAll(gained);
      });
      for (const [node, base] of graph.bases) {
        const gained: Part[] = [];
        changed = share(graph, graph.touch(node), graph.shapeOf(base), 0, 0, gained) || changed;
        graph.touch(node).addAll(gained);
      }
      graph.forEachShape((shape, root) => {
        if (shape.isLink) joinNeighbours(graph, root);
      });
    }
    return changed;
  },
};

/** What a list's link points to, and what points back to it, is another link. */
function joinNeighbours(graph: LayoutGraph, link: number): void {
  for (const part of graph.touch(link).parts.slice()) {
    const target = part.size === graph.wordSize && part.offset >= 0 ? graph.targetOf(part) : NO_NODE;
    const other = target === NO_NODE || graph.isIsolated(target) ? undefined : graph.ownShape(target);
    if (other === undefined || other.extent > 2 * graph.wordSize) continue;
    const pointsBack = other.parts.some(
      (field) => field.size === graph.wordSize && graph.targetOf(field) === graph.find(link),
    );
    if (pointsBack && !compare(graph, graph.touch(link), other).isConflict) graph.merge(link, target);
  }
}

function share(
  graph: LayoutGraph,
  container: Shape,
  member: Shape | undefined,
  start: number,
  stride: number,
  gained: Part[],
): boolean {
  if (member === undefined || member === container || member.extent === 0) return false;
  if (compareMember(graph, member, container, start).isConflict) return false;
  if (isBytes(member)) {
    const first = member.partAt(0, 1);
    if (first === undefined || container.known !== undefined || clashWith(container, start, first))
      return false;
    const bytes = first.copyTo(start);
    bytes.traits &= Trait.Text;
    bytes.stride = stride > 1 ? stride : 1;
    bytes.count = 1;
    gained.push(bytes);
    return true;
  }
  const end = start + (member.period || Math.max(member.size, member.extent));
  const { parts } = container;
  if (member.known === undefined)
    for (
      let index = firstFrom(parts, start), own = 0;
      index < parts.length && parts[index].offset < end;
      index++
    ) {
      const { offset, size } = parts[index];
      if (size === 0 || offset + size > end) continue;
      own = firstFrom(member.parts, offset - start, size, own);
      if (
        !partIn(member.parts, offset - start, size, own) &&
        !clashWith(member, offset - start, parts[index], own)
      )
        member.add(parts[index].inherit(offset - start, 0));
    }
  let position = 0;
  for (const part of member.parts) {
    const offset = start + part.offset;
    if (part.size === 0 || (part.offset < 0 && (offset < 0 || container.isArea))) continue;
    if (part.offset < 0) member.isLink = true;
    position = firstFrom(parts, offset, part.size, position);
    const isThere = partIn(parts, offset, part.size, position) !== undefined;
    if (isThere || (container.known === undefined && !clashWith(container, offset, part, position)))
      gained.push(part.inherit(offset, stride || (member.period > 0 ? 0 : part.stride)));
  }
  return true;
}
