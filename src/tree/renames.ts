import { DataWriter } from "./data-writer.ts";
import { fieldValue, TreeNode } from "./node.ts";
import { pairElements } from "./pairing.ts";
import { pathOf } from "./paths.ts";
import { haveSameKind } from "./replace.ts";

/** The new path of each element that only changed its key, by its old one. Look-alikes are left out. */
export function renames(before: TreeNode, after: TreeNode): Map<string, string> {
  const moved = new Map<string, string>();
  const pairs: [TreeNode, TreeNode][] = [[before, after]];
  for (const [from, to] of pairs)
    for (const field of from.$struct.content) {
      if (field.shape === "keyed" && field.struct) {
        const { removed, added, kept } = pairElements(from, to, field);
        for (const pair of kept) pairs.push(pair);
        if (removed.length === 0 || added.length === 0) continue;
        const successors = byContent(added as TreeNode[]);
        for (const [content, element] of byContent(removed as TreeNode[])) {
          const successor = successors.get(content);
          if (element && successor) moved.set(pathOf(element), pathOf(successor));
        }
      } else if (field.shape === "embedded" || field.shape === "polymorphic") {
        const [was, now] = [fieldValue(from, field), fieldValue(to, field)];
        if (was instanceof TreeNode && haveSameKind(was, now)) pairs.push([was, now as TreeNode]);
      }
    }
  return moved;
}

/** Elements by all that they hold but their keys; `undefined` for several. */
function byContent(elements: readonly TreeNode[]): Map<string, TreeNode | undefined> {
  const writer = new DataWriter();
  const found = new Map<string, TreeNode | undefined>();
  for (const element of elements) {
    const fields = element.$struct.content.filter(({ isKey, isKind }) => isKind || !isKey);
    const content = JSON.stringify(fields.map((field) => writer.value(element, field)));
    found.set(content, found.has(content) ? undefined : element);
  }
  return found;
}
