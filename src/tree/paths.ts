/**
 * Paths name the places in a model, as in `/TypeDefinitions/4-StructDefinition/Fields/8/Name`. A field's
 * name is followed, in a list, by an element's key or position, and in a map by a key.
 */
import type { AnyList } from "./keyed-list.ts";
import { keyOf, keyText, parseKey } from "./keys.ts";
import { type Element, elementsOf, type TreeNode } from "./node.ts";
import { describe, ModelError } from "./problems.ts";
import { type Scalar, suggest } from "./scalars.ts";
import type { Field } from "./schema.ts";

/** Where objects were before they left their model, so that references to them keep their spelling. */
const formerPaths = new WeakMap<TreeNode, string>();

export function rememberPlace(node: TreeNode): void {
  formerPaths.set(node, pathOf(node));
}

/** The path of an object from its topmost owner, which in a model is the root. The root's own is `/`. */
export function pathOf(node: TreeNode): string {
  return stepsBelowTop(node) || "/";
}

/** Whether `inner` is the place `outer` or lies in it. Both are spelled as `pathOf` spells them. */
export function isWithin(inner: string, outer: string): boolean {
  return inner.startsWith(outer) && (inner.length === outer.length || inner[outer.length] === "/");
}

/** The paths that lead through a path, shortest first. */
export function* pathsAbove(path: string): Generator<string> {
  for (let end = path.indexOf("/", 1); end > 0; end = path.indexOf("/", end + 1)) yield path.slice(0, end);
}

function stepsBelowTop(node: TreeNode): string {
  let path = "";
  for (let at = node; at.$owner !== undefined && at.$field !== undefined; at = at.$owner) {
    const field = at.$field;
    if (field.shape === "keyed") path = `/${keyText(keyOf(at))}${path}`;
    else if (field.shape === "positional") path = `/${elementsOf(at.$owner, field).indexOf(at)}${path}`;
    if (!at.$owner.$struct.isEntry) path = `/${field.name}${path}`;
  }
  return path;
}

function topOf(node: TreeNode): TreeNode {
  let top = node;
  while (top.$owner !== undefined) top = top.$owner;
  return top;
}

/** The path of a field, or of the object itself. */
export function fieldPath(node: TreeNode, field: string | undefined): string {
  return field === undefined || node.$struct.isEntry ? pathOf(node) : `${stepsBelowTop(node)}/${field}`;
}

/** A place for a message: its path or, outside a model, its path from the struct that is on top. */
export function describePlace(node: TreeNode, field: Field | undefined): string {
  if (node.$tree !== undefined) return fieldPath(node, field?.name);
  return `${topOf(node).$struct.name}${stepsBelowTop(node)}${field && !node.$struct.isEntry ? `/${field.name}` : ""}`;
}

/** How a reference spells its target. For one outside any model, that is where it was or would go. */
export function targetPath(target: TreeNode): string {
  if (target.$tree !== undefined) return pathOf(target);
  const top = topOf(target);
  const home = top.$struct.schema.root.owning.find(
    (field) => field.shape === "keyed" && field.struct?.admits(top.$struct),
  );
  const place = formerPaths.get(top) ?? `/${home?.name ?? top.$struct.name}/${keyText(keyOf(top))}`;
  return place + stepsBelowTop(target);
}

/**
 * What a path leads to: a field of an object or, with `step`, one element of that field.
 * A value that a map has, or a reference in a list, is the field `Value` of its entry.
 */
export interface FieldPlace {
  readonly owner: TreeNode;
  readonly field: Field;
  readonly step: string | undefined;
}

export function isRootPath(path: string): boolean {
  return path === "/" || path === "";
}

/** Says why a path leads nowhere. Finding what was meant takes a search, which most callers do without. */
type Explanation = () => string;

function followPath(root: TreeNode, path: string, followsReferences: boolean): FieldPlace | Explanation {
  if (!path.startsWith("/")) return () => 'a path starts with "/"';
  const steps = path.split("/");
  let owner = root;
  for (let at = 1; ; ) {
    const field = owner.$struct.isEntry
      ? (owner.$field?.entryValue as Field)
      : fieldOf(owner, steps[at++] ?? "");
    if (typeof field === "function") return field;
    if (field.shape === "reference" && !followsReferences) return () => `${field.name} is a reference`;
    const isList = field.shape === "keyed" || field.shape === "positional";
    const place = { owner, field, step: isList ? steps[at++] : undefined };
    const entry = field.entryValue && place.step !== undefined ? elementAt(place) : undefined;
    if (at >= steps.length && entry === undefined) return place;
    const next = entry ?? valueAt(place);
    if (next === undefined) return () => whyAbsent(place);
    if (field.struct === undefined) return () => `${field.name} has no fields`;
    owner = next as TreeNode;
  }
}

/** The place of a path other than the root's, if it has one. Its last element need not exist. */
export function findPlace(root: TreeNode, path: string, followsReferences = true): FieldPlace | undefined {
  const place = followPath(root, path, followsReferences);
  return typeof place === "function" ? undefined : place;
}

/** A step may name the struct too, as rev.ng's do: `StructDefinition::Fields`. */
function fieldOf({ $struct }: TreeNode, step: string): Field | Explanation {
  const name = step.startsWith(`${$struct.name}::`) ? step.slice($struct.name.length + 2) : step;
  const field = $struct.byName.get(name);
  return (
    field ??
    (() => `${$struct.name} has no field ${describe(step)}${suggest(step, [...$struct.byName.keys()])}`)
  );
}

/** What is at a place, as a program sees it. */
export function valueAt(place: FieldPlace): unknown {
  if (place.step === undefined) return place.owner.$shown(place.field.index);
  const element = elementAt(place);
  const show = place.field.scalar?.show;
  return show && element !== undefined ? show(element as Scalar) : element;
}

/** The stored element at a place that has a step. */
export function elementAt({ owner, field, step = "" }: FieldPlace): Element | undefined {
  if (field.shape === "positional")
    return /^\d+$/.test(step) ? elementsOf(owner, field)[Number(step)] : undefined;
  const key = parseKey(field, step);
  return key && (owner.$values[field.index] as AnyList | undefined)?.$find(key);
}

function whyAbsent({ owner, field, step }: FieldPlace): string {
  if (step === undefined) return `${field.name} is not set`;
  const near = (element: Element): boolean => keyText(keyOf(element)).startsWith(step);
  const similar = field.shape === "keyed" && step !== "" ? elementsOf(owner, field).find(near) : undefined;
  const hint = similar === undefined ? "" : `; did you mean "${keyText(keyOf(similar))}"?`;
  return `${field.name} has no element ${describe(step)}${hint}`;
}

/** The object or value at a path, or undefined if there is none. */
export function findAt(root: TreeNode, path: string, followsReferences = true): unknown {
  if (isRootPath(path)) return root;
  const place = findPlace(root, path, followsReferences);
  return place && valueAt(place);
}

/** As `findPlace`, but a path that leads nowhere is an error. */
export function placeOf(root: TreeNode, path: string): FieldPlace {
  const place = followPath(root, path, true);
  if (typeof place === "function") throw new ModelError([{ path, message: place() }]);
  return place;
}

/** As `placeOf`, but its last element must exist too. */
export function existingPlaceOf(root: TreeNode, path: string): FieldPlace {
  const place = placeOf(root, path);
  if (place.step !== undefined && valueAt(place) === undefined)
    throw new ModelError([{ path, message: whyAbsent(place) }]);
  return place;
}
