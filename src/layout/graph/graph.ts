/**
 * The layout graph in the compact form that the steps work on. Nodes that are found to point to one type are
 * *joined* into a *class*, which its root node names. A class's `Shape` is the sum of its nodes' evidence, so
 * a join can be cut again.
 */
import { NO_NODE } from "../summary/summary.ts";
import { Table } from "../table.ts";
import { Trait } from "../traits.ts";
import { type Part, Shape } from "./shape.ts";

enum Column {
  Parent,
  Traits,
  /** For a root: the number of nodes in its class. */
  Population,
  IsIsolated,
  /** The chance, in percent, that it does not belong with its parent. */
  Doubt,
}

/**
 * A *hub* is a parameter, a result or a phi, and its *spokes* are the values that go into it, and for a
 * result also those that come out. They have one type, unless the hub is polymorphic.
 */
export enum LinkColumn {
  Hub,
  Spoke,
  IsSource,
  Reason,
}

/** Why two nodes have one type. */
export enum Reason {
  /** A declaration or a user's step says so. */
  Declared,
  /** One is passed as the other. */
  Argument,
  /** One is returned as the other. */
  Result,
  /** They meet in a phi. */
  Choice,
  /** One field holds both. */
  Field,
  /** One global variable holds both. */
  Variable,
  /** One slot of a frame holds both. */
  FrameSlot,
  /** Both are the address of one member or variable. */
  Member,
  /** They point to elements of one array. */
  Element,
  /** One is in a field of a member, and the other in the same bytes of the struct around it. */
  Nested,
  /** They are one argument, or the result, of functions that one pointer may call. */
  Slot,
  /** One is copied to the other as a block. */
  Copy,
  /** They are tables with the same function in the same place. */
  Table,
  /** One holds a function in a field, and the other is that function's first parameter. */
  Method,
  /** Their fields are alike, and so are the functions around them. */
  Likeness,
  /** A vtable, a constructor or a symbol shows that both point to one C++ class. */
  Class,
}

/** The joins form a forest over the nodes, so one path of them explains any two nodes of a class. */
export enum JoinColumn {
  First,
  Second,
  Reason,
  /** The chance, in percent, that it is wrong. */
  Doubt,
}

export class LayoutGraph {
  readonly links = new Table(LinkColumn.Reason + 1);
  readonly joins = new Table(JoinColumn.Doubt + 1);
  private nodes = new Table(Column.Doubt + 1);
  private shapes: (Shape | undefined)[] = [];
  /** The graph as it was sealed. A class shares its root's evidence until it is changed. */
  private evidence = { nodes: this.nodes.pack(), shapes: this.shapes.slice(), joinCount: 0 };

  /** `wordSize` is the size of a pointer. */
  constructor(readonly wordSize: number) {}

  get nodeCount(): number {
    return this.nodes.length;
  }

  addNode(traits: Trait): number {
    this.shapes.push(undefined);
    return this.nodes.add(this.nodes.length, traits, 1);
  }

  link(hub: number, spoke: number, isSource: boolean, reason: Reason): void {
    if (hub !== NO_NODE && spoke !== NO_NODE) this.links.add(hub, spoke, isSource ? 1 : 0, reason);
  }

  find(node: number): number {
    const { nodes } = this;
    let current = node;
    for (let parent = nodes.get(current, Column.Parent); parent !== current; ) {
      const grandparent = nodes.get(parent, Column.Parent);
      if (grandparent === parent) return parent;
      nodes.set(current, Column.Parent, grandparent);
      nodes.set(current, Column.Doubt, nodes.get(current, Column.Doubt) + nodes.get(parent, Column.Doubt));
      current = grandparent;
      parent = nodes.get(current, Column.Parent);
    }
    return current;
  }

  /** The chances of error in the joins that brought a node into its class, added up. */
  doubtOf(node: number): number {
    const { nodes } = this;
    let sum = 0;
    for (
      let current = node;
      nodes.get(current, Column.Parent) !== current;
      current = nodes.get(current, Column.Parent)
    )
      sum += nodes.get(current, Column.Doubt);
    return sum / 100;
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

  /** What the node itself showed when the graph was sealed. */
  evidenceOf(node: number): Shape | undefined {
    return this.evidence.shapes[node];
  }

  /** The shape of a node's class, to be changed. */
  touch(node: number): Shape {
    const root = this.find(node);
    let shape = this.shapes[root] ?? new Shape(this.wordSize);
    if (shape === this.evidenceOf(root)) shape = shape.copy();
    this.shapes[root] = shape;
    return shape;
  }

  isBlank(node: number): boolean {
    return this.shapeOf(node)?.isBlank ?? true;
  }

  populationOf(root: number): number {
    return this.nodes.get(root, Column.Population);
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

  /** Whether a value points to different types at different times, and so is joined with none. */
  isIsolated(node: number): boolean {
    return this.nodes.get(node, Column.IsIsolated) === 1;
  }

  isolate(node: number): void {
    this.nodes.set(node, Column.IsIsolated, 1);
  }

  /** The class that a field points to or that a member has, if it has just one. */
  targetOf(part: Part): number {
    return part.value === NO_NODE || part.isPolymorphic ? NO_NODE : this.find(part.value);
  }

  /** Makes one class of two, without any check, and gives its root. What fields point to is not joined. */
  join(first: number, second: number, reason: Reason, logOdds = Number.POSITIVE_INFINITY): number {
    let [root, other] = [this.find(first), this.find(second)];
    if (root === other) return root;
    if (this.weightOf(other) > this.weightOf(root)) [root, other] = [other, root];
    const doubt = Math.round(100 / (1 + Math.exp(logOdds)));
    this.joins.add(first, second, reason, doubt);
    const lost = this.shapes[other] && this.touch(other);
    this.unite(root, other, doubt);
    this.shapes[other] = undefined;
    if (lost !== undefined) this.touch(root).absorb(lost);
    return root;
  }

  /** Takes what the classes now show for evidence, and the joins so far for final. */
  seal(): void {
    this.evidence = { nodes: this.nodes.pack(), shapes: this.shapes.slice(), joinCount: this.joins.length };
  }

  /**
   * Undoes the joins since `seal` whose rows are chosen, and computes every shape anew. Nodes come function by
   * function, so the support of each part is exact afterwards.
   */
  cut(isCut: (row: number) => boolean): void {
    const { joins, evidence } = this;
    const kept: [number, number, Reason, number][] = [];
    for (let row = evidence.joinCount; row < joins.length; row++)
      if (!isCut(row))
        kept.push([
          joins.get(row, JoinColumn.First),
          joins.get(row, JoinColumn.Second),
          joins.get(row, JoinColumn.Reason),
          joins.get(row, JoinColumn.Doubt),
        ]);
    joins.length = evidence.joinCount;
    this.nodes = new Table(Column.Doubt + 1, evidence.nodes.slice());
    this.shapes = evidence.shapes.slice();
    for (const [first, second, reason, doubt] of kept) {
      const [one, other] = [this.find(first), this.find(second)];
      if (this.weightOf(other) > this.weightOf(one)) this.unite(other, one, doubt);
      else this.unite(one, other, doubt);
      joins.add(first, second, reason, doubt);
    }
    const isShared = (root: number): boolean => this.populationOf(root) > this.sealedPopulationOf(root);
    for (let node = 0; node < this.nodeCount; node++)
      if (isShared(this.find(node)) && (this.find(node) !== node || !this.shapes[node]?.known))
        this.shapes[node] = undefined;
    for (const [node, shape] of evidence.shapes.entries())
      if (shape !== undefined && isShared(this.find(node)) && (this.find(node) !== node || !shape.known))
        this.touch(node).absorb(shape.copy());
  }

  /** Frees the nodes' own evidence, once no join is to be cut any more. */
  release(): void {
    this.evidence = { nodes: new Int32Array(0), shapes: [], joinCount: this.joins.length };
  }

  private sealedPopulationOf(root: number): number {
    return this.evidence.nodes[root * (Column.Doubt + 1) + Column.Population];
  }

  private unite(root: number, other: number, doubt: number): void {
    this.nodes.set(other, Column.Doubt, doubt);
    this.addTraits(root, this.traitsOf(other));
    this.nodes.set(root, Column.Population, this.populationOf(root) + this.populationOf(other));
    this.nodes.set(other, Column.Parent, root);
  }

  /** The heavier of two classes stays the root. */
  private weightOf(root: number): number {
    const shape = this.shapes[root];
    if (shape?.known !== undefined) return Number.MAX_SAFE_INTEGER;
    return this.populationOf(root) + (shape === undefined ? 0 : 1 + shape.parts.length);
  }
}
