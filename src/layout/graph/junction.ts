// A junction is a set of nodes that data flow says have one type: a hub with its spokes, or the values of
// a part. Whether they really do is decided here.
import { Trait } from "../traits.ts";
import { compare } from "./comparison.ts";
import type { LayoutGraph } from "./graph.ts";
import type { Hubs } from "./hubs.ts";
import { type Part, type Shape, UNIFORM } from "./shape.ts";

/** Each class is compared with at most this many of the largest others. */
const MAX_LEADERS = 6;
/** Classes that need more than this from each part, to have enough in common, are not compared. */
const LIKELY_AGREEMENT_PER_PART = 1.5;
/** A conflict is looked for among this many of the largest classes. Those with the rest show as they merge. */
const MAX_COMPARED = 24;
const NO_CONFLICT = Number.POSITIVE_INFINITY;

export class Junction {
  /** Its distinct classes that say something, the largest first, those that do not, and those that are no pointers. */
  shaped: number[] = [];
  blank: number[] = [];
  private numbers: number[] = [];
  /** Those that take no part. */
  private isolated: number[] = [];
  private readonly stamps: Int32Array;
  private stamp = 0;
  private isSorted = false;
  /** 1 for the classes that have been seen to say something. Merges never make one blank again. */
  private readonly seenShaped: Uint8Array;
  private readonly largestFirst = (a: number, b: number): number =>
    this.partCount(b) - this.partCount(a) || a - b;

  constructor(private readonly graph: LayoutGraph) {
    this.stamps = new Int32Array(graph.nodeCount);
    this.seenShaped = new Uint8Array(graph.nodeCount);
  }

  /** As the graph's, but for a root, and mostly without a look at its shape. */
  isBlank(root: number): boolean {
    if (this.seenShaped[root] === 1) return false;
    const isBlank = this.graph.ownShape(root)?.isBlank ?? true;
    if (!isBlank) this.seenShaped[root] = 1;
    return isBlank;
  }

  get classCount(): number {
    return this.shaped.length + this.blank.length + this.numbers.length;
  }

  gatherHub(hubs: Hubs, hub: number): void {
    this.gatherSpokes(hubs, hub);
    this.add(hub);
  }

  gatherSpokes(hubs: Hubs, hub: number): void {
    this.clear();
    for (let index = hubs.spokeCount(hub) - 1; index >= 0; index--) this.add(hubs.spoke(hub, index));
  }

  /** It also leaves the part with one value for each class, the largest first. */
  gatherPart(part: Part): void {
    this.clear();
    for (const node of part.takeValues()) this.add(node);
    this.sort();
    for (const node of this.shaped) part.addValue(node);
    for (const node of this.blank) part.addValue(node);
    for (const node of this.numbers) part.addValue(node);
    for (const node of this.isolated) part.addValue(node);
  }

  gatherPair(first: number, second: number): void {
    this.clear();
    this.add(first);
    this.add(second);
  }

  /** Merges the classes that have enough in common. */
  mergeAlike(agreement: number): void {
    const { graph, shaped } = this;
    if (shaped.length < 2) return;
    const large = shaped.filter((node) => this.partCount(node) * LIKELY_AGREEMENT_PER_PART >= agreement);
    if (large.length < 2) return;
    const leaders: number[] = [];
    for (const node of this.isSorted ? large : large.sort(this.largestFirst)) {
      const shape = this.shapeOf(node);
      const leader = leaders.find((other) => {
        const result = compare(graph, this.shapeOf(other), shape);
        return !result.isConflict && result.agreement >= agreement;
      });
      if (leader !== undefined) graph.merge(leader, node);
      else if (leaders.length < MAX_LEADERS) leaders.push(node);
    }
  }

  /** The first offset at which two of the classes conflict, or `UNIFORM`. */
  findConflict(): number {
    const { shaped } = this;
    this.sort();
    let prefix = NO_CONFLICT;
    for (let leader = 0; leader < Math.min(shaped.length, MAX_LEADERS); leader++)
      for (let index = leader + 1; index < Math.min(shaped.length, MAX_COMPARED); index++)
        prefix = Math.min(prefix, this.conflictBetween(shaped[leader], shaped[index]));
    return prefix === NO_CONFLICT ? UNIFORM : prefix;
  }

  /** Merges the pointers and gives `UNIFORM`, or stops at a conflict and gives its offset. */
  mergeAll(): number {
    const { graph, shaped, blank, numbers } = this;
    const known = this.findConflict();
    if (known !== UNIFORM) return known;
    for (let index = 1; index < shaped.length; index++) {
      const prefix = index === 1 ? NO_CONFLICT : this.conflictBetween(shaped[0], shaped[index]);
      if (prefix !== NO_CONFLICT) return prefix;
      graph.merge(shaped[0], shaped[index]);
    }
    const isPointer = (node: number): boolean => (graph.traitsOf(node) & Trait.Pointer) !== 0;
    const pointer = shaped.at(0) ?? blank.find(isPointer);
    for (const node of numbers) graph.merge(numbers[0], node);
    for (const node of blank)
      if (pointer === undefined) graph.merge(numbers.at(0) ?? blank[0], node);
      else if (numbers.length === 0 || isPointer(node)) graph.merge(pointer, node);
    return UNIFORM;
  }

  sort(): void {
    if (!this.isSorted && this.shaped.length > 1) this.shaped.sort(this.largestFirst);
    this.isSorted = true;
  }

  private partCount(root: number): number {
    return this.graph.ownShape(root)?.parts.length ?? 0;
  }

  private clear(): void {
    this.stamp++;
    this.isSorted = false;
    this.shaped = [];
    this.blank = [];
    this.numbers = [];
    this.isolated = [];
  }

  private add(node: number): void {
    const { graph } = this;
    const root = graph.find(node);
    if (this.stamps[root] === this.stamp) return;
    this.stamps[root] = this.stamp;
    if (graph.isIsolated(root)) this.isolated.push(root);
    else if (graph.isNumber(root)) this.numbers.push(root);
    else (this.isBlank(root) ? this.blank : this.shaped).push(root);
  }

  private conflictBetween(first: number, second: number): number {
    const result = compare(this.graph, this.shapeOf(first), this.shapeOf(second));
    return result.isConflict ? result.firstConflict : NO_CONFLICT;
  }

  private shapeOf(node: number): Shape {
    return this.graph.touch(node);
  }
}
