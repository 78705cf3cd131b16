/**
 * Divides a frame into objects that no pointer leaves. Each access, declared type and pointer claims some bytes, and
 * claims that overlap are one object. A pointer claims all that it is seen to touch, in callees too. If it may go
 * further, it claims the rest of the frame, unless a struct type or a buffer's size says where its object ends.
 */
import { type CType, elementOf, sameType } from "../../c/tree/types.ts";
import { DefUse } from "../../ir/analysis/def-use.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { groupAccesses, isVariable, type StackSlot } from "../../opt/frame-slots.ts";
import type { Environment } from "../environment.ts";
import { PointerFlow, type Reach, Spread } from "./pointer-flow.ts";
import type { FrameSlots } from "./slots.ts";

/** Alignment explains a gap that is shorter than this. */
const LEAST_HIDDEN_OBJECT = 16;
/** The members that `container_of` starts from, such as links and listeners, are no larger than this. */
const LARGEST_LINK = 64;

export interface Extent {
  start: number;
  end: number;
}

interface Pointer {
  readonly offset: number;
  readonly reach: Reach;
}

/** The objects in `whole`, ascending. Bytes that nothing claims are in none. */
export function splitFrame(
  fn: IRFunction,
  instructions: readonly Value[],
  whole: Extent,
  slots: FrameSlots,
  environment: Environment,
): Extent[] {
  const accesses: Value[] = [];
  const escapes = new Map<Value, Value[]>();
  for (const user of instructions)
    user.operands.forEach((leaf, index) => {
      if (leaf.op !== Op.Frame) return;
      if (index === 0 && (user.op === Op.Load || user.op === Op.Store)) accesses.push(user);
      else if (escapes.get(leaf)?.push(user) === undefined) escapes.set(leaf, [user]);
    });
  const claims: Extent[] = slots.declaredExtents();
  const pointers: Pointer[] = [];
  const met = new Map<Value, number>();
  let defUse: DefUse | undefined;
  const usersOf = (value: Value): readonly Value[] => {
    defUse ??= new DefUse(fn);
    return defUse.users(value);
  };
  for (const [leaf, users] of escapes) {
    const { reach, handovers, meetings } = new PointerFlow(leaf, users, usersOf);
    for (const handover of handovers) environment.followCall(reach, handover);
    pointers.push({ offset: leaf.imm, reach });
    for (const meeting of meetings) {
      const other = met.get(meeting) ?? leaf.imm;
      met.set(meeting, leaf.imm);
      claims.push({ start: Math.min(other, leaf.imm), end: Math.max(other, leaf.imm) + 1 });
    }
  }
  pointers.sort((a, b) => a.offset - b.offset);
  const direct = groupAccesses(accesses);
  const bounds = new Bounds(pointers, direct, whole, slots);
  for (const { start, end } of [...direct, ...bounds.claims()]) claims.push({ start, end });
  return joinOverlapping(claims, whole);
}

class Bounds {
  constructor(
    private readonly pointers: readonly Pointer[],
    private readonly direct: readonly StackSlot[],
    private readonly whole: Extent,
    private readonly slots: FrameSlots,
  ) {}

  claims(): Extent[] {
    let claimed = this.whole.start;
    return this.pointers.map((pointer, position) => {
      const start = this.startOf(pointer, this.pointers[position - 1], claimed);
      const end = claimed >= this.whole.end ? claimed : this.endOf(pointer);
      claimed = Math.max(claimed, end);
      return { start, end };
    });
  }

  private endOf({ offset, reach: { end, spread, limit, isChecked, stride } }: Pointer): number {
    const { slots, whole } = this;
    const type = slots.typeAt(offset);
    const seen = offset + Math.max(end, type?.size ?? 1);
    if (slots.isMemberAt(offset) && this.isHeld(offset)) return seen;
    if (spread === 0) {
      // A recovered prototype may take a number for the start of a struct.
      const isCut = this.pointers.some(
        (other) => other.offset >= offset + end && other.offset > offset && other.offset < seen,
      );
      return isCut || seen > whole.end ? offset + Math.max(end, 1) : seen;
    }
    // An index may be biased, so that its base lies just below the array.
    const isBiased = spread & (Spread.Up | Spread.Walk) && !slots.isKnownAt(offset);
    const ceiling = isBiased ? whole.end : Math.min(whole.end, slots.nextVariable(seen));
    const isRecord = type?.resolved.kind === "record";
    const isBounded = isRecord
      ? !(spread & Spread.Walk) && stride < type.size
      : limit > 0 && !(spread & Spread.Lost);
    if (!isBounded && !slots.isKnownAt(offset) && spread & ~(Spread.Text | Spread.Grows | Spread.Siblings))
      return ceiling;
    const isText = spread & Spread.Text && !isBounded && !slots.isKnownAt(offset);
    let next = ceiling;
    let last = seen;
    for (const other of this.pointers) {
      if (other.offset < last) continue;
      // It may be the same array's next element, or more of the same text.
      const isSame = isText
        ? (sizeOfElement(slots.typeAt(other.offset)) ?? 1) === 1
        : type !== undefined &&
          type.size > 1 &&
          !slots.isKnownAt(offset) &&
          (other.offset - offset) % type.size === 0 &&
          slots.typesAt(other.offset).some((own) => sameType(own, type));
      if (!isSame) {
        next = Math.min(next, other.offset);
        break;
      }
      last = other.offset + Math.max(1, isText ? 0 : (type?.size ?? 0));
    }
    for (const slot of this.direct)
      if (slot.end > last && slot.start < next && !(slots.isKnownAt(offset) && isVariable(slot)))
        last = slot.end;
    if (slots.isKnownAt(offset) || isChecked || (limit > 0 && spread === Spread.Text)) return last;
    const isPadding =
      isRecord && spread !== Spread.Siblings
        ? next - last < Math.min(type.size, LEAST_HIDDEN_OBJECT)
        : next - last < (type?.size ?? 0);
    return isPadding && !isText ? last : Math.max(last, next);
  }

  /** A recovered struct may stop short, so it bounds its members only if a pointer to its start claims the rest. */
  private isHeld(member: number): boolean {
    const { slots } = this;
    return this.pointers.some(
      ({ offset, reach }) =>
        offset < member &&
        member < offset + (slots.typeAt(offset)?.size ?? 0) &&
        (slots.isKnownAt(offset) || reach.spread !== 0),
    );
  }

  /** A pointer that is out of sight may be to a member, so it claims what lies below, as far as the next object. */
  private startOf({ offset, reach }: Pointer, lower: Pointer | undefined, claimed: number): number {
    const { slots } = this;
    let start = offset + reach.start;
    if (slots.isKnownAt(offset) || (slots.isMemberAt(offset) && this.isHeld(offset))) return start;
    const isRecord = slots.typeAt(offset)?.resolved.kind === "record";
    const size = slots.typeAt(offset)?.size ?? 0;
    const isElement = !isRecord || reach.spread & Spread.Walk || reach.stride >= size;
    if (reach.spread & Spread.Down && isElement) return this.whole.start;
    if (!(reach.spread & (Spread.Lost | Spread.Signed | Spread.Down))) return start;
    if (!isElement && size > LARGEST_LINK) return start;
    let floor = claimed;
    for (const slot of this.direct.toReversed()) {
      if (slot.start >= start) continue;
      if (slot.end <= claimed) break;
      if (slots.isKnownAt(slot.start)) {
        floor = slot.end;
        break;
      }
      start = slot.start;
    }
    const mayBeInArray = reach.spread & Spread.Signed && isElement && floor === claimed;
    const mayBeLink = reach.spread & Spread.Lost && isRecord && floor === claimed;
    const isAboveRecord = lower && slots.typeAt(lower.offset)?.resolved.kind === "record";
    if (lower && !slots.isKnownAt(lower.offset) && (isAboveRecord ? mayBeLink : mayBeInArray))
      return Math.min(start, lower.offset);
    return mayBeInArray || (!isRecord && start - floor >= LEAST_HIDDEN_OBJECT)
      ? Math.min(start, floor)
      : start;
  }
}

function sizeOfElement(type: CType | undefined): number | undefined {
  return type && (elementOf(type) ?? type).size;
}

function joinOverlapping(claims: Extent[], whole: Extent): Extent[] {
  const objects: Extent[] = [];
  for (const claim of claims.sort((a, b) => a.start - b.start)) {
    const [start, end] = [Math.max(claim.start, whole.start), Math.min(claim.end, whole.end)];
    const last = objects.at(-1);
    if (last !== undefined && start < last.end) last.end = Math.max(last.end, end);
    else if (start < end) objects.push({ start, end });
  }
  return objects;
}
