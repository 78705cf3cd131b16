/**
 * References across a migration. A reference is a path, and so breaks when a migration renames a kind, a list
 * or a key on the way to its target. Each is looked up in the data as it was, and then pointed at the object
 * that its target became. The old schema is not at hand, so the look-up goes by the values in the data.
 */
import { isMapping } from "./data-reader.ts";
import { keyOf, keyText, unescapeKey } from "./keys.ts";
import { copyData } from "./literals.ts";
import { TreeNode, walk } from "./node.ts";
import { findAt } from "./paths.ts";
import { parseInteger } from "./scalars.ts";
import type { StructField } from "./schema.ts";

type Mapping = Record<string, unknown>;

/** A symbol is invisible to a migration, yet goes along when it writes `{ ...old, Kind: "New" }`. */
const ORIGIN = Symbol("origin");

/** The old mapping of which a migration made this one. */
export const originOf = (data: object): Mapping | undefined => (data as { [ORIGIN]?: Mapping })[ORIGIN];

/** The most parts that an old key is taken to have had. */
const MAX_KEY_PARTS = 8;

/** `0x10` in a file is `16` in a path. */
const canonical = (value: unknown): string =>
  String((typeof value === "string" ? parseInteger(value) : undefined) ?? value);

export class ReferenceCarrier {
  /** A copy of the old data, for the migrations to edit. */
  readonly data: unknown;
  readonly #before: unknown;
  readonly #origins = new Map<TreeNode, Mapping>();
  /** What each old mapping became; `undefined` if it became several objects. */
  readonly #successors = new Map<unknown, TreeNode | undefined>();
  readonly #indexes = new Map<unknown[], ListIndex>();
  readonly #texts = new Map<unknown, Set<unknown>>();

  /** No two places in `before` may share a part. */
  constructor(before: unknown) {
    this.#before = before;
    this.data = copyData(before, (value, copy) => {
      const result = copy();
      return isMapping(result) && result !== value ? Object.assign(result, { [ORIGIN]: value }) : result;
    });
  }

  /** Hears that an object was read from a mapping of the migrated data. */
  noteObject(node: TreeNode, data: object): void {
    const origin = originOf(data);
    if (origin === undefined) return;
    this.#origins.set(node, origin);
    this.#successors.set(origin, this.#successors.has(origin) ? undefined : node);
  }

  /** A reference that the migration rewrote itself stays as it is, unless it leads nowhere. */
  carry(root: TreeNode): void {
    const targets = new Map<string, TreeNode | undefined>();
    walk(root, (node) => {
      for (const field of node.$struct.references) {
        const path = node.$values[field.index];
        if (typeof path !== "string") continue;
        if (!this.#isUntouched(node, field, path) && findAt(root, path, false) instanceof TreeNode) continue;
        if (!targets.has(path)) targets.set(path, this.#successors.get(this.#oldTarget(path)));
        const target = targets.get(path);
        if (target !== undefined && field.struct.admits(target.$struct)) node.$values[field.index] = target;
      }
    });
  }

  /** What each old mapping became, by the keys and list positions that led to it, as in `/Parts/0`. */
  successorsByPosition(): Map<string, TreeNode | undefined> {
    const positions = new Map([[this.#before, ""]]);
    for (const [data, position] of positions)
      for (const [key, part] of Object.entries(data as object))
        if (typeof part === "object" && part !== null) positions.set(part, `${position}/${keyText([key])}`);
    return new Map(Array.from(positions, ([data, position]) => [position, this.#successors.get(data)]));
  }

  #isUntouched(referrer: TreeNode, reference: StructField, path: string): boolean {
    let [holder, name] = [referrer, reference.name];
    while (holder.$struct.isEntry && holder.$owner && holder.$field)
      [holder, name] = [holder.$owner, holder.$field.name];
    const origin = this.#origins.get(holder);
    if (origin === undefined) return false;
    // A field that is new here may be an old one under another name.
    const olds = Object.hasOwn(origin, name) ? [origin[name]] : Object.values(origin);
    return olds.some((old) => (typeof old === "object" ? this.#textsIn(old).has(path) : old === path));
  }

  #textsIn(data: unknown): Set<unknown> {
    let texts = this.#texts.get(data);
    if (texts === undefined) {
      texts = new Set([data]);
      for (const part of texts)
        if (typeof part === "object" && part) for (const each of Object.values(part)) texts.add(each);
      this.#texts.set(data, texts);
    }
    return texts;
  }

  #oldTarget(path: string): unknown {
    let at = this.#before;
    for (const step of path.split("/").slice(1)) {
      if (Array.isArray(at)) at = this.#indexOf(at).find(step);
      else if (isMapping(at))
        at = Object.hasOwn(at, unescapeKey(step)) ? at[unescapeKey(step)] : at[step.replace(/^\w+::/, "")];
      else return undefined;
    }
    return at;
  }

  #indexOf(list: unknown[]): ListIndex {
    const index = this.#indexes.get(list) ?? new ListIndex(list, (element) => this.#successors.get(element));
    this.#indexes.set(list, index);
    return index;
  }
}

/**
 * Finds the element of an old list that a step names. The step `4-Struct` names one that has both `4` and
 * `Struct` among its values, and one of them in a field that is now part of its key: not `{ ID: 9, Size: 4 }`.
 */
class ListIndex {
  readonly #list: readonly unknown[];
  readonly #isPositional: boolean;
  readonly #keyNames: readonly string[];
  /** The elements by each value that may have been in their key, other than their kind. */
  readonly #byValue = new Map<string, Set<Mapping>>();

  constructor(list: readonly unknown[], successorOf: (element: unknown) => TreeNode | undefined) {
    this.#list = list;
    const sample = list.map(successorOf).find(Boolean);
    this.#isPositional = sample?.$field?.shape === "positional";
    this.#keyNames = sample?.$struct.key.map(({ name }) => name) ?? [];
    const names = this.#keyNames.filter((name) => name !== "Kind");
    for (const element of list.filter(isMapping)) {
      const values = Object.values(element)
        .filter((value) => typeof value !== "object")
        .map(canonical);
      const successor = successorOf(element);
      const kept = names
        .filter((name) => Object.hasOwn(element, name))
        .map((name) => canonical(element[name]));
      // A key field that was renamed still has its value. Of a key that is all new, nothing is known.
      const renamed = successor
        ? keyOf(successor)
            .map(String)
            .filter((part) => part !== element.Kind && values.includes(part))
        : [];
      for (const value of [kept, renamed, values].find(({ length }) => length > 0) ?? [])
        this.#byValue.set(value, (this.#byValue.get(value) ?? new Set<Mapping>()).add(element));
    }
  }

  find(step: string): unknown {
    if (this.#isPositional) return /^\d+$/.test(step) ? this.#list[Number(step)] : undefined;
    const pieces = step.split("-");
    // The last part of a key may have dashes of its own.
    for (let count = 1; count <= Math.min(pieces.length, MAX_KEY_PARTS); count++) {
      const parts = [...pieces.slice(0, count - 1), pieces.slice(count - 1).join("-")]
        .map(unescapeKey)
        .map(canonical);
      const groups = parts.flatMap((part) => this.#byValue.get(part) ?? []).sort((a, b) => a.size - b.size);
      const found = [...(groups[0] ?? [])].filter((element) => {
        const values = Object.values(element).map(canonical);
        return parts.every((part) => values.includes(part));
      });
      if (found.length > 0) return found.length === 1 ? found[0] : this.#inKeyOrder(found, parts);
    }
    return undefined;
  }

  /** Of `{ Left: a, Right: b }` and `{ Left: b, Right: a }`, the step `a-b` names the first. */
  #inKeyOrder(candidates: readonly Mapping[], parts: readonly string[]): Mapping | undefined {
    const leading = (element: Mapping): string[] =>
      this.#keyNames.filter((name) => Object.hasOwn(element, name)).map((name) => canonical(element[name]));
    const exact = candidates.filter((element) => leading(element).join("\0") === parts.join("\0"));
    return exact.length === 1 ? exact[0] : undefined;
  }
}
