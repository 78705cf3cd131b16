// A value that is cast to one type on one path and to another on the next would make one type of them.
import { Trait } from "../traits.ts";
import { clashWith, compare } from "./comparison.ts";
import { type LayoutGraph, LinkColumn } from "./graph.ts";
import type { Shape } from "./shape.ts";

/** A value that meets one type this many times as often as another has the first. */
const DOMINANCE = 4;
const MAX_NEIGHBOURS = 8;
/** Types with this many parts that are still apart after a trial are probably different. */
const MIN_PARTS = 6;

/** Isolates and lists the values that may be such: code switches on their fields, or disagrees on those. */
export function isolateDowncasts(graph: LayoutGraph): number[] {
  const found: number[] = [];
  graph.forEachShape((shape, node) => {
    if (shape.isArea || shape.known !== undefined || !isSuspect(shape)) return;
    graph.setIsolated(node, true);
    found.push(node);
  });
  return found;
}

function hasClash(shape: Shape): boolean {
  return shape.parts.some(
    (part) => part.isFirm && part.size > 1 && clashWith(shape, part.offset, part)?.isFirm,
  );
}

function isSuspect(shape: Shape): boolean {
  return hasClash(shape) || shape.parts.some(({ traits, stride }) => traits & Trait.Tag && stride === 0);
}

/** Keeps those isolated that meet conflicting types in a trial, and lists them. */
export function confirmDowncasts(
  graph: LayoutGraph,
  trial: LayoutGraph,
  suspects: readonly number[],
): number[] {
  const neighbours = new Map(suspects.map((node) => [node, new Map<Shape, number>()]));
  const meet = (node: number, other: number): void => {
    if (!graph.isIsolated(node) || graph.isIsolated(other)) return;
    const [counts, shape] = [neighbours.get(node), trial.shapeOf(other)];
    if (shape !== undefined && shape.known === undefined) counts?.set(shape, (counts.get(shape) ?? 0) + 1);
  };
  const { links } = graph;
  for (let row = 0; row < links.length; row++) {
    const [hub, spoke] = [links.get(row, LinkColumn.Hub), links.get(row, LinkColumn.Spoke)];
    meet(hub, spoke);
    meet(spoke, hub);
  }
  const confirmed = suspects.filter((node) => {
    const ranked = [...(neighbours.get(node) ?? [])].sort((a, b) => b[1] - a[1]).slice(0, MAX_NEIGHBOURS);
    return ranked.some(([first], index) =>
      ranked
        .slice(index + 1)
        .some(
          ([second, count]) =>
            count * DOMINANCE > ranked[0][1] &&
            (compare(trial, first, second).isConflict ||
              (hasClash(graph.touch(node)) &&
                Math.min(first.parts.length, second.parts.length) >= MIN_PARTS)),
        ),
    );
  });
  for (const node of suspects) graph.setIsolated(node, false);
  for (const node of confirmed) graph.setIsolated(node, true);
  return confirmed;
}
