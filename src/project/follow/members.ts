// The members of a struct that the user has a stake in: theirs where they were, and around them what is now recovered.

import {
  type BitField,
  type StructDefinition,
  StructField,
  type Type,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import { clearUserData } from "../../../mixins/base/user-data.ts";
import { endOf, overlap } from "../editing/structs.ts";
import type { Claims } from "./claims.ts";
import { isScalar, typeAt } from "./uses.ts";

/** Whether two structs have the same members but for names and comments. */
export function haveOneLayout(a: StructDefinition, b: StructDefinition): boolean {
  return (
    a.size === b.size &&
    a.fields.length === b.fields.length &&
    a.fields.every(({ offset, type }) => type?.equals(b.fields.get(offset)?.type)) &&
    a.bitFields.length + b.bitFields.length === 0
  );
}

/** A copy with no name or comment, since those are edits, and are laid over it later. */
function copyOf(member: Member, shift = 0n, type: Type | undefined = member.field.type): Member {
  const { field } = member;
  const copy: StructField | BitField =
    "offset" in field ? new StructField({ offset: field.offset + shift }) : field.clone();
  if ("bitOffset" in copy)
    Object.assign(copy, { bitOffset: copy.bitOffset + shift * 8n, name: "", comment: "" });
  clearUserData(copy);
  copy.type = type?.clone();
  return { field: copy, bitOffset: member.bitOffset + shift * 8n, bitSize: member.bitSize };
}

/**
 * Each takes the room that is still free: the members that the user edited, or that lead to their types; then
 * those of the `successors`; then the rest of the old ones. So if the user named the pointer at 0, and the first
 * 16 bytes are now a nested struct, the pointer stays and the nested struct's other fields join it.
 */
export function combineMembers(
  old: StructDefinition,
  successors: readonly StructDefinition[],
  size: bigint,
  claims: Claims,
): Member[] {
  const chosen: Member[] = [];
  const isFree = (member: Member): boolean =>
    endOf(member) <= size * 8n && !chosen.some((other) => overlap(other, member));
  const freshTypeOf = ({ field }: Member): Type | undefined =>
    "offset" in field && successors.length > 0 ? typeAt(successors[0], field.offset, field.type) : undefined;

  const members = old.members();
  for (const member of members) {
    const [{ field }, fresh] = [member, freshTypeOf(member)];
    if (claims.prevails(field.type, fresh)) chosen.push(copyOf(member));
    else if (claims.edited.has(field)) {
      const isRefined =
        isScalar(field.type) && isScalar(fresh) && fresh?.byteSize() === field.type?.byteSize();
      chosen.push(copyOf(member, 0n, isRefined ? fresh : field.type));
    }
  }

  const isSuccessor = (definition: TypeDefinition): boolean => successors.some((each) => each === definition);
  const take = (struct: StructDefinition, shift: bigint): void => {
    for (const member of struct.members()) {
      const nested = definitionUnder(member.field.type);
      const shifted = { ...member, bitOffset: member.bitOffset + shift * 8n };
      // What is smaller than the struct cannot hold it.
      const canNest = nested === undefined || (nested.byteSize() < size && !isSuccessor(nested));
      if (canNest && isFree(shifted)) chosen.push(copyOf(member, shift));
      else if (nested?.kind === "StructDefinition" && member.field.type?.kind === "DefinedType")
        take(nested, shifted.bitOffset / 8n);
    }
  };
  if (old.origin === "Inferred") for (const successor of successors) take(successor, 0n);
  for (const member of members) if (isFree(member)) chosen.push(copyOf(member));
  for (const { field } of chosen) if ("offset" in field) keepRole(field, successors.at(0));
  return chosen;
}

/** What the analysis knows a field to be is no edit: a base class, `vtable`, a slot, or a member of the library's. */
function keepRole(field: StructField, successor: StructDefinition | undefined): void {
  const fresh = successor?.fields.get(field.offset);
  if (fresh === undefined || (fresh.name === fresh.inferredName && !fresh.isAnonymous)) return;
  const { name, isBaseClass, isAnonymous } = fresh;
  if (!isBaseClass && !isAnonymous) field.name = name;
  else if (field.type?.equals(fresh.type)) Object.assign(field, { name, isBaseClass, isAnonymous });
}
