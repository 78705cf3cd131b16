/**
 * A reference holds its target itself, and so follows it through key edits at no cost. It is *loose*
 * while it holds anything else: a path from a file, or an object that is not in its model. A loose
 * reference means whatever its model has at that path.
 */
import type { AnyList } from "./keyed-list.ts";
import { compareElements } from "./keys.ts";
import { TreeNode, walk } from "./node.ts";
import { findAt, targetPath } from "./paths.ts";
import type { Field, StructField } from "./schema.ts";
import type { Tree } from "./tree.ts";

type Held = TreeNode | string | undefined;

/** The target in the referrer's model if there is one, and otherwise the object that it was given. */
export function targetOf(node: TreeNode, field: StructField): TreeNode | undefined {
  const held = node.$values[field.index] as Held;
  const given = typeof held === "object" ? held : undefined;
  if (held === undefined || node.$tree === undefined || given?.$tree === node.$tree) return given;
  const found = counterpart(held, field, node.$tree);
  if (found !== undefined && !isAwaited(held)) node.$values[field.index] = found;
  return found ?? given;
}

/** An object in no model may yet join this one, and the reference must then find it, whatever its key. */
function isAwaited(held: TreeNode | string): boolean {
  return typeof held === "object" && held.$tree === undefined;
}

function counterpart(held: TreeNode | string, field: StructField, tree: Tree): TreeNode | undefined {
  let found: unknown;
  // A path that led through references could lead through this one.
  if (typeof held === "string") found = findAt(tree.root, held, false);
  else if (held.$field?.shape === "keyed" && held.$owner === held.$tree?.root) {
    const rival = (tree.root.$values[held.$field.index] as AnyList | undefined)?.$rival(held);
    if (rival !== undefined && compareElements(held.$field, rival, held) === 0) found = rival;
  } else if (!isUnnumbered(held)) found = findAt(tree.root, targetPath(held));
  return found instanceof TreeNode && field.struct.admits(found.$struct) ? found : undefined;
}

/** Such an object gets its identity only when it is added, and so stands for no other. */
function isUnnumbered({ $struct: { guid, defaults }, $values, $revision }: TreeNode): boolean {
  return $revision === 0 && guid !== undefined && $values[guid.index] === defaults[guid.index];
}

/** Points a loose reference at its model's own object, if it can. `found` remembers paths between calls. */
export function bindReference(node: TreeNode, field: StructField, found?: Map<string, TreeNode>): void {
  const tree = node.$tree;
  const held = node.$values[field.index] as Held;
  if (tree === undefined || held === undefined || (typeof held === "object" && held.$tree === tree)) return;
  const known = typeof held === "string" ? found?.get(held) : undefined;
  if (known !== undefined && field.struct.admits(known.$struct)) {
    node.$values[field.index] = known;
    return;
  }
  const target = isAwaited(held) ? undefined : counterpart(held, field, tree);
  if (target === undefined) tree.hasNewLooseReferences = true;
  else {
    node.$values[field.index] = target;
    if (typeof held === "string") found?.set(held, target);
  }
}

/** Call before the key of an object changes: loose references would lose it. */
export function prepareMove(node: TreeNode): void {
  const tree = node.$tree;
  if (tree === undefined || !node.$struct.holdsTargets) return;
  tree.moved.add(node);
  const stillLoose: TreeNode[] = [];
  const tighten = (referrer: TreeNode): void => {
    let isLoose = false;
    for (const field of referrer.$struct.references) {
      const target = targetOf(referrer, field);
      if (target?.$tree === tree) referrer.$values[field.index] = target;
      else if (referrer.$values[field.index] !== undefined) isLoose = true;
    }
    if (isLoose) stillLoose.push(referrer);
  };
  if (tree.hasNewLooseReferences) walk(tree.root, tighten);
  else for (const referrer of tree.looseReferrers) if (referrer.$tree === tree) tighten(referrer);
  tree.looseReferrers = stillLoose;
  tree.hasNewLooseReferences = false;
}

/** A reference as files spell it; empty if it is not set. */
export function referenceText(node: TreeNode, field: Field): string {
  const held = node.$values[field.index] as Held;
  return typeof held === "object" ? targetPath(held) : (held ?? "");
}

/** `referenceText` for a whole pass over a model that does not change meanwhile. */
export class ReferenceTexts {
  private readonly known = new Map<TreeNode, string>();

  of(node: TreeNode, field: Field): string {
    const held = node.$values[field.index] as Held;
    if (typeof held !== "object") return held ?? "";
    let text = this.known.get(held);
    if (text === undefined) {
      text = targetPath(held);
      this.known.set(held, text);
    }
    return text;
  }
}
