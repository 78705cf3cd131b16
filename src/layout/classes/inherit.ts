/**
 * What a derived class's methods do within a base is evidence of the base. A base reaches as far as its size, where that is
 * known, and else as far as its own methods do. `nest-members` later puts it in place of the fields that it covers.
 */
import type { ClassNode } from "../../runtime/classes/hierarchy.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { GraphStep, LayoutAnalysis } from "../analysis.ts";
import { Part, type Shape } from "../graph/shape.ts";
import { Merger } from "../joining/merger.ts";
import { imageStart } from "../summary/image.ts";
import { DATA_NODE, NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { BARS } from "../weights.ts";
import type { ClassGraph } from "./class-graph.ts";
import { nearestCommon } from "./methods.ts";

export const inheritFields: GraphStep = {
  name: "inherit-fields",
  doc: "Gives each base of a C++ class the fields that the derived classes show within it.",
  dependencies: ["merge-flows"],
  run(analysis) {
    const { classes } = analysis;
    if (classes === undefined) return false;
    classes.tie();
    const ends = endsOf(classes);
    for (const owner of [...classes.nodes.keys()].reverse()) hoist(classes, owner, ends);
    classes.tie();
    new Merger(analysis).run(BARS.flow.slice(-1));
    classes.tie();
    analysis.graph.forEachShape(({ parts }) => {
      for (const part of parts) if (part.others !== undefined && part.size > 0) generalise(classes, part);
    });
    settleVtables(analysis, classes);
    return true;
  },
};

/** For each class, an offset before which all its own fields start, and none of a class that derives from it. */
function endsOf({ graph, nodes, methods }: ClassGraph): Map<ClassNode, number> {
  const ceilings = new Map<ClassNode, number>();
  const ends = new Map<ClassNode, number>();
  const sizeOf = (owner: ClassNode, { allocations = [] }: Shape): number =>
    methods.sizes.get(owner) ?? allocations.reduce((least, size) => Math.min(least, size), Infinity);
  for (const [owner, node] of [...nodes].reverse()) {
    const firstVirtual = owner.bases
      .filter(({ isVirtual, offset }) => isVirtual && offset > 0)
      .map(({ offset }) => offset);
    const size = sizeOf(owner, graph.touch(node));
    const ceiling = Math.min(
      ceilings.get(owner) ?? Infinity,
      firstVirtual.length > 0 || owner.derived.length > 0 ? size : Infinity,
      ...firstVirtual,
    );
    ceilings.set(owner, ceiling);
    for (const { owner: base, offset, isVirtual } of owner.bases) {
      const later = owner.bases.filter((other) => other.offset > offset).map((other) => other.offset);
      const room = Math.min(isVirtual ? size : Math.min(size, ceiling), ...later) - offset;
      if (room > 0) ceilings.set(base, Math.min(ceilings.get(base) ?? Infinity, room));
    }
  }
  for (const [owner, node] of nodes) {
    const shape = graph.touch(node);
    const ceiling = ceilings.get(owner) ?? Infinity;
    const hasVirtualBases = owner.bases.some(({ isVirtual }) => isVirtual);
    if (!hasVirtualBases && ceiling < Infinity) {
      shape.parts = shape.parts.filter((part) => Math.max(part.end, part.offset + 1) <= ceiling);
      shape.allocations = shape.allocations?.filter((size) => size <= ceiling);
      if (shape.size > ceiling) shape.size = shape.allocations?.at(0) ?? 0;
    }
    // Only the last word of an object can be padding, which a derived class may use.
    const filled = hasVirtualBases || shape.size === 0 ? 0 : shape.size - graph.wordSize + 1;
    const own = shape.parts.reduce(
      (most, { end, size }) => (size > 0 && end <= ceiling ? Math.max(most, end) : most),
      0,
    );
    const inherited = owner.bases.map(({ owner: base, offset, isVirtual }) =>
      isVirtual ? 0 : offset + (ends.get(base) ?? 0),
    );
    ends.set(owner, Math.min(ceiling, Math.max(filled, own, ...inherited)));
  }
  return ends;
}

function hoist({ graph, nodes }: ClassGraph, owner: ClassNode, ends: ReadonlyMap<ClassNode, number>): void {
  const shape = graph.touch(nodes.get(owner) ?? NO_NODE);
  const bases = owner.bases.flatMap(({ owner: base, offset, isVirtual }) => {
    const [node, length] = [nodes.get(base), ends.get(base) ?? 0];
    return node === undefined || length === 0 ? [] : [{ node, offset, length, isVirtual }];
  });
  if (shape.identity) shape.identity.bases = bases.sort((left, right) => left.offset - right.offset);
  for (const { node, offset, length } of bases) {
    const inside = shape.parts.filter(
      (part) =>
        part.offset >=
          offset + (part.size === 0 ? 1 : graph.touch(node).partAt(0, graph.wordSize) ? graph.wordSize : 0) &&
        part.offset < offset + length &&
        part.end <= Math.ceil((offset + length) / graph.wordSize) * graph.wordSize,
    );
    const base = graph.touch(node);
    base.addAll(inside.map((part) => part.copyTo(part.offset - offset)));
    base.support = Math.max(base.support, ...base.parts.map(({ support }) => support));
  }
}

/** A field that holds objects of several classes points to the base that they share. */
function generalise(classes: ClassGraph, part: Part): void {
  const held = part.values.flatMap((node) => classes.classOf(node) ?? []);
  const common = new Set(held).size > 1 ? nearestCommon(held) : undefined;
  const node = common && classes.nodes.get(common);
  if (node !== undefined) Object.assign(part, { value: node, others: undefined, isPolymorphic: false });
}

/** A vtable's type has only its slots, each takes the class that declares it, and the tables in the data have those types. */
function settleVtables({ graph, program }: LayoutAnalysis, classes: ClassGraph): void {
  const { hierarchy, methods } = classes;
  for (const [owner, node] of classes.vtableTypes) {
    const shape = graph.touch(node);
    const length = owner.slots.length * graph.wordSize;
    const isSlot = ({ offset, size }: Part): boolean =>
      size === graph.wordSize &&
      offset >= 0 &&
      offset % size === 0 &&
      (offset < length || owner.entity.isImported);
    shape.parts = shape.parts.filter(isSlot);
    for (const part of shape.parts) part.stride = 0;
  }
  for (const slot of hierarchy.slots) {
    const shape = graph.touch(classes.functionOf(slot));
    shape.parts = [];
    const self = shape.slots?.find(
      ({ offset, size }) => offset === Number(methods.resultSlots.has(slot)) && size === graph.wordSize,
    );
    if (self)
      Object.assign(self, {
        value: classes.nodes.get(slot.owner) ?? NO_NODE,
        others: undefined,
        isPolymorphic: false,
        asNumber: 0,
      });
  }
  const data = graph.touch(DATA_NODE);
  const members: Part[] = [];
  for (const { address, subobject, targets } of hierarchy.tables.values()) {
    if (subobject === undefined || subobject.slots.length !== targets.length || targets.length === 0)
      continue;
    const offset = address - imageStart(program);
    const member = data.partAt(offset, 0) ?? new Part(offset, 0, 0, Trait.None, 1);
    if (member !== data.partAt(offset, 0)) members.push(member);
    Object.assign(member, { value: classes.vtableOf(subobject), others: undefined, isPolymorphic: false });
  }
  data.addAll(members);
  for (const { entity } of hierarchy.classes.values()) {
    const member = entity.typeInfo
      ? data.partAt(fromMetaAddress(entity.typeInfo) - imageStart(program), 0)
      : undefined;
    // Only the runtime looks into RTTI.
    if (member) member.isPolymorphic = true;
  }
}
