/** Lays out the members of a struct or a union as gcc does for System V. */
import { alignUp, placeBitField, placeField } from "../tree/placement.ts";

export interface Unplaced {
  readonly size: number;
  /** Its type's. */
  readonly alignment: number;
  /** From `aligned` or `_Alignas` on the member, or 0. */
  readonly askedAlignment: number;
  readonly isPacked: boolean;
  /** Absent unless it is a bit-field. */
  readonly bitSize: number | undefined;
  readonly isNamed: boolean;
}

export interface RecordRules {
  readonly isUnion: boolean;
  readonly askedAlignment: number;
  /** From `#pragma pack`, or 0. */
  readonly packing: number;
  /** On ARM, a bit-field without a name aligns its struct too. */
  readonly unnamedBitFieldsAlign: boolean;
}

export interface RecordLayout {
  readonly bitOffsets: readonly number[];
  readonly size: number;
  readonly alignment: number;
}

export function layOut(members: readonly Unplaced[], rules: RecordRules): RecordLayout {
  const limit = rules.packing || Infinity;
  let alignment = Math.max(rules.askedAlignment, 1);
  let end = 0;
  const bitOffsets = members.map((member) => {
    const { size, bitSize, isPacked } = member;
    const from = rules.isUnion ? 0 : end;
    // Under `#pragma pack`, a packed bit-field still aligns its struct.
    const isLoose = isPacked && !(bitSize !== undefined && rules.packing > 0);
    const own = Math.min(Math.max(isLoose ? 1 : member.alignment, member.askedAlignment), limit);
    let start: number;
    if (bitSize === undefined) start = placeField(from, own);
    else if (bitSize === 0) start = placeField(from, member.alignment);
    else {
      start = member.askedAlignment > 0 ? placeField(from, Math.min(member.askedAlignment, limit)) : from;
      if (!isPacked && rules.packing === 0) start = placeBitField(start, bitSize, size, member.alignment);
    }
    if (bitSize === undefined || member.isNamed || rules.unnamedBitFieldsAlign)
      alignment = Math.max(alignment, own);
    end = Math.max(end, start + (bitSize ?? size * 8));
    return start;
  });
  return { bitOffsets, size: alignUp(end, alignment * 8) / 8, alignment };
}
