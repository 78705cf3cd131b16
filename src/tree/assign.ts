/** Checked writes to fields. A refused write changes nothing. */
import { present } from "../support/errors.ts";
import type { AnyList } from "./keyed-list.ts";
import { type Element, elementsOf, fieldValue, layerOf, TreeNode } from "./node.ts";
import { claim, release } from "./ownership.ts";
import { describePlace } from "./paths.ts";
import { describe, ModelError } from "./problems.ts";
import { bindReference } from "./references.ts";
import type { Scalar } from "./scalars.ts";
import {
  ENTRY_KEY,
  ENTRY_VALUE,
  type Field,
  isMap,
  isReferenceList,
  type ListField,
  type ScalarField,
  type Struct,
} from "./schema.ts";
import { touch } from "./tree.ts";

export function wrongValue(node: TreeNode, field: Field | undefined, message: string): ModelError {
  return new ModelError([{ path: describePlace(node, field), message }]);
}

/** Sets a field of an object under construction, which no list holds yet. */
export function initialise(node: TreeNode, field: Field, value: unknown): void {
  if (field.shape === "scalar" && !field.isKind)
    node.$values[field.index] = checkedScalar(node, field, value);
  else assign(node, field, value);
}

export function assign(node: TreeNode, field: Field, value: unknown): void {
  const old = node.$values[field.index];
  const isStoredForm = field.scalar?.show === undefined;
  if (isStoredForm && Object.is(old, value) && (value !== undefined || field.isOptional)) return;
  switch (field.shape) {
    case "scalar":
      setScalar(node, field, checkedScalar(node, field, value));
      return;
    case "keyed":
      if (isMap(field)) setEntries(node, field, checkedPairs(node, field, value));
      else (node.$part(field.index) as AnyList).$replace(checkedElements(node, field, value));
      return;
    case "positional":
      setPositional(node, field, checkedElements(node, field, value));
      break;
    case "reference":
      node.$values[field.index] =
        typeof value === "string" ? value || undefined : optional(node, field, value);
      bindReference(node, field);
      break;
    default: {
      const given = field.shape === "embedded" ? checked(node, field, value) : optional(node, field, value);
      const child = given === undefined ? undefined : claim(node, field, given as TreeNode);
      if (old !== undefined) release(old as TreeNode);
      node.$values[field.index] = child;
    }
  }
  touch(node, field);
}

/** What `assign` takes to give another field this one's value. `spell` gives a reference. */
export function assignable(
  node: TreeNode,
  field: Field,
  spell: (referrer: TreeNode, reference: Field) => unknown,
): unknown {
  const { entryValue } = field;
  if (field.shape === "reference") return spell(node, field);
  if (entryValue) return elementsOf(node, field).map((entry) => spell(entry as TreeNode, entryValue));
  const value = fieldValue(node, field);
  return field.scalar?.show && value !== undefined ? node.$shown(field.index) : value;
}

/** The canonical form of a field's value, or of one of its elements. Messages name the field `place`. */
export function checked(node: TreeNode, field: Field, value: unknown, place = field): Element {
  if (field.scalar !== undefined) {
    const scalar = field.scalar.accept(value);
    if (scalar === undefined) throw wrongValue(node, place, field.scalar.complain(value));
    return scalar;
  }
  if (value instanceof TreeNode && field.struct.admits(value.$struct)) return value;
  throw wrongValue(node, place, `expected ${nameWithKinds(field.struct)}, but found ${describe(value)}`);
}

function nameWithKinds({ name, isAbstract, concrete }: Struct): string {
  return `an object of class ${isAbstract ? [...concrete.keys()].join(" or ") : name}`;
}

function optional(node: TreeNode, field: Field, value: unknown): Element | undefined {
  return value === undefined || value === null ? undefined : checked(node, field, value);
}

function checkedScalar(node: TreeNode, field: ScalarField, value: unknown): Scalar | undefined {
  const isUnset = field.isOptional && (value === undefined || value === null);
  return (isUnset ? node.$struct.defaults[field.index] : checked(node, field, value)) as Scalar | undefined;
}

function listed(node: TreeNode, place: Field, values: unknown, expected = "a list"): unknown[] {
  if (typeof values === "object" && values !== null && Symbol.iterator in values)
    return [...(values as Iterable<unknown>)];
  throw wrongValue(node, place, `expected ${expected}, but found ${describe(values)}`);
}

function checkedElements(node: TreeNode, field: ListField, values: unknown): Element[] {
  const { entryValue } = field;
  if (entryValue === undefined)
    return listed(node, field, values).map((value) => checked(node, field, value));
  return (checkedWhole(node, field, values, field) as Element[]).map((target) => {
    const entry = layerOf(node).create(field.struct as Struct);
    entry.$values[entryValue.index] = target;
    return entry;
  });
}

/** Checks all of a value, however it nests, before any of it is stored. Gives what `assign` takes. */
function checkedWhole(node: TreeNode, field: Field, value: unknown, place: Field): unknown {
  if (isMap(field)) return checkedPairs(node, field, value, place);
  const inner = isReferenceList(field) ? (field.entryValue as Field) : field;
  const check = (each: unknown): unknown => {
    const isPath = inner.shape === "reference" && typeof each === "string" && each !== "";
    if (!isPath) checked(node, inner, each, place);
    return each;
  };
  const isList = field.shape === "keyed" || field.shape === "positional";
  return isList ? listed(node, place, value).map(check) : check(value);
}

function checkedPairs(node: TreeNode, map: Field, pairs: unknown, place = map): Map<Scalar, unknown> {
  const [keyField, valueField] = (map.struct as Struct).fields;
  const given = describe(pairs) === "a mapping" ? Object.entries(pairs as object) : pairs;
  return new Map(
    listed(node, place, given, "a map").map((pair) => {
      const [key, value] = listed(node, place, pair, "a key with its value");
      return [checked(node, keyField, key, place) as Scalar, checkedWhole(node, valueField, value, place)];
    }),
  );
}

function setEntries(node: TreeNode, map: Field, pairs: ReadonlyMap<Scalar, unknown>): void {
  const entries = node.$part(map.index) as AnyList;
  for (const entry of entries)
    if (!pairs.has((entry as TreeNode).$values[ENTRY_KEY] as Scalar)) removeEntry(entries, entry as TreeNode);
  for (const [key, value] of pairs) storeEntry(node, map, key, value);
}

/** A struct that was the value is then free, so that storing it under another key moves it. */
export function removeEntry(entries: AnyList, entry: TreeNode): void {
  const value = entry.$values[ENTRY_VALUE];
  if (value instanceof TreeNode && value.$owner === entry) {
    release(value);
    entry.$values[ENTRY_VALUE] = undefined;
  }
  entries.$remove(entry);
}

export function setEntry(node: TreeNode, map: Field, key: unknown, value: unknown): void {
  const [keyField, valueField] = (map.struct as Struct).fields;
  storeEntry(
    node,
    map,
    checked(node, keyField, key, map) as Scalar,
    checkedWhole(node, valueField, value, map),
  );
}

function storeEntry(node: TreeNode, map: Field, key: Scalar, value: unknown): void {
  const entries = node.$part(map.index) as AnyList;
  const present = entries.$find([key]) as TreeNode | undefined;
  const entry = present ?? layerOf(node).create(map.struct as Struct);
  entry.$values[ENTRY_KEY] = key;
  assign(entry, map.entryValue as Field, value);
  if (present === undefined) entries.add(entry);
}

function setScalar(node: TreeNode, field: ScalarField, value: Scalar | undefined): void {
  if (Object.is(node.$values[field.index], value)) return;
  if (field.isKind) throw wrongValue(node, field, "an object cannot change its kind: replace the object");
  const home = node.$field;
  if (home?.shape === "keyed" && (field.isKey || field === node.$struct.nameField))
    (present(node.$owner).$values[home.index] as AnyList).$relabel(node, field, value as Scalar);
  else node.$values[field.index] = value;
  touch(node, field);
}

function setPositional(node: TreeNode, field: ListField, elements: Element[]): void {
  if (field.struct !== undefined) {
    for (const old of elementsOf(node, field)) release(old as TreeNode);
    for (const [at, element] of elements.entries()) elements[at] = claim(node, field, element as TreeNode);
  }
  node.$values[field.index] = Object.freeze(elements);
}
