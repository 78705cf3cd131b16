import { NO_DEFINITION, type Shape } from "./shape.ts";

/**
 * Every unit's types, before they are merged. A node is a label, which is all that a type says of itself,
 * and a target for each member. Most nodes repeat an earlier label, so they cost only a few integers.
 */
export class TypeGraph {
  /** By label: the first shape that had it. Its members' `definition`s mean nothing. */
  readonly shapes: Shape[] = [];
  /** By node. */
  readonly labels: number[] = [];
  /** By node: where its members' targets start in `targets`. */
  readonly firstTargets: number[] = [];
  /** Nodes, or `NO_DEFINITION`. */
  readonly targets: number[] = [];
  private readonly labelsByKey = new Map<string, number>();

  /** A node that others may point to before `define` gives it its shape. */
  reserve(): number {
    this.firstTargets.push(NO_DEFINITION);
    return this.labels.push(NO_DEFINITION) - 1;
  }

  /** Returns whether `shape` is the first with its label. */
  define(node: number, shape: Shape): boolean {
    const key = keyOf(shape);
    const known = this.labelsByKey.get(key);
    if (known === undefined) this.labelsByKey.set(key, this.shapes.length);
    this.labels[node] = known ?? this.shapes.push(shape) - 1;
    this.firstTargets[node] = this.targets.length;
    for (const member of shape.members) this.targets.push(member.definition);
    return known === undefined;
  }

  add(shape: Shape): number {
    const node = this.reserve();
    this.define(node, shape);
    return node;
  }

  shape(node: number): Shape {
    return this.shapes[this.labels[node]];
  }
}

/** No name holds a zero, so it can part them. */
function keyOf(shape: Shape): string {
  const { kind, name, alias, size, alignment, isIncomplete, isVariadic } = shape;
  const parts: (string | number | boolean)[] = [kind, name, alias, size, alignment, isIncomplete, isVariadic];
  for (const member of shape.members)
    parts.push(member.name, member.spelling, member.bitOffset, member.isBase ? "base" : member.bitSize);
  for (const [enumerator, value] of shape.enumerators) parts.push(enumerator, value);
  return parts.join("\0");
}
