/** What an address leads to, for whoever chooses the types of locals before there is a tree. */
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  type CType,
  elementOf,
  isValueType,
  pointeeOf,
  pointerTo,
  qualified,
  qualifiersOf,
  unqualified,
} from "../../c/tree/types.ts";
import {
  type AccessTarget,
  computeBestTraversal,
  isExact,
  linksToItself,
  type Traversal,
} from "./best-traversal.ts";
import { type Container, findContainer } from "./containers.ts";

export interface AccessRoute {
  /** Where the traversal starts, if not at the pointee. */
  readonly container: Container | undefined;
  readonly traversal: Traversal;
}

/** Outside its pointee, a list's link leads to the struct around it, and anything else to its neighbours. */
export function findRoute(
  pointee: CType,
  target: AccessTarget,
  table: TypeTable | undefined,
): AccessRoute | undefined {
  const traversal = computeBestTraversal(pointee, target);
  const isOutside = target.offset < 0 || target.offset >= pointee.size;
  if (table !== undefined && isOutside && target.strides.length === 0) {
    const mayBeInside =
      traversal === undefined ||
      (target.offset < 0 && target.offset % pointee.size !== 0 && target.size === 0);
    const found = mayBeInside || linksToItself(pointee) ? findContainer(table, pointee, target) : undefined;
    if (found !== undefined) return found;
  }
  return traversal && { container: undefined, traversal };
}

function exactType(pointer: CType, target: AccessTarget, table: TypeTable | undefined): CType | undefined {
  const pointee = pointeeOf(pointer);
  const traversal = pointee && findRoute(pointee, target, table)?.traversal;
  return pointee && traversal && isExact(traversal, target)
    ? qualified(traversal.type, qualifiersOf(pointee))
    : undefined;
}

/**
 * The type of the `size` bytes at `pointer + offset + Σ stride · index`, if a whole field or element lies
 * there. In a union, the member nearest to `wanted` is taken. With `table`, it sees `container_of` too.
 */
export function typeOfLoad(
  pointer: CType,
  offset: number,
  strides: readonly number[],
  size: number,
  wanted?: CType,
  table?: TypeTable,
): CType | undefined {
  const type = exactType(pointer, { offset, strides, size, type: wanted }, table);
  return type !== undefined && isValueType(type) ? unqualified(type) : undefined;
}

/** The type of that address itself, if something starts there. An array gives a pointer to its element. */
export function typeOfAddress(
  pointer: CType,
  offset: number,
  strides: readonly number[],
  table?: TypeTable,
): CType | undefined {
  const type = exactType(pointer, { offset, strides, size: 0, type: undefined }, table);
  if (type === undefined) return undefined;
  return type === pointeeOf(pointer) && elementOf(type) === undefined
    ? unqualified(pointer)
    : pointerTo(elementOf(type) ?? type, pointer.size);
}
