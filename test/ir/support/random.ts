/** A small seeded generator, so that a failing seed is the whole reproduction. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(bound: number): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % bound;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  /** A bit pattern, biased towards the edges where rules go wrong. */
  bits(width: number): bigint {
    const power =
      1n << BigInt(this.chance(50) ? this.below(width) : this.pick([7, 8, 15, 16, 31, 32, 63, 64]));
    const small = BigInt(this.below(this.chance(60) ? 3 : 12));
    let any = 0n;
    for (let filled = 0; filled < width; filled += 16) any = (any << 16n) | BigInt(this.below(0x10000));
    return BigInt.asUintN(width, this.pick([small, small, -small, power, power - 1n, -power, ~power, any]));
  }
}

/** How many seeds a property test tries. `OSTEON_FUZZ=20` tries twenty times as many. */
export function seeds(count: number): number[] {
  return Array.from({ length: count * Number(process.env.OSTEON_FUZZ ?? 1) }, (_, seed) => seed);
}
