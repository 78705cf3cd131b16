/** Lays out the members of a struct or a union as gcc does: by the rules of System V, or of Microsoft. */
import { placeBitField, placeField } from "../../abi/alignment.ts";
import { alignUp } from "../../support/numbers.ts";

export interface Unplaced {
  readonly size: number;
  /** Its type's. */
  readonly alignment: number;
  /** From `aligned` or `_Alignas` on the member, or 0. */
  readonly askedAlignment: number;
  /** That of a plain integer of its size. */
  readonly wordAlignment: number;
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
  /** The strictest alignment of a scalar. */
  readonly blockSize: number;
  /** From `ms_struct`. */
  readonly isMicrosoft: boolean;
  /** On ARM, a bit-field without a name aligns its struct too. */
  readonly unnamedBitFieldsAlign: boolean;
}

export interface RecordLayout {
  readonly bitOffsets: readonly number[];
  readonly size: number;
  readonly alignment: number;
}

export function layOut(members: readonly Unplaced[], rules: RecordRules): RecordLayout {
  if (rules.isMicrosoft) return layOutAsMicrosoft(members, rules);
  const limit = rules.packing || Infinity;
  let alignment = Math.max(rules.askedAlignment, 1);
  const block = 8 * Math.max(rules.askedAlignment, rules.blockSize);
  let end = 0;
  const bitOffsets = members.map((member) => {
    const { size, bitSize, isPacked } = member;
    const from = rules.isUnion ? 0 : end;
    // Under `#pragma pack`, a packed bit-field still aligns its struct.
    const isLoose = isPacked && !(bitSize !== undefined && rules.packing > 0);
    let own = Math.min(Math.max(isLoose ? 1 : member.alignment, member.askedAlignment), limit);
    let start: number;
    if (bitSize === undefined) start = placeField(from, own);
    else if (bitSize === 0) start = placeField(from, Math.max(member.alignment, member.askedAlignment));
    else {
      start = member.askedAlignment > 0 ? placeField(from, Math.min(member.askedAlignment, limit)) : from;
      if (isWholeInteger(member, from))
        own = Math.max(own, Math.min(bitSize / 8, member.wordAlignment, limit));
      else if (!isPacked && rules.packing === 0) {
        const placed = placeBitField(start, bitSize, size, member.alignment);
        // gcc counts bits from the start of a block, and rounds up only those, even to a larger alignment.
        const origin = member.askedAlignment * 8 >= block ? start : from - (from % block);
        if (placed !== start) start = origin + placeField(start - origin, member.alignment);
      }
    }
    if (bitSize === undefined || member.isNamed || rules.unnamedBitFieldsAlign)
      alignment = Math.max(alignment, own);
    end = Math.max(end, start + (bitSize ?? size * 8));
    return start;
  });
  return { bitOffsets, size: alignUp(end, alignment * 8) / 8, alignment };
}

/** gcc makes an ordinary member of a bit-field that is as wide as some integer, and falls where one could. */
function isWholeInteger({ bitSize = 0, isPacked }: Unplaced, from: number): boolean {
  return [8, 16, 32, 64, 128].includes(bitSize) && from % bitSize === 0 && !isPacked;
}

/** A run of bit-fields whose types have one size shares units of that size, which nothing else may enter. */
function layOutAsMicrosoft(members: readonly Unplaced[], rules: RecordRules): RecordLayout {
  const limit = rules.packing || Infinity;
  let alignment = Math.max(rules.askedAlignment, 1);
  let end = 0;
  /** The unit that the previous member lies in, if that is a bit-field. It reaches to `end`. */
  let unit: { size: number; free: number } | undefined;
  const bitOffsets = members.map((member) => {
    const { size, bitSize, isPacked } = member;
    const ofType = Math.min(isPacked ? 1 : member.alignment, limit);
    const asked = Math.min(member.askedAlignment || 1, limit);
    const previous = unit;
    unit = undefined;
    if (bitSize === undefined) alignment = Math.max(alignment, ofType, asked);
    else if (bitSize > 0 ? !isPacked : previous)
      alignment = Math.max(alignment, Math.min(member.alignment, limit), asked);
    if (rules.isUnion) {
      end = Math.max(end, bitSize ?? size * 8);
      return 0;
    }
    const continuesRun = bitSize !== undefined && previous?.size === size;
    if (continuesRun && bitSize > 0 && bitSize <= previous.free) {
      unit = { size, free: previous.free - bitSize };
      return end - previous.free;
    }
    const start = placeField(
      end,
      continuesRun || (bitSize === 0 && !previous) ? asked : Math.max(ofType, asked),
    );
    end = bitSize === 0 ? start : start + size * 8;
    if (bitSize) unit = { size, free: size * 8 - bitSize };
    return start;
  });
  return { bitOffsets, size: alignUp(end, alignment * 8) / 8, alignment };
}
