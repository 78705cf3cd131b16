// What a relocation computes, and how that goes into data or an instruction. Each format numbers these its own way.
import type { FixupKind } from "../tables.ts";

/** The bits of a place that hold a number. */
export interface Field {
  readonly size: number;
  /** For formats that keep the addend in the place. */
  read(view: DataView, at: number): number;
  write(view: DataView, at: number, value: number): void;
}

export type SlotKind = Extract<
  FixupKind,
  "pointer" | "thread-distance" | "thread-descriptor" | "thread-module"
>;

/** The place gets `subject + addend - origin`. */
export interface RelocationRule {
  /**
   * A `callee` is a symbol that is known to be a function. A `SlotKind` is the linker's slot that holds this for the
   * symbol, and `own-module` the slot for all of the binary's thread-local data. `links` is where the slots start.
   */
  readonly subject: "symbol" | "callee" | "size" | "links" | "own-module" | SlotKind;
  /** With `page`, both sides are first rounded down to 4 KiB. `block` is the start of the thread-local data. */
  readonly origin: "zero" | "place" | "page" | "links" | "image" | "thread-pointer" | "block";
  readonly field: Field;
}

export const rule = (
  subject: RelocationRule["subject"],
  origin: RelocationRule["origin"],
  field: Field,
): RelocationRule => ({ subject, origin, field });

export const WORD_8: Field = {
  size: 1,
  read: (view, at) => view.getInt8(at),
  write: (view, at, value) => view.setInt8(at, value),
};
export const WORD_16: Field = {
  size: 2,
  read: (view, at) => view.getInt16(at, true),
  write: (view, at, value) => view.setInt16(at, value, true),
};
export const WORD_32: Field = {
  size: 4,
  read: (view, at) => view.getInt32(at, true),
  write: (view, at, value) => view.setInt32(at, value, true),
};
export const WORD_64: Field = {
  size: 8,
  read: (view, at) => Number(view.getBigInt64(at, true)),
  write: (view, at, value) => view.setBigInt64(at, BigInt(value), true),
};

/** `width` bits of an AArch64 instruction from `position` up, which hold the value's bits from `shift` up. */
export function instructionBits(position: number, width: number, shift: number): Field {
  const mask = 2 ** width - 1;
  return {
    size: 4,
    read: (view, at) => ((view.getUint32(at, true) >>> position) & mask) * 2 ** shift,
    write(view, at, value) {
      const bits = Math.floor(value / 2 ** shift) & mask;
      view.setInt32(at, (view.getInt32(at, true) & ~(mask << position)) | (bits << position), true);
    },
  };
}

/** The 21 bits of `adr` or `adrp`, of which the lowest two lie apart. An addend there is in bytes for both. */
function addressBits(shift: number): Field {
  const [low, high] = [instructionBits(29, 2, shift), instructionBits(5, 19, shift + 2)];
  return {
    size: 4,
    read: (view, at) => (((low.read(view, at) + high.read(view, at)) / 2 ** shift) << 11) >> 11,
    write(view, at, value) {
      low.write(view, at, value);
      high.write(view, at, value);
    },
  };
}

export const ADR = addressBits(0);
export const ADRP = addressBits(12);
export const BRANCH_26 = instructionBits(0, 26, 2);
export const BRANCH_19 = instructionBits(5, 19, 2);
export const BRANCH_14 = instructionBits(5, 14, 2);
export const HIGH_12 = instructionBits(10, 12, 12);
/** The offset in a page, by the logarithm of the size of the access. An `add` takes the first. */
export const LOW_12 = [0, 1, 2, 3, 4].map((scale) => instructionBits(10, 12 - scale, scale));

/** Whether the four bytes at an offset in x86 code are the distance of a `call`, a `jmp` or a conditional jump. */
export function isBranchDistance(code: Uint8Array, offset: number): boolean {
  const opcode = code[offset - 1];
  return opcode === 0xe8 || opcode === 0xe9 || (opcode >> 4 === 8 && code[offset - 2] === 0x0f);
}
