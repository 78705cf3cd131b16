// Which of the matcher's pairs a linker can have made.
import type { Features } from "../../match/features.ts";
import type { Pair } from "../../match/matcher.ts";
import { groupBy } from "../../support/group-by.ts";

/** A function of the program's own may have the name of one of the library's, as `main` or `error` may. */
const LEAST_SIMILARITY = 0.3;
/** From these sizes on, a function is not alike, or the same, by chance. An instruction has about two tokens. */
const [TOKENS_IF_ALIKE, TOKENS_IF_SAME] = [60, 20];
/** How many functions away another still counts as a neighbour. */
const REACH = 2;

const isSure = ({ old, similarity, reason }: Pair): boolean =>
  reason === "Symbol" ||
  (old.kind === "function" && old.tokens.length >= (similarity === 1 ? TOKENS_IF_SAME : TOKENS_IF_ALIKE));

/**
 * A program has short functions of its own that look like a library's: `return p->fd` is also `dirfd`. But a linker keeps
 * a library's code together, and takes what that refers to. So a short function, or a variable, counts only if a pair that
 * counts refers to it, or is the function beside it. `features` are all those of the program.
 */
export function borneOut(pairs: readonly Pair[], features: readonly Features[]): Pair[] {
  const likely = pairs.filter(({ old, similarity }) => old.kind === "data" || similarity >= LEAST_SIMILARITY);
  const byKey = new Map<number | string, Pair>(likely.map((pair) => [pair.new.key, pair]));
  const functions = features
    .flatMap(({ kind, key }) => (kind === "function" ? key : []))
    .sort((a, b) => a - b);
  const places = new Map(functions.map((key, index) => [key, index]));
  const usedBy = ({ old, new: own }: Pair): Pair[] => {
    const theirs = new Set(old.references.map(({ target }) => target));
    return own.references
      .flatMap(({ target }) => byKey.get(target) ?? [])
      .filter((used) => theirs.has(used.old.key));
  };
  const beside = ({ new: { key } }: Pair): Pair[] => {
    const place = places.get(key);
    const near = place === undefined ? [] : functions.slice(Math.max(0, place - REACH), place + REACH + 1);
    return near.flatMap((each) => byKey.get(each) ?? []);
  };
  // Only the program may use a variable such as `stdin`, which is then known by what it points to.
  const pointersTo = groupBy(
    likely.filter(({ old }) => old.kind === "data"),
    (pair) => usedBy(pair)[0],
  );
  const kept = new Set(likely.filter(isSure));
  for (const pair of kept)
    for (const next of [...usedBy(pair), ...beside(pair), ...(pointersTo.get(pair) ?? [])]) kept.add(next);
  return likely.filter((pair) => kept.has(pair));
}
