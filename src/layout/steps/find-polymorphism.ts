import type { GraphStep } from "../analysis.ts";
import { compareMember } from "../graph/comparison.ts";
import { confirmDowncasts, isolateDowncasts } from "../graph/downcasts.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Hubs } from "../graph/hubs.ts";
import { Junction } from "../graph/junction.ts";
import { Merger } from "../graph/merger.ts";
import { dominantClass } from "../graph/settle.ts";
import { firstFrom, type Part, partIn, type Shape, UNIFORM } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";

const TRIALS = 3;
/** A hub with this share of its spokes in one class has that type, and the others are strays. */
const DOMINANCE = 0.7;

/**
 * A conflict often shows only after the merges that caused it. So the merges are tried on a copy, and
 * what they reveal is noted in the graph itself before anything there is merged.
 */
export const findPolymorphism: GraphStep = {
  name: "find-polymorphism",
  doc: "Marks the parameters, results and fields that carry pointers to different types.",
  dependencies: ["collect-evidence"],
  run({ graph, hubs }) {
    const suspects = new Set<number | Part>();
    let downcasts = isolateDowncasts(graph);
    for (let count = 0; count < TRIALS; count++) {
      const trial = graph.copy();
      new Merger(trial, hubs).mergeFlows();
      const lesson = new Lesson(graph, trial, suspects);
      lesson.learnHubs(hubs);
      lesson.learnParts();
      const confirmed = confirmDowncasts(graph, trial, downcasts);
      if (!lesson.isNew && confirmed.length === downcasts.length) break;
      downcasts = confirmed;
    }
    return suspects.size > 0;
  },
};

class Lesson {
  isNew = false;
  private readonly junction: Junction;
  private readonly prefixes = new Map<Part, number>();
  private readonly limits = new Map<Part, number>();

  constructor(
    private readonly graph: LayoutGraph,
    private readonly trial: LayoutGraph,
    /** The hubs and parts that trials have marked. A later one clears those that a wrong merge explains. */
    private readonly suspects: Set<number | Part>,
  ) {
    this.junction = new Junction(trial);
  }

  learnHubs(hubs: Hubs): void {
    const { graph, trial, junction, suspects } = this;
    for (const hub of hubs.order) {
      let prefix = trial.prefixOf(hub);
      if (suspects.has(hub)) {
        junction.gatherHub(hubs, hub);
        prefix = junction.findConflict();
      }
      if (
        prefix !== UNIFORM &&
        (suspects.has(hub) || graph.prefixOf(hub) === UNIFORM) &&
        dominantClass(trial, hubs, hub, DOMINANCE) === NO_NODE
      ) {
        this.isNew ||= !graph.isIsolated(hub);
        graph.setIsolated(hub, true);
      } else if (suspects.has(hub)) graph.setIsolated(hub, false);
      if (prefix === graph.prefixOf(hub)) continue;
      graph.setPrefix(hub, prefix);
      suspects.add(hub);
      this.isNew = true;
    }
  }

  learnParts(): void {
    this.graph.forEachShape((shape, node) => {
      const merged = this.trial.touch(node);
      for (const slot of shape.slots ?? [])
        this.learnPrefix(slot, partIn(merged.slots ?? [], slot.offset, slot.size));
      for (const part of shape.parts) {
        if (part.value === NO_NODE) continue;
        const tried = merged.partAt(merged.fold(part.offset), part.size);
        this.learnPrefix(part, tried);
        if (tried !== undefined && part.size === 0)
          this.learnLimit(this.graph.touch(part.value), merged, tried);
      }
    });
  }

  private learnPrefix(part: Part, tried: Part | undefined): void {
    const { junction, prefixes, suspects } = this;
    if (tried === undefined || tried.prefix === UNIFORM || (part.prefix !== UNIFORM && !suspects.has(part)))
      return;
    let prefix = prefixes.get(tried);
    if (prefix === undefined) {
      junction.gatherPart(tried);
      prefix = junction.findConflict();
      prefixes.set(tried, prefix);
    }
    if (prefix === part.prefix) return;
    part.prefix = prefix;
    suspects.add(part);
    this.isNew = true;
  }

  private learnLimit(member: Shape, container: Shape, tried: Part): void {
    const limit = this.limits.get(tried) ?? this.limitOf(container, tried);
    this.limits.set(tried, limit);
    if (limit === 0 || member.extent > limit || member.limit === limit || member.known !== undefined) return;
    member.limit = limit;
    this.isNew = true;
  }

  /** The room that a member has, if its type has outgrown that or another of its type follows; otherwise 0. */
  private limitOf(container: Shape, member: Part): number {
    const { trial } = this;
    const target = trial.targetOf(member);
    const shape = target === NO_NODE ? undefined : trial.ownShape(target);
    if (shape === undefined || shape.period > 0 || (member.offset <= 0 && !container.isArea)) return 0;
    if (shape === container) return member.offset;
    const { parts } = container;
    const end = member.offset + shape.extent;
    for (
      let index = firstFrom(parts, member.offset + 1);
      index < parts.length && parts[index].offset <= end;
      index++
    )
      if (parts[index].size === 0 && trial.targetOf(parts[index]) === target)
        return parts[index].offset - member.offset;
    const result = compareMember(trial, shape, container, member.offset);
    return result.isConflict ? result.firstConflict : 0;
  }
}
