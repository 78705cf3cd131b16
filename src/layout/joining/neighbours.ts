// Neighbouring functions tend to come from one source file, and to work on the same types.
import type { LayoutAnalysis } from "../analysis.ts";
import { RESULT_POSITION } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import type { Comparer, Profile } from "./comparison.ts";
import { sampleOf } from "./places.ts";

/** How many functions count as neighbours on each side, and how much less each counts than the one before. */
const WINDOW = 10;
const DECAY = 0.75;
/** So many uses of a class stand for all. */
const MAX_SAMPLES = 12;

/** A parameter or a result that may be a pointer. */
export interface Use {
  readonly node: number;
  readonly body: number;
  readonly position: number;
}

/** A class's shares among the uses in the neighbouring functions. */
export class Nearness {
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
  node = NO_NODE;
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

/** Whether a class may be a struct, and so be joined for its likeness. */
export function isCandidate({ fieldCount, isBytes, isCode }: Profile): boolean {
  return fieldCount > 0 && !isBytes && !isCode;
}

export class Neighbours {
  constructor(
    private readonly comparer: Comparer,
    /** By function, in the order of their addresses. */
    private readonly uses: readonly (readonly Use[])[],
  ) {}

  /** The classes around some uses of one, by root. */
  around(root: number, own: readonly Use[]): Map<number, Nearness> {
    const { uses } = this;
    const { graph } = this.comparer;
    const found = new Map<number, Nearness>();
    const sample = sampleOf(own, MAX_SAMPLES);
    const samples = sample.length;
    let [aligned, anywhere] = [samples / 2, samples / 2];
    for (const { body, position } of sample) {
      for (let other = Math.max(0, body - WINDOW); other <= body + WINDOW && other < uses.length; other++) {
        const weight = DECAY ** (Math.abs(other - body) - 1);
        for (const use of uses[other]) {
          const target = graph.find(use.node);
          if (target === root || this.comparer.profileOf(target).isBlank) continue;
          // A module's functions take their object first, and its constructors return it.
          const isAligned = use.position === position || use.position + position === RESULT_POSITION;
          if (other !== body) anywhere += weight;
          if (other !== body && isAligned) aligned += weight;
          if (!isCandidate(this.comparer.profileOf(target))) continue;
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
    const { uses } = this;
    const { graph } = this.comparer;
    return uses[first].some(
      ({ node, position }) =>
        position !== except &&
        uses[second].some((use) => use.position === position && graph.find(use.node) === graph.find(node)) &&
        this.comparer.profileOf(graph.find(node)).isRecord,
    );
  }
}
