import { partitionPoint } from "../support/search.ts";
import { compareElements, identityOf } from "./keys.ts";
import type { Element } from "./node.ts";
import type { Scalar } from "./scalars.ts";
import type { ListField } from "./schema.ts";

/** Up to this size, a scan beats making an index. */
const SCANNED = 8;
/** So many shifts of an array cost about as much as sorting it, which is then left to the next read. */
const SHIFTS_PER_SORT = 1024;

/**
 * The storage of a keyed list: an array in key order and an index by identity, each made only when it is
 * needed. At least one of them is always current. Most lists are small or filled in order, and never
 * get an index.
 */
export class SortedElements {
  private readonly field: ListField;
  private ordered: Element[] | undefined;
  private index: Map<Scalar | undefined, Element> | undefined;
  /** Whether an iteration may still be reading `ordered`, which must then be copied before a change. */
  private isLent = false;
  private shiftsSinceRead = 0;

  constructor(field: ListField, ordered: Element[]) {
    this.field = field;
    this.ordered = ordered;
  }

  get size(): number {
    return this.ordered?.length ?? this.indexed().size;
  }

  sorted(): readonly Element[] {
    this.shiftsSinceRead = 0;
    this.ordered ??= [...this.indexed().values()].sort((a, b) => compareElements(this.field, a, b));
    return this.ordered;
  }

  /** The elements in order, in an array that later changes leave alone. */
  snapshot(): readonly Element[] {
    this.isLent = true;
    return this.sorted();
  }

  get(identity: Scalar | undefined): Element | undefined {
    if (this.index !== undefined || this.ordered === undefined || this.ordered.length > SCANNED)
      return this.indexed().get(identity);
    for (const element of this.ordered) if (identityOf(this.field, element) === identity) return element;
    return undefined;
  }

  clear(): void {
    this.ordered = [];
    this.index = undefined;
    this.isLent = false;
  }

  /** Adds the element unless its identity is taken, and says whether it did. */
  insert(element: Element): boolean {
    const { field, ordered } = this;
    const last = ordered?.at(-1);
    const goesLast =
      ordered !== undefined && (last === undefined || compareElements(field, last, element) < 0);
    const mayClash = !goesLast || field.struct?.guid !== undefined;
    if (mayClash && this.get(identityOf(field, element)) !== undefined) return false;
    if (goesLast && !this.isLent) ordered.push(element);
    else this.shiftable()?.splice(this.positionOf(element), 0, element);
    this.index?.set(identityOf(field, element), element);
    return true;
  }

  remove(element: Element): void {
    this.shiftable()?.splice(this.positionOf(element), 1);
    this.index?.delete(identityOf(this.field, element));
  }

  /** The array, ready for a change in place; or nothing, if it is cheaper to sort again later. */
  private shiftable(): Element[] | undefined {
    if (this.ordered === undefined) return undefined;
    if (++this.shiftsSinceRead > SHIFTS_PER_SORT) {
      this.indexed();
      this.ordered = undefined;
    } else if (this.isLent) this.ordered = [...this.ordered];
    this.isLent = false;
    return this.ordered;
  }

  /** How many elements sort before this one. */
  private positionOf(element: Element): number {
    const ordered = this.ordered ?? [];
    return partitionPoint(
      ordered.length,
      (index) => compareElements(this.field, ordered[index] as Element, element) < 0,
    );
  }

  private indexed(): Map<Scalar | undefined, Element> {
    if (this.index === undefined) {
      this.index = new Map();
      for (const element of this.ordered ?? []) this.index.set(identityOf(this.field, element), element);
    }
    return this.index;
  }
}
