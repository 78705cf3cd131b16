const WORD_BITS = 32;

/**
 * An immutable set of registers, by their numbers. Discovery asks it about every instruction, so it is three
 * machine words, and an operation that changes nothing returns the same object.
 */
export class RegisterSet {
  /** Registers are numbered from 0 to one less than this. */
  static readonly CAPACITY = 3 * WORD_BITS;
  static readonly NONE = new RegisterSet(0, 0, 0);
  static readonly ALL = new RegisterSet(-1, -1, -1);

  private constructor(
    private readonly low: number,
    private readonly middle: number,
    private readonly high: number,
  ) {}

  static of(...registers: readonly number[]): RegisterSet {
    return registers.reduce((set, register) => set.with(register), RegisterSet.NONE);
  }

  /** The registers from `first` up to, but without, `end`. */
  static range(first: number, end: number): RegisterSet {
    return RegisterSet.of(...Array.from({ length: end - first }, (_, index) => first + index));
  }

  get isEmpty(): boolean {
    return (this.low | this.middle | this.high) === 0;
  }

  /** False for a number that is no register's, such as -1. */
  has(register: number): boolean {
    const index = register >> 5;
    const word = index === 0 ? this.low : index === 1 ? this.middle : index === 2 ? this.high : 0;
    return (word & (1 << register)) !== 0;
  }

  /** Throws for a number that is no register's. */
  with(register: number): RegisterSet {
    const { low, middle, high } = this;
    // A shift takes its count modulo 32.
    const bit = 1 << register;
    switch (register >> 5) {
      case 0:
        return this.changedTo(low | bit, middle, high);
      case 1:
        return this.changedTo(low, middle | bit, high);
      case 2:
        return this.changedTo(low, middle, high | bit);
      default:
        throw new RangeError(`a set cannot hold register ${register}`);
    }
  }

  union({ low, middle, high }: RegisterSet): RegisterSet {
    return this.changedTo(this.low | low, this.middle | middle, this.high | high);
  }

  intersection({ low, middle, high }: RegisterSet): RegisterSet {
    return this.changedTo(this.low & low, this.middle & middle, this.high & high);
  }

  difference({ low, middle, high }: RegisterSet): RegisterSet {
    return this.changedTo(this.low & ~low, this.middle & ~middle, this.high & ~high);
  }

  intersects({ low, middle, high }: RegisterSet): boolean {
    return ((this.low & low) | (this.middle & middle) | (this.high & high)) !== 0;
  }

  isSubsetOf({ low, middle, high }: RegisterSet): boolean {
    return ((this.low & ~low) | (this.middle & ~middle) | (this.high & ~high)) === 0;
  }

  /** In rising order. */
  toArray(): number[] {
    const registers: number[] = [];
    for (const [index, word] of [this.low, this.middle, this.high].entries())
      for (let rest = word; rest !== 0; rest &= rest - 1)
        registers.push((index + 1) * WORD_BITS - 1 - Math.clz32(rest & -rest));
    return registers;
  }

  private changedTo(low: number, middle: number, high: number): RegisterSet {
    const isSame = low === this.low && middle === this.middle && high === this.high;
    return isSame ? this : new RegisterSet(low, middle, high);
  }
}
