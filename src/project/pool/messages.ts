import type { Opening } from "../../binary/opening.ts";
import type { Address } from "../../support/address.ts";

/** A job on many functions, which all threads work through together. */
export interface JobBatch {
  readonly job: string;
  readonly options: unknown;
  readonly entries: readonly Address[];
  /** The position in `entries` of the next function that no thread has taken. */
  readonly next: Int32Array;
  /** Present when the worker's copy is out of date. The model is its plain data, as JSON. */
  readonly program?: {
    readonly model: string;
    readonly path: string;
    readonly opening: Opening;
    readonly bytes?: Uint8Array;
  };
}

/** Results, by position in `entries`. */
export type Share = [position: number, result: unknown][];

/** Takes functions from a batch until none is left. */
export function takeShare(
  { entries, next }: JobBatch,
  work: (entry: Address, position: number) => unknown,
): Share {
  const share: Share = [];
  for (let position = Atomics.add(next, 0, 1); position < entries.length; position = Atomics.add(next, 0, 1))
    share.push([position, work(entries[position], position)]);
  return share;
}
