import { compareElements } from "./keys.ts";
import { type Element, elementsOf, type TreeNode } from "./node.ts";
import type { Field } from "./schema.ts";

/** How the elements of one keyed list correspond to those of another. Each part is in key order. */
export interface Pairing {
  readonly removed: Element[];
  readonly added: Element[];
  /** The objects that have the same key and kind in both. */
  readonly kept: [TreeNode, TreeNode][];
}

export function pairElements(from: TreeNode, to: TreeNode, field: Field): Pairing {
  const [before, after] = [elementsOf(from, field), elementsOf(to, field)];
  const pairing: Pairing = { removed: [], added: [], kept: [] };
  for (let [left, right] = [0, 0]; left < before.length || right < after.length; ) {
    const order =
      left === before.length
        ? 1
        : right === after.length
          ? -1
          : compareElements(field, before[left], after[right]);
    if (order < 0) pairing.removed.push(before[left]);
    else if (order > 0) pairing.added.push(after[right]);
    else if (field.struct) pairAlike(pairing, before[left] as TreeNode, after[right] as TreeNode);
    if (order <= 0) left++;
    if (order >= 0) right++;
  }
  return pairing;
}

/** A key need not include the `Kind`. */
function pairAlike({ removed, added, kept }: Pairing, before: TreeNode, after: TreeNode): void {
  if (before.$struct === after.$struct) kept.push([before, after]);
  else {
    removed.push(before);
    added.push(after);
  }
}
