/**
 * A struct has the fields of the members whose addresses it passes on, and of its base. But a callee that takes a
 * list's link also reaches the fields behind it, which differ from one container to the next. So each field is weighed
 * for each container. The fields are lent only now, after the last join, and have no support there.
 */
import type { GraphStep } from "../analysis.ts";
import { isBytes } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { clashWith, firstFrom, Part, type Shape } from "../graph/shape.ts";
import { Comparer } from "../joining/comparison.ts";
import { type Place, placesOf, roomOf } from "../joining/places.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { MEMBER } from "../weights.ts";

/** A field gets through this many levels of members. */
const MAX_DEPTH = 4;
/** A member is not embedded if more than this share of its fields are refused. */
const MAX_REFUSED = 0.2;

const { at, signs } = MEMBER;

export const shareMembers: GraphStep = {
  name: "share-members",
  doc: "Gives a struct the fields of its base, and of the members whose addresses it passes on.",
  dependencies: ["weigh-fields"],
  run({ graph }) {
    const lender = new Lender(graph);
    graph.forEachShape((_, root) => lender.finish(root, 0));
    return lender.hasLent;
  },
};

class Lender {
  hasLent = false;
  private readonly comparer: Comparer;
  private readonly places: ReadonlyMap<number, readonly Place[]>;
  private readonly seen = new Set<number>();

  constructor(private readonly graph: LayoutGraph) {
    this.comparer = new Comparer(graph);
    this.places = placesOf(this.comparer);
  }

  /** Members come first, so that they have their own members' fields to lend. */
  finish(root: number, depth: number): void {
    const { graph } = this;
    const shape = graph.ownShape(root);
    if (shape === undefined || shape.known !== undefined || depth > MAX_DEPTH || this.seen.has(root)) return;
    this.seen.add(root);
    const isMember = (part: Part): boolean =>
      part.size === 0 && (part.offset > 0 || shape.isArea) && graph.targetOf(part) !== NO_NODE;
    if (shape.base === NO_NODE && !shape.parts.some(isMember)) return;
    if (!shape.isArea && isBytes(shape)) return;
    const container = graph.touch(root);
    const members = container.parts.filter(isMember);
    if (container.base !== NO_NODE && (container.partAt(0, 0)?.stride ?? 0) === 0) {
      const base = new Part(0, 0, 0, Trait.None, 1);
      base.addValue(container.base);
      container.parts = container.parts.filter(({ offset, size }) => offset !== 0 || size > 0);
      container.add(base);
      members.unshift(base);
    }
    const gained: Part[] = [];
    for (const member of members) {
      this.finish(graph.targetOf(member), depth + 1);
      this.lend(root, container, member, gained);
    }
    container.addAll(gained);
    this.hasLent ||= gained.length > 0;
  }

  private lend(root: number, container: Shape, member: Part, gained: Part[]): void {
    const { graph } = this;
    const target = graph.targetOf(member);
    const inner = graph.ownShape(target);
    if (inner === undefined || inner === container || inner.extent === 0) return;
    const { offset: start, stride } = member;
    const overlay = this.comparer.overlay(inner, container, start, Number.POSITIVE_INFINITY, false);
    const { likely, most } = roomOf(graph, container, member);
    const isText = isBytes(inner);
    const isWhole = container.isArea || (inner.known !== undefined && !isText);
    if (isWhole && (overlay.isConflict || inner.extent > most)) {
      member.isPolymorphic ||= !container.isArea;
      return;
    }
    const fields = isText
      ? [new Part(0, 1, 1, Trait.Firm | ((inner.partAt(0, 1)?.traits ?? 0) & Trait.Text), inner.support)]
      : inner.parts;
    const extent = Math.max(container.extent, container.size);
    let [offered, refused] = [0, 0];
    for (const field of fields) {
      const offset = start + field.offset;
      if (field.size === 0 || (field.offset < 0 && (offset < 0 || container.isArea))) continue;
      if (field.offset < 0) graph.touch(target).isLink = true;
      else offered++;
      const twin = container.partAt(offset, field.size);
      // Code that indexes a member does not make an array of what more code uses as one field.
      const isIndexed = inner.period === 0 && field.support >= (twin?.support ?? 0);
      const part = field.inherit(
        offset,
        isText ? Math.max(stride, 1) : stride || (isIndexed ? field.stride : 0),
      );
      const clash = twin === undefined ? clashWith(container, offset, part) : undefined;
      let stands = twin !== undefined || clash === undefined;
      if (!container.isArea && twin === undefined && !clash?.isFirm) {
        signs.fill(0);
        signs[at.lent] = 1;
        signs[at.ofBase] = Number(start === 0);
        signs[at.ofDeclared] = Number(inner.known !== undefined && !isText);
        signs[at.ofBytes] = Number(isText);
        signs[at.ofText] = Number((field.traits & Trait.Text) !== 0);
        signs[at.atStart] = Number(field.offset === 0);
        signs[at.before] = Number(field.offset < 0);
        signs[at.firm] = Number(field.isFirm);
        signs[at.support] = Math.log1p(inner.known ? 1 : field.support);
        signs[at.rarity] = inner.known ? 0 : Math.log((inner.support + 1) / (field.support + 1));
        signs[at.containers] = Math.log(this.places.get(target)?.length ?? 1);
        signs[at.agreement] = Math.log1p(overlay.agreement);
        signs[at.conflict] = Math.log1p(overlay.clashes + overlay.otherKinds);
        signs[at.overlapped] = Number(isOverlapped(container, part));
        signs[at.pastNextMember] = Number(field.end > likely);
        signs[at.pastRoom] = Number(field.end > most);
        signs[at.pastExtent] = Number(offset >= extent);
        signs[at.afterRefused] = Math.log1p(refused);
        MEMBER.observer?.(signs, MEMBER.blend, root, part);
        // A member with one place has its fields from code that works on this very container.
        const isOwn = start > 0 && !isText && this.places.get(target)?.length === 1 && inner.support <= 1;
        const isUndisputed = signs[at.conflict] + signs[at.overlapped] + signs[at.pastRoom] === 0;
        stands = (isOwn && isUndisputed) || MEMBER.logOdds() > 0;
      }
      if (stands) gained.push(part);
      else if (field.offset >= 0) refused++;
    }
    if (refused > MAX_REFUSED * offered && !container.isArea) member.isPolymorphic = true;
  }
}

function isOverlapped({ parts }: Shape, { offset, end }: Part): boolean {
  const last = firstFrom(parts, end);
  return parts.slice(Math.max(0, last - 4), last).some((other) => other.size > 0 && other.end > offset);
}
