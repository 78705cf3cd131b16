import { checked, wrongValue } from "./assign.ts";
import { compareElements, freeGuid, identityOf, identityOfKey, keyOf, keyText, keyTypes } from "./keys.ts";
import { type Element, layerOf, type TreeNode } from "./node.ts";
import { copy, enterTree, isFreeFor, link, release } from "./ownership.ts";
import { pathOf } from "./paths.ts";
import { describe } from "./problems.ts";
import { prepareMove } from "./references.ts";
import type { Scalar } from "./scalars.ts";
import type { ListField, ScalarField } from "./schema.ts";
import { SortedElements } from "./sorted-elements.ts";
import { touch } from "./tree.ts";

export type AnyList = KeyedList<Element, Scalar[]>;

type Test<T> = (element: T, index: number) => unknown;
type Fold<T, Result> = (result: Result, element: T, index: number) => Result;

/**
 * A list whose elements have unique keys, and come in key order. A look-up takes constant time. An
 * iteration sees the list as it was when it began, so the loop may edit it.
 *
 * `Input` is what `add` takes, where that is more than the list gives back.
 */
export class KeyedList<T, Key extends unknown[], Input = T> implements Iterable<T> {
  /** The element at a position in key order. */
  readonly [position: number]: T;
  private readonly owner: TreeNode;
  private readonly field: ListField;
  private readonly elements: SortedElements;
  /** Made by the first call of `named`, and kept up to date from then on. */
  private byName: Map<unknown, Set<TreeNode>> | undefined;

  /** `elements` must be unique, in order, and already linked to the owner. */
  constructor(owner: TreeNode, field: ListField, elements: Element[] = []) {
    this.owner = owner;
    this.field = field;
    this.elements = new SortedElements(field, elements);
  }

  get length(): number {
    return this.elements.size;
  }

  /** The element at a position in key order; negative positions count from the end. */
  at(position: number): T | undefined {
    return this.$sorted().at(position) as T | undefined;
  }

  get(...key: Key): T | undefined {
    return (this.$find(key as Scalar[]) ?? this.$find(this.canonical(key))) as T | undefined;
  }

  has(...key: Key): boolean {
    return this.get(...key) !== undefined;
  }

  /**
   * The first element, in key order, whose `Name` is `name`. If there is none, a mixin's `automaticNames` count
   * too: first those of an element with no name.
   */
  named(name: string): T | undefined {
    if (this.byName === undefined) {
      this.byName = new Map();
      if (this.field.struct) for (const element of this.$sorted()) this.listName(element as TreeNode);
    }
    const rankOf = (element: TreeNode): number => (nameOf(element) === name ? 0 : nameOf(element) ? 2 : 1);
    let first: TreeNode | undefined;
    for (const element of this.byName.get(name) ?? [])
      if (!first || (rankOf(element) - rankOf(first) || compareElements(this.field, element, first)) < 0)
        first = element;
    return first as T | undefined;
  }

  /**
   * Adds an element, and returns what was stored: a copy, if the element already had an owner. A taken
   * key is an error, except that a repeated scalar is ignored and a guid left at its default is
   * replaced with a free one.
   */
  add<Added extends Input>(element: Added): Added & T {
    const { owner, field } = this;
    let stored = checked(owner, field, element);
    if (typeof stored === "object" && !isFreeFor(owner, stored)) stored = copy(stored, layerOf(owner));
    if (!this.elements.insert(stored)) {
      if (typeof stored !== "object") return stored as Added & T;
      this.renumber(stored);
      this.elements.insert(stored);
    }
    if (typeof stored === "object") {
      link(owner, field, stored);
      if (owner.$tree !== stored.$tree) enterTree(stored, owner.$tree);
      this.listName(stored);
    }
    touch(owner, field);
    return stored as Added & T;
  }

  /** Removes the element with a key, and says whether there was one. */
  delete(...key: Key): boolean {
    const element = this.get(...key) as Element | undefined;
    if (element !== undefined) this.$remove(element);
    return element !== undefined;
  }

  clear(): void {
    const elements = this.$sorted();
    if (elements.length === 0) return;
    for (const element of elements) this.drop(element);
    this.elements.clear();
    touch(this.owner, this.field);
  }

  [Symbol.iterator](): ArrayIterator<T> {
    return this.snapshot()[Symbol.iterator]();
  }

  map<Result>(transform: (element: T, index: number) => Result): Result[] {
    return this.snapshot().map(transform);
  }

  flatMap<Result>(transform: (element: T, index: number) => Result | readonly Result[]): Result[] {
    return this.snapshot().flatMap(transform);
  }

  filter<Kept extends T>(test: (element: T, index: number) => element is Kept): Kept[];
  filter(test: Test<T>): T[];
  filter(test: Test<T>): T[] {
    return this.snapshot().filter(test);
  }

  find<Found extends T>(test: (element: T, index: number) => element is Found): Found | undefined;
  find(test: Test<T>): T | undefined;
  find(test: Test<T>): T | undefined {
    return this.snapshot().find(test);
  }

  some(test: Test<T>): boolean {
    return this.snapshot().some(test);
  }

  every(test: Test<T>): boolean {
    return this.snapshot().every(test);
  }

  forEach(visit: (element: T, index: number) => void): void {
    this.snapshot().forEach(visit);
  }

  findIndex(test: Test<T>): number {
    return this.snapshot().findIndex(test);
  }

  findLast<Found extends T>(test: (element: T, index: number) => element is Found): Found | undefined;
  findLast(test: Test<T>): T | undefined;
  findLast(test: Test<T>): T | undefined {
    return this.snapshot().findLast(test);
  }

  findLastIndex(test: Test<T>): number {
    return this.snapshot().findLastIndex(test);
  }

  reduce(fold: Fold<T, T>): T;
  reduce<Result>(fold: Fold<T, Result>, initial: Result): Result;
  reduce(...parameters: unknown[]): unknown {
    return this.snapshot().reduce(...(parameters as [Fold<T, T>]));
  }

  reduceRight(fold: Fold<T, T>): T;
  reduceRight<Result>(fold: Fold<T, Result>, initial: Result): Result;
  reduceRight(...parameters: unknown[]): unknown {
    return this.snapshot().reduceRight(...(parameters as [Fold<T, T>]));
  }

  /** Whether this very element is here. For a key, use `has`. */
  includes(element: T, from?: number): boolean {
    return this.indexOf(element, from) >= 0;
  }

  indexOf(element: T, from?: number): number {
    return this.$sorted().indexOf(element as Element, from);
  }

  lastIndexOf(element: T, from = -1): number {
    return this.$sorted().lastIndexOf(element as Element, from);
  }

  /** Positions with their elements, as an array gives them. */
  entries(): ArrayIterator<[number, T]> {
    return this.snapshot().entries();
  }

  /** The positions, as an array gives them, and not the elements' keys. */
  keys(): ArrayIterator<number> {
    return this.snapshot().keys();
  }

  values(): ArrayIterator<T> {
    return this.snapshot().values();
  }

  join(separator?: string): string {
    return this.$sorted().join(separator);
  }

  toString(): string {
    return this.join();
  }

  concat(...more: (T | readonly T[] | KeyedList<T, Key, Input>)[]): T[] {
    return this.slice().concat(...more.map((each) => (each instanceof KeyedList ? each.slice() : each) as T));
  }

  /** No element is a list, so this is a copy. */
  flat(): T[] {
    return this.slice();
  }

  toReversed(): T[] {
    return this.slice().reverse();
  }

  toSorted(compare?: (a: T, b: T) => number): T[] {
    return this.slice().sort(compare);
  }

  toSpliced(start: number, count = Infinity, ...elements: T[]): T[] {
    return this.slice().toSpliced(start, count, ...elements);
  }

  with(position: number, element: T): T[] {
    return this.slice().with(position, element);
  }

  slice(start?: number, end?: number): T[] {
    return this.$sorted().slice(start, end) as T[];
  }

  toJSON(): T[] {
    return this.slice();
  }

  [Symbol.for("nodejs.util.inspect.custom")](): T[] {
    return this.slice();
  }

  /** The same field's list in a copy of the owner, to which `elements` are already linked. */
  $copyFor(owner: TreeNode, elements: Element[]): AnyList {
    return new KeyedList(owner, this.field, elements);
  }

  /** The elements in order, valid until the list next changes. */
  $sorted(): readonly Element[] {
    return this.elements.sorted();
  }

  /** Looks a key up as it is, which must be in canonical form. */
  $find(key: readonly Scalar[]): Element | undefined {
    const found = this.elements.get(identityOfKey(this.field, key));
    if (found === undefined || key.length === 1 || !this.field.struct?.guid) return found;
    return keyOf(found).every((part, at) => key[at] === undefined || key[at] === part) ? found : undefined;
  }

  /** The element that stands in the way of adding this one. */
  $rival(element: Element): Element | undefined {
    return this.elements.get(identityOf(this.field, element));
  }

  $remove(element: Element): void {
    this.drop(element);
    this.elements.remove(element);
    touch(this.owner, this.field);
  }

  $replace(elements: readonly Element[]): void {
    const guid = this.field.struct?.guid;
    const seen = new Set<Scalar | Element>();
    if (this.field.struct && elements.length > 1)
      for (const element of elements as TreeNode[]) {
        const identity = identityOf(this.field, element);
        const isUnnumbered = guid !== undefined && identity === element.$struct.defaults[guid.index];
        if (seen.has(identity) && !isUnnumbered) throw this.taken(element);
        seen.add(identity);
      }
    this.clear();
    for (const element of elements) this.add(element as Input);
  }

  /** Sets a field by which the list finds an element: its name, or a part of its key. */
  $relabel(element: TreeNode, field: ScalarField, value: Scalar): void {
    if (field.isKey) {
      const key = keyOf(element).with(element.$struct.key.indexOf(field), value);
      const rival = this.elements.get(identityOfKey(this.field, key));
      if (rival !== undefined && rival !== element) throw this.taken(rival);
      prepareMove(element);
      this.recordRemoval(element);
      this.elements.remove(element);
    }
    this.unlistName(element);
    element.$values[field.index] = value;
    this.listName(element);
    if (field.isKey) this.elements.insert(element);
  }

  private snapshot(): readonly T[] {
    return this.elements.snapshot() as readonly T[];
  }

  private canonical(key: readonly unknown[]): Scalar[] {
    const types = keyTypes(this.field);
    if (key.length !== types.length && !this.field.struct?.guid)
      throw wrongValue(this.owner, this.field, `its keys have ${types.length} parts, not ${key.length}`);
    return key.map((part, at) => types[at]?.accept(part) ?? (part as Scalar));
  }

  private taken(element: Element): Error {
    return wrongValue(this.owner, this.field, `the key ${describe(keyText(keyOf(element)))} is taken`);
  }

  private renumber(element: TreeNode): void {
    const { guid, defaults } = element.$struct;
    if (guid === undefined || element.$values[guid.index] !== defaults[guid.index]) throw this.taken(element);
    const highest = BigInt(identityOf(this.field, this.$sorted().at(-1) ?? element));
    element.$values[guid.index] = freeGuid(
      guid.scalar,
      highest,
      (each) => this.elements.get(each) !== undefined,
    );
  }

  private drop(element: Element): void {
    if (typeof element !== "object") return;
    this.recordRemoval(element);
    this.unlistName(element);
    release(element);
  }

  private recordRemoval(element: TreeNode): void {
    const tree = this.owner.$tree;
    if (tree?.root === this.owner && !element.$struct.isEntry)
      tree.removals.set(pathOf(element), tree.clock + 1);
  }

  private listName(element: TreeNode): void {
    if (this.byName === undefined) return;
    for (const name of namesOf(element))
      this.byName.set(name, (this.byName.get(name) ?? new Set<TreeNode>()).add(element));
  }

  private unlistName(element: TreeNode): void {
    if (this.byName) for (const name of namesOf(element)) this.byName.get(name)?.delete(element);
  }
}

function nameOf({ $struct, $values }: TreeNode): unknown {
  return $struct.nameField && $values[$struct.nameField.index];
}

function namesOf(element: TreeNode & { automaticNames?: unknown }): unknown[] {
  const automatic = typeof element.automaticNames === "function" ? element.automaticNames() : [];
  return nameOf(element) ? [nameOf(element), ...automatic] : automatic;
}

const isPosition = (property: string | symbol): boolean =>
  typeof property === "string" && /^\d+$/.test(property);

// `list[0]` works through a proxy at the far end of the prototype chain, which no method call reaches.
Object.setPrototypeOf(
  KeyedList.prototype,
  new Proxy(
    {},
    {
      get: (target, property, list: AnyList) =>
        isPosition(property) ? list.at(Number(property)) : Reflect.get(target, property, list),
      set(target, property, value, list) {
        if (isPosition(property)) throw new TypeError("a keyed list orders itself: use add and delete");
        return Reflect.set(target, property, value, list);
      },
    },
  ),
);
