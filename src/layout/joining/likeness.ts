/**
 * A library's exported functions often have no caller in it, so no data flow joins their parameters. Each such class
 * is weighed against those of the neighbouring functions, which tend to come from one source file, and against
 * the most used classes that share a field with it.
 */
import type { LayoutAnalysis } from "../analysis.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import type { Part } from "../graph/shape.ts";
import { RESULT_POSITION } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { BARS, FLOW, LIKENESS } from "../weights.ts";
import { canBeOne, type Profile } from "./comparison.ts";
import { Maturity, noteFit } from "./fit.ts";
import type { Merger } from "./merger.ts";

/** How many functions count as neighbours on each side, and how much less each counts than the one before. */
const WINDOW = 10;
const DECAY = 0.75;
/** So many uses of a class stand for all, and so many of its fields. */
const MAX_SAMPLES = 12;
/** How many of the most used classes that have a field are candidates for it. */
const MAX_PER_FIELD = 6;
/** From this logarithm of uses on, a struct counts as widely shared. */
const SHARED_WIDELY = 2;
/** A share of the neighbours below which a class is not worth weighing for that alone. */
const NEGLIGIBLE_SHARE = 0.02;

/** Where the two scorecards keep the signs that both have. */
const SIGNS_OF_SHAPES = Object.entries(FLOW.at).flatMap(([name, flowIndex]) => {
  const index = Object.keys(LIKENESS.at).indexOf(name);
  return index < 0 ? [] : [[index, flowIndex]];
});

/** A parameter or a result that may be a pointer. */
interface Use {
  readonly node: number;
  readonly body: number;
  readonly position: number;
}

/** A class's shares among the uses in the neighbouring functions. */
class Nearness {
  /** At the same position, at any position, and at the same position in functions whose other parameters agree. */
  aligned = 0;
  anywhere = 0;
  parallel = 0;
  /** In the same function. */
  beside = 0;
  before = 0;
  after = 0;
  /** Its share among the classes that have a field with the same pointee, and among those that have all the same fields. */
  ownPointee = 0;
  onlyFit = 0;
  /** One of its uses there. */
  node = -1;
}

export function usesOf({ graph, bodies }: LayoutAnalysis): Use[][] {
  return bodies.map(({ slots }, body) =>
    [...slots]
      .filter(
        ([, { node, size }]) => size === graph.wordSize && !graph.isNumber(node) && !graph.isIsolated(node),
      )
      .map(([position, { node }]) => ({ node, body, position })),
  );
}

function keyOf({ offset, size }: Part): number {
  return offset * 32 + size;
}

function hasAll({ shape }: Profile, lesser: Profile): boolean {
  return lesser.shape.parts.every(
    ({ offset, size, isFirm }) => !isFirm || shape.partAt(offset, size) !== undefined,
  );
}

/** One round, in which each class may join one that has at least as much evidence. */
export class Matcher {
  private readonly graph: LayoutGraph;
  private readonly classes = new Map<number, Use[]>();
  private readonly byField = new Map<number, number[]>();
  /** By an offset and the struct that it points to: the classes that have such a field. */
  private readonly byPointee = new Map<string, number[]>();
  private total = 0;
  private readonly locality: number;

  constructor(
    private readonly merger: Merger,
    /** By function, in the order of their addresses. */
    private readonly uses: readonly (readonly Use[])[],
  ) {
    const { graph } = merger.comparer;
    this.graph = graph;
    for (const use of uses.flat()) {
      const root = graph.find(use.node);
      const list = this.classes.get(root) ?? [];
      if (list.push(use) === 1) this.classes.set(root, list);
      this.total++;
    }
    for (const [root] of [...this.classes].sort((a, b) => b[1].length - a[1].length))
      for (const part of this.isCandidate(root) ? this.profileOf(root).shape.parts : []) {
        const list = this.byField.get(keyOf(part)) ?? [];
        if (list.length < MAX_PER_FIELD && list.push(root) === 1) this.byField.set(keyOf(part), list);
        const key = this.pointeeKeyOf(part);
        const holders = key === undefined ? undefined : (this.byPointee.get(key) ?? []);
        if (key && holders && holders.length < MAX_PER_FIELD && holders.push(root) === 1)
          this.byPointee.set(key, holders);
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

  private isCandidate(root: number): boolean {
    const { fieldCount, isBytes, isCode } = this.profileOf(root);
    return fieldCount > 0 && !isBytes && !isCode;
  }

  /** The odds are against all else: a type of its own, and the other candidates that are not like the best. */
  private bestMatch(root: number, own: readonly Use[], isFresh: boolean) {
    const { graph, classes } = this;
    const profile = this.profileOf(root);
    if (profile.shape.known !== undefined || !(profile.isBlank || this.isCandidate(root))) return undefined;
    const candidates = this.neighboursOf(root, own);
    let clashing = 0;
    for (const [other, { aligned }] of candidates)
      if (aligned >= NEGLIGIBLE_SHARE && this.conflicts(root, other)) clashing += aligned;
    const sharing = new Set<number>();
    for (const part of profile.shape.parts.slice(-MAX_SAMPLES))
      for (const other of this.byField.get(keyOf(part)) ?? []) sharing.add(graph.find(other));
    for (const other of sharing)
      if (other !== root && !candidates.has(other)) candidates.set(other, new Nearness());
    for (const part of profile.shape.parts.slice(0, MAX_SAMPLES)) {
      const holders = new Set(
        this.byPointee.get(this.pointeeKeyOf(part) ?? "")?.map((other) => graph.find(other)),
      );
      holders.delete(root);
      const total = [...holders].reduce((sum, other) => sum + this.weightOf(other), 1);
      for (const other of holders) {
        const nearness = candidates.get(other) ?? new Nearness();
        nearness.ownPointee = Math.max(nearness.ownPointee, this.weightOf(other) / total);
        candidates.set(other, nearness);
        sharing.add(other);
      }
    }
    const fitting = [...candidates].filter(
      ([other]) => profile.fieldCount > 0 && hasAll(this.profileOf(other), profile),
    );
    const fittingUses = fitting.reduce((sum, [other]) => sum + this.weightOf(other), 1);
    for (const [other, nearness] of fitting) nearness.onlyFit = this.weightOf(other) / fittingUses;
    const weighed: { other: number; odds: number }[] = [];
    for (const [other, nearness] of candidates) {
      if (nearness.aligned + nearness.anywhere < NEGLIGIBLE_SHARE && !sharing.has(other)) continue;
      const rival = this.profileOf(other);
      const isLesser = (rival.total - profile.total || other - root) < 0 && rival.shape.known === undefined;
      if (isLesser || !canBeOne(profile, rival)) continue;
      const odds = this.weigh(root, own, other, nearness, clashing);
      if (isFresh) LIKENESS.observer?.(LIKENESS.signs, LIKENESS.blend, root, other);
      weighed.push({
        other: nearness.node < 0 ? (classes.get(other)?.[0].node ?? other) : nearness.node,
        odds,
      });
    }
    const [best, ...rest] = weighed.sort((a, b) => b.odds - a.odds);
    if (best === undefined) return undefined;
    let doubt = 1;
    for (const { other, odds } of rest)
      if (odds > -2 && !this.areAlike(graph.find(best.other), graph.find(other))) doubt += Math.exp(odds);
    return { own: own[0].node, other: best.other, odds: best.odds - Math.log(doubt) };
  }

  private conflicts(first: number, second: number): boolean {
    return this.merger.comparer.compare(this.profileOf(first), this.profileOf(second), false).isConflict;
  }

  private areAlike(first: number, second: number): boolean {
    const overlay = this.merger.comparer.compare(this.profileOf(first), this.profileOf(second));
    return !overlay.isConflict && overlay.agreement + overlay.samePointees >= 1.5;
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
    for (const [index, flowIndex] of SIGNS_OF_SHAPES) signs[index] = FLOW.signs[flowIndex];
    const maturity = FLOW.blend[Maturity.Mature];
    LIKENESS.blend.set([1 - maturity, maturity]);
    return LIKENESS.logOdds() - BARS.likenessCaution * maturity;
  }

  private neighboursOf(root: number, own: readonly Use[]): Map<number, Nearness> {
    const { graph, uses } = this;
    const found = new Map<number, Nearness>();
    const step = Math.ceil(own.length / MAX_SAMPLES);
    const samples = Math.ceil(own.length / step);
    let [aligned, anywhere] = [samples / 2, samples / 2];
    for (let index = 0; index < own.length; index += step) {
      const { body, position } = own[index];
      for (let other = Math.max(0, body - WINDOW); other <= body + WINDOW && other < uses.length; other++) {
        const weight = DECAY ** (Math.abs(other - body) - 1);
        for (const use of uses[other]) {
          const target = graph.find(use.node);
          if (target === root || this.profileOf(target).isBlank) continue;
          // A module's functions take their object first, and its constructors return it.
          const isAligned = use.position === position || use.position + position === RESULT_POSITION;
          if (other !== body) anywhere += weight;
          if (other !== body && isAligned) aligned += weight;
          if (!this.isCandidate(target)) continue;
          const nearness = found.get(target) ?? new Nearness();
          found.set(target, nearness);
          if (other === body) {
            nearness.beside += 1 / samples;
            continue;
          }
          nearness.anywhere += weight;
          if (!isAligned) continue;
          nearness.node = use.node;
          nearness.aligned += weight;
          nearness[other < body ? "before" : "after"] += weight;
          if (this.areParallel(body, other, position)) nearness.parallel += weight;
        }
      }
    }
    for (const nearness of found.values()) {
      nearness.aligned /= aligned;
      nearness.before /= aligned;
      nearness.after /= aligned;
      nearness.parallel /= aligned;
      nearness.anywhere /= anywhere;
    }
    return found;
  }

  /** Whether two functions have one struct at some other position. */
  private areParallel(first: number, second: number, except: number): boolean {
    const { graph, uses } = this;
    return uses[first].some(
      ({ node, position }) =>
        position !== except &&
        uses[second].some((use) => use.position === position && graph.find(use.node) === graph.find(node)) &&
        this.profileOf(graph.find(node)).isRecord,
    );
  }
}
