/**
 * The part of a frame that stays in memory. Each of the IR's frame objects is one C variable, since a
 * pointer may run from any of its bytes to any other: a plain local if it holds just one, else a struct.
 */
import type { FrameRange, IRFunction } from "../../../ir/function.ts";
import { Op } from "../../../ir/opcodes.ts";
import type { Value } from "../../../ir/value.ts";
import { frameLocation, frameOffsetOf } from "../../../support/frame-location.ts";
import { addressOf, member, reference } from "../../tree/expressions.ts";
import {
  arrayOf,
  CHAR,
  type CType,
  elementOf,
  type Field,
  integerType,
  isFloat,
  pointeeOf,
  RecordType,
  U8,
  unqualified,
} from "../../tree/types.ts";
import type { Anchor, Environment } from "../environment.ts";
import { defaultType } from "../values/machine-types.ts";
import type { Uses } from "../values/uses.ts";
import type { Calls } from "./calls.ts";
import { plainField } from "./helpers.ts";
import type { Local, Locals } from "./locals.ts";

/** Compilers align a local of this size or more as strictly as this without being asked. */
const NATURAL_ALIGNMENT = 16;

/** What the code shows of the bytes at one offset. */
interface Evidence {
  /** By the model, or else by a prototype that its address is passed to. */
  type?: CType;
  isDeclared?: boolean;
  accessed?: CType;
  isIndexed?: boolean;
  isAddressTaken?: boolean;
  /** By the stride that it is indexed with. */
  element?: CType;
  /** That of a parameter which its address is passed as. */
  name?: string;
}

export class FrameVariables {
  private readonly evidence = new Map<number, Evidence>();
  private readonly objects: { start: number; end: number; local: Local }[] = [];

  constructor(
    private readonly fn: IRFunction,
    uses: Uses,
    calls: Calls,
    private readonly environment: Environment,
    private readonly locals: Locals,
  ) {
    for (const user of uses.instructions)
      for (let index = 0; index < user.operands.length; index++)
        if (user.operands[index].op === Op.Frame) this.note(user, index, calls);
    if (this.evidence.size === 0) return;
    for (const [key, { type }] of environment.locals) {
      const offset = frameOffsetOf(key);
      if (offset !== undefined)
        this.evidence.set(
          offset,
          type?.size ? { ...this.at(offset), type, isDeclared: true } : this.at(offset),
        );
    }
    const offsets = [...this.evidence.keys()].sort((a, b) => a - b);
    const ranges = fn.frame.objects.length > 0 ? fn.frame.objects : [{ offset: offsets[0], size: 8 }];
    for (const range of ranges) this.addObject(this.trimmed(range, offsets[offsets.length - 1]), offsets);
    const isResumed = uses.instructions.some((value) => value.op === Op.Call && value.call.returnsTwice);
    for (const { local } of this.objects) local.isVolatile = isResumed;
  }

  anchor({ imm: offset }: Value): Anchor {
    const { objects } = this;
    const { start, local } =
      objects.findLast((object) => object.start <= offset && offset <= object.end) ??
      objects.find((object) => object.start > offset) ??
      objects[objects.length - 1];
    const first = offset === start ? local.definition?.fields.at(0) : undefined;
    const alone = first?.offset === 0 ? addressOf(member(reference(local), first)) : undefined;
    return { pointer: addressOf(reference(local)), offset: offset - start, alone };
  }

  private nameAt(offset: number): string {
    const { name } = this.at(offset);
    if (name !== undefined && !/^a\d+$/.test(name)) return name;
    return `${offset < 0 ? "local" : "stack"}_${Math.abs(offset).toString(16)}`;
  }

  private at(offset: number): Evidence {
    const evidence = this.evidence.get(offset) ?? {};
    this.evidence.set(offset, evidence);
    return evidence;
  }

  private note(user: Value, index: number, calls: Calls): void {
    const evidence = this.at(user.operands[index].imm);
    if (index === 0 && (user.op === Op.Load || user.op === Op.Store)) {
      const type = defaultType(user.op === Op.Load ? user.type : user.operands[1].type);
      // A read may take part of a variable, and a 16-byte move several at once.
      const worth = (size: number): number => (size > 8 && !isFloat(type) ? 0 : size);
      if (evidence.accessed === undefined || worth(type.size) > worth(evidence.accessed.size))
        evidence.accessed = type;
    } else if (user.op === Op.Call) {
      const callee = calls.calleeOf(user);
      const binding = callee?.binding;
      const position = binding?.parameters.findIndex((pieces) => pieces[0]?.index === index - 1) ?? -1;
      const pointee = binding && position >= 0 ? pointeeOf(binding.type.parameters[position]) : undefined;
      evidence.name ??= callee?.parameterNames[position];
      if (pointee !== undefined && pointee.size > (evidence.type?.size ?? 0))
        evidence.type = unqualified(pointee);
    } else if (user.op === Op.Add || user.op === Op.Phi) {
      evidence.isIndexed = true;
      const term = user.operands[1 - index];
      const stride = user.op === Op.Add && term.op === Op.Mul ? term.operands[1].imm : 0;
      if (stride === 2 || stride === 4 || stride === 8) evidence.element = integerType(stride, true);
    }
    if (user.op !== Op.Load && (user.op !== Op.Store || index > 0)) evidence.isAddressTaken = true;
  }

  /** No pointer runs past the stack protector or a saved register, so what lies beyond them is left out. */
  private trimmed({ offset, size }: FrameRange, last: number): FrameRange {
    let end = offset + size;
    for (const slot of this.fn.frame.privateSlots)
      if (slot.offset > Math.max(last, offset)) end = Math.min(end, slot.offset);
    return { offset, size: end - offset };
  }

  private addObject({ offset: start, size }: FrameRange, allOffsets: readonly number[]): void {
    const { frame } = this.fn;
    const { environment, locals } = this;
    const end = start + size;
    const slots = this.findSlots(
      allOffsets.filter((offset) => offset >= start && offset < end),
      end,
    );
    const alignmentAt = (offset: number): number => {
      const distance = (offset - frame.alignedOffset) | frame.alignment;
      return distance & -distance;
    };
    const [first] = slots;
    const whole = environment.frameType?.size === size ? environment.frameType : undefined;
    const only =
      slots.length === 1 && first.offset === start
        ? widened(first.type, size, this.at(start).isDeclared)
        : undefined;
    const type = whole ?? only;
    if (type !== undefined) {
      const local = locals.addFrame(frameLocation(start), type, whole ? "frame" : this.nameAt(start));
      if (alignmentAt(start) > NATURAL_ALIGNMENT) local.alignment = alignmentAt(start);
      this.objects.push({ start, end, local });
      return;
    }
    // Every slot keeps its alignment only if the struct starts as strictly aligned as any of them needs.
    let alignment = 1;
    for (const { offset, type } of slots)
      alignment = Math.max(
        alignment,
        Math.min(alignmentAt(offset), size < NATURAL_ALIGNMENT ? type.size & -type.size : frame.alignment),
      );
    const base = start - ((start - frame.alignedOffset) & (alignment - 1));
    const fields = slots.map(({ offset, type }): Field => {
      const key = frameLocation(offset);
      const facts = environment.locals.get(key);
      const name = environment.claimName(facts?.name || this.nameAt(offset));
      locals.noteSlot(key, name, type);
      return plainField(name, type, offset - base, facts?.comment, environment.localIdentity(key));
    });
    const identifier = environment.claimName("locals");
    const roundedSize = Math.ceil((end - base) / Math.min(alignment, 8)) * Math.min(alignment, 8);
    const record = new RecordType(
      roundedSize,
      { keyword: "struct", identifier, identity: "" },
      false,
      () => fields,
    );
    const local = locals.addFrame("", record, "frame");
    local.definition = record;
    // A misplaced field makes the struct packed, and then it has no alignment of its own.
    const isPacked = fields.some(({ offset, type }) => offset % likelyAlignment(type) !== 0);
    if (alignment > NATURAL_ALIGNMENT || isPacked) local.alignment = alignment;
    this.objects.push({ start: base, end, local });
  }

  /** Where the next local starts. Elements that are only read or written belong to the array before them. */
  private nextSlot(offsets: readonly number[], position: number, end: number): number {
    const { type, accessed, element, isIndexed } = this.at(offsets[position]);
    const size = (element ?? type ?? accessed)?.size ?? 1;
    const isArray = isIndexed === true || type?.size === 1;
    let next = position + 1;
    for (; isArray && next < offsets.length; next++) {
      const later = this.at(offsets[next]);
      const laterSize = (later.element ?? later.type ?? later.accessed)?.size ?? size;
      const isNear = offsets[next] - offsets[next - 1] < 8;
      if (later.isDeclared || (laterSize !== size && laterSize !== 16) || (later.isAddressTaken && !isNear))
        break;
    }
    return offsets[next] ?? end;
  }

  /** Divides an object into locals, at the offsets that the code or the model mentions. */
  private findSlots(offsets: readonly number[], end: number): { offset: number; type: CType }[] {
    const slots: { offset: number; type: CType }[] = [];
    const declared = offsets.filter((offset) => this.at(offset).isDeclared).reverse();
    let taken = Number.NEGATIVE_INFINITY;
    offsets.forEach((offset, position) => {
      while ((declared.at(-1) ?? end) <= offset) declared.pop();
      if (offset < taken) return;
      const { type: named, isDeclared, isIndexed, element } = this.at(offset);
      const accessed = element ?? this.at(offset).accessed;
      const room = this.nextSlot(offsets, position, end) - offset;
      const limit = (isDeclared ? end : (declared.at(-1) ?? end)) - offset;
      let type: CType;
      if (named !== undefined && named.size <= limit && (isDeclared || named.size > 1))
        type =
          isIndexed && !isDeclared && room >= 2 * named.size
            ? arrayOf(named, Math.floor(room / named.size))
            : named;
      else if (
        accessed !== undefined &&
        (named === undefined ? accessed.size <= room : accessed.size === room)
      )
        type =
          isIndexed && room >= 2 * accessed.size
            ? arrayOf(accessed, Math.floor(room / accessed.size))
            : accessed;
      else type = room === 1 ? (named ?? U8) : arrayOf(named?.size === 1 ? named : CHAR, room);
      slots.push({ offset, type });
      taken = offset + type.size;
    });
    return slots;
  }
}

function likelyAlignment(type: CType): number {
  const { size } = elementOf(type) ?? type;
  return Math.min(size & -size || 1, 8);
}

/** The type for an object that holds one local. A number becomes an array, since more of them may follow. */
function widened(type: CType, size: number, isDeclared = false): CType | undefined {
  if (type.size === size) return type;
  const element = elementOf(type) ?? type;
  return isDeclared || element.resolved.kind === "record"
    ? undefined
    : arrayOf(element, Math.ceil(size / element.size));
}
