// The two sides as graphs of who refers to whom, with their tokens weighed by how rare they are.
import { groupBy } from "../support/group-by.ts";
import type { Features, Reference } from "./features.ts";

export class Node {
  /** Ascending indices into the weights. */
  tokens = new Int32Array();
  weight = 0;
  /** What each of its references leads to. */
  targets: (Node | undefined)[] = [];
  /** Each once. */
  uses: Node[] = [];
  readonly users: Node[] = [];
  /** Its neighbours of the same kind, by key. */
  before: Node | undefined;
  after: Node | undefined;
  mate: Node | undefined;
  /** The nodes of the other side that stand where it does in a pair's code, with the number of such pairs. */
  readonly votes = new Map<Node, number>();
  /** Its likeness to each node of the other side with which it has been compared. */
  readonly likenesses = new Map<Node, number>();

  /** An import has no `features`. */
  constructor(
    readonly features: Features | undefined,
    readonly symbols: readonly string[],
  ) {}
}

export interface Side {
  readonly nodes: readonly Node[];
  readonly bySymbol: ReadonlyMap<string, readonly Node[]>;
}

export function buildSide(items: readonly Features[]): Side {
  const nodes = items.toSorted((a, b) => a.key - b.key).map((item) => new Node(item, item.symbols));
  const byKey = new Map(nodes.map((node) => [node.features?.key, node]));
  const bySymbol = new Map<string, Node[]>();
  for (const node of nodes)
    for (const symbol of node.symbols) if (!bySymbol.get(symbol)?.push(node)) bySymbol.set(symbol, [node]);
  for (const row of groupBy(nodes, ({ features }) => features?.kind).values())
    for (const [index, node] of row.entries()) [node.before, node.after] = [row[index - 1], row[index + 1]];

  const imports: Node[] = [];
  const resolve = ({ target }: Reference): Node | undefined => {
    if (typeof target === "number") return byKey.get(target);
    if (!bySymbol.has(target)) {
      imports.push(new Node(undefined, [target]));
      bySymbol.set(target, imports.slice(-1));
    }
    return bySymbol.get(target)?.[0];
  };
  for (const node of nodes) {
    node.targets = node.features?.references.map(resolve) ?? [];
    node.uses = [...new Set(node.targets)].filter(
      (used): used is Node => used !== undefined && used !== node,
    );
    for (const used of node.uses) used.users.push(node);
  }
  return { nodes: [...nodes, ...imports], bySymbol };
}

const TEXT_WEIGHT = 4;
/** A token that one side lacks altogether says more about its compiler than about any function. */
const ONE_SIDED_WEIGHT = 0.3;

export class Vocabulary {
  readonly weights: number[] = [];
  /** For each side and token, the nodes that have it. */
  readonly holders: [Node[][], Node[][]] = [[], []];

  constructor(sides: readonly [Side, Side]) {
    const indices = new Map<number, number>();
    sides.forEach(({ nodes }, side) => {
      for (const node of nodes) {
        if (node.features === undefined) continue;
        const { tokens, texts, digest, kind } = node.features;
        const own = new Set<number>();
        const add = (token: number, weight: number): void => {
          const key = kind === "data" ? ~token : token;
          const index = indices.get(key) ?? indices.size;
          if (index === indices.size) {
            indices.set(key, index);
            this.weights.push(weight);
            for (const holders of this.holders) holders.push([]);
          }
          own.add(index);
        };
        for (const token of tokens) add(token, 1);
        for (const text of texts) add(text, TEXT_WEIGHT);
        if (digest !== 0) add(digest | 0, 1);
        node.tokens = Int32Array.from(own).sort();
        for (const index of own) this.holders[side][index].push(node);
      }
    });
    const total = sides[0].nodes.length + sides[1].nodes.length;
    this.weights.forEach((_, index) => {
      const [old, fresh] = [this.holders[0][index].length, this.holders[1][index].length];
      const share = old === 0 || fresh === 0 ? ONE_SIDED_WEIGHT : 1;
      this.weights[index] *= share * Math.log(2 + total / (old + fresh));
    });
    for (const { nodes } of sides)
      for (const node of nodes) for (const index of node.tokens) node.weight += this.weights[index];
  }

  /** The weight of the tokens that both have, as a share of those that either has. */
  likeness(a: Node, b: Node): number {
    const known = a.likenesses.get(b) ?? b.likenesses.get(a);
    if (known !== undefined) return known;
    const [left, right] = [a.tokens, b.tokens];
    let shared = 0;
    for (let i = 0, j = 0; i < left.length && j < right.length; ) {
      const difference = left[i] - right[j];
      if (difference === 0) shared += this.weights[left[i]];
      if (difference <= 0) i++;
      if (difference >= 0) j++;
    }
    const likeness = shared === 0 ? 0 : shared / (a.weight + b.weight - shared);
    a.likenesses.set(b, likeness);
    return likeness;
  }
}
