/**
 * A library's exported functions often have no caller in it, so no data flow joins their parameters. Each such class
 * is weighed against those of the neighbouring functions, which tend to come from one source file, and against
 * the most used classes that share a field with it.
 */
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import type { Part } from "../graph/shape.ts";
import { RESULT_POSITION } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { BARS, FLOW, LIKENESS } from "../weights.ts";
import { canBeOne, type Profile } from "./comparison.ts";
import { Maturity, noteFit } from "./fit.ts";
import type { Merger } from "./merger.ts";
import { isCandidate, Nearness, Neighbours, type Use } from "./neighbours.ts";

/** So many of a class's fields are looked up. */
const MAX_SAMPLES = 12;
/** How many of the most used classes that have a field are candidates for it. */
const MAX_PER_FIELD = 6;
/** From this logarithm of uses on, a struct counts as widely shared. */
const SHARED_WIDELY = 2;
/** A share of the neighbours below which a class is not worth weighing for that alone. */
const NEGLIGIBLE_SHARE = 0.02;
/** With this share of the neighbours, a function lies among the methods of a C++ class. */
const AMONG_METHODS = 0.25;
/** A candidate with lower log-odds is no rival, and neither is one with this much in common with the best. */
const NEGLIGIBLE_ODDS = -2;
const ALIKE = 1.5;

/** Where the two scorecards keep the signs that both have. */
const SIGNS_OF_SHAPES = Object.entries(FLOW.at).flatMap(([name, flowIndex]) => {
  const index = Object.keys(LIKENESS.at).indexOf(name);
  return index < 0 ? [] : [{ index, flowIndex }];
});

function keyOf({ offset, size }: Part): number {
  return offset * 32 + size;
}

function list<Key>(lists: Map<Key, number[]>, key: Key, root: number): void {
  const roots = lists.get(key) ?? [];
  if (roots.length < MAX_PER_FIELD && roots.push(root) === 1) lists.set(key, roots);
}

function hasAll({ shape }: Profile, lesser: Profile): boolean {
  return lesser.shape.parts.every(
    ({ offset, size, isFirm }) => !isFirm || shape.partAt(offset, size) !== undefined,
  );
}

/** One round, in which each class may join one that has at least as much evidence. */
export class Matcher {
  private readonly graph: LayoutGraph;
  private readonly neighbours: Neighbours;
  private readonly classes = new Map<number, Use[]>();
  private readonly byField = new Map<number, number[]>();
  /** By an offset and the struct that it points to: the classes that have such a field. */
  private readonly byPointee = new Map<string | undefined, number[]>();
  private total = 0;
  private readonly locality: number;

  constructor(
    private readonly merger: Merger,
    /** By function, in the order of their addresses. */
    uses: readonly (readonly Use[])[],
  ) {
    const { graph } = merger.comparer;
    this.graph = graph;
    this.neighbours = new Neighbours(merger.comparer, uses);
    for (const use of uses.flat()) {
      const root = graph.find(use.node);
      const own = this.classes.get(root) ?? [];
      if (own.push(use) === 1) this.classes.set(root, own);
      this.total++;
    }
    for (const [root] of [...this.classes].sort((a, b) => b[1].length - a[1].length))
      for (const part of isCandidate(this.profileOf(root)) ? this.profileOf(root).shape.parts : []) {
        list(this.byField, keyOf(part), root);
        const key = this.pointeeKeyOf(part);
        if (key !== undefined) list(this.byPointee, key, root);
      }
    this.locality = this.findLocality();
  }

  run(bar: number): void {
    const { graph, classes } = this;
    const matches = [...classes].flatMap(([root, own]) => this.bestMatch(root, own, true) ?? []);
    const joined = new Set<number>();
    for (const first of matches.filter(({ odds }) => odds >= bar).sort((a, b) => b.odds - a.odds)) {
      const root = graph.find(first.own);
      const own = classes.get(root) ?? [];
      const isStale = joined.has(root) || joined.has(graph.find(first.other));
      const match = isStale ? this.bestMatch(root, own, false) : first;
      if (match === undefined || match.odds < bar) continue;
      const others = classes.get(graph.find(match.other)) ?? [];
      const [fewer, more] = own.length < others.length ? [own, others] : [others, own];
      for (const use of fewer) more.push(use);
      const merged = this.merger.join(match.own, match.other, Reason.Likeness, match.odds);
      classes.set(merged, more);
      joined.add(merged);
    }
  }

  private profileOf(root: number): Profile {
    return this.merger.comparer.profileOf(root);
  }

  /** How widely this binary shares its structs: the logarithm of the uses that a struct parameter's class has, on average. */
  private findLocality(): number {
    let [sum, count] = [0, 1];
    for (const [root, { length }] of this.classes) {
      if (!this.profileOf(root).isRecord) continue;
      sum += length * Math.log(length);
      count += length;
    }
    return sum / count;
  }

  private pointeeKeyOf(part: Part): string | undefined {
    const target = part.size > 0 ? this.graph.targetOf(part) : NO_NODE;
    return target !== NO_NODE && this.profileOf(target).isRecord ? `${part.offset} ${target}` : undefined;
  }

  private weightOf(root: number): number {
    return this.classes.get(root)?.length ?? 0;
  }

  /** The odds are against all else: a type of its own, and the other candidates that are not like the best. */
  private bestMatch(root: number, own: readonly Use[], isFresh: boolean) {
    const { graph, classes } = this;
    const profile = this.profileOf(root);
    if (
      (profile.shape.known ?? profile.shape.identity) !== undefined ||
      !(profile.isBlank || isCandidate(this.profileOf(root)))
    )
      return undefined;
    const candidates = this.neighbours.around(root, own);
    let clashing = 0;
    for (const [other, { aligned }] of candidates)
      if (aligned >= NEGLIGIBLE_SHARE && this.conflicts(root, other)) clashing += aligned;
    const sharing = this.addSharers(root, candidates);
    const weighed: { other: number; odds: number }[] = [];
    for (const [other, nearness] of candidates) {
      if (nearness.aligned + nearness.anywhere < NEGLIGIBLE_SHARE && !sharing.has(other)) continue;
      const rival = this.profileOf(other);
      const isLesser =
        (rival.total - profile.total || other - root) < 0 &&
        (rival.shape.known ?? rival.shape.identity) === undefined;
      // A name is a claim, and many small classes look alike. So only a class's own methods may show that one is missing.
      const isStranger = rival.shape.identity !== undefined && nearness.aligned < AMONG_METHODS;
      if (isLesser || isStranger || !canBeOne(profile, rival)) continue;
      const odds = this.weigh(root, own, other, nearness, clashing);
      if (isFresh) LIKENESS.observer?.(LIKENESS.signs, LIKENESS.blend, root, other);
      weighed.push({
        other: nearness.node === NO_NODE ? (classes.get(other)?.[0].node ?? other) : nearness.node,
        odds,
      });
    }
    const [best, ...rest] = weighed.sort((a, b) => b.odds - a.odds);
    if (best === undefined) return undefined;
    let doubt = 1;
    for (const { other, odds } of rest)
      if (odds > NEGLIGIBLE_ODDS && !this.areAlike(graph.find(best.other), graph.find(other)))
        doubt += Math.exp(odds);
    return { own: own[0].node, other: best.other, odds: best.odds - Math.log(doubt) };
  }

  /** Adds the classes that share a field with this one to its candidates, and gives them. */
  private addSharers(root: number, candidates: Map<number, Nearness>): Set<number> {
    const profile = this.profileOf(root);
    const { parts } = profile.shape;
    const sharing = new Set<number>();
    const othersAmong = (nodes: readonly number[] = []): number[] =>
      [...new Set(nodes.map((node) => this.graph.find(node)))].filter((other) => other !== root);
    const add = (other: number): Nearness => {
      const nearness = candidates.get(other) ?? new Nearness();
      candidates.set(other, nearness);
      sharing.add(other);
      return nearness;
    };
    const shareAmong = (roots: readonly number[]): ((other: number) => number) => {
      const total = roots.reduce((sum, other) => sum + this.weightOf(other), 1);
      return (other) => this.weightOf(other) / total;
    };
    for (const part of parts.slice(-MAX_SAMPLES)) othersAmong(this.byField.get(keyOf(part))).forEach(add);
    for (const part of parts.slice(0, MAX_SAMPLES)) {
      const holders = othersAmong(this.byPointee.get(this.pointeeKeyOf(part)));
      const shareOf = shareAmong(holders);
      for (const other of holders) add(other).ownPointee = Math.max(add(other).ownPointee, shareOf(other));
    }
    const fitting = [...candidates].filter(
      ([other]) => profile.fieldCount > 0 && hasAll(this.profileOf(other), profile),
    );
    const shareOf = shareAmong(fitting.map(([other]) => other));
    for (const [other, nearness] of fitting) nearness.onlyFit = shareOf(other);
    return sharing;
  }

  private conflicts(first: number, second: number): boolean {
    return this.merger.comparer.compare(this.profileOf(first), this.profileOf(second), false).isConflict;
  }

  private areAlike(first: number, second: number): boolean {
    const overlay = this.merger.comparer.compare(this.profileOf(first), this.profileOf(second));
    return !overlay.isConflict && overlay.agreement + overlay.samePointees >= ALIKE;
  }

  private weigh(
    root: number,
    own: readonly Use[],
    other: number,
    nearness: Nearness,
    clashing: number,
  ): number {
    const { at, signs } = LIKENESS;
    const [profile, rival] = [this.profileOf(root), this.profileOf(other)];
    signs.fill(0);
    signs[at.match] = 1;
    signs[at.fewShared] = Math.max(0, SHARED_WIDELY - this.locality);
    signs[at.aligned] = Math.sqrt(nearness.aligned);
    signs[at.alignedAndBlank] = profile.isBlank ? nearness.aligned : 0;
    signs[at.anywhere] = Math.sqrt(nearness.anywhere);
    signs[at.parallel] = Math.sqrt(nearness.parallel);
    signs[at.surrounded] = Math.sqrt(nearness.before * nearness.after);
    signs[at.ownPointee] = nearness.ownPointee;
    signs[at.onlyFit] = nearness.onlyFit;
    signs[at.beside] = nearness.beside;
    signs[at.mixedNeighbours] = clashing;
    signs[at.popularity] = Math.sqrt(this.weightOf(other) / this.total);
    signs[at.comesFirst] = own.filter(({ position }) => position === 0).length / own.length;
    signs[at.isResult] = own.filter(({ position }) => position === RESULT_POSITION).length / own.length;
    signs[at.bothScalars] = Number(!profile.isRecord && !rival.isRecord);
    signs[at.unknownKind] = Number(!(this.graph.traitsOf(root) & Trait.Pointer));
    signs[at.blank] = Number(profile.isBlank);
    FLOW.signs.fill(0);
    noteFit(this.merger.comparer, this.merger.places, root, other, 0);
    for (const { index, flowIndex } of SIGNS_OF_SHAPES) signs[index] = FLOW.signs[flowIndex];
    const maturity = FLOW.blend[Maturity.Mature];
    LIKENESS.blend.set([1 - maturity, maturity]);
    return LIKENESS.logOdds() - BARS.likenessCaution * (maturity + signs[at.fewShared]);
  }
}
