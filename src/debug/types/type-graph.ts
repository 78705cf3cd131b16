import { type DebugMember, NO_DEFINITION, type TypeShape } from "./shape.ts";

/**
 * Every unit's types, before they are merged. A node is a label, which is all that a type says of itself,
 * and a target for each member. Most nodes repeat an earlier label, so they cost only a few integers.
 */
export class TypeGraph {
  /** By label: the first shape that had it. Its members' `definition`s mean nothing. */
  readonly shapes: TypeShape[] = [];
  /** By node. */
  readonly labels: number[] = [];
  /** By node: where its members' targets start in `targets`. */
  readonly firstTargets: number[] = [];
  /** Nodes, or `NO_DEFINITION`. */
  readonly targets: number[] = [];
  private readonly labelsByHash = new Map<number, number>();

  /** A node that others may point to before `define` gives it its shape. */
  reserve(): number {
    this.firstTargets.push(NO_DEFINITION);
    return this.labels.push(NO_DEFINITION) - 1;
  }

  /** Returns whether `shape` is the first with its label. */
  define(node: number, shape: TypeShape): boolean {
    let hash = hashOf(shape);
    let known = this.labelsByHash.get(hash);
    while (known !== undefined && !haveOneLabel(shape, this.shapes[known]))
      known = this.labelsByHash.get(++hash);
    if (known === undefined) this.labelsByHash.set(hash, this.shapes.length);
    this.labels[node] = known ?? this.shapes.push(shape) - 1;
    this.firstTargets[node] = this.targets.length;
    for (const member of shape.members) this.targets.push(member.definition);
    return known === undefined;
  }

  add(shape: TypeShape): number {
    const node = this.reserve();
    this.define(node, shape);
    return node;
  }

  shape(node: number): TypeShape {
    return this.shapes[this.labels[node]];
  }
}

const FNV_PRIME = 0x01000193;

function mix(hash: number, text: string): number {
  let mixed = hash ^ text.length;
  for (let at = 0; at < text.length; at++) mixed = Math.imul(mixed ^ text.charCodeAt(at), FNV_PRIME);
  return mixed;
}

/** 30 bits, which the engine holds without allocating. */
function hashOf({ name, alias, size, members, enumerators }: TypeShape): number {
  let hash = mix(mix(Math.imul(size + 1, FNV_PRIME), name), alias);
  for (const member of members)
    hash = mix(mix(hash ^ member.bitOffset ^ member.bitSize, member.name), member.spelling);
  for (const [enumerator, value] of enumerators) hash = mix(mix(hash, enumerator), value);
  return hash >>> 2;
}

function haveOneLabel(a: TypeShape, b: TypeShape): boolean {
  return (
    a.kind === b.kind &&
    a.name === b.name &&
    a.alias === b.alias &&
    a.size === b.size &&
    a.alignment === b.alignment &&
    a.isAlignmentAsked === b.isAlignmentAsked &&
    a.isIncomplete === b.isIncomplete &&
    a.isVariadic === b.isVariadic &&
    a.abi === b.abi &&
    a.members.length === b.members.length &&
    a.enumerators.length === b.enumerators.length &&
    a.members.every((member, at) => areAlike(member, b.members[at])) &&
    a.enumerators.every(
      ([name, value], at) => name === b.enumerators[at][0] && value === b.enumerators[at][1],
    )
  );
}

function areAlike(a: DebugMember, b: DebugMember): boolean {
  return (
    a.name === b.name &&
    a.spelling === b.spelling &&
    a.bitOffset === b.bitOffset &&
    a.bitSize === b.bitSize &&
    a.isBase === b.isBase
  );
}
