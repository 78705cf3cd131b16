// A junction is a set of nodes that would have one type if the program had no casts and no `void *`.
import type { LayoutAnalysis } from "../analysis.ts";
import { Reason } from "../graph/graph.ts";
import { firstFrom, type Part, partIn, type Shape } from "../graph/shape.ts";
import { CopyColumn, DATA_NODE, NO_NODE } from "../summary/summary.ts";
import type { Comparer } from "./comparison.ts";
import { type Place, roomOf, sampleOf } from "./places.ts";

/** So many of a member's first parts are looked up in each container. */
const MAX_NESTED_PARTS = 96;
const MAX_PLACES = 64;

export interface JunctionVisitor {
  /** A parameter, a result or a phi, with its spokes. Returns whether they are still several classes. */
  hub(hub: number): boolean;
  /** The values of a field, of a member or of a slot. `isContested` if objects of its class differ there. */
  part(part: Part, reason: Reason, isContested: boolean): void;
  /** `isDoubtful` if it rests on a member that may end before the two nodes' field. */
  pair(first: number, second: number, reason: Reason, isDoubtful: boolean): void;
}

/** Each join makes new junctions: the fields of one class hold what those of both did. */
export class Junctions {
  private openHubs: number[];

  constructor(
    private readonly analysis: LayoutAnalysis,
    private readonly comparer: Comparer,
    private readonly visitor: JunctionVisitor,
  ) {
    this.openHubs = Array.from(analysis.hubs.order).filter((hub) => !analysis.graph.isIsolated(hub));
  }

  visit(places: ReadonlyMap<number, readonly Place[]>): void {
    const { analysis, visitor } = this;
    this.openHubs = this.openHubs.filter((hub) => visitor.hub(hub));
    analysis.graph.forEachShape((shape, root) => {
      if (shape.isArea) this.visitArea(shape, root === DATA_NODE ? Reason.Variable : Reason.FrameSlot);
      else this.visitFields(shape, root);
    });
    for (const [root, list] of places) this.visitPlaces(root, list);
    visitCopies(analysis, visitor);
    for (const { first, second, reason } of analysis.hints) visitor.pair(first, second, reason, false);
  }

  private visitArea({ parts }: Shape, reason: Reason): void {
    for (const part of parts)
      if (part.others !== undefined && !part.isPolymorphic)
        this.visitor.part(part, part.size === 0 ? Reason.Member : reason, false);
  }

  private visitFields({ parts, slots }: Shape, root: number): void {
    const { visitor } = this;
    if (slots !== undefined)
      for (const slot of slots)
        if (slot.others !== undefined && !slot.isPolymorphic) visitor.part(slot, Reason.Slot, false);
    if (parts.length === 1 && parts[0].size > 0 && parts[0].others === undefined) return;
    const { shape: element, baseSize } = this.comparer.profileOf(root);
    for (const part of parts) {
      if (part.value === NO_NODE || part.isPolymorphic) continue;
      const offset = element.fold(part.offset);
      if (element.period > 0 && part.size === 0 && offset === 0) {
        visitElements(root, part, visitor);
        continue;
      }
      const reason = part.size === 0 ? Reason.Member : Reason.Field;
      if (part.others !== undefined) visitor.part(part, reason, baseSize > 0 && offset >= baseSize);
      const twin = element.period > 0 ? element.partAt(offset, part.size) : undefined;
      if (twin && twin.value !== NO_NODE) visitor.pair(part.value, twin.value, reason, false);
    }
  }

  private visitPlaces(root: number, places: readonly Place[]): void {
    const { shape: member, baseSize } = this.comparer.profileOf(root);
    if (!member.parts.some(holdsValues)) return;
    for (const { container, part } of sampleOf(places, MAX_PLACES)) {
      const outer = this.comparer.profileOf(container).shape;
      if (outer === member) continue;
      const { likely, most } = roomOf(this.analysis.graph, outer, part);
      visitOverlaid(
        member,
        0,
        outer,
        outer.fold(part.offset),
        Math.min(most, baseSize || most),
        (first, second, offset) => this.visitor.pair(first, second, Reason.Nested, offset >= likely),
      );
    }
  }
}

/** The addresses of an array's other elements have its own type. */
function visitElements(root: number, { value, others }: Part, visitor: JunctionVisitor): void {
  visitor.pair(root, value, Reason.Element, false);
  if (others !== undefined) for (const other of others) visitor.pair(root, other, Reason.Element, false);
}

function holdsValues({ size, value, isPolymorphic }: Part): boolean {
  return size > 0 && value !== NO_NODE && !isPolymorphic;
}

/** Visits the values of the fields that two stretches of memory have in the same place. */
function visitOverlaid(
  first: Shape,
  start: number,
  second: Shape,
  secondStart: number,
  size: number,
  visit: (value: number, otherValue: number, offset: number) => void,
): void {
  const from = firstFrom(first.parts, start);
  const end = Math.min(first.parts.length, from + MAX_NESTED_PARTS);
  for (let index = from, position = 0; index < end && first.parts[index].offset < start + size; index++) {
    const part = first.parts[index];
    if (!holdsValues(part)) continue;
    const offset = part.offset - start + secondStart;
    position = firstFrom(second.parts, offset, part.size, position);
    const twin = partIn(second.parts, offset, part.size, position);
    if (twin !== undefined && holdsValues(twin)) visit(part.value, twin.value, part.offset - start);
  }
}

/** A word that is copied alone is a value of both fields already. */
function visitCopies({ graph, bodies }: LayoutAnalysis, visitor: JunctionVisitor): void {
  const visit = (first: number, second: number): void => visitor.pair(first, second, Reason.Nested, false);
  for (const body of bodies) {
    const { copies } = body.tables;
    for (let row = 0; row < copies.length; row++) {
      const size = copies.get(row, CopyColumn.Size);
      if (size <= graph.wordSize) continue;
      const from = body.node(copies.get(row, CopyColumn.From));
      const to = body.node(copies.get(row, CopyColumn.To));
      const [source, target] = [graph.shapeOf(from), graph.shapeOf(to)];
      const start = copies.get(row, CopyColumn.FromOffset);
      const targetStart = copies.get(row, CopyColumn.ToOffset);
      if (source === target && start === targetStart) continue;
      if (start === targetStart && !source?.isArea && !target?.isArea)
        visitor.pair(from, to, Reason.Copy, false);
      if (source && target)
        visitOverlaid(source, source.fold(start), target, target.fold(targetStart), size, visit);
    }
  }
}
