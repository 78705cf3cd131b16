// Alignments. Debug info states only those that the source asked for, and never that a record is packed.

import type { StructDefinition, TypeDefinition } from "../../../../generated/typescript/model.ts";
import {
  Alignments,
  atomicAlignment,
  LARGEST_ALIGNMENT,
  placeField,
  WIDEST_ATOMIC,
} from "../../../abi/alignment.ts";
import type { DataModel } from "../../../abi/data-model.ts";
import { alignUp, isPowerOfTwo } from "../../../support/numbers.ts";
import type { TypeShape } from "../../types/shape.ts";
import { Tag } from "../constants.ts";
import type { Entries, Entry } from "../entries.ts";
import { findInTypeChain } from "./scalars.ts";

/** 0 if it states none that is sound. */
export function statedAlignment({ alignment }: Entry): number {
  return isPowerOfTwo(alignment) && alignment <= LARGEST_ALIGNMENT ? alignment : 0;
}

export interface ClangAtomic {
  /** The type in it, without typedefs. */
  readonly plain: Entry;
  readonly size: number;
}

/** Unlike gcc, clang rounds a small atomic type up to a power of two, and gives it just that alignment. */
export function clangAtomic(entries: Entries, atomic: Entry | undefined): ClangAtomic | undefined {
  if (atomic?.tag !== Tag.atomicType || !atomic.unit.isFromLlvm) return undefined;
  const plain = findInTypeChain(entries, atomic, ({ tag }) => !WRAPPERS.includes(tag));
  const size = plain === undefined ? 0 : sizeOf(entries, plain);
  const isSmall = size > 0 && size <= Math.min(WIDEST_ATOMIC, 2 * atomic.unit.addressSize);
  return plain && isSmall ? { plain, size: 2 ** Math.ceil(Math.log2(size)) } : undefined;
}

const WRAPPERS: readonly number[] = [Tag.typedef, Tag.constType, Tag.volatileType, Tag.atomicType];

function sizeOf(entries: Entries, type: Entry): number {
  if (type.tag === Tag.pointerType) return type.unit.addressSize;
  const stated = findInTypeChain(entries, type, ({ byteSize }) => byteSize)?.byteSize ?? 0;
  if (!type.isVector || type.byteSize !== undefined) return stated;
  return entries.children(type.id).reduce((size, id) => size * (entries.read(id).count ?? 1), stated);
}

/** The first atomic type that a member or a typedef holds by value, unless a typedef aligns it otherwise. */
function atomicIn(entries: Entries, user: Entry): Entry | undefined {
  const inner = findInTypeChain(
    entries,
    user,
    (each) =>
      each !== user &&
      (each.alignment > 0 ||
        each.tag === Tag.atomicType ||
        !(WRAPPERS.includes(each.tag) || each.tag === Tag.arrayType)),
  );
  return inner?.tag === Tag.atomicType ? inner : undefined;
}

/** The alignment that clang gives a member or a typedef that is an array of atomic types, as gcc does not; or 0. */
export function atomicArrayAlignment(entries: Entries, user: Entry): number {
  if (!user.unit.isFromLlvm || entries.tag(user.type) !== Tag.arrayType) return 0;
  return clangAtomic(entries, atomicIn(entries, user))?.size ?? 0;
}

/** Gives new definitions the alignments of their shapes, and packed structs the one that their gaps show. */
export function settleAlignments(made: ReadonlyMap<TypeDefinition, TypeShape>, dataModel: DataModel): void {
  const alignments: Alignments = new Alignments(dataModel, (definition) => {
    const shape = made.get(definition);
    if (shape === undefined || !("alignment" in definition)) return;
    let { alignment } = shape;
    if (definition.kind === "TypedefDefinition") {
      if (alignment === alignments.of(definition.underlyingType)) alignment = 0;
    } else if (alignment === 0 || shape.isAlignmentAsked) {
      const implied = alignments.implied(definition);
      if (definition.kind === "StructDefinition") {
        if (implied === 1) alignment = Math.max(alignment, packingOf(definition, alignments));
        if (shape.mayHideAtomic)
          alignment = Math.max(alignment, atomicGapAlignment(definition, alignments, dataModel));
      }
      if (alignment <= implied) alignment = 0;
    }
    if (alignment > 0) definition.alignment = alignment;
  });
  for (const definition of made.keys()) alignments.of(definition);
}

/** The alignment that a struct has if `_Atomic` explains a gap: in `{ char c; struct { int a, b; } s; }`, `s` at 8. */
function atomicGapAlignment(struct: StructDefinition, alignments: Alignments, dataModel: DataModel): number {
  let [end, strictest] = [0, 0];
  for (const { field, bitOffset, bitSize } of struct.members()) {
    const natural = alignments.of(field.type);
    const atomic = atomicAlignment(Number(bitSize / 8n), natural, dataModel);
    const isExplained =
      placeField(end, natural) !== Number(bitOffset) && placeField(end, atomic) === Number(bitOffset);
    if ("offset" in field && isExplained && Number(struct.size) % atomic === 0)
      strictest = Math.max(strictest, atomic);
    end = Number(bitOffset + bitSize);
  }
  return strictest;
}

const PACKINGS = [1, 2, 4, 8, 16];

/**
 * The alignment that a struct's gaps show, when some member is off its own. It is that of the least
 * `#pragma pack` that leaves just those gaps: in `{ char c; int n; }`, `n` at 2 shows a packing of 2. Failing
 * that, it is what results if only the misplaced members are packed; or else 1.
 */
function packingOf(struct: StructDefinition, alignments: Alignments): number {
  const members = struct.members();
  const size = Number(struct.size);
  const alignmentIf = (limitOf: (natural: number, bitOffset: number) => number): number | undefined => {
    let [end, strictest] = [0, 1];
    for (const { field, bitOffset, bitSize } of members) {
      const natural = alignments.of(field.type);
      const alignment = Math.min(natural, limitOf(natural, "offset" in field ? Number(bitOffset) : 0));
      if ("offset" in field && placeField(end, alignment) !== Number(bitOffset)) return undefined;
      end = Number(bitOffset + bitSize);
      strictest = Math.max(strictest, alignment);
    }
    return alignUp(end, 8 * strictest) === 8 * size ? strictest : undefined;
  };
  return (
    PACKINGS.find((packing) => alignmentIf(() => packing) === packing) ??
    alignmentIf((natural, bitOffset) =>
      bitOffset % (8 * natural) === 0 && size % natural === 0 ? natural : 1,
    ) ??
    1
  );
}
