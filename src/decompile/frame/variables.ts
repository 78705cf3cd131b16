/**
 * The part of a frame that stays in memory. Each of its objects is one C variable, since a
 * pointer may run from any of its bytes to any other: a plain local if it holds just one, else a struct.
 */

import { likelyAlignment } from "../../abi/alignment.ts";
import { addressOf, member, reference } from "../../c/tree/expressions.ts";
import { arrayOf, type CType, elementOf, type RecordField, RecordType } from "../../c/tree/types.ts";
import type { Frame, FrameRange, IRFunction } from "../../ir/function.ts";
import type { Value } from "../../ir/value.ts";
import { frameLocation, machineOffset } from "../../support/frame-location.ts";
import { alignUp } from "../../support/numbers.ts";
import { plainField } from "../emit/helpers.ts";
import type { Local, Locals } from "../emit/locals.ts";
import type { Anchor, Environment } from "../environment.ts";
import { type Extent, splitFrame } from "./objects.ts";
import type { FrameSlot, FrameSlots } from "./slots.ts";

/** Compilers align a local of this size or more as strictly as this without being asked. */
const NATURAL_ALIGNMENT = 16;

interface FrameObject {
  readonly start: number;
  /** Where its variable starts, which is earlier if padding aligns it. */
  readonly base: number;
  readonly end: number;
  readonly local: Local;
}

export class FrameVariables {
  private readonly objects: FrameObject[];
  private readonly frame: Frame;
  private readonly wordSize: number;

  /** `isResumed` says that a `longjmp` may come back into the function. */
  constructor(
    fn: IRFunction,
    instructions: readonly Value[],
    private readonly slots: FrameSlots,
    isResumed: boolean,
    private readonly environment: Environment,
    private readonly locals: Locals,
  ) {
    const { frame } = fn;
    this.frame = frame;
    this.wordSize = environment.table.dataModel.pointerSize;
    const { offsets } = slots;
    const ranges = frame.objects.length > 0 ? frame.objects : [{ offset: offsets[0], size: this.wordSize }];
    this.objects = (offsets.length === 0 ? [] : ranges)
      .flatMap((range) => this.wholesOf(range))
      .flatMap((whole) => {
        const isNamed = environment.locals.get(`${frameLocation(whole.start)}.frame`)?.name;
        const parts =
          environment.splitsFrame && !isNamed ? splitFrame(fn, instructions, whole, slots, environment) : [];
        return (parts.length > 0 ? parts : [whole]).map(({ start, end }) => {
          const inside = slots.between(start, end);
          return this.asPlain(start, end, inside) ?? this.asStruct(start, end, inside);
        });
      });
    for (const { local, base } of this.objects) {
      local.isVolatile = isResumed;
      local.frameOffset = machineOffset(base);
    }
  }

  anchor({ imm: offset }: Value): Anchor {
    const { objects } = this;
    const { base: start, local } =
      objects.findLast((object) => object.start <= offset && offset <= object.end) ??
      objects.find((object) => object.start > offset) ??
      objects[objects.length - 1];
    const first =
      offset === start && local.key.endsWith(".frame") ? local.definition?.fields.at(0) : undefined;
    const alone = first?.offset === 0 ? addressOf(member(reference(local), first)) : undefined;
    return { pointer: addressOf(reference(local)), offset: offset - start, alone };
  }

  /** Whether the bytes from an offset lie in one object, and no other local seems to start in the last half of them. */
  hasRoom(offset: number, size: number): boolean {
    const limit = offset + size;
    return (
      this.objects.some(({ start, end }) => start <= offset && limit <= end) &&
      !this.slots.offsets.some((other) => other > offset + size / 2 && other < limit)
    );
  }

  /** A return address parts the locals from the stack arguments. */
  private wholesOf(range: FrameRange): Extent[] {
    const { offsets } = this.slots;
    const { offset: start, size } = range;
    const whole = { start, end: this.endOf(range, offsets[offsets.length - 1]) };
    const [local, argument] = [
      offsets.findLast((offset) => offset <= 0),
      offsets.find((offset) => offset > 0),
    ];
    const isNamed = this.environment.locals.get(`${frameLocation(start)}.frame`)?.name;
    if (!this.environment.splitsFrame || isNamed || local === undefined || argument === undefined)
      return [whole];
    const end = this.endOf(range, local);
    return start <= local && end <= 0 && argument < start + size
      ? [
          { start, end },
          { start: this.wordSize, end: whole.end },
        ]
      : [whole];
  }

  /** No pointer runs past the stack protector or a saved register, so what lies beyond them is left out. */
  private endOf({ offset, size }: FrameRange, lastUsed: number): number {
    const beyond = this.frame.privateSlots.filter((slot) => slot.offset > Math.max(lastUsed, offset));
    return Math.min(offset + size, ...beyond.map((slot) => slot.offset));
  }

  private alignmentAt(offset: number): number {
    const distance = (offset - this.frame.alignedOffset) | this.frame.alignment;
    return distance & -distance;
  }

  /** As one variable, if it has one local or the model has a type for all of it. */
  private asPlain(start: number, end: number, slots: readonly FrameSlot[]): FrameObject | undefined {
    const { frameType } = this.environment;
    const [first] = slots;
    const whole = frameType !== undefined && frameType.size >= end - start ? frameType : undefined;
    const type =
      whole ?? (slots.length === 1 && first.offset === start ? widened(first, end - start) : undefined);
    if (type === undefined) return undefined;
    const local = this.locals.addFrame(frameLocation(start), type, whole ? "frame" : first.name);
    if (this.alignmentAt(start) > NATURAL_ALIGNMENT) local.alignment = this.alignmentAt(start);
    return { start, base: start, end, local };
  }

  /** Whether the slots are the fields of one struct: only its start has its address taken. */
  private isOneLocal(start: number, [first, ...rest]: readonly FrameSlot[]): boolean {
    const { slots, environment } = this;
    return (
      environment.splitsFrame &&
      first?.offset === start &&
      slots.isAddressTakenAt(start) &&
      !slots.isKnownAt(start) &&
      !environment.locals.has(`${frameLocation(start)}.frame`) &&
      rest.every(({ offset }) => !slots.isAddressTakenAt(offset))
    );
  }

  private asStruct(start: number, end: number, slots: readonly FrameSlot[]): FrameObject {
    const { frame, environment, locals } = this;
    // Every slot keeps its alignment only if the struct starts as strictly aligned as any of them needs.
    let alignment = 1;
    for (const { offset, type } of slots) {
      const needed = end - start < NATURAL_ALIGNMENT ? alignmentOf(type, this.wordSize) : frame.alignment;
      alignment = Math.max(alignment, Math.min(this.alignmentAt(offset), needed));
    }
    const base = start - ((start - frame.alignedOffset) & (alignment - 1));
    const isOneLocal = base === start && this.isOneLocal(start, slots);
    const fields = slots.map(({ offset, type, name: automatic, isDeclared }): RecordField => {
      const own = `field_${(offset - base).toString(16)}`;
      // The first field shares its key with the struct.
      if (isOneLocal && offset === start) return { ...plainField(own, type, 0), isGuess: true };
      const key = frameLocation(offset);
      const facts = environment.locals.get(key);
      const { name } = isOneLocal ? locals.addField(key, type, own) : locals.addSlot(key, type, automatic);
      const field = plainField(name, type, offset - base, facts?.comment, environment.localIdentity(key));
      return { ...field, isGuess: !isDeclared };
    });
    const step = Math.min(alignment, this.wordSize);
    const name = { keyword: "struct", identifier: environment.claimName("locals"), identity: "" } as const;
    const record = new RecordType(alignUp(end - base, step), name, false, () => fields);
    const local = isOneLocal
      ? locals.addFrame(frameLocation(start), record, slots[0].name)
      : locals.addFrame(`${frameLocation(start)}.frame`, record, "frame");
    local.definition = record;
    // A misplaced field makes the struct packed, and then it has no alignment of its own.
    const isPacked = fields.some(({ offset, type }) => offset % alignmentOf(type, this.wordSize) !== 0);
    if (alignment > NATURAL_ALIGNMENT || isPacked) local.alignment = alignment;
    return { start, base, end, local };
  }
}

function alignmentOf(type: CType, wordSize: number): number {
  return likelyAlignment((elementOf(type) ?? type).size, wordSize);
}

/** The type for an object that holds one local. A number becomes an array, since more of them may follow. */
function widened({ type, isDeclared }: FrameSlot, size: number): CType | undefined {
  if (type.size === size) return type;
  const element = elementOf(type) ?? type;
  return isDeclared || element.resolved.kind === "record"
    ? undefined
    : arrayOf(element, Math.ceil(size / element.size));
}
