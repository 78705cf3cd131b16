/** How to write a struct or a union so that a compiler lays it out as the model does, with the least said. */

import {
  atomicAlignment,
  placeBitField,
  placeField,
  scalarAlignment,
  vectorAlignment,
} from "../../abi/alignment.ts";
import { present } from "../../support/errors.ts";
import { alignUp } from "../../support/numbers.ts";
import { paddingName } from "../names/members.ts";
import { realOf } from "../tree/primitives.ts";
import type { TypeTable } from "../tree/type-table.ts";
import {
  ATOMIC,
  arrayOf,
  BOOL,
  type CType,
  integerType,
  qualifiersOf,
  type RecordField,
  type RecordType,
  type TypedefType,
  U8,
  unqualified,
  VectorType,
} from "../tree/types.ts";

/** A field, or padding: an array of bytes, or a bit-field with no name. */
export type PlannedMember = Pick<
  RecordField,
  "name" | "type" | "bitOffset" | "bitSize" | "comment" | "identity"
> & {
  /** For an `aligned` attribute. */
  readonly askedAlignment?: number;
};

export interface RecordPlan {
  readonly slots: readonly PlannedMember[];
  readonly isPacked: boolean;
  /** On Windows: whether its bit-fields lie where Microsoft's rules cannot put them. */
  readonly needsGccRules: boolean;
  /** For an `aligned` attribute, or 0. */
  readonly askedAlignment: number;
  readonly alignment: number;
}

function padding(name: string, type: CType, bitOffset: number, bitSize: number): PlannedMember {
  return { name, type, bitOffset, bitSize, comment: "", identity: "" };
}

function bytes(from: number, to: number): PlannedMember {
  return padding(paddingName(from / 8), arrayOf(U8, (to - from) / 8), from, 0);
}

/** Padding that takes a struct from bit `from` to exactly bit `to`. */
function fill(from: number, to: number, slots: PlannedMember[]): void {
  const lastByte = to - (to % 8);
  const firstByte = alignUp(from, 8);
  if (firstByte < lastByte) slots.push(bytes(firstByte, lastByte));
  else if (from < lastByte) slots.push(padding("", U8, from, lastByte - from));
  if (to > lastByte) slots.push(padding("", U8, Math.max(from, lastByte), to - Math.max(from, lastByte)));
}

/** By Microsoft's rules, a run of bit-fields whose types have one size fills units of that size. All are in bits. */
interface BitFieldUnit {
  readonly size: number;
  readonly used: number;
  readonly end: number;
}

/** Adds a bit-field, with the padding that leads to it, and gives its unit; or nothing if no unit can hold it. */
function placeInUnit(
  record: RecordType,
  position: number,
  previous: BitFieldUnit | undefined,
  { end, alignment }: { readonly end: number; readonly alignment: number },
  slots: PlannedMember[],
): BitFieldUnit | undefined {
  const field = record.fields[position];
  const { bitOffset, bitSize, type } = field;
  const [size, used] = [type.size * 8, bitOffset + bitSize];
  const pad = (from: number, to: number) =>
    to > from && slots.push(padding("", integerType(type.size, false), from, to - from));
  let unit = previous?.size === size ? previous : undefined;
  if (unit === undefined || used > unit.end) {
    // In a packed record a unit may start at any byte. Whatever else it covers must be of the same run.
    const shares = (other: RecordField, limit: number) =>
      other.bitOffset >= limit ||
      (other.bitSize > 0 && other.type.size === type.size && other.bitOffset + other.bitSize <= limit);
    const step = alignment * 8;
    const start = Array.from(
      { length: size / step },
      (_, back) => bitOffset - (bitOffset % step) - back * step,
    ).find(
      (from) =>
        from >= end &&
        used <= from + size &&
        from + size <= record.size * 8 &&
        record.fields.slice(position + 1, position + 1 + size).every((other) => shares(other, from + size)),
    );
    if (start === undefined) return undefined;
    if (start > placeField(end, alignment)) fill(end, start, slots);
    else if (unit && unit.used + (bitOffset - start || bitSize) <= unit.end) pad(unit.used, unit.end);
    unit = { size, used: start, end: start + size };
  }
  pad(unit.used, bitOffset);
  slots.push(field);
  return { ...unit, used };
}

/** A record belongs to one table, so all the writers of that table can share its plan. */
const plans = new WeakMap<RecordType, RecordPlan>();

export class RecordPlans {
  constructor(private readonly table: TypeTable) {}

  /** Plans the records that it holds by value first, so that nesting costs no stack. */
  of(record: RecordType): RecordPlan {
    for (const pending = [record]; ; ) {
      const next = pending[pending.length - 1];
      const known = plans.get(next);
      if (known !== undefined) {
        if (pending.pop() === record && pending.length === 0) return known;
        continue;
      }
      const waiting = pending.length;
      for (const field of next.fields) {
        const inner = innermostElement(field.type).resolved;
        if (inner.kind === "record" && !plans.has(inner)) pending.push(inner);
      }
      if (pending.length === waiting) plans.set(next, this.plan(next, false) ?? this.packed(next));
    }
  }

  /** What a typedef's `aligned` attribute must say, or 0. */
  askedOf(typedef: TypedefType): number {
    const wanted = this.alignmentOf(typedef);
    return wanted === this.alignmentOf(typedef.base) || typedef.size === 0 ? 0 : (wanted ?? 0);
  }

  /** The alignment of the type as the header spells it; nothing where gcc and clang differ. */
  alignmentOf(type: CType): number | undefined {
    const { dataModel, alignments } = this.table;
    if (type instanceof VectorType)
      return dataModel.isScalarLimitLoose && type.size === 8
        ? undefined
        : vectorAlignment(type.size, dataModel);
    switch (type.kind) {
      case "record":
        return this.of(type).alignment;
      case "typedef":
        return alignments.of(this.table.definitionOf(type));
      case "qualified": {
        const plain = this.alignmentOf(type.base);
        if (plain === undefined || (type.qualifiers & ~qualifiersOf(type.base) & ATOMIC) === 0) return plain;
        // clang may lower an alignment to the size, and raises it only up to two words; 32-bit gcc may undo that.
        const isAgreed = plain <= type.size && type.size <= dataModel.widestAgreedAtomic;
        return isAgreed ? atomicAlignment(type.size, plain, dataModel) : undefined;
      }
      case "array": {
        const alignment = this.alignmentOf(type.element);
        const element = innermostElement(type);
        if (dataModel.isScalarLimitLoose && qualifiersOf(element) & ATOMIC) return undefined;
        // gcc may align an array as if its elements had neither qualifiers nor typedefs.
        return qualifiersOf(element) === 0 || alignment === this.alignmentOf(element.resolved)
          ? alignment
          : undefined;
      }
      default: {
        if (type.size === 0 || (type.kind !== "float" && type.size === 16)) return 1;
        return scalarAlignment((type.kind === "float" ? realOf(type) : type).size, dataModel);
      }
    }
  }

  private packed(record: RecordType): RecordPlan {
    return this.plan(record, true) ?? present(this.plan(record, true, true), "a packed layout");
  }

  private plan(record: RecordType, isPacked: boolean, needsGccRules = false): RecordPlan | undefined {
    const definition = this.table.definitionOf(record);
    const wanted = definition && this.table.alignments.of(definition);
    const alignments = record.fields.map(({ type }) => (isPacked ? 1 : this.alignmentOf(type)));
    const isStated = definition !== undefined && "alignment" in definition && definition.alignment > 0;
    // Padding would change how the record is passed, so where an alignment is at work it explains the gaps.
    const mayAsk = isStated || alignments.every((alignment = 1) => alignment < (wanted ?? 0));
    const slots: PlannedMember[] = [];
    let natural = 1;
    let end = 0;
    const hasUnits = this.table.dataModel.recordStyle === "ms_struct" && !needsGccRules && !record.isUnion;
    let unit: BitFieldUnit | undefined;
    for (const [position, field] of record.fields.entries()) {
      const alignment = alignments[position];
      const { bitOffset, bitSize, type } = field;
      if (alignment === undefined) return undefined;
      // Compilers differ on bit-fields whose type has an alignment of its own.
      if (bitSize > 0 && !isPacked && alignment !== scalarAlignment(type.size, this.table.dataModel))
        return undefined;
      if (hasUnits && bitSize > 0) {
        unit = placeInUnit(record, position, unit, { end, alignment }, slots);
        if (unit === undefined) return undefined;
        [natural, end] = [Math.max(natural, alignment), unit.end];
        continue;
      }
      if (unit !== undefined && bitOffset < end && type.size > 0) return undefined;
      unit = undefined;
      const place = (after: number): number => {
        if (bitSize === 0) return placeField(after, alignment);
        return isPacked ? after : placeBitField(after, bitSize, type.size, alignment);
      };
      let askedAlignment = 0;
      if (!record.isUnion && place(end) !== bitOffset) {
        // What takes no room can lie inside another member in the model, but not in C.
        if (bitOffset < end) continue;
        if (place(bitOffset) !== bitOffset) return undefined;
        const sharesUnit =
          bitSize > 0 &&
          place(end) === end &&
          bitOffset + bitSize - (end - (end % (alignment * 8))) <= type.size * 8;
        if (mayAsk && bitSize === 0 && field.name !== "")
          askedAlignment = alignmentForGap(end, bitOffset, wanted ?? 0);
        if (sharesUnit && !isPacked && type.resolved !== BOOL)
          slots.push(padding("", unqualified(type), end, bitOffset - end));
        else if (askedAlignment === 0) fill(end, bitOffset, slots);
      }
      slots.push(askedAlignment > 0 ? { ...field, askedAlignment } : field);
      natural = Math.max(natural, alignment, askedAlignment);
      end = Math.max(end, bitOffset + (bitSize || type.size * 8));
    }
    const alignment = wanted ?? natural;
    if (record.size % natural !== 0 || natural > alignment) return undefined;
    if (alignUp(end, alignment * 8) !== record.size * 8)
      slots.push(bytes(record.isUnion ? 0 : alignUp(end, 8), record.size * 8));
    return { slots, isPacked, needsGccRules, askedAlignment: alignment > natural ? alignment : 0, alignment };
  }
}

/** The strictest alignment, up to `limit`, that takes a member from bit `from` to bit `to`; or 0. */
function alignmentForGap(from: number, to: number, limit: number): number {
  for (let alignment = limit; alignment > 1; alignment /= 2)
    if (placeField(from, alignment) === to) return alignment;
  return 0;
}

export function innermostElement(outermost: CType): CType {
  let type = outermost;
  while (type.resolved.kind === "array") type = type.resolved.element;
  return type;
}
