/** What has changed in a model, at the grain of the root's fields and the elements of its keyed lists. */
import { present } from "../support/errors.ts";
import type { Entity, Root } from "./entity.ts";
import { elementsOf, TreeNode, walk } from "./node.ts";
import { findAt } from "./paths.ts";
import { type Tree, touch } from "./tree.ts";

/** Undone changes count too: this can say more than a diff would, and never less. */
export interface Changes {
  /** The paths of the root's changed fields, other than its keyed lists of structs. */
  readonly fields: readonly string[];
  /** The elements of those lists that were added, or changed anywhere inside. */
  readonly entities: readonly Entity[];
  /** The paths that have left those lists, by a removal or by an edit of a key. */
  readonly removed: readonly string[];
  /** The names of the fields that changed, at any depth. An added object counts only as the field that holds it. */
  readonly attributes: ReadonlySet<string>;
}

/**
 * A number that rises whenever anything changes in the object, which must be in a model. That of a root
 * is the mark for `changedSince`.
 */
export function revisionOf(entity: Entity): number {
  const tree = stampedTree(entity);
  return entity === tree.root ? tree.clock : entity.$revision;
}

export function changedSince(root: Root, mark: number): Changes {
  const tree = stampedTree(root);
  const [fields, entities, removed]: [string[], Entity[], string[]] = [[], [], []];
  for (const field of root.$struct.fields) {
    if (mark > 0 && (tree.fieldRevisions.get(field) ?? 0) <= mark) continue;
    if (field.shape !== "keyed" || field.struct === undefined || field.entryValue)
      fields.push(`/${field.name}`);
    else
      for (const entity of elementsOf(root, field) as Entity[])
        if (entity.$revision > mark) entities.push(entity);
  }
  for (const [path, when] of tree.removals)
    if (when > mark && findAt(root, path) === undefined) removed.push(path);
  const attributes = new Set(mark > 0 ? [] : root.$struct.byName.keys());
  for (const [{ name }, when] of tree.attributeRevisions) if (when > mark) attributes.add(name);
  return { fields, entities, removed, attributes };
}

/** A reference is spelled differently once its target has moved, so its holder has changed too. */
function stampedTree(entity: Entity): Tree {
  const tree = present(entity.$tree, "the object's model");
  if (tree.moved.size === 0) return tree;
  walk(tree.root, (node) => {
    for (const field of node.$struct.references) {
      let above = node.$values[field.index];
      while (above instanceof TreeNode && !tree.moved.has(above)) above = above.$owner;
      if (above instanceof TreeNode) touch(node, field);
    }
  });
  tree.moved.clear();
  return tree;
}
