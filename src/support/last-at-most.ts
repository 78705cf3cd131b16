/** The position of the last of some sorted items whose key is at most `value`, or -1. */
export function lastAtMost<Item>(
  items: readonly Item[],
  value: number,
  keyOf: (item: Item) => number,
): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
