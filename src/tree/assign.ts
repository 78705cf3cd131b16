/** Checked writes to fields. A refused write changes nothing. */
import { present } from "../support/errors.ts";
import type { AnyList } from "./keyed-list.ts";
import { type Element, elementsOf, TreeNode } from "./node.ts";
import { claim, release } from "./ownership.ts";
import { describePlace } from "./paths.ts";
import { describe, ModelError } from "./problems.ts";
import { bindReference } from "./references.ts";
import type { Scalar } from "./scalars.ts";
import type { Field, ListField, ScalarField, Struct } from "./schema.ts";
import { touch } from "./tree.ts";

export function wrongValue(node: TreeNode, field: Field | undefined, message: string): ModelError {
  return new ModelError([{ path: describePlace(node, field), message }]);
}

/** Sets a field of an object under construction, which no list holds yet. */
export function initialise(node: TreeNode, field: Field, value: unknown): void {
  if (field.shape === "scalar" && !field.isKind) node.$values[field.index] = checked(node, field, value);
  else assign(node, field, value);
}

export function assign(node: TreeNode, field: Field, value: unknown): void {
  const old = node.$values[field.index];
  if (Object.is(old, value) && (value !== undefined || field.shape === "polymorphic")) return;
  switch (field.shape) {
    case "scalar":
      setScalar(node, field, checked(node, field, value) as Scalar);
      return;
    case "keyed":
      (node.$part(field.index) as AnyList).$replace(checkedElements(node, field, value));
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

/** The canonical form of a field's value, or of one of its elements. */
export function checked(node: TreeNode, field: Field, value: unknown): Element {
  if (field.scalar !== undefined) {
    const scalar = field.scalar.accept(value);
    if (scalar === undefined) throw wrongValue(node, field, field.scalar.complain(value));
    return scalar;
  }
  if (value instanceof TreeNode && field.struct.admits(value.$struct)) return value;
  throw wrongValue(node, field, `expected ${nameWithKinds(field.struct)}, but found ${describe(value)}`);
}

function nameWithKinds({ name, isAbstract, concrete }: Struct): string {
  return `an object of class ${isAbstract ? [...concrete.keys()].join(" or ") : name}`;
}

function optional(node: TreeNode, field: Field, value: unknown): Element | undefined {
  return value === undefined || value === null ? undefined : checked(node, field, value);
}

function checkedElements(node: TreeNode, field: ListField, values: unknown): Element[] {
  if (typeof values !== "object" || values === null || !(Symbol.iterator in values))
    throw wrongValue(node, field, `expected a list, but found ${describe(values)}`);
  const elements: Element[] = [];
  for (const value of values as Iterable<unknown>) elements.push(checked(node, field, value));
  return elements;
}

function setScalar(node: TreeNode, field: ScalarField, value: Scalar): void {
  if (Object.is(node.$values[field.index], value)) return;
  if (field.isKind) throw wrongValue(node, field, "an object cannot change its kind: replace the object");
  const home = node.$field;
  if (home?.shape === "keyed" && (field.isKey || field === node.$struct.nameField))
    (present(node.$owner).$values[home.index] as AnyList).$relabel(node, field, value);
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
