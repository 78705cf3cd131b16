/**
 * Every object has at most one owner. An object that already has one is copied when it is stored
 * again, so that an edit through one place never shows in another.
 */
import type { AnyList } from "./keyed-list.ts";
import type { Layer } from "./layer.ts";
import { type Element, elementsOf, forEachChild, layerOf, type TreeNode } from "./node.ts";
import { rememberPlace } from "./paths.ts";
import { bindReference } from "./references.ts";
import type { Field } from "./schema.ts";
import { Tree } from "./tree.ts";

/** Makes `owner` the owner of `child`, or of a copy of it, and returns whichever it was. */
export function claim(owner: TreeNode, field: Field, child: TreeNode): TreeNode {
  const stored = isFreeFor(owner, child) ? child : copy(child, layerOf(owner));
  link(owner, field, stored);
  if (owner.$tree !== stored.$tree) enterTree(stored, owner.$tree);
  return stored;
}

/** Whether `owner` can take the object itself. It cannot take one that it is inside. */
export function isFreeFor(owner: TreeNode, child: TreeNode): boolean {
  if (child.$owner !== undefined) return false;
  let top = owner;
  while (top.$owner !== undefined) top = top.$owner;
  return top !== child;
}

export function link(owner: TreeNode, field: Field, child: TreeNode): void {
  child.$owner = owner;
  child.$field = field;
}

/** Frees an object that its owner is about to drop. */
export function release(child: TreeNode): void {
  const tree = child.$tree;
  if (tree !== undefined && child.$struct.holdsTargets) {
    rememberPlace(child);
    tree.hasNewLooseReferences = true;
  }
  child.$owner = undefined;
  child.$field = undefined;
  const isRoot = child.$struct === child.$struct.schema.root;
  if (tree !== undefined || isRoot) enterTree(child, isRoot ? new Tree(child) : undefined);
}

/** Moves a subtree into a model, whose layer's methods it gains and whose objects it then refers to. */
export function enterTree(top: TreeNode, tree: Tree | undefined): void {
  const referrers: TreeNode[] = [];
  const enter = (node: TreeNode): void => {
    node.$tree = tree;
    if (tree !== undefined) {
      node.$revision = tree.clock + 1;
      tree.layer.adopt(node);
      if (node.$struct.references.length > 0) referrers.push(node);
    }
    forEachChild(node, enter);
  };
  enter(top);
  const found = referrers.length > 16 ? new Map<string, TreeNode>() : undefined;
  for (const node of referrers)
    for (const field of node.$struct.references) bindReference(node, field, found);
}

/** A deep copy with no owner. Its references keep their targets until it enters another model. */
export function copy(node: TreeNode, layer: Layer): TreeNode {
  const result = layer.create(node.$struct);
  const values = result.$values;
  for (const field of node.$struct.fields) {
    const value = node.$values[field.index];
    if (value === undefined) continue;
    switch (field.shape) {
      case "keyed":
        if ((value as AnyList).length > 0)
          values[field.index] = (value as AnyList).$copyFor(result, copyElements(node, field, result, layer));
        break;
      case "positional":
        values[field.index] = field.struct ? Object.freeze(copyElements(node, field, result, layer)) : value;
        break;
      case "embedded":
      case "polymorphic":
        values[field.index] = copyInto(result, field, value as TreeNode, layer);
        break;
      default:
        values[field.index] = value;
    }
  }
  return result;
}

function copyInto(owner: TreeNode, field: Field, child: TreeNode, layer: Layer): TreeNode {
  const result = copy(child, layer);
  link(owner, field, result);
  return result;
}

function copyElements(from: TreeNode, field: Field, owner: TreeNode, layer: Layer): Element[] {
  const elements = elementsOf(from, field);
  return field.struct
    ? elements.map((child) => copyInto(owner, field, child as TreeNode, layer))
    : [...elements];
}

/** Finishes a subtree that was put together with `link`: if its top is a root, all of it joins that model. */
export function settle<Node extends TreeNode>(top: Node): Node {
  const tree = top.$tree;
  if (tree !== undefined) {
    enterTree(top, tree);
    tree.clock++;
  }
  return top;
}
