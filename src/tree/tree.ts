import type { Layer } from "./layer.ts";
import type { TreeNode } from "./node.ts";
import type { Field } from "./schema.ts";

/** What the objects under one root share. */
export class Tree {
  readonly root: TreeNode;
  readonly layer: Layer;
  /** Counts changes. */
  clock = 0;
  /** When each field of the root last changed. */
  readonly fieldRevisions = new Map<Field | undefined, number>();
  /** When each field of the schema last changed, in any object. */
  readonly attributeRevisions = new Map<Field, number>();
  /** When each path that has left one of the root's keyed lists did so. */
  readonly removals = new Map<string, number>();
  /** Objects whose path changed while the references to them have not yet been stamped as changed. */
  readonly moved = new Set<TreeNode>();
  /** The objects with a reference that held no object of this tree when all were last looked at. */
  looseReferrers: TreeNode[] = [];
  /** Whether there may be more of them by now. */
  hasNewLooseReferences = false;

  /** Called after each change. */
  onChange: (() => void) | undefined;

  constructor(root: TreeNode) {
    this.root = root;
    this.layer = root.$layer;
  }
}

/** Records that a field changed, on the object and on all its owners. */
export function touch(node: TreeNode, field: Field): void {
  const tree = node.$tree;
  if (tree === undefined) return;
  const now = ++tree.clock;
  let rootField: Field | undefined = field;
  for (let at: TreeNode | undefined = node; at !== undefined; at = at.$owner) {
    at.$revision = now;
    rootField = at.$field ?? rootField;
  }
  tree.fieldRevisions.set(rootField, now);
  tree.attributeRevisions.set(field, now);
  tree.onChange?.();
}
