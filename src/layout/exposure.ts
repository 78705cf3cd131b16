// Shows the graph as the generated model of schema/layout.yml, and takes back what is changed there.
import {
  Equality,
  LayoutGraph as GraphModel,
  Instance,
  Node,
  type Trait as TraitName,
} from "../../generated/typescript/layout.ts";
import { formatAddress } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import type { LayoutAnalysis } from "./analysis.ts";
import { type LayoutGraph, LinkColumn, Reason } from "./graph/graph.ts";
import { Hubs } from "./graph/hubs.ts";
import { MAX_PART_SIZE, Part } from "./graph/shape.ts";
import { MAX_OFFSET } from "./summary/image.ts";
import { RESULT_POSITION } from "./summary/positions.ts";
import { NO_NODE } from "./summary/summary.ts";
import { Trait } from "./traits.ts";

const TRAITS = [
  "Signed",
  "Unsigned",
  "Float",
  "Number",
  "Pointer",
  "Text",
  "Read",
  "Write",
  "Firm",
  "Bits",
  "Boundary",
  "Integer",
  "Tag",
] as const satisfies readonly TraitName[];

export class Exposure {
  readonly model = new GraphModel();
  private readonly graph: LayoutGraph;
  /** Each node as it was shown. */
  private readonly shown = new Map<number, string>();
  /** The rows of the links behind each equality that was shown. */
  private readonly linkRows = new Map<string, number[]>();
  /** The graph's numbers for the nodes that the user added. */
  private readonly added = new Map<number, number>();

  constructor(private readonly analysis: LayoutAnalysis) {
    this.graph = analysis.graph;
    this.showEqualities();
    this.showShapes();
    this.showUses();
    for (const node of this.model.nodes) this.shown.set(node.id, JSON.stringify(node.toData()));
  }

  /** Returns whether anything had changed. */
  takeBack(): boolean {
    const { graph, model } = this;
    const changed = model.nodes.filter((node) => this.shown.get(node.id) !== JSON.stringify(node.toData()));
    const removed = [...this.shown.keys()].filter((id) => !model.nodes.has(id));
    for (const { id } of changed) if (!this.shown.has(id)) this.added.set(id, graph.addNode(Trait.Pointer));
    for (const node of [...changed, ...removed.map((id) => new Node({ id }))]) this.takeNode(node);
    const hasNewFlow = this.takeEqualities();
    if (hasNewFlow) this.analysis.hubs = new Hubs(graph, this.analysis.hubs.foreign);
    return hasNewFlow || changed.length > 0 || removed.length > 0;
  }

  private nodeFor(node: number): Node {
    const id = this.graph.find(node);
    return this.model.nodes.get(id) ?? this.model.nodes.add(new Node({ id, role: "Inferred" }));
  }

  private showEqualities(): void {
    const { links } = this.graph;
    const equalities: Equality[] = [];
    for (let row = 0; row < links.length; row++) {
      const ends = [links.get(row, LinkColumn.Spoke), links.get(row, LinkColumn.Hub)];
      if (this.graph.find(ends[0]) === this.graph.find(ends[1])) continue;
      if (links.get(row, LinkColumn.IsSource) === 0) ends.reverse();
      const [from, to] = ends.map((node) => this.nodeFor(node).id);
      const rows = this.linkRows.get(`${from} ${to}`) ?? [];
      if (rows.push(row) === 1) equalities.push(new Equality({ from, to }));
      this.linkRows.set(`${from} ${to}`, rows);
    }
    this.model.equalities = equalities;
  }

  private showShapes(): void {
    this.graph.forEachShape((shape, root) => {
      const node = this.nodeFor(root);
      node.role = shape.isArea ? "Area" : shape.known ? "Declared" : "Inferred";
      node.size = shape.size;
      node.limit = shape.limit;
      node.period = shape.period;
      node.instances = shape.parts
        .flatMap((part) => [part, ...(part.alternatives?.flat() ?? [])])
        .map((part) => this.showPart(part));
      node.slots = (shape.slots ?? []).map((slot) => this.showPart(slot));
    });
  }

  private showPart(part: Part): Instance {
    const values = [part.value, ...(part.others ?? [])].filter((node) => node !== NO_NODE);
    return new Instance({
      offset: part.offset,
      size: part.size,
      stride: part.stride,
      count: part.length,
      accesses: part.support,
      traits: TRAITS.filter((name) => part.traits & Trait[name]),
      targets: [...new Set(values.map((node) => this.nodeFor(node).id))],
      isPolymorphic: part.isPolymorphic,
    });
  }

  private showUses(): void {
    const { bodies, outsiders } = this.analysis;
    const uses = new Map<Node, string[]>();
    for (const { entity, slots } of [...bodies, ...outsiders]) {
      const name = "entry" in entity ? formatAddress(entity.address) : entity.name;
      for (const [position, slot] of slots) {
        const node = this.nodeFor(slot.node);
        const list = uses.get(node) ?? [];
        list.push(`${name}(${position === RESULT_POSITION ? "result" : position})`);
        uses.set(node, list);
      }
    }
    for (const [node, list] of uses) node.uses = list;
  }

  private numberOf(id: number): number {
    const node = this.shown.has(id) ? id : this.added.get(id);
    if (node === undefined)
      throw new InputError(`the layout graph refers to node ${id}, which it does not have`);
    return node;
  }

  private takeNode(node: Node): void {
    const shape = this.graph.touch(this.numberOf(node.id));
    if (shape.known !== undefined) return;
    if (Math.max(node.size, node.limit, node.period) >= MAX_OFFSET)
      throw new InputError(`node ${node.id} of the layout graph must be smaller than ${MAX_OFFSET} bytes`);
    if (node.size !== shape.size) shape.allocations = undefined;
    shape.size = node.size;
    shape.limit = node.limit;
    shape.period = node.period;
    const parts = node.instances.map((instance) => this.takePart(node, instance));
    for (const part of parts) {
      const earlier = shape.partAt(part.offset, part.size);
      part.traits |= earlier ? earlier.traits & (Trait.Piece | Trait.Stated | Trait.Whole) : Trait.Stated;
      if (earlier === undefined) continue;
      [part.asPointer, part.asNumber] = [earlier.asPointer, earlier.asNumber];
      part.bitFields = earlier.bitFields;
      if (part.stride === earlier.stride) part.indexed = earlier.indexed;
    }
    shape.parts = [];
    shape.addAll(parts);
    shape.slots &&= [];
    for (const slot of node.slots) shape.addSlot(this.takePart(node, slot));
  }

  private takePart(node: Node, instance: Instance): Part {
    const { offset, size, stride, accesses } = instance;
    if (size > MAX_PART_SIZE)
      throw new InputError(
        `node ${node.id} of the layout graph has a scalar of over ${MAX_PART_SIZE} bytes at ${offset}`,
      );
    const traits = TRAITS.reduce((all, name) => (instance.traits.has(name) ? all | Trait[name] : all), 0);
    const part = new Part(offset, size, stride, traits, accesses);
    part.length = instance.count;
    part.isPolymorphic = instance.isPolymorphic;
    for (const id of instance.targets) part.addValue(this.numberOf(id));
    return part;
  }

  private takeEqualities(): boolean {
    const { graph, linkRows } = this;
    const cut = new Map(linkRows);
    let changed = false;
    for (const { from, to, isCertain } of this.model.equalities) {
      cut.delete(`${from} ${to}`);
      if (!isCertain && linkRows.has(`${from} ${to}`)) continue;
      const [source, target] = [this.numberOf(from), this.numberOf(to)];
      if (graph.shapeOf(source)?.isArea || graph.shapeOf(target)?.isArea)
        throw new InputError(
          `nodes ${from} and ${to} of the layout graph cannot be equal, since one is an area`,
        );
      if (isCertain) graph.join(source, target, Reason.Declared);
      else graph.link(target, source, true, Reason.Choice);
      changed = true;
    }
    const { links } = graph;
    for (const row of [...cut.values()].flat())
      links.set(row, LinkColumn.Spoke, links.get(row, LinkColumn.Hub));
    return changed || cut.size > 0;
  }
}
