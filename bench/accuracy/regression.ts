// Logistic regression, by Newton's method.

export interface Example {
  readonly signs: Float32Array;
  /** The chance that the answer is yes. */
  readonly truth: number;
  readonly weight: number;
}

/** How strongly each weight is drawn to 0, where the examples weigh 1 together. */
const RIDGE = 1e-4;
const STEPS = 8;

/** The weights under which the examples are likeliest, found from `start`. */
export function regress(examples: readonly Example[], start: ArrayLike<number>): number[] {
  const count = start.length;
  const total = examples.reduce((sum, { weight }) => sum + weight, 0);
  const weights = Array.from(start);
  const present = new Int32Array(count);
  for (let step = 0; step < STEPS; step++) {
    // Each row is the Hessian's, and then the gradient's element.
    const rows = weights.map((weight, row) => {
      const cells = new Float64Array(count + 1);
      cells[row] = RIDGE;
      cells[count] = RIDGE * weight;
      return cells;
    });
    for (const { signs, truth, weight } of examples) {
      let [length, odds] = [0, 0];
      for (let index = 0; index < count; index++)
        if (signs[index] !== 0) {
          present[length++] = index;
          odds += signs[index] * weights[index];
        }
      const chance = 1 / (1 + Math.exp(-odds));
      for (let first = 0; first < length; first++) {
        const [cells, sign] = [rows[present[first]], (signs[present[first]] * weight) / total];
        cells[count] += sign * (chance - truth);
        for (let second = 0; second < length; second++)
          cells[present[second]] += sign * signs[present[second]] * chance * (1 - chance);
      }
    }
    const change = solve(rows);
    // A full step overshoots while the weights are far off.
    const scale = 1 / Math.max(1, ...change.map(Math.abs));
    for (let index = 0; index < count; index++) weights[index] -= scale * change[index];
    if (change.every((each) => Math.abs(each) < 0.01)) break;
  }
  return weights;
}

/** Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
function solve(rows: Float64Array[]): number[] {
  for (const [pivot, source] of rows.entries())
    for (const row of rows) {
      const factor = row === source ? 0 : row[pivot] / source[pivot];
      for (let column = pivot; column < row.length; column++) row[column] -= factor * source[column];
    }
  return rows.map((row, index) => row[rows.length] / row[index]);
}
