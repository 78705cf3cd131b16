const INTEGERS = [0n, 1n, 2n, 7n, 8n, 15n, 16n, 31n, 32n, 63n, 64n, 127n, 128n, 255n, 0x7fffn, 0x8000n];
const FLOATS = [
  0,
  -0,
  1,
  -1,
  0.5,
  1.5,
  2.5,
  -2.5,
  1e-40,
  1e-310,
  2 ** 31,
  -(2 ** 31),
  2 ** 63,
  1e300,
  Infinity,
  NaN,
];

/** Seeded operands, rich in the values at which instructions behave differently. */
export class Random {
  constructor(private state) {}

  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  byte() {
    return this.below(3) ? this.below(256) : this.pick([0, 1, 2, 4, 8, 0x7f, 0x80, 0xff]);
  }

  float() {
    return this.below(3) ? (this.below(2 ** 24) - 2 ** 23) / 2 ** this.below(24) : this.pick(FLOATS);
  }

  /** Fills a buffer with words of eight bytes. Some repeat, so that comparisons find equal operands. */
  fill(buffer) {
    const repeated = Buffer.alloc(8);
    this.word(repeated, 0);
    const repeats = this.pick([0, 1, 4]);
    for (let offset = 0; offset < buffer.length; offset += 8)
      if (this.below(5) < repeats) repeated.copy(buffer, offset);
      else this.word(buffer, offset);
  }

  word(buffer, offset) {
    const kind = this.below(6);
    if (kind === 0) buffer.writeDoubleLE(this.float(), offset);
    else if (kind === 1) for (const half of [0, 4]) buffer.writeFloatLE(this.float(), offset + half);
    else if (kind === 2) {
      const magnitude = this.pick(INTEGERS) << this.pick([0n, 0n, 16n, 48n]);
      buffer.writeBigUInt64LE(BigInt.asUintN(64, this.below(3) ? magnitude : -magnitude), offset);
    } else for (let index = 0; index < 8; index++) buffer[offset + index] = this.byte();
  }
}
