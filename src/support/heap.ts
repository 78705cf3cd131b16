// When V8 runs out of heap it aborts the process, with a native stack trace. This check mostly comes first.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { InputError } from "./errors.ts";

const MEGABYTE = 2 ** 20;
/** The part of the limit that is kept for young objects, at least. */
const YOUNG_BYTES = 48 * MEGABYTE;
/** Shares of the rest. They differ so that a collection which frees enough is not soon followed by another. */
const WORTH_COLLECTING = 0.92;
const FULL = 0.88;

function liveBytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  return getHeapStatistics().used_heap_size;
}

/** Throws if `subject` will not fit in the heap: the `bytes` that it is sure to need, or what is alive now. */
export function requireHeap(subject: string, bytes = 0): void {
  const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
  const room = limit - YOUNG_BYTES;
  if (bytes < room * FULL && (used < room * WORTH_COLLECTING || liveBytes() < room * FULL)) return;
  const [have, want] = [limit, 2 * Math.max(limit, bytes)].map((size) => Math.round(size / MEGABYTE));
  throw new InputError(
    `${subject} needs more than Node's heap of ${have} MB; allow more with NODE_OPTIONS=--max-old-space-size=${want}`,
  );
}
