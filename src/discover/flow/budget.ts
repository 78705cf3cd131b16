/** Steps for each byte of code. Real programs take about one; code that many functions share takes more. */
const STEPS_PER_BYTE = 32;
const SPARE_STEPS = 1 << 22;
/** Each function may take this many even when the rest is spent, so that only the costly ones fail. */
const STEPS_PER_FUNCTION = 1 << 10;

/** Counts the instructions that are decoded and searched, to keep the work linear in the size of the code. */
export class Budget {
  private shared: number;
  private own = 0;

  constructor(codeBytes: number) {
    this.shared = SPARE_STEPS + STEPS_PER_BYTE * codeBytes;
  }

  startFunction(): void {
    this.own = STEPS_PER_FUNCTION;
  }

  /** Returns false if there is nothing left. */
  spend(): boolean {
    return this.own-- > 0 || this.shared-- > 0;
  }

  get isSpent(): boolean {
    return this.own < 0 && this.shared < 0;
  }
}
