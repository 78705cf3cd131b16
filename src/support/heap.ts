// When V8 runs out of heap it aborts the process, with a native stack trace. This check mostly comes first.
import { getHeapStatistics } from "node:v8";
import { InputError } from "./errors.ts";

const MEGABYTE = 2 ** 20;
/** V8 collects well before this share of its limit is in use, unless nearly all of that is alive. */
const NEARLY_FULL = 0.9;
/** The part of the limit that is kept for young objects, at least. */
const YOUNG_BYTES = 48 * MEGABYTE;

/** Throws if `subject` will not fit in the heap: the `bytes` that it is sure to need, or what is there now. */
export function requireHeap(subject: string, bytes = 0): void {
  const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
  if (Math.max(bytes, used) < (limit - YOUNG_BYTES) * NEARLY_FULL) return;
  const [have, want] = [limit, 2 * Math.max(limit, bytes)].map((size) => Math.round(size / MEGABYTE));
  throw new InputError(
    `${subject} needs more than Node's heap of ${have} MB; allow more with NODE_OPTIONS=--max-old-space-size=${want}`,
  );
}
