/** Laying a change over a model that has moved on since the change was made. */
import { DataReader, dataFor } from "./data-reader.ts";
import { isWritten } from "./data-writer.ts";
import type { Data } from "./descriptor.ts";
import type { Change } from "./diff.ts";
import type { Root } from "./entity.ts";
import type { AnyList } from "./keyed-list.ts";
import { compareElements } from "./keys.ts";
import { type Element, elementsOf, fieldValue, layerOf, type TreeNode } from "./node.ts";
import { findPlace } from "./paths.ts";
import { haveSameKind, overwriteField, replaceAt } from "./replace.ts";
import type { Field } from "./schema.ts";

/**
 * Makes one change whatever the model now holds there, and says whether its path still leads anywhere.
 * An added element whose key is taken lends the one that is there its fields, other than those at their
 * defaults. Doing it again changes nothing.
 */
export function overlay(root: Root, change: Change): boolean {
  const { path, add, remove } = change;
  const place = findPlace(root, path);
  if (place === undefined) return false;
  const { owner, field } = place;
  // Only the key of a map can be missing here.
  if (place.step !== undefined && field.entryValue) return false;
  if (field.shape !== "keyed") {
    replaceAt(root, path, (dataFor(field, change, "add") ?? null) as Data);
    return true;
  }
  const reader = new DataReader(layerOf(root), { data: undefined });
  const element = reader.element(field, add ?? remove) as Element;
  reader.finish(path);
  const list = owner.$part(field.index) as AnyList;
  const present = list.$rival(element);
  if (add !== undefined) overlayElement(list, element);
  else if (
    present === element ||
    (haveSameKind(present, element) && compareElements(field, present as Element, element) === 0)
  )
    list.$remove(present as Element);
  return true;
}

function overlayElement(list: AnyList, element: Element): void {
  const present = list.$rival(element);
  if (haveSameKind(present, element)) overlayFields(present as TreeNode, element as TreeNode);
  else if (present !== element) {
    if (present !== undefined) list.$remove(present);
    list.add(element);
  }
}

function overlayFields(target: TreeNode, source: TreeNode): void {
  for (const field of source.$struct.fields)
    if (isWritten(source, field)) overlayField(target, source, field);
}

function overlayField(target: TreeNode, source: TreeNode, field: Field): void {
  if (field.shape === "keyed")
    for (const element of elementsOf(source, field))
      overlayElement(fieldValue(target, field) as AnyList, element);
  else if (field.shape === "embedded")
    overlayFields(fieldValue(target, field) as TreeNode, fieldValue(source, field) as TreeNode);
  else overwriteField(target, source, field);
}
