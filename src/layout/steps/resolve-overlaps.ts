import type { GraphStep } from "../analysis.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Part, Shape } from "../graph/shape.ts";
import { Trait } from "../traits.ts";

/** A way to use some bytes that is this many times rarer than another is a cast, and no member of a union. */
export const RARITY_OF_CASTS = 8;
/** A chain of overlapping parts is cut into groups of this many. */
const MAX_GROUP = 32;

export const resolveOverlaps: GraphStep = {
  name: "resolve-overlaps",
  doc: "Chooses between accesses that overlap, and makes a union where one place is really used in two ways.",
  dependencies: ["share-members"],
  run({ graph }) {
    let changed = false;
    graph.forEachShape((shape) => {
      if (shape.known !== undefined) return;
      const before = shape.parts.length;
      shape.parts = withoutOverlaps(graph, shape);
      changed ||= shape.parts.length !== before;
    });
    return changed;
  },
};

function withoutOverlaps(graph: LayoutGraph, { parts, isArea, period }: Shape): Part[] {
  const kept: Part[] = [];
  let group: Part[] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const part of parts) {
    if ((part.offset < 0 && !isArea) || (period > 0 && part.end > period)) continue;
    if (part.size === 0) {
      kept.push(part);
      continue;
    }
    if (part.offset >= end || group.length === MAX_GROUP) {
      kept.push(...resolve(graph, group, isArea));
      group = [];
    }
    group.push(part);
    end = Math.max(end, part.end);
  }
  kept.push(...resolve(graph, group, isArea));
  return kept.sort((a, b) => a.offset - b.offset || a.size - b.size);
}

/** Narrow reads truncate or test a wider field, and misaligned ones pick it apart. */
function credit({ isFirm, traits, support, offset, size }: Part, wordSize: number): number {
  const weight = isFirm ? (traits & Trait.Write ? 1 : 0.3) : 0.02;
  return (1 + support) * weight * (offset % Math.min(size, wordSize) === 0 ? 1 : 0.2) * Math.sqrt(size);
}

function overlap(first: Part, second: Part): boolean {
  return first.offset < second.end && second.offset < first.end;
}

/** A frame's slots are reused for different variables, which makes no union. */
function resolve(graph: LayoutGraph, group: Part[], isArea: boolean): Part[] {
  if (group.length <= 1) return group;
  const isWhole = (part: Part): boolean => (graph.traitsOfValues(part) & (Trait.Pointer | Trait.Float)) !== 0;
  const truncates = (narrow: Part, wide: Part): boolean =>
    narrow.offset === wide.offset &&
    narrow.size < wide.size &&
    wide.isFirm &&
    !(narrow.traits & Trait.Write) &&
    !isWhole(wide) &&
    wide.support * 2 >= narrow.support;
  const isAlternative = (part: Part, rival: Part): boolean => {
    const [narrow, wide] = part.size < rival.size ? [part, rival] : [rival, part];
    const isOwnWay = isWhole(wide) || (narrow.traits & wide.traits & Trait.Write) !== 0;
    return (
      !isArea &&
      isOwnWay &&
      part.isFirm &&
      rival.isFirm &&
      part.offset % part.size === 0 &&
      part.support > 0 &&
      part.support * RARITY_OF_CASTS >= rival.support
    );
  };
  const ranked = group
    .filter((part) => !group.some((other) => truncates(part, other)))
    .sort((a, b) => credit(b, graph.wordSize) - credit(a, graph.wordSize));
  const chosen: Part[] = [];
  for (const part of ranked)
    if (chosen.every((rival) => !overlap(part, rival) || isAlternative(part, rival))) chosen.push(part);
  const outermost = chosen.filter(
    (part) => !chosen.some((other) => other.size > part.size && overlap(part, other)),
  );
  for (const part of outermost) {
    const inner = chosen.filter(
      (other) => other.size < part.size && overlap(part, other) && other.end <= part.end,
    );
    if (inner.length > 0) part.alternatives = layersOf(inner);
  }
  return outermost;
}

/** Sorts parts into rows in which none overlap. */
function layersOf(parts: Part[]): Part[][] {
  const layers: Part[][] = [];
  for (const part of parts.sort((a, b) => b.size - a.size || a.offset - b.offset)) {
    const layer = layers.find((row) => !row.some((other) => overlap(part, other)));
    if (layer) layer.push(part);
    else layers.push([part]);
  }
  return layers.map((layer) => layer.sort((a, b) => a.offset - b.offset));
}
