// Structs, classes and unions.

import { type DebugMember, memberOf, newTypeShape, type TypeShape, type TypeUse } from "../../types/shape.ts";
import { Tag } from "../constants.ts";
import type { Entries, Entry } from "../entries.ts";
import type { EntryId } from "../entry-table.ts";
import { atomicArrayAlignment, statedAlignment } from "./alignments.ts";
import { findInTypeChain } from "./scalars.ts";

/** What g++, and gcc with link-time optimisation, call the struct behind `va_list`. */
const GCC_VA_LIST = "typedef __va_list_tag __va_list_tag";

export function recordShape(
  entries: Entries,
  entry: Entry,
  alias: string,
  useOf: (type: EntryId) => TypeUse,
): TypeShape {
  const name = entry.name === GCC_VA_LIST ? "__va_list_tag" : entries.qualifiedName(entry);
  const kind = entry.tag === Tag.unionType ? "union" : "struct";
  const size = entry.byteSize;
  if (entry.isDeclaration || size === undefined || Number.isNaN(size))
    return newTypeShape(kind, { name, alias, isIncomplete: true });

  const stated = statedAlignment(entry);
  let alignment = size % stated === 0 ? stated : 0;
  const isExact = alignment > 0 && !(entry.unit.isFromLlvm && entry.unit.language !== "rust");
  const membersOf = (parent: EntryId): DebugMember[] => {
    const members: DebugMember[] = [];
    for (const id of entries.children(parent)) {
      const tag = entries.tag(id);
      if (tag !== Tag.member && tag !== Tag.inheritance) continue;
      const member = entries.read(id);
      const { bitOffset, bitSize } = placeOf(entries, member, kind === "union", members.at(-1));
      // A static member is only declared, and a virtual base has no fixed place.
      if (member.isDeclaration || !(bitOffset >= 0 && bitSize >= 0)) continue;
      const asked = isExact ? 0 : Math.max(statedAlignment(member), atomicArrayAlignment(entries, member));
      // `#pragma pack` overrules what a member asks for.
      if (bitOffset % (8 * asked) === 0 && size % asked === 0) alignment = Math.max(alignment, asked);
      members.push(memberOf(useOf(member.type), nameOf(member), bitOffset, bitSize, tag === Tag.inheritance));
    }
    return members;
  };

  const members = membersOf(entry.id);
  // A Rust enum is a struct of nothing but variants, each of which spans the whole of it.
  const variants =
    members.length === 0 && entries.children(entry.id).find((id) => entries.tag(id) === Tag.variantPart);
  if (variants) return newTypeShape("union", { name, alias, size, alignment, members: membersOf(variants) });
  return newTypeShape(kind, {
    name,
    alias,
    size,
    alignment,
    isAlignmentAsked: alignment > 0 && !isExact,
    mayHideAtomic: entry.unit.version < 5 && entry.unit.language === "c",
    members,
  });
}

function nameOf({ name, isArtificial, tag }: Entry): string {
  if (!isArtificial || tag !== Tag.member) return name;
  return name.startsWith("_vptr") ? "vtable" : name || "discriminant";
}

/** Where a member lies, with the compilers' known slips put right. */
function placeOf(
  entries: Entries,
  member: Entry,
  isInUnion: boolean,
  previous: DebugMember | undefined,
): Pick<DebugMember, "bitOffset" | "bitSize"> {
  const { bitSize, unit } = member;
  // gcc may measure a bit-field of a union from a unit that it does not mention.
  const bitOffset = isInUnion && bitSize > 0 ? 0 : bitOffsetOf(entries, member);
  if (!unit.isFromLlvm) return { bitOffset, bitSize };
  // clang takes a member for a bit-field exactly if its size is not its type's, as with a padded atomic type.
  if (
    bitSize > 0 &&
    findInTypeChain(entries, member, ({ tag }) => tag === Tag.structureType || tag === Tag.unionType)
  )
    return { bitOffset: bitOffset < 2 ** 53 ? bitOffset : 0, bitSize: 0 };
  // So a bit-field that fills its type comes as an ordinary member, even if it starts inside a byte.
  const end = previous?.bitSize && !isInUnion ? previous.bitOffset + previous.bitSize : 0;
  if (bitSize > 0 || bitOffset >= end || bitOffset <= end - 8) return { bitOffset, bitSize };
  return {
    bitOffset: end,
    bitSize: 8 * (findInTypeChain(entries, member, (each) => each.byteSize)?.byteSize ?? 0),
  };
}

function bitOffsetOf(entries: Entries, member: Entry): number {
  if (member.dataBitOffset !== undefined) return member.dataBitOffset;
  const start = 8 * member.memberOffset;
  if (member.bitOffset === undefined) return start;
  if (entries.main.encoding.isBigEndian) return start + member.bitOffset;
  const unitSize = findInTypeChain(entries, member, (each) => each.byteSize)?.byteSize ?? 0;
  return start + 8 * unitSize - member.bitOffset - member.bitSize;
}
