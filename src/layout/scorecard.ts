// Weighs the signs for and against one decision, as a logistic model does.
import type { Part } from "./graph/shape.ts";

/** Is told of each decision on a class, and on another class or a part of it. Fitting learns from these. */
export type Observer = (signs: Float64Array, blend: Float64Array, root: number, other: number | Part) => void;

/**
 * Each sign has one weight for each kind of case, and a case may be a blend of kinds. Set `signs[at.name]` and
 * `blend`, and then ask for the log-odds.
 */
export class Scorecard<Name extends string> {
  readonly at: Readonly<Record<Name, number>>;
  readonly signs: Float64Array;
  readonly blend: Float64Array;
  /** Column by column. */
  readonly weights: Float64Array;
  observer: Observer | undefined = undefined;

  constructor(table: Readonly<Record<Name, readonly number[]>>) {
    const rows = Object.values<readonly number[]>(table);
    const indices = Object.keys(table).map((name, index) => [name, index]);
    this.at = Object.fromEntries(indices);
    this.signs = new Float64Array(rows.length);
    this.blend = Float64Array.from(rows[0], (_, column) => Number(column === 0));
    this.weights = Float64Array.from(rows[0].flatMap((_, column) => rows.map((row) => row[column])));
  }

  /** The natural logarithm of the odds, as far as the signs from `start` up to `end` go. */
  logOdds(start = 0, end = this.signs.length): number {
    const { blend } = this;
    let sum = 0;
    for (let column = 0; column < blend.length; column++)
      if (blend[column] > 0) sum += blend[column] * this.columnSum(column, start, end);
    return sum;
  }

  columnSum(column: number, start: number, end: number): number {
    const { signs, weights } = this;
    const first = column * signs.length;
    let sum = 0;
    for (let index = start; index < end; index++) sum += signs[index] * weights[first + index];
    return sum;
  }
}
