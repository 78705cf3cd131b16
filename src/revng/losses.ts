/** What a conversion could not carry over, counted by cause. */
export class Losses {
  private readonly counts = new Map<string, number>();

  note(cause: string): void {
    this.counts.set(cause, (this.counts.get(cause) ?? 0) + 1);
  }

  /** One line for each cause. */
  lines(): string[] {
    return Array.from(this.counts, ([cause, count]) =>
      count === 1 ? cause : `${cause} (${count} times)`,
    ).sort();
  }
}
