// Binary search.

/** The first index below `count` that is not `isBefore`, or `count`. Those that are must all come first. */
export function partitionPoint(count: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The position of the last of some sorted items whose key is at most `value`, or -1. */
export function lastAtMost<Item>(
  items: readonly Item[],
  value: number,
  keyOf: (item: Item) => number,
): number {
  return partitionPoint(items.length, (index) => keyOf(items[index]) <= value) - 1;
}

/** The position of the last of some sorted numbers that is at most `limit`, or -1. */
export function lastIndexAtMost(sorted: ArrayLike<number>, limit: number): number {
  return partitionPoint(sorted.length, (index) => sorted[index] <= limit) - 1;
}
