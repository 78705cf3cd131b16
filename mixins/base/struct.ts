import type { BitField, StructDefinition, StructField } from "../../generated/typescript/model.ts";

/** A field or a bit-field, with the bits that it covers. */
export interface Member {
  readonly field: StructField | BitField;
  readonly bitOffset: bigint;
  readonly bitSize: bigint;
}

/** Whole bytes of a struct that no member covers. */
export interface Hole {
  readonly offset: bigint;
  readonly size: bigint;
}

export function structMixin() {
  return {
    /** Fields and bit-fields together, in memory order. */
    members(): Member[] {
      const fields: Member[] = this.fields.map((field) => ({
        field,
        bitOffset: field.offset * 8n,
        bitSize: (field.type?.byteSize() ?? 0n) * 8n,
      }));
      if (this.bitFields.length === 0) return fields;
      const bitFields = this.bitFields.map((field) => ({
        field,
        bitOffset: field.bitOffset,
        bitSize: BigInt(field.bitSize),
      }));
      return [...fields, ...bitFields].sort((a, b) => Number(a.bitOffset - b.bitOffset));
    },
    /** The gaps between members, and the one after the last. */
    holes(): Hole[] {
      const holes: Hole[] = [];
      let covered = 0n;
      for (const { bitOffset, bitSize } of [...this.members(), { bitOffset: this.size * 8n, bitSize: 0n }]) {
        if (bitOffset / 8n > covered) holes.push({ offset: covered, size: bitOffset / 8n - covered });
        const end = (bitOffset + bitSize + 7n) / 8n;
        if (end > covered) covered = end;
      }
      return holes;
    },
  } satisfies ThisType<StructDefinition>;
}
