// Alignments. Debug info states only those that the source asked for, and never that a record is packed.
import type { StructDefinition, TypeDefinition } from "../../../generated/typescript/model.ts";
import {
  Alignments,
  alignUp,
  isPowerOfTwo,
  LARGEST_ALIGNMENT,
  type Platform,
  placeField,
  WIDEST_ATOMIC,
} from "../../../mixins/base/alignment.ts";
import { Tag } from "../constants.ts";
import type { Entries, Entry } from "../entries.ts";
import { findInTypeChain } from "./scalars.ts";
import type { Shape } from "./shape.ts";

/** 0 if it states none that is sound. */
export function statedAlignment({ alignment }: Entry): number {
  return isPowerOfTwo(alignment) && alignment <= LARGEST_ALIGNMENT ? alignment : 0;
}

/** clang rounds a small atomic type up to a power of two, and aligns it so. 0 for a larger one, and for gcc. */
function clangAtomicSize(entries: Entries, atomic: Entry): { plain: number; padded: number } {
  const sized = atomic.unit.isFromLlvm ? findInTypeChain(entries, atomic, isSized) : undefined;
  const plain = sized?.byteSize ?? 0;
  const isSmall = plain > 0 && plain <= Math.min(WIDEST_ATOMIC, 2 * atomic.unit.addressSize);
  return { plain, padded: isSmall ? 2 ** Math.ceil(Math.log2(plain)) : 0 };
}

function isSized({ byteSize, tag }: Entry): boolean {
  return byteSize !== undefined || tag === Tag.pointerType || tag === Tag.arrayType;
}

/** The size of an atomic type that is larger than the type in it, or 0. */
export function paddedAtomicSize(entries: Entries, atomic: Entry): number {
  const { plain, padded } = clangAtomicSize(entries, atomic);
  return padded > plain ? padded : 0;
}

/** What a member asks of its record beyond the alignment that gcc would give its type, or 0. */
export function memberAlignment(entries: Entries, member: Entry): number {
  const stated = statedAlignment(member);
  if (!member.unit.isFromLlvm || entries.tag(member.type) !== Tag.arrayType) return stated;
  // Unlike gcc, clang aligns an array of atomic types as it does one of them.
  const inner = findInTypeChain(
    entries,
    member,
    ({ tag, alignment }) => tag === Tag.atomicType || tag === Tag.pointerType || alignment > 0,
  );
  return inner?.tag === Tag.atomicType ? Math.max(stated, clangAtomicSize(entries, inner).padded) : stated;
}

/** Gives new definitions the alignments of their shapes, and packed structs the one that their gaps show. */
export function settleAlignments(made: ReadonlyMap<TypeDefinition, Shape>, platform: Platform): void {
  const alignments: Alignments = new Alignments(platform, (definition) => {
    const shape = made.get(definition);
    if (shape === undefined || !("alignment" in definition)) return;
    let { alignment } = shape;
    if (definition.kind === "TypedefDefinition") {
      if (alignment === alignments.of(definition.underlyingType)) alignment = 0;
    } else if (alignment === 0 || shape.isAlignmentAsked) {
      const implied = alignments.implied(definition);
      const shown =
        implied === 1 && definition.kind === "StructDefinition" ? packingOf(definition, alignments) : implied;
      alignment = Math.max(alignment, shown) > implied ? Math.max(alignment, shown) : 0;
    }
    if (alignment > 0) definition.alignment = alignment;
  });
  for (const definition of made.keys()) alignments.of(definition);
}

const PACKINGS = [1, 2, 4, 8, 16];

/**
 * The least `#pragma pack` that leaves a struct just the gaps that it has, or 1. In `{ char c; int n; }`,
 * `n` at 2 shows a packing of 2.
 */
function packingOf(struct: StructDefinition, alignments: Alignments): number {
  const members = struct.members();
  const explains = (packing: number): boolean => {
    let [end, strictest] = [0, 1];
    for (const { field, bitOffset, bitSize } of members) {
      const alignment = Math.min(packing, alignments.of(field.type));
      if ("offset" in field && placeField(end, alignment) !== Number(bitOffset)) return false;
      end = Number(bitOffset + bitSize);
      strictest = Math.max(strictest, alignment);
    }
    return strictest === packing && alignUp(end, 8 * packing) === 8 * Number(struct.size);
  };
  return PACKINGS.find(explains) ?? 1;
}
