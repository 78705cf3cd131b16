/**
 * The layout graph in the compact form that the steps work on. Nodes that are found to point to one type
 * are merged into a *class*, which its root node names and its `Shape` describes.
 */
import { NO_NODE } from "../summary/summary.ts";
import { Table } from "../table.ts";
import { Trait } from "../traits.ts";
import { type Part, Shape, UNIFORM } from "./shape.ts";

enum Column {
  Parent,
  Traits,
  Prefix,
  IsIsolated,
}

/**
 * A *hub* is a parameter, a result or a phi, and its *spokes* are the values that go into it, and for a
 * result also those that come out. They have one type, unless the hub is polymorphic.
 */
export enum LinkColumn {
  Hub,
  Spoke,
  IsSource,
}

export class LayoutGraph {
  /** Pairs of a node and one whose type lies at the start of the first one's: its base, or first member. */
  readonly bases: [container: number, base: number][] = [];
  /** How many merges there have been. */
  merges = 0;
  private grown: number[] = [];

  constructor(
    /** The size of a pointer. */
    readonly wordSize: number,
    private readonly nodes = new Table(Column.IsIsolated + 1),
    private readonly shapes: (Shape | undefined)[] = [],
    readonly links = new Table(LinkColumn.IsSource + 1),
  ) {}

  get nodeCount(): number {
    return this.nodes.length;
  }

  addNode(traits: Trait): number {
    this.shapes.push(undefined);
    return this.nodes.add(this.nodes.length, traits, UNIFORM);
  }

  link(hub: number, spoke: number, isSource: boolean): void {
    if (hub !== NO_NODE && spoke !== NO_NODE) this.links.add(hub, spoke, isSource ? 1 : 0);
  }

  find(node: number): number {
    const { nodes } = this;
    let current = node;
    for (let parent = nodes.get(current, Column.Parent); parent !== current; ) {
      const grandparent = nodes.get(parent, Column.Parent);
      nodes.set(current, Column.Parent, grandparent);
      current = grandparent;
      parent = nodes.get(current, Column.Parent);
    }
    return current;
  }

  /** Visits each class that has a shape, those that are added meanwhile too. */
  forEachShape(visit: (shape: Shape, root: number) => void): void {
    for (let node = 0; node < this.shapes.length; node++) {
      const shape = this.shapes[node];
      if (shape !== undefined) visit(shape, node);
    }
  }

  /** Undefined for a node that is not a root. */
  ownShape(node: number): Shape | undefined {
    return this.shapes[node];
  }

  shapeOf(node: number): Shape | undefined {
    return this.shapes[this.find(node)];
  }

  /** The shape of a node's class, to be changed. */
  touch(node: number): Shape {
    const root = this.find(node);
    const shape = this.shapes[root] ?? new Shape(this.wordSize);
    this.shapes[root] = shape;
    return shape;
  }

  isBlank(node: number): boolean {
    return this.shapeOf(node)?.isBlank ?? true;
  }

  traitsOf(node: number): Trait {
    return this.nodes.get(this.find(node), Column.Traits);
  }

  addTraits(node: number, traits: Trait): void {
    this.nodes.set(this.find(node), Column.Traits, this.traitsOf(node) | traits);
  }

  /** A part's traits, with those of its values. */
  traitsOfValues(part: Part): Trait {
    let traits = part.value === NO_NODE ? part.traits : part.traits | this.traitsOf(part.value);
    for (const node of part.others ?? []) traits |= this.traitsOf(node);
    return traits;
  }

  /** Whether a class is known to be no pointer. */
  isNumber(node: number): boolean {
    const traits = this.traitsOf(node);
    return (traits & (Trait.Number | Trait.Float)) !== 0 && (traits & Trait.Pointer) === 0;
  }

  /** For a polymorphic hub, how many leading bytes its spokes have in common; otherwise `UNIFORM`. */
  prefixOf(hub: number): number {
    return this.nodes.get(hub, Column.Prefix);
  }

  setPrefix(hub: number, prefix: number): void {
    this.nodes.set(hub, Column.Prefix, prefix);
  }

  /** Whether a value points to different types at different times, and so is merged with none. */
  isIsolated(node: number): boolean {
    return this.nodes.get(node, Column.IsIsolated) === 1;
  }

  setIsolated(node: number, isIsolated: boolean): void {
    this.nodes.set(node, Column.IsIsolated, isIsolated ? 1 : 0);
  }

  /** The class that a field points to or that a member has, if it has just one. */
  targetOf(part: Part): number {
    return part.value === NO_NODE || part.prefix !== UNIFORM ? NO_NODE : this.find(part.value);
  }

  /** Makes one class of two, without any check, and gives its root. What fields point to is not merged. */
  merge(first: number, second: number): number {
    let root = this.find(first);
    let other = this.find(second);
    if (root === other) return root;
    if (weightOf(this.shapes[other]) > weightOf(this.shapes[root])) {
      other = root;
      root = this.find(second);
    }
    this.addTraits(root, this.traitsOf(other));
    this.nodes.set(other, Column.Parent, root);
    const lost = this.shapes[other];
    this.shapes[other] = undefined;
    if (lost !== undefined) absorb(this.touch(root), lost);
    if (this.shapes[root] !== undefined) this.grown.push(root);
    this.merges++;
    return root;
  }

  /** The classes with a shape that have gained nodes since this was last asked. */
  takeGrown(): Set<number> {
    const roots = new Set<number>();
    for (const node of this.grown) roots.add(this.find(node));
    this.grown = [];
    return roots;
  }

  /** A graph on which to try merges. It shares the links. */
  copy(): LayoutGraph {
    const nodes = new Table(Column.IsIsolated + 1, this.nodes.pack());
    return new LayoutGraph(
      this.wordSize,
      nodes,
      this.shapes.map((shape) => shape?.copy()),
      this.links,
    );
  }
}

function weightOf(shape: Shape | undefined): number {
  if (shape === undefined) return -1;
  return shape.known === undefined ? shape.parts.length : Number.MAX_SAFE_INTEGER;
}

function absorb(shape: Shape, other: Shape): void {
  for (const slot of other.slots ?? []) shape.addSlot(slot);
  if (shape.known !== undefined) {
    if (other.period > 0 && shape.period === 0) shape.setPeriod(shape.size);
    for (const part of other.parts) shape.partAt(shape.fold(part.offset), part.size)?.absorb(part);
    return;
  }
  if (other.period > 0 && (shape.period === 0 || other.period < shape.period)) shape.setPeriod(other.period);
  for (const part of other.parts) shape.add(part);
  shape.size ||= other.size;
  shape.isLink ||= other.isLink;
  if (other.limit > 0) shape.limit = Math.min(shape.limit || other.limit, other.limit);
}
