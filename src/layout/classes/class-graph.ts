// The nodes that stand for C++ classes in the layout graph, with those of their vtables and virtual functions.
import { CxxClass } from "../../../generated/typescript/model.ts";
import type { ClassNode, Hierarchy, Slot } from "../../runtime/classes/hierarchy.ts";
import { vtableNameOf } from "../../runtime/classes/structs.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import { type Identity, Part } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import type { Methods, Surroundings } from "./methods.ts";

const STATED_POINTER = Trait.Pointer | Trait.Firm | Trait.Stated;

export class ClassGraph {
  readonly hierarchy: Hierarchy;
  /** Not for the classes that debug info or the user declares. */
  readonly nodes = new Map<ClassNode, number>();
  private readonly owners = new Map<Identity, ClassNode>();
  /** A class that adds no slot shares its base's. */
  private readonly vtables = new Map<ClassNode, number>();
  private readonly functions = new Map<Slot, number>();
  private readonly dynamic = new Set<ClassNode>();

  constructor(
    readonly graph: LayoutGraph,
    readonly world: Surroundings,
    readonly methods: Methods,
    private readonly declared: ReadonlySet<string>,
  ) {
    this.hierarchy = world.hierarchy;
    for (const { subobject } of this.hierarchy.tables.values())
      for (const owner of subobject?.chain ?? []) this.dynamic.add(owner);
    for (const owner of this.hierarchy.classes.values()) this.addClass(owner);
  }

  /** The class of a name, which is added if it is new. */
  named(name: string): ClassNode {
    return this.hierarchy.classes.get(name) ?? this.addClass(this.hierarchy.add(new CxxClass({ name })));
  }

  /** Whether it starts with a pointer to a vtable. */
  isDynamic(owner: ClassNode): boolean {
    return this.dynamic.has(owner);
  }

  classOf(node: number): ClassNode | undefined {
    const identity = node === NO_NODE ? undefined : this.graph.shapeOf(node)?.identity;
    return identity && this.owners.get(identity);
  }

  /** Whether a node's type is still open, so that it can be given one. */
  isFree(node: number): boolean {
    const { graph } = this;
    const shape = node === NO_NODE ? undefined : graph.shapeOf(node);
    const isTaken = shape && (shape.identity ?? shape.known ?? shape.isArea);
    return node !== NO_NODE && !isTaken && !graph.isIsolated(node);
  }

  /** Whether what code does through a node lies within a class. */
  fits(node: number, owner: ClassNode): boolean {
    const shape = this.graph.shapeOf(node);
    const size = this.methods.sizes.get(owner);
    return size === undefined || shape === undefined || Math.max(shape.extent, shape.size) <= size;
  }

  /** Whether a class has all the slots that code calls through a node. */
  hasSlotsFor(node: number, { slots }: ClassNode): boolean {
    const { graph } = this;
    const values = graph.shapeOf(node)?.partAt(0, graph.wordSize)?.values ?? [];
    return values.every(
      (value) =>
        graph.isIsolated(value) || (graph.shapeOf(value)?.extent ?? 0) <= slots.length * graph.wordSize,
    );
  }

  /** Makes a node point to a class, if it can. */
  bind(node: number, owner: ClassNode): void {
    const own = this.nodes.get(owner);
    if (own !== undefined && this.isFree(node) && this.fits(node, owner))
      this.graph.join(own, node, Reason.Class);
  }

  /** The node of the table that a class starts with. */
  vtableOf(owner: ClassNode): number {
    let node = this.vtables.get(owner);
    if (node !== undefined) return node;
    const { graph } = this;
    const { primary, slots } = owner;
    if (primary && primary.slots.length === slots.length && this.isDynamic(primary))
      node = this.vtableOf(primary);
    else {
      node = graph.addNode(Trait.Pointer);
      const shape = graph.touch(node);
      shape.identity = {
        name: vtableNameOf(owner.name),
        reason: "it is the type of its class's vtable",
        fieldNames: new Map(),
      };
      for (const slot of slots)
        shape.add(this.pointerPart(slot.index * graph.wordSize, this.functionOf(slot)));
    }
    this.vtables.set(owner, node);
    return node;
  }

  /** The node of the pointer that fills a slot, whatever the override. */
  functionOf(slot: Slot): number {
    let node = this.functions.get(slot);
    if (node === undefined) {
      node = this.graph.addNode(Trait.Pointer);
      Object.assign(this.graph.touch(node), {
        slots: [],
        identity: { name: "", reason: "", fieldNames: new Map() },
      });
      this.functions.set(slot, node);
    }
    return node;
  }

  /** The classes whose vtables have a type of their own, each with its node. */
  get vtableTypes(): [ClassNode, number][] {
    return [...this.vtables].filter(([{ primary }, node]) => !primary || this.vtables.get(primary) !== node);
  }

  /**
   * Each class points to its own vtable, each slot holds its own function, and each base has its own class. Joins bring
   * in more values of these fields, and this gives them those types.
   */
  tie(): void {
    const { graph } = this;
    const { wordSize } = graph;
    for (const [owner, node] of this.nodes) {
      if (this.isDynamic(owner)) this.tiePart(node, 0, wordSize, this.vtableOf(owner));
      for (const { owner: base, offset } of owner.subobjects) {
        const inner = this.nodes.get(base);
        if (offset === 0 || inner === undefined) continue;
        const member = graph.touch(node).partAt(offset, 0);
        for (const value of member?.values ?? []) this.bind(value, base);
        if (this.isDynamic(base)) this.tiePart(node, offset, wordSize, this.vtableOf(base));
      }
    }
    for (const [owner, node] of this.vtableTypes)
      for (const slot of owner.slots)
        this.tiePart(node, slot.index * wordSize, wordSize, this.functionOf(slot));
  }

  private addClass(owner: ClassNode): ClassNode {
    if (this.declared.has(owner.name)) return owner;
    const node = this.graph.addNode(Trait.Pointer);
    const { typeInfo, isImported, vtables } = owner.entity;
    const reason =
      typeInfo || isImported ? "RTTI names it" : vtables.length > 0 ? "it has a vtable" : "a symbol names it";
    const identity: Identity = {
      name: owner.name,
      reason,
      fieldNames: new Map(),
      isLeaf: owner.derived.length === 0,
    };
    if (this.isDynamic(owner)) identity.fieldNames.set(0, "vtable");
    this.graph.touch(node).identity = identity;
    this.nodes.set(owner, node);
    this.owners.set(identity, owner);
    return owner;
  }

  private pointerPart(offset: number, value: number): Part {
    const part = new Part(offset, this.graph.wordSize, 0, STATED_POINTER, 1);
    part.asPointer = 1;
    part.addValue(value);
    return part;
  }

  /** Makes a field point to a class, and so all that code keeps in it. */
  tiePart(holder: number, offset: number, size: number, target: number): void {
    const { graph } = this;
    const shape = graph.touch(holder);
    const values = shape.partAt(offset, size)?.values ?? [];
    shape.add(this.pointerPart(offset, target));
    const part = shape.partAt(offset, size);
    if (part)
      Object.assign(part, { value: target, others: undefined, isPolymorphic: false, stride: 0, asNumber: 0 });
    for (const value of values) if (this.isFree(value)) graph.join(target, value, Reason.Class);
  }
}
