/**
 * A library's exported functions often have no caller in it, so no data flow joins their parameters. Each
 * such class is weighed against the others by Bayes' rule. The prior says that neighbouring functions come
 * from one source file and work on the same types, and that popular types are likelier than rare ones. The
 * likelihood says that shared fields are a coincidence the less, the rarer their offset and size.
 */
import type { GraphStep, LayoutAnalysis } from "../analysis.ts";
import { compare, compareValues } from "../graph/comparison.ts";
import { isBytes, isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Part, Shape } from "../graph/shape.ts";
import { RESULT_POSITION } from "../summary/positions.ts";
import { Trait } from "../traits.ts";

/** The prior's shares: a type of the functions nearby, one from anywhere, or one of its own. */
const NEARBY = 0.65;
const POPULAR = 0.2;
const NOVEL = 0.15;
/** What the share of a type of its own grows by, where all the types nearby conflict with it. */
const DIVERSITY = 0.6;
/** The probability at which a match is taken. */
const CERTAINTY = 0.6;
/** How many functions count as nearby on each side, and how much less each counts than the one before. */
const WINDOW = 8;
const DECAY = 0.75;
/** How many of the most used classes that have a field are candidates for it. */
const MAX_PER_FIELD = 12;
const ROUNDS = 3;
const MAX_USES = 16;
const NEGLIGIBLE_SHARE = 0.03;
/** With no data flow to vouch for a match, it takes this much agreement to excuse a conflict. */
const AGREEMENT_PER_CONFLICT = 20;
/** A pointer to one scalar is this much likelier to be just that. */
const SCALAR_NOVELTY = 2;
/** The weight of a neighbour against a match, for a parameter that is not the first. */
const OTHER_POSITIONS = 0.4;
/** The kinship of parameters at different positions. */
const STRANGERS = 0.15;
/** Half of all structs are larger than this. */
const MEDIAN_SIZE = 40;
/** However well a struct is known, this share of accesses may be to new fields. */
const LEAST_NOVELTY = 0.1;
/** A struct is about this much larger than the part that is accessed. */
const UNSEEN_TAIL = 1.25;
/** The odds that each unit of agreement between pointees gives. */
const ODDS_PER_AGREEMENT = 3;

/** A parameter or a result that may be a pointer. */
interface Use {
  readonly node: number;
  readonly body: number;
  readonly position: number;
}

export const matchShapes: GraphStep = {
  name: "match-shapes",
  doc: "Joins types that no data flow connects, where their fields and the functions nearby leave little doubt.",
  dependencies: ["share-members"],
  invalidates: ["merge-flows"],
  run(analysis) {
    const { graph } = analysis;
    const before = graph.merges;
    const uses = usesOf(analysis);
    for (let round = 0, merges = -1; round < ROUNDS && graph.merges > merges; round++) {
      merges = graph.merges;
      new Matcher(graph, uses).run();
    }
    return graph.merges > before;
  },
};

function usesOf({ graph, bodies }: LayoutAnalysis): Use[][] {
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

class Matcher {
  /** The uses of each class that may be a struct. */
  private readonly classes = new Map<number, Use[]>();
  private readonly byField = new Map<number, number[]>();
  /** The classes that are structs already, and so may be joined. */
  private readonly records = new Set<number>();
  private total = 0;

  constructor(
    private readonly graph: LayoutGraph,
    private readonly uses: readonly (readonly Use[])[],
  ) {
    for (const use of uses.flat()) {
      const root = graph.find(use.node);
      const shape = graph.ownShape(root);
      if (shape === undefined || shape.parts.length === 0 || shape.slots !== undefined || isBytes(shape))
        continue;
      const list = this.classes.get(root) ?? [];
      list.push(use);
      this.classes.set(root, list);
      this.total++;
    }
    for (const [root] of [...this.classes].sort((a, b) => b[1].length - a[1].length))
      if (isRecord(graph.ownShape(root))) this.records.add(root);
    for (const root of this.records)
      for (const part of graph.touch(root).parts) {
        const list = this.byField.get(keyOf(part)) ?? [];
        if (list.length < MAX_PER_FIELD) list.push(root);
        this.byField.set(keyOf(part), list);
      }
  }

  run(): void {
    const { graph, classes } = this;
    const sizeOf = (root: number): number => graph.touch(root).parts.length;
    for (const root of [...classes.keys()].sort((a, b) => sizeOf(b) - sizeOf(a) || a - b)) {
      const own = classes.get(root);
      const match = own && graph.touch(root).known === undefined ? this.bestMatch(root, own) : undefined;
      if (own === undefined || match === undefined) continue;
      const others = classes.get(match) ?? [];
      classes.delete(root);
      classes.delete(match);
      for (const use of own) others.push(use);
      const merged = graph.merge(match, root);
      classes.set(merged, others);
      this.records.add(merged);
    }
  }

  private bestMatch(root: number, own: readonly Use[]): number | undefined {
    const { graph, classes } = this;
    const shape = graph.touch(root);
    const priors = this.nearbyClasses(root, own);
    for (const part of shape.parts.slice(-MAX_USES))
      for (const other of this.byField.get(keyOf(part)) ?? [])
        priors.set(graph.find(other), priors.get(graph.find(other)) ?? 0);
    priors.delete(root);
    const odds: [number, number][] = [];
    let diversity = 0;
    for (const [other, nearby] of priors) {
      const candidate = graph.touch(other);
      const count = classes.get(other)?.length ?? 0;
      const isSmaller = candidate.parts.length < shape.parts.length;
      if (count === 0 || (isSmaller && nearby < NEGLIGIBLE_SHARE) || !this.records.has(other)) continue;
      if (candidate.period > 0 && shape.extent > candidate.period) continue;
      if (shape.period > 0 && candidate.extent > shape.period) continue;
      const comparison = compare(graph, shape, candidate);
      if (comparison.conflict * AGREEMENT_PER_CONFLICT > comparison.agreement) {
        diversity += nearby;
        continue;
      }
      if (isSmaller) continue;
      const prior = NEARBY * nearby + (POPULAR * count) / this.total;
      odds.push([other, prior * likelihoodRatio(graph, shape, candidate)]);
    }
    if (odds.length === 0) return undefined;
    const [[best, bestOdds], ...rest] = odds.sort((a, b) => b[1] - a[1]);
    // A candidate that fits the best one as well is probably the same type, and so no rival.
    let [support, doubt] = [
      bestOdds,
      (NOVEL + DIVERSITY * diversity) * (isRecord(shape) ? 1 : SCALAR_NOVELTY),
    ];
    for (const [other, value] of rest) {
      const comparison =
        value < NEGLIGIBLE_SHARE * bestOdds
          ? undefined
          : compare(graph, graph.touch(best), graph.touch(other));
      if (comparison?.conflict === 0 && comparison.agreement >= 2) support += value / 2;
      else doubt += value;
    }
    return support / (support + doubt) >= CERTAINTY ? best : undefined;
  }

  /** Each class's share among the parameters and results of the functions around those that use this one. */
  private nearbyClasses(root: number, own: readonly Use[]): Map<number, number> {
    const { graph, uses, records } = this;
    const weights = new Map<number, number>();
    let total = 0;
    const step = Math.ceil(own.length / MAX_USES);
    for (let index = 0; index < own.length; index += step) {
      const { body, position } = own[index];
      total += 0.5;
      for (let other = Math.max(0, body - WINDOW); other <= body + WINDOW && other < uses.length; other++) {
        if (other === body) continue;
        const nearness = DECAY ** (Math.abs(other - body) - 1);
        for (const use of uses[other]) {
          const target = graph.find(use.node);
          if (target === root || !records.has(target)) continue;
          const weight = nearness * kinship(position, use.position);
          weights.set(target, (weights.get(target) ?? 0) + weight);
          total += position <= 0 ? weight : Math.max(weight, nearness * OTHER_POSITIONS);
        }
      }
    }
    for (const [target, weight] of weights) weights.set(target, weight / total);
    return weights;
  }
}

/** A module's functions take their object first, and its constructors return it. */
function kinship(first: number, second: number): number {
  if (first === second) return 1;
  return Math.min(first, second) === RESULT_POSITION && Math.max(first, second) === 0 ? 0.7 : STRANGERS;
}

/** The chance that a field in some word of a struct has this part's size and place in that word. */
function commonness({ size }: Part, wordSize: number): number {
  return size === wordSize ? 0.55 : size === 4 ? 0.17 : size === 0 || size > wordSize ? 0.2 : 0.012;
}

/** The chance that a struct is larger than this. */
function reach(size: number): number {
  return 1 / (1 + size / MEDIAN_SIZE);
}

/** How much likelier a shape's fields are if it has the candidate's type than if it has some other. */
function likelihoodRatio(graph: LayoutGraph, shape: Shape, candidate: Shape): number {
  const { parts } = candidate;
  const accesses = parts.reduce((sum, { count }) => sum + count, 0);
  // The chance that an access is to a field not seen before, as Good and Turing estimate it.
  const novelty = Math.max(
    LEAST_NOVELTY,
    (parts.filter(({ count }) => count <= 1).length + 1) / (accesses + 3),
  );
  const extent = Math.max(shape.extent, shape.size, shape.parts[shape.parts.length - 1].offset);
  const candidateExtent = Math.max(candidate.size, candidate.extent);
  const [words, candidateWords] = [extent, Math.max(extent, candidateExtent)].map(
    (size) => (size * UNSEEN_TAIL) / graph.wordSize + 1,
  );
  let ratio = (extent > candidateExtent ? reach(extent) / reach(candidateExtent) : 1) / reach(extent);
  for (const part of shape.parts) {
    const twin = candidate.partAt(part.offset, part.size);
    const unseen = (novelty * words) / candidateWords;
    if (twin === undefined) {
      if (part.isFirm || part.offset < 0) ratio *= unseen;
      continue;
    }
    if (!part.isFirm && part.size >= graph.wordSize) continue;
    const share = (1 / parts.length + twin.count / accesses) / 2;
    ratio *= unseen + ((1 - novelty) * share * words) / commonness(part, graph.wordSize);
    if (twin.traits & part.traits & (Trait.Float | Trait.Text)) ratio *= 3;
    if (part.size === graph.wordSize) ratio *= ODDS_PER_AGREEMENT ** compareValues(graph, part, twin, true);
  }
  return shape.size > 0 && shape.size === candidate.size ? 5 * ratio : ratio;
}
