/**
 * The storage under every model object. Members start with `$`, as no schema's name can: they are for
 * generated code and for this folder.
 */
import type { AnyList } from "./keyed-list.ts";
import type { Layer } from "./layer.ts";
import type { Scalar } from "./scalars.ts";
import type { Field, Struct } from "./schema.ts";
import { Tree } from "./tree.ts";

export type Element = Scalar | TreeNode;

/** What a field holds. A reference holds its target, or the path of a target not yet found. */
export type FieldValue = Element | AnyList | readonly Element[] | undefined;

export abstract class TreeNode {
  /** On the prototype. */
  declare readonly $struct: Struct;
  /** On the prototype. */
  declare readonly $layer: Layer;
  declare $values: FieldValue[];
  declare $owner: TreeNode | undefined;
  /** The field of `$owner` that holds it. */
  declare $field: Field | undefined;
  /** The model that it is part of, if its owners lead to a root. */
  declare $tree: Tree | undefined;
  /** When it or anything inside it last changed, on the clock of `$tree`. */
  declare $revision: number;

  constructor() {
    const struct = this.$struct;
    this.$values = struct.defaults.slice();
    this.$owner = undefined;
    this.$field = undefined;
    this.$tree = struct === struct.schema.root ? new Tree(this) : undefined;
    this.$revision = 0;
  }

  abstract $set(index: number, value: unknown): void;

  /** A keyed list or an embedded struct, which is made on first use. */
  abstract $part(index: number): unknown;

  /** The object that a reference points at. */
  abstract $target(index: number): unknown;

  /** Any field, as its property gives it. */
  abstract $shown(index: number): unknown;
}

/** The classes of which new parts of this object are made. */
export function layerOf(node: TreeNode): Layer {
  return node.$tree?.layer ?? node.$layer;
}

/** A field's stored value, with a reference followed and a part made. */
export function fieldValue(node: TreeNode, field: Field): FieldValue {
  if (field.shape === "reference") return node.$target(field.index) as FieldValue;
  if (field.shape === "keyed" || field.shape === "embedded") return node.$part(field.index) as FieldValue;
  return node.$values[field.index];
}

/** The elements of a list field, in order, without making the list. */
export function elementsOf(node: TreeNode, field: Field): readonly Element[] {
  const list = node.$values[field.index];
  if (field.shape === "positional") return list as readonly Element[];
  return list === undefined ? NOTHING : (list as AnyList).$sorted();
}

/** Whether a required field has yet to be given. */
export function isMissing(node: TreeNode, field: Field): boolean {
  if (field.shape === "keyed" || field.shape === "positional") return elementsOf(node, field).length === 0;
  // It is always there, and is made so that its own required fields are looked at.
  if (field.shape === "embedded") return node.$part(field.index) === undefined;
  return Object.is(node.$values[field.index], node.$struct.defaults[field.index]);
}

const NOTHING: readonly Element[] = [];

/** Calls `visit` on each object that `node` directly owns. */
export function forEachChild(node: TreeNode, visit: (child: TreeNode) => void): void {
  for (const field of node.$struct.owning) {
    const value = node.$values[field.index];
    if (value === undefined) continue;
    if (field.shape === "keyed" || field.shape === "positional")
      for (const element of elementsOf(node, field)) visit(element as TreeNode);
    else visit(value as TreeNode);
  }
}

/** Calls `visit` on `top` and on everything inside it, owners first. */
export function walk(top: TreeNode, visit: (node: TreeNode) => void): void {
  const pending = [top];
  const enqueue = (child: TreeNode): void => void pending.push(child);
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    visit(node);
    forEachChild(node, enqueue);
  }
}
