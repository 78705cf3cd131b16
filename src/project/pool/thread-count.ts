// How many threads some work repays, and the machine can hold.
import { availableParallelism, totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";

/** A thread must load the model and warm up, which less code than this does not repay. */
const CODE_BYTES_PER_THREAD = 200_000;
/** V8's compiler and collector keep a core busy for a while, so only minutes of work gain from taking that one too. */
const SHARES_FOR_THE_LAST_CORE = 20;
/** What a thread needs before it has a model. */
const BARE_THREAD_BYTES = 100 * 2 ** 20;

export interface Resources {
  readonly cores: number;
  /** The memory that this process does not have yet. */
  readonly freeBytes: number;
  /** The caller's heap. Each worker has its own copy of the model, and comes to need about as much. */
  readonly heapBytes: number;
  /** The workers that have their memory already. */
  readonly started: number;
}

export function resourcesNow(started: number): Resources {
  // The system's own count of free memory leaves out its caches on macOS, and ignores a container's limit.
  const total = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const freeBytes = Math.max(0, total - process.memoryUsage.rss());
  return { cores: availableParallelism(), freeBytes, heapBytes: getHeapStatistics().used_heap_size, started };
}

/** It counts the caller's thread. New workers get at most half of the free memory. */
export function threadsFor(codeBytes: number, { cores, freeBytes, heapBytes, started }: Resources): number {
  const shares = codeBytes / CODE_BYTES_PER_THREAD;
  const usable = shares >= cores * SHARES_FOR_THE_LAST_CORE ? cores : cores - 1;
  const affordable = 1 + started + Math.floor(freeBytes / 2 / (heapBytes + BARE_THREAD_BYTES));
  return Math.max(1, Math.min(Math.ceil(shares), usable, affordable));
}
