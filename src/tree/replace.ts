/** Giving objects new content in place, so that whoever holds them, or refers to them, sees it. */
import { assign, assignable, removeEntry } from "./assign.ts";
import { DataReader } from "./data-reader.ts";

import type { Data } from "./descriptor.ts";
import type { Entity, Root } from "./entity.ts";
import { Comparer } from "./equality.ts";
import type { AnyList } from "./keyed-list.ts";
import { unescapeKey } from "./keys.ts";
import { type Element, fieldValue, layerOf, TreeNode } from "./node.ts";
import { pairElements } from "./pairing.ts";
import { placeOf, valueAt } from "./paths.ts";
import { ModelError } from "./problems.ts";
import { referenceText } from "./references.ts";
import { type Field, isMap } from "./schema.ts";

/**
 * Makes `target` equal to `source`, which it leaves alone. Objects whose keys are in both keep their
 * identity, and only what differs counts as changed.
 */
export function replaceContent<Struct extends Entity>(target: Struct, source: Struct): void {
  overwrite(target, source, new Comparer());
}

function overwrite(target: TreeNode, source: TreeNode, comparer: Comparer): void {
  for (const field of target.$struct.fields) overwriteField(target, source, field, comparer);
}

export function overwriteField(
  target: TreeNode,
  source: TreeNode,
  field: Field,
  comparer = new Comparer(),
): void {
  const [old, fresh] = [target.$values[field.index], source.$values[field.index]];
  if (Object.is(old, fresh)) return;
  if (field.shape === "keyed") {
    const { removed, added, kept } = pairElements(target, source, field);
    const list = target.$part(field.index) as AnyList;
    for (const element of removed) list.$remove(element);
    for (const element of added) list.add(element);
    for (const [ours, theirs] of kept) overwrite(ours, theirs, comparer);
  } else if (field.shape === "embedded" || (field.shape === "polymorphic" && haveSameKind(old, fresh)))
    overwrite(fieldValue(target, field) as TreeNode, fieldValue(source, field) as TreeNode, comparer);
  else if (!comparer.fields(target, source, field)) copyField(target, source, field);
}

export function haveSameKind(a: unknown, b: unknown): boolean {
  return a instanceof TreeNode && b instanceof TreeNode && a.$struct === b.$struct;
}

export function copyField(target: TreeNode, source: TreeNode, field: Field): void {
  assign(target, field, assignable(source, field, referenceText));
}

/**
 * Puts plain data at the path of a field, of an element of a keyed list or of a map's value, which need not exist yet.
 * No data resets the field or removes the element. References may name what is put there later.
 */
export function replaceAt(root: Root, path: string, data: Data | undefined): void {
  const place = placeOf(root, path);
  const { owner, field, step } = place;
  const reader = new DataReader(layerOf(root), { data });
  const holder = layerOf(root).create(owner.$struct);
  const isNothing = data === undefined || (data === null && field.isRequired);
  if (owner.$struct.isEntry && step === undefined && isNothing) {
    if (!isMap(owner.$field as Field)) throw wholeListsOnly(path);
    removeEntry(fieldValue(owner.$owner as TreeNode, owner.$field as Field) as AnyList, owner);
    return;
  }
  if (step === undefined) {
    reader.fill(holder, field, data);
    reader.finish(path);
    overwriteField(owner, holder, field);
    return;
  }
  if (field.shape !== "keyed") throw wholeListsOnly(path);
  const given = isMap(field) && data !== undefined ? { Key: unescapeKey(step), Value: data } : data;
  const fresh = given === undefined || given === null ? undefined : reader.element(field, given);
  reader.finish(path);
  const list = owner.$part(field.index) as AnyList;
  const old =
    (valueAt(place) as Element | undefined) ?? (fresh === undefined ? undefined : list.$rival(fresh));
  if (haveSameKind(old, fresh)) overwrite(old as TreeNode, fresh as TreeNode, new Comparer());
  else {
    if (old !== undefined) list.$remove(old);
    if (fresh !== undefined) list.add(fresh);
  }
}

const wholeListsOnly = (path: string): ModelError =>
  new ModelError([{ path, message: "a positional list is replaced as a whole" }]);
