/**
 * Joins classes along data flow, by agglomerative clustering. Each round weighs every pair of classes that meet in
 * a junction, and joins those whose odds reach the round's bar, the surest first. The bar falls from round to
 * round, so the doubtful pairs are judged last, when most is known of both sides.
 */
import type { LayoutAnalysis } from "../analysis.ts";
import type { LayoutGraph, Reason } from "../graph/graph.ts";
import { BARS, FLOW } from "../weights.ts";
import { type Candidate, Candidates, FIRST_PAIR_SIGN, SCALE } from "./candidates.ts";
import { Comparer, canBeOne } from "./comparison.ts";
import { Maturity, noteFit } from "./fit.ts";
import { Junctions } from "./junctions.ts";
import { type Place, placesOf } from "./places.ts";

/** A class is slight beside one with this many times its support. */
const SLIGHT = 16;

export class Merger {
  readonly comparer: Comparer;
  places: ReadonlyMap<number, readonly Place[]> = new Map();
  private readonly graph: LayoutGraph;
  private readonly candidates: Candidates;
  private readonly junctions: Junctions;
  /** The classes whose evidence has grown in this round. */
  private readonly grown = new Set<number>();

  constructor(analysis: LayoutAnalysis) {
    const { graph } = analysis;
    this.graph = graph;
    this.comparer = new Comparer(graph);
    this.candidates = new Candidates(analysis, this.comparer);
    this.junctions = new Junctions(analysis, this.comparer, this.candidates);
  }

  run(bars: readonly number[]): void {
    for (const bar of bars) this.round(bar);
  }

  /** Brings the profiles up to date, and finds where each class lies. */
  survey(): void {
    for (const root of this.grown) this.comparer.forget(root);
    this.grown.clear();
    this.places = placesOf(this.comparer);
  }

  join(first: number, second: number, reason: Reason, logOdds: number): number {
    const { graph } = this;
    const [one, other] = [graph.find(first), graph.find(second)];
    const [before, otherBefore] = [this.comparer.profileOf(one), this.comparer.profileOf(other)];
    const root = graph.join(first, second, reason, logOdds);
    const [kept, lost] = root === one ? [before, otherBefore] : [otherBefore, before];
    if (!graph.isBlank(root)) this.grown.add(root);
    // A large class's sums hardly change with each small one that it gains, and can wait for the next survey.
    const isSlight = kept.total > SLIGHT * (lost.total + 1);
    if (!isSlight && !(lost.isBlank && !kept.isBlank)) this.comparer.forget(root);
    return root;
  }

  private round(bar: number): void {
    const { graph, grown } = this;
    this.survey();
    this.junctions.visit(this.places);
    const sure = this.candidates.take().filter((candidate) => {
      const odds = this.weigh(candidate, true);
      if (odds >= bar) candidate.odds = (SCALE * odds) | 0;
      return odds >= bar;
    });
    for (const candidate of sure.sort((a, b) => b.odds - a.odds)) {
      const one = graph.find(candidate.root);
      const other = graph.find(candidate.otherRoot);
      if (one === other) continue;
      const odds = grown.has(one) || grown.has(other) ? this.weigh(candidate, false) : candidate.odds / SCALE;
      if (odds >= bar) this.join(candidate.first, candidate.second, candidate.reason, odds);
    }
  }

  private weigh(candidate: Candidate, isFresh: boolean): number {
    const { graph, comparer } = this;
    const { at, signs, blend, observer } = FLOW;
    const one = graph.find(candidate.root);
    const other = graph.find(candidate.otherRoot);
    if (!canBeOne(comparer.profileOf(one), comparer.profileOf(other))) return Number.NEGATIVE_INFINITY;
    signs.fill(0, FIRST_PAIR_SIGN);
    signs[at.junctions] = Math.log(candidate.junctions);
    signs[at.exclusiveness] = candidate.junctions / candidate.degree;
    noteFit(comparer, this.places, one, other, candidate.direction / candidate.junctions);
    if (isFresh && observer && candidate.junctionSigns) {
      signs.set(candidate.junctionSigns);
      observer(signs, blend, one, other);
    }
    return (
      (blend[Maturity.Blank] * candidate.blankOdds +
        blend[Maturity.Young] * candidate.youngOdds +
        blend[Maturity.Mature] * candidate.matureOdds) /
        SCALE -
      blend[Maturity.Mature] * BARS.flowCaution +
      FLOW.logOdds(FIRST_PAIR_SIGN)
    );
  }
}
