/** How to write a struct or a union so that a compiler lays it out as the model does, with the least said. */
import { present } from "../../support/errors.ts";
import { paddingName } from "../names/members.ts";
import { alignUp, placeBitField, placeField } from "../tree/placement.ts";
import { scalarAlignment } from "../tree/primitives.ts";
import type { TypeTable } from "../tree/type-table.ts";
import { arrayOf, BOOL, type CType, type Field, type RecordType, U8, unqualified } from "../tree/types.ts";

/** A field, or padding: an array of bytes, or a bit-field with no name. */
export type Slot = Pick<Field, "name" | "type" | "bitSize" | "comment" | "identity">;

export interface RecordPlan {
  readonly slots: readonly Slot[];
  readonly isPacked: boolean;
  /** For an `aligned` attribute, or 0. */
  readonly askedAlignment: number;
  readonly alignment: number;
}

function padding(name: string, type: CType, bitSize: number): Slot {
  return { name, type, bitSize, comment: "", identity: "" };
}

function bytes(from: number, to: number): Slot {
  return padding(paddingName(from / 8), arrayOf(U8, (to - from) / 8), 0);
}

/** Padding that takes a struct from bit `from` to exactly bit `to`. */
function fill(from: number, to: number, slots: Slot[]): void {
  const lastByte = to - (to % 8);
  const firstByte = alignUp(from, 8);
  if (firstByte < lastByte) slots.push(bytes(firstByte, lastByte));
  else if (from < lastByte) slots.push(padding("", U8, lastByte - from));
  if (to > lastByte) slots.push(padding("", U8, to - Math.max(from, lastByte)));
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

  alignmentOf(outermost: CType): number {
    const type = innermostElement(outermost).resolved;
    if (type.kind === "record") return this.of(type).alignment;
    if (type.size === 0 || (type.kind === "integer" && type.size === 16)) return 1;
    const isComplex = type.kind === "float" && type.name.endsWith("_Complex");
    return scalarAlignment(isComplex ? type.size / 2 : type.size, this.table.model);
  }

  private packed(record: RecordType): RecordPlan {
    return present(this.plan(record, true), "a packed layout");
  }

  private plan(record: RecordType, isPacked: boolean): RecordPlan | undefined {
    const slots: Slot[] = [];
    let natural = 1;
    let end = 0;
    for (const field of record.fields) {
      const alignment = isPacked ? 1 : this.alignmentOf(field.type);
      const { bitOffset, bitSize, type } = field;
      const place = (after: number): number => {
        if (bitSize === 0) return placeField(after, alignment);
        return isPacked ? after : placeBitField(after, bitSize, type.size, alignment);
      };
      if (!record.isUnion && place(end) !== bitOffset) {
        // What takes no room can lie inside another member in the model, but not in C.
        if (bitOffset < end) continue;
        if (place(bitOffset) !== bitOffset) return undefined;
        const sharesUnit =
          bitSize > 0 &&
          place(end) === end &&
          bitOffset + bitSize - (end - (end % (alignment * 8))) <= type.size * 8;
        if (sharesUnit && !isPacked && type.resolved !== BOOL)
          slots.push(padding("", unqualified(type), bitOffset - end));
        else fill(end, bitOffset, slots);
      }
      slots.push(field);
      natural = Math.max(natural, alignment);
      end = Math.max(end, bitOffset + (bitSize || type.size * 8));
    }
    if (record.size % natural !== 0) return undefined;
    const definition = this.table.definitionOf(record);
    const asked = definition !== undefined && "alignment" in definition ? definition.alignment : 0;
    const askedAlignment = asked >= natural && record.size % asked === 0 ? asked : 0;
    const alignment = Math.max(natural, askedAlignment);
    if (alignUp(end, alignment * 8) !== record.size * 8)
      slots.push(bytes(record.isUnion ? 0 : alignUp(end, 8), record.size * 8));
    return { slots, isPacked, askedAlignment, alignment };
  }
}

export function innermostElement(outermost: CType): CType {
  let type = outermost;
  while (type.resolved.kind === "array") type = type.resolved.element;
  return type;
}
