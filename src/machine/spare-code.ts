import type { IRFunction } from "../ir/function.ts";
import type { Address } from "../support/address.ts";

/** About 100 MB. */
const MOST_VALUES = 600_000;

/**
 * Functions after `-O` that one job has only read, kept for the next job that would make them again.
 * Types play no part in the IR, so they stay good while nothing else in the model changes.
 */
export class SpareCode {
  readonly #functions = new Map<Address, IRFunction>();
  #values = 0;

  keep(entry: Address, fn: IRFunction): void {
    this.#values += fn.valueCount;
    if (this.#values <= MOST_VALUES) this.#functions.set(entry, fn);
  }

  /** The caller may use it up. */
  take(entry: Address): IRFunction | undefined {
    const fn = this.#functions.get(entry);
    this.#functions.delete(entry);
    return fn;
  }
}
