/**
 * An address as `base + offset + Σ stride · index`, modulo the size of a pointer. Layouts, the types of values
 * and the C's field accesses all take addresses apart here, so that what one finds, the others find too.
 * It works on any kind of node: addresses.ts reads IR values, and the C back end its expressions.
 */

export interface Term<Node> {
  /** Never 0; negative where the index is subtracted. */
  readonly stride: number;
  readonly index: Node;
}

export interface Sum<Node> {
  readonly offset: number;
  readonly terms: readonly Term<Node>[];
}

/** How one kind of node spells arithmetic. */
export interface Arithmetic<Node> {
  /** Gives `scale · node` to the sum as a constant, a multiple or two parts. False leaves it an index. */
  takeApart(node: Node, scale: number, sum: LinearSum<Node>): boolean;
  isSame(first: Node, second: Node): boolean;
}

/** How much a term looks like the pointer of its sum. */
export enum Likelihood {
  Never,
  /** It is also used as a number. */
  Doubtful,
  Unknown,
  Pointer,
  /** It is the address of a known object, or points to just what the sum does. */
  Preferred,
}

/** Larger constants and factors stay inside an index, so that offsets and strides are exact as numbers. */
const LARGEST = 2 ** 40;
/** What lies below this many additions is an index. So a set of terms fits the bits of a number. */
const MOST_ADDITIONS = 16;

/** Each `add…` method returns whether it took what it was given. */
export class LinearSum<Node> implements Sum<Node> {
  offset = 0;
  readonly terms: Term<Node>[] = [];
  private additions = 0;

  constructor(
    private readonly arithmetic: Arithmetic<Node>,
    whole: Node,
  ) {
    this.add(whole, 1);
  }

  addConstant(constant: number): boolean {
    if (!(Math.abs(constant) <= LARGEST)) return false;
    this.offset += constant;
    return true;
  }

  addMultiple(node: Node, scale: number): boolean {
    if (scale === 0 || Math.abs(scale) > LARGEST) return false;
    this.add(node, scale);
    return true;
  }

  addBoth(left: Node, leftScale: number, right: Node, rightScale: number): boolean {
    if (Math.abs(rightScale) > LARGEST || this.additions === MOST_ADDITIONS) return false;
    this.additions++;
    this.add(left, leftScale);
    this.add(right, rightScale);
    return true;
  }

  private add(index: Node, stride: number): void {
    const { arithmetic, terms } = this;
    if (arithmetic.takeApart(index, stride, this)) return;
    const same = terms.length === 0 ? -1 : terms.findIndex((term) => arithmetic.isSame(term.index, index));
    if (same < 0) terms.push({ stride, index });
    else if (terms[same].stride === -stride) terms.splice(same, 1);
    else terms[same] = { stride: terms[same].stride + stride, index };
  }
}

/** What to do where two terms are equally likely. */
export enum Tie {
  Refuse,
  /** Takes the first of two pointers. It suits those whose choice only steers a spelling. */
  First,
}

/** The unscaled term that is likeliest to be the pointer. */
export function chooseBase<Node>(
  terms: readonly Term<Node>[],
  likelihoodOf: (node: Node) => Likelihood,
  tie = Tie.Refuse,
): Term<Node> | undefined {
  let base: Term<Node> | undefined;
  let highest = Likelihood.Never;
  for (const term of terms) {
    const likelihood = term.stride === 1 ? likelihoodOf(term.index) : Likelihood.Never;
    if (likelihood > highest) {
      base = term;
      highest = likelihood;
    } else if (likelihood === highest && (tie === Tie.Refuse || likelihood < Likelihood.Pointer))
      base = undefined;
  }
  return base;
}
