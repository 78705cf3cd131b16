// Edits to the members of a struct, and to which uses share it.

import {
  type Binary,
  type StructDefinition,
  StructField,
  type Type,
} from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { definedAs, stableId } from "../../../mixins/base/types.ts";
import { hasUserData, inheritUserData } from "../../../mixins/base/user-data.ts";
import { InputError } from "../../support/errors.ts";
import { pathOf } from "../../tree/index.ts";
import { usesOf } from "../model-index.ts";

export const endOf = ({ bitOffset, bitSize }: Member): bigint => bitOffset + bitSize;

export const overlap = (a: Member, b: Member): boolean =>
  a.bitOffset === b.bitOffset || (a.bitOffset < endOf(b) && b.bitOffset < endOf(a));

/** Whether a member has no name, comment or type that an analysis could not give again. */
function isDisposable(struct: StructDefinition, { field }: Member): boolean {
  return (
    struct.origin === "Inferred" &&
    field.name === ("inferredName" in field ? field.inferredName : "") &&
    field.comment === ""
  );
}

export function removeMember(struct: StructDefinition, { field }: Member): void {
  if ("offset" in field) struct.fields.delete(field.offset);
  else struct.bitFields.delete(field.bitOffset);
}

/** A recovered struct gives way to a larger field, unless that would cost something that the user wrote. */
export function retypeField(struct: StructDefinition, offset: bigint, type: Type): void {
  const field = struct.fields.get(offset) ?? new StructField({ offset });
  const wanted = { field, bitOffset: offset * 8n, bitSize: type.byteSize() * 8n };
  const covered = struct.members().filter((member) => member.field !== field && overlap(member, wanted));
  const precious = covered.find((member) => !isDisposable(struct, member) || hasUserData(member.field));
  if (precious)
    throw new InputError(
      `that type would cover "${precious.field.name || precious.field.automaticNames()[0]}"; remove that field first`,
    );
  const end = offset + type.byteSize();
  if (end > struct.size && struct.origin !== "Inferred")
    throw new InputError(`that type would end at ${end}, past the struct's ${struct.size} bytes`);
  for (const member of covered) removeMember(struct, member);
  if (end > struct.size) struct.size = end;
  field.type = type;
  if (!struct.fields.has(offset)) struct.fields.add(field);
}

function holdsByValue(outer: StructDefinition, inner: StructDefinition): boolean {
  const found = new Set([outer.resolved()]);
  for (const type of found) {
    if (type?.kind === "ArrayType") found.add(type.elementType?.resolved());
    else if (type && "fields" in type) for (const field of type.fields) found.add(field.type?.resolved());
  }
  return found.has(inner);
}

/** `kept` takes the other's uses, and its members wherever it has room or knows less. */
export function mergeStructs(model: Binary, kept: StructDefinition, other: StructDefinition): void {
  if (kept === other) throw new InputError("those are one struct already");
  if (holdsByValue(kept, other) || holdsByValue(other, kept))
    throw new InputError("one of those structs holds the other, so they cannot be one");
  const members = kept.members();
  const plan = other
    .members()
    .map((member) => ({ member, rivals: members.filter((each) => overlap(each, member)) }));
  const clash = plan.find(
    ({ member, rivals }) =>
      !isDisposable(other, member) &&
      rivals.some((rival) => !isDisposable(kept, rival) && rival.field.name !== member.field.name),
  );
  if (clash)
    throw new InputError(
      `"${clash.member.field.name}" and "${clash.rivals[0].field.name}" are at one place; remove one, or give them one name`,
    );

  for (const { member, rivals } of plan) {
    const wins = !isDisposable(other, member) && rivals.every((rival) => isDisposable(kept, rival));
    if (rivals.length > 0 && !wins) {
      inheritUserData(rivals[0].field, member.field);
      continue;
    }
    for (const rival of rivals) {
      inheritUserData(member.field, rival.field);
      removeMember(kept, rival);
    }
    if ("offset" in member.field) kept.fields.add(member.field);
    else kept.bitFields.add(member.field);
  }
  if (other.size > kept.size) kept.size = other.size;
  kept.name ||= other.name;
  kept.comment ||= other.comment;
  inheritUserData(kept, other);
  for (const use of usesOf(model, other)) use.definition = kept;
  model.typeDefinitions.delete(other.id);
}

/** Points `pointer` at a copy of its struct, which can then change on its own. */
export function splitStruct(model: Binary, pointer: Type | undefined): StructDefinition {
  const shared = pointer?.kind === "PointerType" ? pointer.pointeeType?.resolved() : undefined;
  if (pointer?.kind !== "PointerType" || shared?.kind !== "StructDefinition")
    throw new InputError("only a pointer to a struct can be split off");
  const copy = shared.clone();
  copy.id = stableId(model, `split ${pathOf(pointer)}`);
  copy.name = "";
  // Were it the user's, the next analysis would spread it to all that it was just split from.
  copy.origin = "Inferred";
  pointer.pointeeType = definedAs(model.typeDefinitions.add(copy));
  return copy;
}
