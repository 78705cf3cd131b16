/** Rows of up to seven integers, kept off the heap. Each use names the columns with an enum. */
export class Table {
  length: number;

  constructor(
    private readonly width: number,
    private cells: Int32Array = new Int32Array(0),
  ) {
    this.length = cells.length / width;
  }

  get(row: number, column: number): number {
    return this.cells[row * this.width + column];
  }

  set(row: number, column: number, value: number): void {
    this.cells[row * this.width + column] = value;
  }

  /** Appends a row, and gives its number. */
  add(first: number, second = 0, third = 0, fourth = 0, fifth = 0, sixth = 0, seventh = 0): number {
    const start = this.length * this.width;
    // All seven are written, so that there is no branch. The next row overwrites the excess.
    if (start + 7 > this.cells.length) {
      const grown = new Int32Array(2 * start + 64);
      grown.set(this.cells);
      this.cells = grown;
    }
    const { cells } = this;
    cells[start] = first;
    cells[start + 1] = second;
    cells[start + 2] = third;
    cells[start + 3] = fourth;
    cells[start + 4] = fifth;
    cells[start + 5] = sixth;
    cells[start + 6] = seventh;
    return this.length++;
  }

  /** The rows, as plain data from which the constructor makes a table again. */
  pack(): Int32Array {
    return this.cells.slice(0, this.length * this.width);
  }
}
