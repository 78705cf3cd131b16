/**
 * The one matcher, of functions and data alike.
 *
 * Symbols give the first pairs, and runs of functions that have kept their order the next. After that, two items pair
 * up when each is the other's best candidate, by a margin. A candidate scores by its tokens, by the pairs that it uses
 * and is used by, by standing at the same place in the code of a pair, and by lying between the same pairs in the
 * file. So each new pair is evidence for those around it, and only those are looked at again. The bar starts high and
 * is lowered in stages, so that sure pairs come first. An item has a bounded number of candidates, which keeps the
 * work near-linear.
 */
import { groupBy } from "../support/group-by.ts";
import type { Features } from "./features.ts";
import { buildSide, type Node, type Side, Vocabulary } from "./graph.ts";
import { pairsInRuns } from "./runs.ts";

export type Reason = "Symbol" | "SameCode" | "Strings" | "SimilarCode" | "References" | "Position";

export interface Pair {
  readonly old: Features;
  readonly new: Features;
  /** Of their content alone: from 0 to 1, which is for equal digests. */
  readonly similarity: number;
  readonly reason: Reason;
}

export interface MatchOptions {
  /**
   * Whether a pair must have nearly the same code. That suits a library's members against a program, where most of
   * each side has no counterpart, and the rest was compiled just once.
   */
  readonly isStrict?: boolean;
}

/** What a candidate must score, and by how much it must lead. */
const STAGES = [
  { least: 0.9, margin: 0.4 },
  { least: 0.7, margin: 0.25 },
  { least: 0.6, margin: 0.2 },
  { least: 0.5, margin: 0.15 },
];
/** Beside the tokens, which give up to 1. */
const WEIGHTS = { graph: 0.6, conflict: 0.4, votes: 0.3, order: 0.3 };
/** The weight of shared neighbours, and that of tokens, at which each kind of evidence counts half. */
const FEW_NEIGHBOURS = 0.7;
const FEW_TOKENS = 10;
const STRICT_SAMENESS = 0.4;
const GAP_LIKENESS = 0.6;
const STRICT_LIKENESS = 0.6;
const OWN_LIKENESS = 0.6;
const MAIN = /^(w?main|w?WinMain|DllMain|main\.main)$/;

const MOST_LOOKALIKES = 8;
/** How many holders of an item's rarest tokens are visited to find those. */
const LOOKALIKE_BUDGET = 400;
/** A pair with more neighbours than this, such as `free`, suggests no candidates. */
const MOST_SIBLINGS = 40;
const MOST_CANDIDATES = 100;
/** An item with more neighbours than this is a candidate only for those with at least a tenth as many. */
const [HUB_NEIGHBOURS, HUB_RATIO] = [200, 10];
/** How many unpaired items may lie between one and the pair that places it. */
const REACH = 6;

interface Choice {
  readonly node: Node | undefined;
  readonly score: number;
  readonly runnerUp: number;
}

type Direction = "before" | "after";
const DIRECTIONS = ["before", "after"] as const;

/** The nearest node in a direction that has a mate, and how far off it is. */
function anchorOf(node: Node, direction: Direction): [Node, number] | undefined {
  let next = node[direction];
  for (let distance = 1; next && distance <= REACH; distance++, next = next[direction])
    if (next.mate) return [next, distance];
  return undefined;
}

function* unpairedBeside(node: Node | undefined, direction: Direction, reach = REACH): Generator<Node> {
  let next = node?.[direction];
  for (let distance = 1; next && !next.mate && distance <= reach; distance++, next = next[direction])
    yield next;
}

/** From 0 to 1, for two that lie equally far from the same pairs on both sides. */
function orderScore(a: Node, b: Node): number {
  let score = 0;
  for (const direction of DIRECTIONS) {
    const [here, there] = [anchorOf(a, direction), anchorOf(b, direction)];
    if (here && there && here[0].mate === there[0]) score += here[1] === there[1] ? 0.5 : 0.2;
  }
  return score;
}

/** Sharing a pair says less the more share it. */
const weightAmong = (siblings: readonly Node[]): number => 1 / Math.log2(1 + siblings.length);

/** Positive if the two use, and are used by, the same pairs; negative if by different ones. */
function graphScore(a: Node, b: Node): number {
  let [shared, lone] = [0, 0];
  for (const [near, back] of [
    ["uses", "users"],
    ["users", "uses"],
  ] as const) {
    const theirs = new Set(b[near]);
    for (const node of a[near]) {
      if (node.mate === undefined) continue;
      if (theirs.delete(node.mate)) shared += (weightAmong(node[back]) + weightAmong(node.mate[back])) / 2;
      else lone += weightAmong(node[back]);
    }
    for (const node of theirs) if (node.mate) lone += weightAmong(node[back]);
  }
  return (WEIGHTS.graph * shared - WEIGHTS.conflict * lone) / (shared + lone + FEW_NEIGHBOURS);
}

function voteScore(a: Node, b: Node): number {
  const votes = a.votes.get(b) ?? 0;
  if (votes === 0) return 0;
  let total = 0;
  for (const each of a.votes.values()) total += each;
  for (const each of b.votes.values()) total += each;
  return (2 * votes) / (total + 1);
}

/** Scoring walks the neighbours of both, so a hub that is tried with each of its users would cost their square. */
function areComparable(a: Node, b: Node): boolean {
  const [here, there] = [a.uses.length + a.users.length, b.uses.length + b.users.length];
  const limit = Math.max(HUB_NEIGHBOURS, HUB_RATIO * Math.min(here, there));
  return a.features?.kind === b.features?.kind && Math.max(here, there) <= limit;
}

const haveSameCode = ({ features: a }: Node, { features: b }: Node): boolean =>
  a !== undefined && a.digest !== 0 && a.digest === b?.digest;

const shareText = ({ features: a }: Node, { features: b }: Node): boolean =>
  a?.texts.some((text) => b?.texts.includes(text)) ?? false;

function usedOnBothSides(node: Node): Node[] {
  const theirs = new Set(node.mate?.uses);
  return node.uses.filter(({ mate }) => mate && theirs.has(mate));
}

/** The targets of two nodes' references that stand at the same place: the nth of those with one context. */
function* alignedTargets(a: Node, b: Node): Generator<[Node, Node]> {
  const [here, there] = [a, b].map(({ features, targets }) =>
    groupBy(targets.keys(), (index) => features?.references[index].context),
  );
  for (const [context, indices] of here) {
    const others = there.get(context);
    if (others?.length !== indices.length) continue;
    for (const [nth, index] of indices.entries()) {
      const [x, y] = [a.targets[index], b.targets[others[nth]]];
      if (x && y && x.features?.kind === y.features?.kind) yield [x, y];
    }
  }
}

/** Whether a linker may have made one function of the other: they have the same code, and no pair says that it leads elsewhere. */
function isCopy(a: Node, b: Node): boolean {
  if (a.features?.kind !== "function" || !haveSameCode(a, b)) return false;
  return a.targets.every(
    (target, index) => !target?.mate || !b.targets[index] || target.mate === b.targets[index],
  );
}

class Matcher {
  readonly #vocabulary: Vocabulary;
  readonly #lookalikes = new Map<Node, Node[]>();
  readonly #named = new Set<Node>();
  /** The old nodes that were paired as part of a run. */
  readonly #placed = new Set<Node>();
  /** The choices that no pair made since has had a bearing on. */
  readonly #choices = new Map<Node, Choice>();
  readonly #olds: ReadonlySet<Node>;

  constructor(
    private readonly sides: readonly [Side, Side],
    private readonly options: MatchOptions,
  ) {
    this.#vocabulary = new Vocabulary(sides);
    this.#olds = new Set(sides[0].nodes);
  }

  run(): Pair[] {
    const [old, fresh] = this.sides;
    for (const [symbol, [node, rival]] of old.bySymbol) {
      const [other, otherRival] = fresh.bySymbol.get(symbol) ?? [];
      if (!other || rival || otherRival || node.mate || other.mate) continue;
      if (node.features && other.features && node.features.kind !== other.features.kind) continue;
      this.#named.add(node);
      this.#join(node, other);
    }
    this.#joinRuns();
    for (const stage of STAGES) this.#spread(stage);
    this.#review();
    if (this.#fillGaps()) this.#spread(STAGES[STAGES.length - 1]);
    if (!this.options.isStrict) this.#partUnfounded();
    return old.nodes.flatMap((node) => {
      const { features, mate } = node;
      if (!features || !mate?.features) return [];
      const similarity = haveSameCode(node, mate) ? 1 : Math.min(0.99, this.#vocabulary.likeness(node, mate));
      return { old: features, new: mate.features, similarity, reason: this.#reasonFor(node, mate) };
    });
  }

  #joinRuns(): void {
    for (const [a, b] of pairsInRuns(this.sides)) {
      if (a.mate || b.mate) continue;
      this.#join(a, b);
      this.#placed.add(a);
    }
    for (const node of [...this.#placed].filter((each) => this.#isMisplaced(each))) this.#part(node);
  }

  /** Whether the code around a pair that was made by its place speaks against it, as when twins have changed places. */
  #isMisplaced(node: Node): boolean {
    const { mate, votes } = node;
    if (mate === undefined) return false;
    return graphScore(node, mate) < 0 || (!votes.get(mate) && [...votes.values()].some(Boolean));
  }

  #spread({ least, margin }: (typeof STAGES)[number]): void {
    const isClear = ({ score, runnerUp }: Choice) => score >= least && score - runnerUp >= margin;
    this.#choices.clear();
    for (let pending = new Set(this.sides[0].nodes); pending.size > 0; ) {
      const found: [Node, Node][] = [];
      for (const node of pending) {
        if (node.mate || !node.features) continue;
        const choice = this.#choose(node);
        const answer = choice.node && isClear(choice) && this.#choose(choice.node);
        if (choice.node && answer && answer.node === node && isClear(answer)) found.push([node, choice.node]);
      }
      pending = new Set();
      for (const [a, b] of found)
        if (!a.mate && !b.mate) for (const each of this.#join(a, b)) pending.add(each);
    }
  }

  /** An early pair was made on little evidence. Those that the rest no longer bears out are undone, and tried again. */
  #review(): void {
    const last = STAGES[STAGES.length - 1];
    const doubted = this.sides[0].nodes.filter((node) =>
      this.#placed.has(node)
        ? this.#isMisplaced(node)
        : node.mate && !this.#named.has(node) && this.#score(node, node.mate) < last.least,
    );
    for (const node of doubted) this.#part(node);
    this.#spread(last);
  }

  /**
   * Twins, such as a row of empty functions, tie for every candidate. Where two pairs have as many items between them on
   * both sides, and those are alike in turn, their order tells them apart. It returns whether it paired any.
   */
  #fillGaps(): boolean {
    const fits = (a: Node, b: Node): boolean =>
      graphScore(a, b) >= 0 && (haveSameCode(a, b) || this.#vocabulary.likeness(a, b) >= GAP_LIKENESS);
    let hasFilled = false;
    for (const node of this.sides[0].nodes) {
      if (node.mate === undefined || node.after?.mate) continue;
      const [here, there] = [node, node.mate].map((each) => [
        ...unpairedBeside(each, "after", Number.POSITIVE_INFINITY),
      ]);
      if (here.length === 0 || here.length !== there.length) continue;
      const [next, theirNext] = [here, there].map((gap) => gap[gap.length - 1].after);
      if (next?.mate !== theirNext || !here.every((each, index) => fits(each, there[index]))) continue;
      for (const [index, each] of here.entries()) this.#join(each, there[index]);
      hasFilled = true;
    }
    return hasFilled;
  }

  /**
   * Any two programs have a `main` between the same start-up code, and their other functions are then each other's best
   * candidates for lack of better ones. So a pair whose content says little must be used, on both sides, by one that stands.
   * `main` stands by its content, or if most of its callees do.
   */
  #partUnfounded(): void {
    const paired = this.sides[0].nodes.filter(({ mate }) => mate !== undefined);
    const isEntry = ({ symbols }: Node): boolean => symbols.some((symbol) => MAIN.test(symbol));
    const speaksForItself = (node: Node, mate: Node): boolean =>
      (this.#named.has(node) && !isEntry(node)) ||
      this.#placed.has(node) ||
      shareText(node, mate) ||
      // One counter is much like another, but for who uses it.
      ((node.features?.kind === "function" || node.users.length === 0) &&
        this.#vocabulary.likeness(node, mate) >= OWN_LIKENESS);
    const founded = new Set(paired.filter((node) => node.mate && speaksForItself(node, node.mate)));
    for (const entry of paired.filter(isEntry)) {
      const callees = entry.uses.filter(({ features }) => features?.kind === "function");
      const standing = usedOnBothSides(entry).filter((used) => callees.includes(used) && founded.has(used));
      if (2 * standing.length > callees.length) founded.add(entry);
    }
    for (const node of founded)
      for (const used of usedOnBothSides(node)) if (!isEntry(used)) founded.add(used);
    for (const node of paired) if (!founded.has(node) && !this.#named.has(node)) this.#part(node);
  }

  /** Gives the unpaired nodes on which the new pair has a bearing. */
  #join(a: Node, b: Node): Node[] {
    [a.mate, b.mate] = [b, a];
    this.#vote(a, b, 1);
    const affected = [a, b]
      .flatMap((node) => [
        ...node.uses,
        ...node.users,
        ...DIRECTIONS.flatMap((direction) => [...unpairedBeside(node, direction)]),
      ])
      .filter(({ mate }) => mate === undefined);
    for (const node of affected) this.#choices.delete(node);
    return affected;
  }

  #part(node: Node): void {
    if (node.mate === undefined) return;
    this.#vote(node, node.mate, -1);
    this.#placed.delete(node);
    node.mate.mate = undefined;
    node.mate = undefined;
  }

  #vote(a: Node, b: Node, change: number): void {
    const seen = new Set<Node>();
    for (const [x, y] of alignedTargets(a, b)) {
      if (seen.has(x)) continue;
      seen.add(x);
      const votes = (x.votes.get(y) ?? 0) + change;
      x.votes.set(y, votes);
      y.votes.set(x, votes);
    }
  }

  #choose(node: Node): Choice {
    const known = this.#choices.get(node);
    if (known && !known.node?.mate) return known;
    let [best, score, runnerUp]: [Node | undefined, number, number] = [undefined, 0, 0];
    for (const candidate of this.#candidates(node)) {
      const own = this.#score(node, candidate);
      if (own > score) [best, score, runnerUp] = [candidate, own, score];
      else runnerUp = Math.max(runnerUp, own);
    }
    const choice = { node: best, score, runnerUp };
    this.#choices.set(node, choice);
    return choice;
  }

  #score(a: Node, b: Node): number {
    const likeness = this.#vocabulary.likeness(a, b);
    if (this.options.isStrict && a.features?.kind === "function" && likeness < STRICT_LIKENESS) return 0;
    // Two short functions are alike by chance more easily than two long ones.
    const size = Math.min(a.weight, b.weight);
    const code = likeness && (likeness * size) / (size + FEW_TOKENS);
    const sameness = this.options.isStrict && isCopy(a, b) ? STRICT_SAMENESS : 0;
    return (
      code * (1 + sameness) +
      graphScore(a, b) +
      WEIGHTS.votes * voteScore(a, b) +
      WEIGHTS.order * orderScore(a, b)
    );
  }

  #candidates(node: Node): Set<Node> {
    const candidates = new Set<Node>();
    const offer = (others: Iterable<Node>): void => {
      for (const other of others)
        if (!other.mate && candidates.size < MOST_CANDIDATES && areComparable(node, other))
          candidates.add(other);
    };
    offer(this.#lookalikesOf(node));
    offer(node.votes.keys());
    offer(unpairedBeside(anchorOf(node, "before")?.[0].mate, "after"));
    offer(unpairedBeside(anchorOf(node, "after")?.[0].mate, "before"));
    const siblings = [
      ...node.uses.map(({ mate }) => mate?.users),
      ...node.users.map(({ mate }) => mate?.uses),
    ]
      .filter((list): list is Node[] => list !== undefined && list.length <= MOST_SIBLINGS)
      .sort((x, y) => x.length - y.length);
    for (const list of siblings) offer(list);
    return candidates;
  }

  /** The nodes of the other side that share most of its rare tokens. */
  #lookalikesOf(node: Node): Node[] {
    const known = this.#lookalikes.get(node);
    if (known) return known;
    const { holders, weights } = this.#vocabulary;
    const theirs = holders[this.#olds.has(node) ? 1 : 0];
    const shares = new Map<Node, number>();
    let budget = LOOKALIKE_BUDGET;
    for (const token of node.tokens.toSorted((x, y) => theirs[x].length - theirs[y].length)) {
      budget -= theirs[token].length;
      if (budget < 0) break;
      for (const other of theirs[token]) shares.set(other, (shares.get(other) ?? 0) + weights[token]);
    }
    const found = [...shares]
      .map(([other, share]) => ({ other, share: share / (node.weight + other.weight) }))
      .sort((x, y) => y.share - x.share)
      .slice(0, MOST_LOOKALIKES)
      .map(({ other }) => other);
    this.#lookalikes.set(node, found);
    return found;
  }

  #reasonFor(a: Node, b: Node): Reason {
    if (this.#named.has(a)) return "Symbol";
    if (a.features?.kind === "function" && haveSameCode(a, b)) return "SameCode";
    if (shareText(a, b)) return "Strings";
    const [code, references] = [
      this.#vocabulary.likeness(a, b),
      graphScore(a, b) + WEIGHTS.votes * voteScore(a, b),
    ];
    if (code >= 0.5 || code >= Math.max(references, WEIGHTS.order * orderScore(a, b))) return "SimilarCode";
    return references >= WEIGHTS.order * orderScore(a, b) ? "References" : "Position";
  }
}

/** Pairs the items of two sides, in the order of the old keys. A doubtful item stays unpaired. */
export function matchFeatures(
  old: readonly Features[],
  fresh: readonly Features[],
  options: MatchOptions = {},
): Pair[] {
  return new Matcher([buildSide(old), buildSide(fresh)], options).run();
}
