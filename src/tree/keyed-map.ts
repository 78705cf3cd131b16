import { removeEntry, setEntry } from "./assign.ts";
import { DataWriter } from "./data-writer.ts";
import type { Data } from "./descriptor.ts";
import type { AnyList } from "./keyed-list.ts";
import type { TreeNode } from "./node.ts";
import type { Scalar } from "./scalars.ts";
import { ENTRY_KEY, ENTRY_VALUE, type Field } from "./schema.ts";

/** What can be assigned to a map: pairs, such as those of a `Map`, or an object if the keys are text. */
export type Pairs<Key, Value> =
  Iterable<readonly [Key, Value]> | (Key extends string ? { readonly [key: string]: Value } : never);

/**
 * A field's `map`, with the methods of a `Map`. It comes in key order, and a loop may edit it. `Input` is
 * what `set` takes.
 *
 * Its storage is a keyed list of entries, so that diffs, merges and references need know nothing of maps.
 */
export class KeyedMap<Key, Value, Input = Value> implements Iterable<[Key, Value]> {
  readonly #owner: TreeNode;
  readonly #field: Field;
  readonly #entries: AnyList;

  constructor(owner: TreeNode, field: Field) {
    this.#owner = owner;
    this.#field = field;
    this.#entries = owner.$part(field.index) as AnyList;
    // `map[key] = value` would otherwise be an edit that is silently lost.
    Object.preventExtensions(this);
  }

  get size(): number {
    return this.#entries.length;
  }

  get(key: Key): Value | undefined {
    return (this.#entries.get(key as Scalar) as TreeNode | undefined)?.$shown(ENTRY_VALUE) as Value;
  }

  has(key: Key): boolean {
    return this.#entries.has(key as Scalar);
  }

  /** Stores the value or, if it is an object that already has an owner, a copy. */
  set(key: Key, value: Input): this {
    setEntry(this.#owner, this.#field, key, value);
    return this;
  }

  delete(key: Key): boolean {
    const entry = this.#entries.get(key as Scalar) as TreeNode | undefined;
    if (entry !== undefined) removeEntry(this.#entries, entry);
    return entry !== undefined;
  }

  clear(): void {
    for (const entry of this.#entries) removeEntry(this.#entries, entry as TreeNode);
  }

  keys(): ArrayIterator<Key> {
    return this.#each((entry) => entry.$values[ENTRY_KEY] as Key);
  }

  values(): ArrayIterator<Value> {
    return this.#each((entry) => entry.$shown(ENTRY_VALUE) as Value);
  }

  entries(): ArrayIterator<[Key, Value]> {
    return this.#each((entry) => [entry.$values[ENTRY_KEY] as Key, entry.$shown(ENTRY_VALUE) as Value]);
  }

  [Symbol.iterator](): ArrayIterator<[Key, Value]> {
    return this.entries();
  }

  forEach(visit: (value: Value, key: Key) => void): void {
    for (const [key, value] of this) visit(value, key);
  }

  toJSON(): Data {
    return new DataWriter().value(this.#owner, this.#field);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): Map<Key, Value> {
    return new Map(this);
  }

  #each<Result>(read: (entry: TreeNode) => Result): ArrayIterator<Result> {
    return (this.#entries.$sorted() as TreeNode[]).map(read).values();
  }
}
