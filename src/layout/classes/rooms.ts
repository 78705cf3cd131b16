/**
 * A struct that starts with a member has that member's address, so what a method gets as `this` may be a larger thing.
 * A class's *room* keeps such structs from being joined with it, and they then get it as their first member.
 */
import type { ClassNode } from "../../runtime/classes/hierarchy.ts";
import { groupBy } from "../../support/group-by.ts";
import type { LayoutAnalysis } from "../analysis.ts";
import { LinkColumn } from "../graph/graph.ts";
import type { Part, Shape } from "../graph/shape.ts";
import type { ClassGraph } from "./class-graph.ts";

/** A frame's slots are reused at other offsets, so this share of the distances between objects may be too short. */
const FALSE_DISTANCES = 1 / 8;

/** A member whose address goes to functions that take classes. */
interface Placed {
  readonly container: Shape;
  readonly part: Part;
  readonly owners: readonly ClassNode[];
  /** The classes that the container's own address is passed as. */
  readonly atStart: ReadonlySet<ClassNode>;
}

export function settleRooms({ graph }: LayoutAnalysis, classes: ClassGraph): void {
  const takers = takersOf(classes);
  const placed: Placed[] = [];
  graph.forEachShape((container, root) => {
    for (const part of container.parts) {
      if (part.size > 0 || part.stride > 0) continue;
      const owners = new Set(part.values.flatMap((value) => [...(takers.get(graph.find(value)) ?? [])]));
      if (owners.size > 0)
        placed.push({ container, part, owners: [...owners], atStart: takers.get(root) ?? new Set() });
    }
  });
  const distances = distancesBetweenSiblings(placed);
  for (const [owner, node] of classes.nodes) {
    const shape = graph.touch(node);
    const { identity, size, reach } = shape;
    const found = distances.get(owner)?.sort((left, right) => left - right) ?? [];
    const bound = found.at(Math.floor(found.length * FALSE_DISTANCES));
    if (identity === undefined) continue;
    // What flows into a base may be any class that derives from it.
    shape.room = size || (identity.isLeaf ? Math.max(bound ?? shape.room, reach) : reach);
    if (identity.isLeaf && size === 0 && bound !== undefined && bound >= reach) shape.limit = bound;
  }
  const startsWith = (outer: ClassNode, inner: ClassNode): boolean => {
    const node = classes.nodes.get(outer);
    return (
      outer.startsWith(inner) || (node !== undefined && takers.get(graph.find(node))?.has(inner) === true)
    );
  };
  for (const { container, part, owners } of placed) {
    if (owners.length === 1) continue;
    const outermost = owners.find((outer) => owners.every((inner) => startsWith(outer, inner)));
    if (outermost !== undefined) for (const value of part.values) classes.bind(value, outermost);
    else if (container.isArea && part.values.every((value) => classes.isFree(value))) {
      // Unrelated objects take turns in this slot, and it must not carry one's class to the other's functions.
      part.isPolymorphic = true;
      for (const value of part.values) graph.isolate(value);
    }
  }
}

/** By root, the classes of the parameters that its nodes are passed to. */
function takersOf(classes: ClassGraph): Map<number, Set<ClassNode>> {
  const { graph } = classes;
  const { links } = graph;
  const takers = new Map<number, Set<ClassNode>>();
  for (let row = 0; row < links.length; row++) {
    const owner = links.get(row, LinkColumn.IsSource) && classes.classOf(links.get(row, LinkColumn.Hub));
    const source = graph.find(links.get(row, LinkColumn.Spoke));
    if (owner) takers.set(source, (takers.get(source) ?? new Set()).add(owner));
  }
  return takers;
}

/** No object holds another of its own class, so each ends before the next in the same container. */
function distancesBetweenSiblings(placed: readonly Placed[]): Map<ClassNode, number[]> {
  const distances = new Map<ClassNode, number[]>();
  for (const row of groupBy(placed, ({ container }) => container).values()) {
    const last = new Map(Array.from(row[0].atStart, (owner) => [owner, 0]));
    for (const { part, owners } of row)
      for (const owner of owners) {
        const distance = part.offset - (last.get(owner) ?? part.offset);
        if (distance > 0 && !distances.get(owner)?.push(distance)) distances.set(owner, [distance]);
        last.set(owner, part.offset);
      }
  }
  return distances;
}
