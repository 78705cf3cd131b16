import { groupBy } from "../support/group-by.ts";

/** Pairs things one to one, the pairs with most votes first. Of equals, the earlier wins. */
export function winners<Key, Value>(votes: Iterable<readonly [Key, Value]>): Map<Key, Value> {
  const tallies = [...groupBy(votes, ([key]) => key).values()].flatMap((own) => [
    ...groupBy(own, ([, value]) => value).values(),
  ]);
  const [chosen, taken] = [new Map<Key, Value>(), new Set<Value>()];
  for (const [[key, value]] of tallies.sort((a, b) => b.length - a.length)) {
    if (chosen.has(key) || taken.has(value)) continue;
    chosen.set(key, value);
    taken.add(value);
  }
  return chosen;
}
