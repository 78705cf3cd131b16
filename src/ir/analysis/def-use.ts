import type { IRFunction } from "../function.ts";
import type { Value } from "../value.ts";

/** Who uses each value, leaves included. It follows deletions, but knows nothing of newer values. */
export class DefUse {
  readonly #counts: Int32Array;
  /** The uses of a value form a chain through `#nextUse`, from 1. */
  readonly #firstUse: Int32Array;
  readonly #nextUse: number[] = [0];
  readonly #users: (Value | null)[] = [null];

  constructor(fn: IRFunction) {
    this.#counts = new Int32Array(fn.valueCount);
    this.#firstUse = new Int32Array(fn.valueCount);
    for (let index = fn.blocks.length - 1; index >= 0; index--)
      for (let user = fn.blocks[index].last; user !== null; user = user.previous)
        for (const { id } of user.operands) {
          this.#counts[id]++;
          this.#nextUse.push(this.#firstUse[id]);
          this.#firstUse[id] = this.#users.length;
          this.#users.push(user);
        }
  }

  /** How many operands name the value. */
  useCount(value: Value): number {
    return value.id < this.#counts.length ? this.#counts[value.id] : 0;
  }

  /** In the function's order, once for each operand that names the value. */
  users(value: Value): Value[] {
    const users: Value[] = [];
    for (let use = this.#firstUse[value.id]; use > 0; use = this.#nextUse[use]) {
      const user = this.#users[use] as Value;
      if (user.block !== null) users.push(user);
    }
    return users;
  }

  /** Takes back the uses of an instruction that is being deleted. */
  forget(instruction: Value): void {
    if (instruction.id < this.#counts.length) for (const { id } of instruction.operands) this.#counts[id]--;
  }
}
