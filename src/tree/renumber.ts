/** A guid is only a number that was free, so two sides of a merge can give one to different things. */

import { assign } from "./assign.ts";
import type { Root } from "./entity.ts";
import { Comparer } from "./equality.ts";
import type { AnyList } from "./keyed-list.ts";
import { freeGuid } from "./keys.ts";
import { elementsOf, type TreeNode } from "./node.ts";
import { pathOf } from "./paths.ts";
import { haveSameKind } from "./replace.ts";
import type { Scalar } from "./scalars.ts";
import type { ScalarField } from "./schema.ts";

/** Elements that both sides added under one guid, with the lists in which a new guid must be free. */
interface Twins {
  readonly ours: TreeNode;
  readonly theirs: TreeNode;
  readonly lists: readonly AnyList[];
}

export interface Separated<Model> {
  /** Their model or, if need be, a copy in which their new elements have no guid that ours gave to others. */
  readonly model: Model;
  /** The new path of each renumbered element, by its old one. */
  readonly renumbered: ReadonlyMap<string, string>;
}

export function separateGuids<Model extends Root>(base: Model, ours: Model, theirs: Model): Separated<Model> {
  const renumbered = new Map<string, string>();
  if (differing(findTwins(base, ours, theirs, [])).length === 0) return { model: theirs, renumbered };
  const copy = theirs.clone();
  const twins = new Set(findTwins(base, ours, copy, []));
  const highest = new Map<AnyList, bigint>();
  // Twins that look alike stop being so when something that they refer to is renumbered.
  for (let clashing = differing([...twins]); clashing.length > 0; clashing = differing([...twins]))
    for (const pair of clashing) {
      const old = pathOf(pair.theirs);
      twins.delete(pair);
      renumber(pair, highest);
      renumbered.set(old, pathOf(pair.theirs));
    }
  return { model: copy, renumbered };
}

function differing(twins: readonly Twins[]): Twins[] {
  const comparer = new Comparer();
  return twins.filter(({ ours, theirs }) => !comparer.elements(ours, theirs));
}

function findTwins(base: TreeNode | undefined, ours: TreeNode, theirs: TreeNode, found: Twins[]): Twins[] {
  const descend = (was: unknown, mine: unknown, other: unknown): void => {
    if (haveSameKind(mine, other))
      findTwins(
        haveSameKind(was, mine) ? (was as TreeNode) : undefined,
        mine as TreeNode,
        other as TreeNode,
        found,
      );
  };
  for (const field of ours.$struct.owning) {
    const [was, mine, other] = [base, ours, theirs].map((side) => side?.$values[field.index]);
    if (field.shape !== "keyed") descend(was, mine, other);
    else if (mine !== undefined)
      for (const element of elementsOf(theirs, field) as TreeNode[]) {
        const [before, rival] = [was, mine].map((list) => (list as AnyList | undefined)?.$rival(element));
        if (before !== undefined || rival === undefined || !field.struct?.guid)
          descend(before, rival, element);
        else
          found.push({
            ours: rival as TreeNode,
            theirs: element,
            lists: [other, mine, was].filter(Boolean) as AnyList[],
          });
      }
  }
  return found;
}

function renumber({ theirs, lists }: Twins, highest: Map<AnyList, bigint>): void {
  const guid = theirs.$struct.guid as ScalarField;
  const lastOf = (list: AnyList): bigint =>
    BigInt(((list.at(-1) as TreeNode | undefined)?.$values[guid.index] as Scalar) ?? 0);
  const start = highest.get(lists[0]) ?? lists.map(lastOf).sort((a, b) => Number(b - a))[0];
  const free = freeGuid(guid.scalar, start, (candidate) => lists.some((list) => list.has(candidate)));
  highest.set(lists[0], BigInt(free));
  assign(theirs, guid, free);
}
