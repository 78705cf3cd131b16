import { likelyAlignment } from "../../abi/alignment.ts";
import { alignUp } from "../../support/numbers.ts";
import type { GraphStep } from "../analysis.ts";
import { isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, OPEN_ENDED, Part, type Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** Structs are nested at most this deep. */
const MAX_DEPTH = 16;
const MAX_BASE_DEPTH = 64;

/** Afterwards each shape has its final size, and its parts are its fields. */
export const nestMembers: GraphStep = {
  name: "nest-members",
  doc: "Replaces the fields of each embedded struct by one member, and settles every size.",
  dependencies: ["find-arrays"],
  run({ graph }) {
    // The fields of a derived class follow its base.
    graph.forEachShape(({ identity }) => {
      for (const { node } of identity?.bases ?? [])
        for (const part of graph.touch(node).parts) if (part.length === OPEN_ENDED) part.length = 1;
    });
    const nester = new Nester(graph);
    graph.forEachShape((shape) => nester.finish(shape, 0));
    return true;
  },
};

class Nester {
  /** The alignment of each finished shape; 0 while it is being finished. */
  private readonly alignments = new Map<Shape, number>();

  /** Where the fields of each finished shape end, without padding and virtual bases. */
  private readonly ownEnds = new Map<Shape, number>();

  constructor(private readonly graph: LayoutGraph) {}

  finish(shape: Shape, depth: number): void {
    if (this.alignments.has(shape)) return;
    if (shape.known !== undefined) {
      this.alignments.set(
        shape,
        shape.parts.reduce((most, { size }) => Math.max(most, likelyAlignment(size, shape.wordSize)), 1),
      );
      return;
    }
    this.alignments.set(shape, 0);
    const lengths = this.placeBases(shape, depth);
    const { parts } = shape;
    const kept: Part[] = [];
    let [end, alignment] = [shape.isArea ? Number.NEGATIVE_INFINITY : 0, 1];
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      if (part.offset < end || (!shape.isArea && kept.at(-1)?.length === OPEN_ENDED)) continue;
      const member = lengths.has(part)
        ? this.graph.shapeOf(part.value)
        : part.size === 0
          ? this.memberAt(shape, index, depth)
          : undefined;
      if (part.size === 0 && member === undefined) continue;
      kept.push(part);
      end = Math.max(end, part.offset + (lengths.get(part) ?? (member?.size ?? part.size) * part.length));
      if (
        !shape.identity?.bases?.some(
          (base) => base.isVirtual && base.offset > 0 && base.offset <= part.offset,
        )
      )
        this.ownEnds.set(shape, end);
      alignment = Math.max(
        alignment,
        member ? (this.alignments.get(member) ?? 1) : likelyAlignment(part.size, shape.wordSize),
      );
    }
    shape.parts = kept;
    if (!shape.isArea)
      shape.size =
        shape.period >= Math.max(end, 1) ? shape.period : Math.max(shape.size, alignUp(end, alignment));
    this.alignments.set(shape, alignment);
  }

  /** Puts a class's bases in place of the parts that they cover, and gives the bytes that each takes. */
  private placeBases(shape: Shape, depth: number): Map<Part, number> {
    const lengths = new Map<Part, number>();
    for (const { node, offset, length } of shape.identity?.bases ?? []) {
      const base = this.graph.touch(node);
      if (depth < MAX_BASE_DEPTH) this.finish(base, depth + 1);
      if (!this.alignments.get(base) || base.size === 0) continue;
      const end = offset + (this.ownEnds.get(base) ?? length);
      const member = new Part(offset, 0, 0, Trait.Base, 1);
      member.addValue(node);
      const isBefore = (part: Part): boolean =>
        part.offset < offset && (part.size === 0 || part.offset + part.size * (part.length || 1) <= offset);
      shape.parts = [
        ...shape.parts.filter(isBefore),
        member,
        ...shape.parts.filter((part) => part.offset >= end),
      ];
      lengths.set(member, end - offset);
    }
    return lengths;
  }

  /** The struct that a member has, if it fits there. */
  private memberAt(container: Shape, index: number, depth: number): Shape | undefined {
    const { graph } = this;
    const { parts } = container;
    const part = parts[index];
    const target = graph.targetOf(part);
    const member = target === NO_NODE ? undefined : graph.ownShape(target);
    if (member === undefined || depth >= MAX_DEPTH || member.isArea || this.hasOpenBase(member))
      return undefined;
    this.finish(member, depth + 1);
    const alignment = this.alignments.get(member);
    if (!alignment || part.offset % alignment !== 0 || member.size === 0 || !isRecord(member))
      return undefined;
    if (part.length !== 1) return member.size === part.stride ? member : undefined;
    if (part.stride % member.size !== 0 && part.stride < member.size && part.stride > 0) return undefined;
    if (member.parts.at(-1)?.length === OPEN_ENDED && member.known === undefined) return undefined;
    const end = part.offset + member.size;
    if (end > (container.period || container.size || end) && !container.isArea) return undefined;
    let [fitting, clashing] = [0, 0];
    for (let next = index + 1; next < parts.length && parts[next].offset < end; next++) {
      const { offset, size, length, traits } = parts[next];
      if (traits & (Trait.Boundary | Trait.Base) || offset + size * length > end) return undefined;
      if (size === 0) continue;
      if (member.known !== undefined || this.covers(member, offset - part.offset, size)) fitting++;
      else clashing++;
    }
    return clashing * 4 <= fitting ? member : undefined;
  }

  /** Whether one of a class's bases is being finished. No base contains a class that derives from it. */
  private hasOpenBase(shape: Shape): boolean {
    const found = new Set([shape]);
    for (const each of found)
      for (const { node } of each.identity?.bases ?? []) found.add(this.graph.touch(node));
    return [...found].some((each) => this.alignments.get(each) === 0);
  }

  private covers({ parts }: Shape, offset: number, size: number): boolean {
    const part = parts[firstFrom(parts, offset + 1) - 1];
    return part !== undefined && (part.size === 0 || offset + size <= part.offset + part.size * part.length);
  }
}
