/**
 * Finds the runs of functions that a rebuild has left in their order.
 *
 * Content alone misleads when a field is inserted: the getter of the field at 8 now reads at 16, just as the getter of
 * the next field did. Skeletons have no offsets. Those that each side has once are anchors, and where two anchors have
 * as many functions between them on both sides, the functions line up.
 */
import { groupBy } from "../support/group-by.ts";
import type { Node, Side } from "./graph.ts";

type NodePair = [Node, Node];

const skeletonOf = ({ features }: Node): number | undefined => features?.skeleton;
const digestsOf = (nodes: readonly Node[]): string =>
  `${nodes.map(({ features }) => features?.digest).sort()}`;

/** Those of a run that are alike. Functions that only changed places within it are left to the other evidence. */
function alikeIn(run: readonly NodePair[]): NodePair[] {
  const alike = run.filter(([a, b]) => skeletonOf(a) !== undefined && skeletonOf(a) === skeletonOf(b));
  if (2 * alike.length <= run.length) return [];
  const isShuffled = digestsOf(alike.map(([a]) => a)) === digestsOf(alike.map(([, b]) => b));
  return isShuffled ? alike.filter(([a, b]) => a.features?.digest === b.features?.digest) : alike;
}

/** An anchor that ends one run and starts the next comes twice. */
export function* pairsInRuns(sides: readonly [Side, Side]): Generator<NodePair> {
  const [old, fresh] = sides.map(({ nodes }) =>
    nodes.filter(({ features }) => features?.kind === "function"),
  );
  const [ours, theirs] = [old, fresh].map((row) => groupBy(row.keys(), (index) => skeletonOf(row[index])));
  let last: { readonly index: number; readonly shift: number } | undefined;
  for (const [index, node] of old.entries()) {
    const skeleton = skeletonOf(node);
    const twins = theirs.get(skeleton);
    if (skeleton === undefined || twins?.length !== 1 || ours.get(skeleton)?.length !== 1) continue;
    const shift = twins[0] - index;
    if (last?.shift === shift) {
      const first = last.index;
      yield* alikeIn(old.slice(first, index + 1).map((each, step) => [each, fresh[first + step + shift]]));
    }
    last = { index, shift };
  }
}
