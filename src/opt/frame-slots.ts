/**
 * Decides which bytes of a frame must stay memory. Code does not say where its objects end, so a pointer
 * is taken to reach everything above it, up to the return address. One that is handed to other code or
 * takes a signed index also reaches everything below it, but for the parameters of unoptimised code: a spilled
 * register looks just like a field that `container_of` leads to. Any other reaches down over bytes that make
 * no sense as variables of their own: those never read, never written, or only set to one constant.
 * None reaches down past a slot that is sure to be a spilled register.
 */

import type { Frame, FrameRange, IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import type { IRType } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import type { FrameAccesses } from "./frame-escapes.ts";

/** Bytes that overlapping accesses tie together. */
export interface StackSlot {
  readonly start: number;
  end: number;
  readonly accesses: Value[];
}

export interface FramePlan {
  /** The slots that no pointer reaches. */
  readonly free: StackSlot[];
  /** The ranges that pointers may reach, or that the other slots need. */
  readonly kept: FrameRange[];
}

export function accessedType(access: Value): IRType {
  return access.op === Op.Load ? access.type : access.operands[1].type;
}

export function planFrame(
  { frame, addressType }: IRFunction,
  use: FrameAccesses,
  spills: ReadonlySet<number>,
): FramePlan {
  const slots = groupAccesses(use.accesses);
  const isPrivate = ({ start, end }: StackSlot) =>
    frame.privateSlots.some(({ offset, size }) => start >= offset && end <= offset + size);
  const shared = slots.filter((slot) => !isPrivate(slot));
  const kept = reachedRanges(frame, use, shared, spills, addressType.size);
  const reached = [...kept];
  const free: StackSlot[] = [];
  for (const slot of slots) {
    const isReached = reached.some(({ offset, size }) => slot.end > offset && slot.start < offset + size);
    if (isPrivate(slot) || !(isReached || use.returnsTwice)) free.push(slot);
    else kept.push({ offset: slot.start, size: slot.end - slot.start });
  }
  return { free, kept };
}

export function groupAccesses(accesses: readonly Value[]): StackSlot[] {
  const slots: StackSlot[] = [];
  for (const access of accesses.toSorted((left, right) => left.operands[0].imm - right.operands[0].imm)) {
    const start = access.operands[0].imm;
    const end = start + accessedType(access).size;
    const last = slots.at(-1);
    if (last === undefined || start >= last.end) slots.push({ start, end, accesses: [access] });
    else {
      last.end = Math.max(last.end, end);
      last.accesses.push(access);
    }
  }
  return slots;
}

/** Locals lie below offset 0, and the caller's arguments above. No object spans both. */
function reachedRanges(
  frame: Frame,
  use: FrameAccesses,
  slots: readonly StackSlot[],
  spills: ReadonlySet<number>,
  wordSize: number,
): FrameRange[] {
  const first = frame.objects[0];
  const last = frame.objects.at(-1);
  if (last === undefined || use.escapes.length === 0) return [];
  const bottom = first.offset;
  const top = last.offset + last.size;
  const ranges: FrameRange[] = [];
  const reach = (floor: number, ceiling: number, isInside: (offset: number) => boolean): void => {
    const lowest = use.escapes.reduce(
      (least, offset) => (isInside(offset) ? Math.min(least, offset) : least),
      Infinity,
    );
    if (lowest === Infinity) return;
    const isBoundary = use.handovers.some(isInside)
      ? (slot: StackSlot) => isParameterHome(slot, use, wordSize)
      : isVariable;
    const start = Math.min(lowest, ceiling);
    const below = slots.findLast((slot) => slot.end <= start && isBoundary(slot));
    const from = below === undefined || use.descents.some(isInside) ? floor : below.end;
    const spill = slots.findLast(
      (slot) =>
        slot.end <= Math.min(start, frame.spillLimit) &&
        (frame.presumesSpills || spills.has(slot.start)) &&
        isVariable(slot),
    );
    const range = withoutPrivateEnds(frame, Math.max(from, floor, spill?.end ?? floor), ceiling);
    if (range.size > 0) ranges.push(range);
  };
  reach(bottom, Math.min(top, 0), (offset) => offset <= 0);
  reach(Math.max(bottom, 0), top, (offset) => offset > 0);
  return ranges;
}

/** A struct that arrives in two registers has two homes, and a pointer to the second reaches the first. */
function isParameterHome(
  { start, end }: StackSlot,
  { parameterHomes, handovers }: FrameAccesses,
  wordSize: number,
): boolean {
  return (
    parameterHomes.has(start) &&
    !handovers.some((offset) => parameterHomes.has(end) && offset >= end && offset < end + wordSize)
  );
}

/** A compiler need not store one constant only to load it again, unless a pointer may change it meanwhile. */
export function isVariable({ accesses }: StackSlot): boolean {
  const stores = accesses.filter(({ op }) => op === Op.Store);
  const varies = stores.length > 1 || stores.some(({ operands }) => operands[1].op !== Op.Const);
  return varies && stores.length < accesses.length;
}

function withoutPrivateEnds(frame: Frame, from: number, to: number): FrameRange {
  let [start, end] = [from, to];
  const slots = frame.privateSlots.toSorted((left, right) => left.offset - right.offset);
  for (const { offset, size } of slots) if (offset <= start && start < offset + size) start = offset + size;
  for (const { offset, size } of slots.reverse()) if (offset < end && end <= offset + size) end = offset;
  return { offset: start, size: end - start };
}
