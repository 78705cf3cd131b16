// Turns the junctions into pairs of classes that may be joined, each with the odds that data flow gives it.
import type { LayoutAnalysis } from "../analysis.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import { type Hubs, PointeeDemand } from "../graph/hubs.ts";
import type { Part } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { FLOW } from "../weights.ts";
import { type Comparer, canBeOne, type Profile } from "./comparison.ts";
import { Maturity } from "./fit.ts";
import type { JunctionVisitor } from "./junctions.ts";

/** So many of a junction's classes are checked for conflict with its leader. */
const MAX_COMPARED = 8;

const { at, signs } = FLOW;
/** The signs before this one describe a junction, and the others a pair of classes. */
export const FIRST_PAIR_SIGN = at.junctions;

const SIGN_OF_REASON = new Map([
  [Reason.Argument, at.argument],
  [Reason.Result, at.returned],
  [Reason.Choice, at.choice],
  [Reason.Field, at.field],
  [Reason.Variable, at.variable],
  [Reason.FrameSlot, at.frameSlot],
  [Reason.Method, at.method],
  [Reason.Member, at.member],
  [Reason.Element, at.element],
  [Reason.Nested, at.nested],
  [Reason.Slot, at.slot],
  [Reason.Copy, at.copy],
  [Reason.Table, at.table],
]);

/** Candidates are many, so they keep log-odds as small integers, in these parts of 1. */
export const SCALE = 1024;

function junctionOdds(column: Maturity): number {
  return (SCALE * FLOW.columnSum(column, 0, FIRST_PAIR_SIGN)) | 0;
}

/** Two classes that meet. The nodes and the reason are those of the junction that speaks most for them. */
export class Candidate {
  first = NO_NODE;
  second = NO_NODE;
  reason = Reason.Declared;
  /** What that junction adds to the log-odds, in each column of the weights. */
  blankOdds = 0;
  youngOdds = -(2 ** 29);
  matureOdds = 0;
  /** The signs behind those odds, kept only for an observer. */
  junctionSigns: Float64Array | undefined = undefined;
  junctions = 0;
  /** The junctions in which values go from `root` to `otherRoot`, less those in which they go back. */
  direction = 0;
  /** How many junctions the class that has fewer has in all. */
  degree = 0;
  odds = 0;

  constructor(
    readonly root: number,
    readonly otherRoot: number,
    /** The next one with the same `root`. */
    readonly next: Candidate | undefined,
  ) {}
}

export class Candidates implements JunctionVisitor {
  private list: Candidate[] = [];
  private readonly graph: LayoutGraph;
  private readonly hubs: Hubs;
  /** By `root`, which is the class with fewer nodes. */
  private readonly byRoot: (Candidate | undefined)[];
  private readonly degrees: Int32Array;
  /** The junction at hand: its classes, and by root how many of its nodes they have and one of those. */
  private readonly classes: number[] = [];
  private readonly counts: Int32Array;
  private readonly samples: Int32Array;
  /** By root: 1 if the sample flows into the hub, -1 if it comes out of it. */
  private readonly directions: Int8Array;

  constructor(
    { graph, hubs }: LayoutAnalysis,
    private readonly comparer: Comparer,
  ) {
    this.graph = graph;
    this.hubs = hubs;
    this.byRoot = new Array(graph.nodeCount).fill(undefined);
    this.degrees = new Int32Array(graph.nodeCount);
    this.counts = new Int32Array(graph.nodeCount);
    this.samples = new Int32Array(graph.nodeCount);
    this.directions = new Int8Array(graph.nodeCount);
  }

  /** Those of the junctions that were visited since this was last asked. */
  take(): Candidate[] {
    const { list, degrees } = this;
    for (const each of list) {
      each.degree = Math.min(degrees[each.root], degrees[each.otherRoot]);
      this.byRoot[each.root] = undefined;
    }
    degrees.fill(0);
    this.list = [];
    return list;
  }

  hub(hub: number): boolean {
    const { graph, hubs } = this;
    if (graph.isNumber(hub) || hubs.closed.has(hub)) return false;
    for (let index = hubs.spokeCount(hub) - 1; index >= 0; index--)
      this.add(hubs.spoke(hub, index), hubs.isSource(hub, index) ? 1 : -1);
    return this.offerClasses(hub, hubs.reasonOf(hub), false);
  }

  part(part: Part, reason: Reason, isContested: boolean): void {
    const others = part.others ?? [];
    this.add(part.value, 0);
    for (const node of others) this.add(node, 0);
    if (this.classes.length === 0) return;
    // The part's first value stands for it in comparisons.
    const leader = this.samples[this.heaviest()];
    if (this.graph.find(leader) !== this.graph.find(part.value)) {
      others[others.indexOf(leader)] = part.value;
      part.value = leader;
    }
    this.offerClasses(leader, reason, isContested);
  }

  pair(first: number, second: number, reason: Reason, isDoubtful: boolean): void {
    const { graph } = this;
    if (graph.find(first) === graph.find(second) || !this.takesPart(first) || !this.takesPart(second)) return;
    signs.fill(0, 0, FIRST_PAIR_SIGN);
    signs[SIGN_OF_REASON.get(reason) ?? 0] = 1;
    signs[at.beyondRoom] = Number(isDoubtful);
    this.offer(first, second, reason, 0);
  }

  private takesPart(node: number): boolean {
    return !this.graph.isIsolated(node) && !this.graph.isNumber(node);
  }

  private add(node: number, direction: number): void {
    const root = this.graph.find(node);
    if (this.counts[root] === 0) {
      if (!this.takesPart(root)) return;
      this.classes.push(root);
      this.samples[root] = node;
      this.directions[root] = direction;
    }
    this.counts[root]++;
  }

  /** The class that has most to say: one with evidence, many of the junction's nodes, and wide support. */
  private heaviest(): number {
    let best = NO_NODE;
    let most = -1;
    for (const root of this.classes) {
      const { isBlank, total } = this.comparer.profileOf(root);
      const weight = isBlank
        ? 1 - 1 / this.graph.populationOf(root)
        : this.counts[root] * Math.log2(2 + total);
      if (weight > most) [best, most] = [root, weight];
    }
    return best;
  }

  /** Offers to join each of the junction's classes with that of one node, and is then ready for the next. */
  private offerClasses(centre: number, reason: Reason, isContested: boolean): boolean {
    const { classes, counts } = this;
    const own = this.graph.find(centre);
    const isOpen = classes.length > (counts[own] > 0 ? 1 : 0);
    if (isOpen) {
      let [nodes, informed, established] = [0, 0, 0];
      for (const root of classes) {
        nodes += counts[root];
        if (!this.comparer.profileOf(root).isBlank) informed += counts[root];
        if (root !== own && this.isEstablished(root)) established += counts[root];
      }
      const ownExtent = this.comparer.profileOf(own).extent;
      this.describe(centre, reason, informed);
      signs[at.contested] = Number(isContested);
      const [plain, otherwise] = [SIGN_OF_REASON.get(reason) ?? 0, at.received];
      for (const root of classes) {
        if (root === own) continue;
        const direction = this.directions[root];
        signs[plain] = Number(direction >= 0);
        signs[otherwise] = Number(direction < 0);
        signs[at.share] = counts[root] / nodes;
        signs[at.backing] = Math.log(Math.min(counts[root], counts[own] || counts[root]));
        const { extent } = this.comparer.profileOf(root);
        signs[at.forks] = ownExtent > 0 && extent > ownExtent ? signs[at.discord] : 0;
        signs[at.held] = counts[own] / nodes;
        signs[at.rivals] = (established - (this.isEstablished(root) ? counts[root] : 0)) / (informed + 1);
        this.offer(this.samples[root], centre, reason, direction);
      }
    }
    for (const root of classes) counts[root] = 0;
    classes.length = 0;
    return isOpen;
  }

  /** Sets the signs that hold for all of the junction's classes. */
  private describe(centre: number, reason: Reason, informed: number): void {
    const { classes, counts, comparer, hubs } = this;
    const isHub = reason === Reason.Argument || reason === Reason.Result || reason === Reason.Choice;
    const demand = isHub ? hubs.demandOf(centre) : PointeeDemand.Whole;
    const spread = Math.log(classes.length);
    signs.fill(0, 0, FIRST_PAIR_SIGN);
    signs[at.spread] = spread;
    signs[at.unread] = Number(demand === PointeeDemand.None);
    signs[at.unreadSpread] = demand === PointeeDemand.None ? spread : 0;
    signs[at.passedOn] = Number(demand === PointeeDemand.Unknown);
    signs[at.passedOnSpread] = demand === PointeeDemand.Unknown ? spread : 0;
    signs[at.scalarSpread] = demand === PointeeDemand.Scalar ? spread : 0;
    if (classes.length < 2 || informed < 2) return;
    const leader = comparer.profileOf(this.heaviest());
    const conflicts = (first: Profile, second: Profile): boolean =>
      first !== second && (!canBeOne(first, second) || comparer.compare(first, second, false).isConflict);
    // Two classes may each fit the leader, and differ past its end.
    let longer: Profile | undefined;
    let [compared, all, conflicting] = [0, 0, 0];
    for (const root of classes) {
      const profile = comparer.profileOf(root);
      if (profile.isBlank || (profile !== leader && compared++ >= MAX_COMPARED)) continue;
      all += counts[root];
      const isLonger = profile.extent > leader.extent;
      if (isLonger) longer ??= profile;
      if (conflicts(leader, profile) || (isLonger && longer && conflicts(longer, profile)))
        conflicting += counts[root];
    }
    signs[at.discord] = Math.sqrt(conflicting / all);
  }

  private isEstablished(root: number): boolean {
    const { novelty, isBlank } = this.comparer.profileOf(root);
    return !isBlank && novelty < 1 / 3;
  }

  /** `direction` is 1 if values go from the first node to the second, and -1 if they go the other way. */
  private offer(first: number, second: number, reason: Reason, direction: number): void {
    const { graph, byRoot } = this;
    const one = graph.find(first);
    const other = graph.find(second);
    const isInOrder = (graph.populationOf(one) - graph.populationOf(other) || one - other) < 0;
    const root = isInOrder ? one : other;
    const otherRoot = isInOrder ? other : one;
    let candidate = byRoot[root];
    for (let tries = 0; candidate !== undefined && candidate.otherRoot !== otherRoot; tries++)
      candidate = tries < MAX_NEIGHBOURS ? candidate.next : undefined;
    if (candidate === undefined) {
      candidate = new Candidate(root, otherRoot, byRoot[root]);
      byRoot[root] = candidate;
      this.list.push(candidate);
    }
    candidate.junctions++;
    candidate.direction += isInOrder ? direction : -direction;
    this.degrees[root]++;
    this.degrees[otherRoot]++;
    signs[at.shaky] = Math.min(1, graph.doubtOf(first) + graph.doubtOf(second));
    const odds = junctionOdds(Maturity.Young);
    if (odds <= candidate.youngOdds) return;
    candidate.youngOdds = odds;
    candidate.blankOdds = junctionOdds(Maturity.Blank);
    candidate.matureOdds = junctionOdds(Maturity.Mature);
    candidate.first = first;
    candidate.second = second;
    candidate.reason = reason;
    if (FLOW.observer) candidate.junctionSigns = signs.slice(0, FIRST_PAIR_SIGN);
  }
}

/** A class with more neighbours that are larger than itself may be offered one of them twice. */
const MAX_NEIGHBOURS = 64;
