// Watches the layout steps decide, and notes each decision with its right answer.
import type { LayoutAnalysis } from "../../src/layout/analysis.ts";
import type { Observer } from "../../src/layout/scorecard.ts";
import type { Labels } from "./labels.ts";
import type { Example } from "./regression.ts";
import { isHit } from "./score.ts";

/** The label that most nodes of a class have, and how much a mistake about the class costs. */
interface Majority {
  readonly name: string;
  readonly importance: number;
}

/** A parameter's type counts for this many other nodes'. */
const PARAMETER_WEIGHT = 8;

/** The signs once for each column of weights, by that column's share. */
function spread(signs: Float64Array, blend: Float64Array): Float32Array {
  const all = new Float32Array(signs.length * blend.length);
  for (let index = 0; index < all.length; index++)
    all[index] = signs[index % signs.length] * blend[Math.floor(index / signs.length)];
  return all;
}

export class Teacher {
  private majorities = new Map<number, Majority>();
  private joinCount = -1;
  private readonly weights: Uint8Array;
  private readonly labelled: number[];

  constructor(
    private readonly analysis: LayoutAnalysis,
    private readonly labels: Labels,
  ) {
    this.weights = new Uint8Array(labels.names.length).fill(1);
    for (const { slots } of analysis.bodies)
      for (const [position, { node }] of slots) if (position >= 0) this.weights[node] = PARAMETER_WEIGHT;
    this.labelled = labels.names.flatMap((name, node) => (name === undefined ? [] : node));
  }

  /** For decisions on whether two classes have one type. */
  joins(examples: Example[]): Observer {
    const last = new Map<number, number>();
    return (signs, blend, first, second) => {
      if (typeof second !== "number") return;
      const [one, other] = [this.majorityOf(first), this.majorityOf(second)];
      if (one === undefined || other === undefined) return;
      const isRecord = one.name in this.labels.fields || other.name in this.labels.fields;
      const weight =
        Math.min(one.importance, other.importance) ** 0.6 * (isRecord || one.name[0] === "(" ? 1 : 0.1);
      // A pair comes up in every round until it is joined. It counts again only once its signs have changed.
      const [key, sum] = [
        first * this.weights.length + second,
        Math.round(2 * signs.reduce((a, b) => a + b)),
      ];
      if (last.get(key) === sum) return;
      last.set(key, sum);
      examples.push({ signs: spread(signs, blend), truth: Number(one.name === other.name), weight });
    };
  }

  /** For decisions on whether a part is a field. A move is right if all that it covers is. */
  fields(examples: Example[]): Observer {
    const { graph } = this.analysis;
    return (signs, blend, root, part) => {
      const majority = this.majorityOf(root);
      const fields = majority && this.labels.fields[majority.name];
      if (!majority || !fields?.length || typeof part === "number") return;
      const { offset, size } = part;
      const hits = fields.filter((field) => isHit(field, offset, size));
      if (hits.length > 0 && hits.every(([, , kind]) => kind === "bits")) return;
      const startsAt = (start: number): boolean =>
        [1, 2, 4, 8].some((each) => fields.some((field) => isHit(field, start, each)));
      const isRight =
        hits.length > 0 || (size > graph.wordSize && startsAt(offset) && startsAt(offset + size / 2));
      const weight =
        (majority.importance / ((graph.ownShape(root)?.parts.length ?? 0) + fields.length)) ** 0.5;
      examples.push({ signs: spread(signs, blend), truth: Number(isRight), weight });
    };
  }

  /** For decisions on whether a class is a struct. */
  forms(examples: Example[]): Observer {
    return (signs, blend, root) => {
      const majority = this.majorityOf(root);
      if (majority === undefined || majority.name.startsWith("mixed")) return;
      const truth = Number(majority.name in this.labels.fields);
      examples.push({ signs: spread(signs, blend), truth, weight: majority.importance ** 0.6 });
    };
  }

  majorityOf(root: number): Majority | undefined {
    const { graph } = this.analysis;
    if (this.joinCount !== graph.joins.length) {
      this.joinCount = graph.joins.length;
      const votes = new Map<number, Map<string, number>>();
      for (const node of this.labelled) {
        const [name, owner] = [this.labels.names[node] ?? "", graph.find(node)];
        const counts = votes.get(owner) ?? new Map<string, number>();
        votes.set(owner, counts.set(name, (counts.get(name) ?? 0) + this.weights[node]));
      }
      this.majorities = new Map();
      for (const [owner, counts] of votes)
        for (const [name, importance] of counts)
          if (importance > (this.majorities.get(owner)?.importance ?? 0))
            this.majorities.set(owner, { name, importance });
    }
    return this.majorities.get(root);
  }
}
