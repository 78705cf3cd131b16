import type { GraphStep } from "../analysis.ts";
import { compareMember } from "../graph/comparison.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Hubs } from "../graph/hubs.ts";
import { Merger } from "../graph/merger.ts";
import { type Part, partIn, type Shape, UNIFORM } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";

const TRIALS = 2;

/**
 * A conflict often shows only after the merges that caused it. So the merges are tried on a copy, and
 * what they reveal is noted in the graph itself before anything there is merged.
 */
export const findPolymorphism: GraphStep = {
  name: "find-polymorphism",
  doc: "Marks the parameters, results and fields that carry pointers to different types.",
  dependencies: ["collect-evidence"],
  run({ graph, hubs }) {
    let changed = false;
    for (let count = 0; count < TRIALS; count++) {
      const trial = graph.copy();
      new Merger(trial, hubs).mergeFlows();
      if (learn(graph, trial, hubs) === 0) break;
      changed = true;
    }
    return changed;
  },
};

function learn(graph: LayoutGraph, trial: LayoutGraph, hubs: Hubs): number {
  let lessons = 0;
  for (const hub of hubs.order)
    if (graph.prefixOf(hub) !== trial.prefixOf(hub)) {
      graph.setPrefix(hub, trial.prefixOf(hub));
      lessons++;
    }
  const limits = new Map<Part, number>();
  const learnPrefix = (part: Part, tried: Part | undefined): void => {
    if (tried === undefined || tried.prefix === UNIFORM || part.prefix !== UNIFORM) return;
    part.prefix = tried.prefix;
    lessons++;
  };
  for (let node = 0; node < graph.nodeCount; node++) {
    const shape = graph.ownShape(node);
    if (shape === undefined) continue;
    const merged = trial.touch(node);
    for (const slot of shape.slots ?? [])
      learnPrefix(slot, partIn(merged.slots ?? [], slot.offset, slot.size));
    for (const part of shape.parts) {
      const tried = merged.partAt(merged.fold(part.offset), part.size);
      learnPrefix(part, tried);
      if (tried === undefined || part.size > 0 || part.value === NO_NODE) continue;
      const limit = limits.get(tried) ?? limitOf(trial, merged, tried);
      limits.set(tried, limit);
      if (limit === 0) continue;
      const member = graph.touch(part.value);
      if (member.extent > limit || member.limit === limit) continue;
      member.limit = limit;
      lessons++;
    }
  }
  return lessons;
}

/** If a member's type has grown beyond the room that it has, that room; otherwise 0. */
function limitOf(trial: LayoutGraph, container: Shape, member: Part): number {
  const target = trial.targetOf(member);
  const shape = target === NO_NODE ? undefined : trial.ownShape(target);
  if (shape === undefined || shape.period > 0 || (member.offset <= 0 && !container.isArea)) return 0;
  if (shape === container) return member.offset;
  const result = compareMember(trial, shape, container, member.offset);
  return result.isConflict ? result.firstConflict : 0;
}
