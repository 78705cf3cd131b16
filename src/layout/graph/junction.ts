// A junction is a set of nodes that data flow says have one type: a hub with its spokes, or the values of
// a part. Whether they really do is decided here.
import { compare } from "./comparison.ts";
import type { LayoutGraph } from "./graph.ts";
import { type Shape, UNIFORM } from "./shape.ts";

/** Each class is compared with at most this many of the largest others. */
const MAX_LEADERS = 6;
/** What classes must have in common beyond the shared prefix, to be merged in a polymorphic junction. */
const POLYMORPHIC_AGREEMENT = 4;

export class Junction {
  /** Its distinct classes that say something, the largest first, and those that do not. */
  readonly shaped: number[] = [];
  readonly blank: number[] = [];
  private readonly stamps: Int32Array;
  private stamp = 0;

  constructor(private readonly graph: LayoutGraph) {
    this.stamps = new Int32Array(graph.nodeCount);
  }

  get classCount(): number {
    return this.shaped.length + this.blank.length;
  }

  clear(): void {
    this.stamp++;
    this.shaped.length = 0;
    this.blank.length = 0;
  }

  add(node: number): void {
    const root = this.graph.find(node);
    if (this.stamps[root] === this.stamp) return;
    this.stamps[root] = this.stamp;
    (this.graph.isBlank(root) ? this.blank : this.shaped).push(root);
  }

  /** Merges the classes that have enough in common. */
  mergeSimilar(agreement: number, prefix: number): void {
    const { graph, shaped } = this;
    if (shaped.length < 2) return;
    this.sort();
    const needed = prefix === UNIFORM ? agreement : Math.max(agreement, POLYMORPHIC_AGREEMENT);
    const leaders: number[] = [];
    for (const node of shaped) {
      const leader = leaders.find((other) => {
        const result = compare(graph, this.shapeOf(other), this.shapeOf(node), prefix);
        return !result.isConflict && result.laterAgreement >= needed;
      });
      if (leader !== undefined) graph.merge(leader, node);
      else if (leaders.length < MAX_LEADERS) leaders.push(node);
    }
  }

  /** Merges all the classes and gives `UNIFORM`, or stops at a conflict and gives its offset. */
  mergeAll(): number {
    const { graph, shaped, blank } = this;
    this.sort();
    let prefix = Number.POSITIVE_INFINITY;
    if (shaped.length > 2)
      for (let leader = 0; leader < Math.min(shaped.length, MAX_LEADERS); leader++)
        for (let index = leader + 1; index < shaped.length; index++)
          prefix = Math.min(prefix, this.conflictBetween(shaped[leader], shaped[index]));
    for (let index = 1; index < shaped.length && prefix === Number.POSITIVE_INFINITY; index++) {
      prefix = this.conflictBetween(shaped[0], shaped[index]);
      if (prefix === Number.POSITIVE_INFINITY) graph.merge(shaped[0], shaped[index]);
    }
    if (prefix !== Number.POSITIVE_INFINITY) return prefix;
    for (const node of blank) graph.merge(shaped.length > 0 ? shaped[0] : blank[0], node);
    return UNIFORM;
  }

  sort(): void {
    if (this.shaped.length > 1)
      this.shaped.sort((a, b) => this.shapeOf(b).parts.length - this.shapeOf(a).parts.length || a - b);
  }

  private conflictBetween(first: number, second: number): number {
    const result = compare(this.graph, this.shapeOf(first), this.shapeOf(second));
    return result.isConflict ? result.firstConflict : Number.POSITIVE_INFINITY;
  }

  private shapeOf(node: number): Shape {
    return this.graph.touch(node);
  }
}
