/** The members of a struct or a union as C sees them, each with its identifier. */
import type {
  BitField,
  StructDefinition,
  StructField,
  Type,
  UnionDefinition,
  UnionField,
} from "../../../generated/typescript/model.ts";
import { Scope, toIdentifier } from "./identifiers.ts";
import { definitionPath } from "./paths.ts";

export type RecordDefinition = StructDefinition | UnionDefinition;

export interface NamedMember {
  readonly field: StructField | BitField | UnionField;
  readonly bitOffset: number;
  /** 0 unless it is a bit-field. */
  readonly bitSize: number;
  readonly path: string;
  /** Empty for an anonymous member. */
  identifier: string;
}

/** How deep anonymous members and dissolved base classes may nest. Deeper ones get a name, or are left out. */
const DEEPEST = 32;

/** What the header calls the bytes that no field covers. */
export function paddingName(offset: number): string {
  return `_padding_${offset.toString(16)}`;
}

export function isPaddingName(identifier: string): boolean {
  return /^_padding_[0-9a-f]+_*$/.test(identifier);
}

/** The unnamed struct or union that the type refers to directly. */
export function unnamedRecord(type: Type | undefined): RecordDefinition | undefined {
  const definition = type?.kind === "DefinedType" ? type.definition : undefined;
  const isRecord = definition?.kind === "StructDefinition" || definition?.kind === "UnionDefinition";
  return isRecord && definition.name === "" && !definition.isIncomplete ? definition : undefined;
}

/**
 * C cannot overlap members, so a base class whose tail holds later fields is dissolved into its own
 * members. `end` is where the next thing starts, in bits from the outermost struct.
 */
function collect(
  struct: StructDefinition,
  start: number,
  end: number,
  depth: number,
  into: NamedMember[],
): void {
  const members = struct.members();
  const path = definitionPath(struct);
  members.forEach(({ field, bitOffset: offset, bitSize: size }, position) => {
    const bitOffset = start + Number(offset);
    const next = members[position + 1];
    const limit =
      "offset" in field && field.isBaseClass && next ? Math.min(end, start + Number(next.bitOffset)) : end;
    if (bitOffset + Number(size) <= limit) {
      const key = "offset" in field ? `Fields/${field.offset}` : `BitFields/${field.bitOffset}`;
      const bitSize = "offset" in field ? 0 : field.bitSize;
      into.push({ field, bitOffset, bitSize, path: `${path}/StructDefinition::${key}`, identifier: "" });
      return;
    }
    const base = "offset" in field && field.isBaseClass ? field.type?.resolved() : undefined;
    if (base?.kind === "StructDefinition" && depth < DEEPEST)
      collect(base, bitOffset, limit, depth + 1, into);
  });
}

function unnamedMembers(record: RecordDefinition): NamedMember[] {
  if (record.kind === "UnionDefinition") {
    const path = `${definitionPath(record)}/UnionDefinition::Fields`;
    return record.fields.map((field) => ({
      field,
      bitOffset: 0,
      bitSize: field.bitSize,
      path: `${path}/${field.index}`,
      identifier: "",
    }));
  }
  const members: NamedMember[] = [];
  collect(record, 0, Number(record.size) * 8, 0, members);
  return members;
}

/** What an unnamed member is called. `index` is its position in a union. */
export function automaticName(bitOffset: number, bitSize: number, index: number | undefined): string {
  if (index !== undefined) return `member_${index}`;
  const offset = Math.floor(bitOffset / 8).toString(16);
  return bitSize > 0 ? `bits_${offset}_${bitOffset % 8}` : `field_${offset}`;
}

export class MemberNames {
  private readonly known = new Map<RecordDefinition, { members: NamedMember[]; visible: string[] }>();

  of(record: RecordDefinition): readonly NamedMember[] {
    return this.settle(record, 0).members;
  }

  /** `visible` has every identifier that `.` reaches, those of anonymous members' members included. */
  private settle(record: RecordDefinition, depth: number): { members: NamedMember[]; visible: string[] } {
    const known = this.known.get(record);
    if (known !== undefined) return known;
    const members = unnamedMembers(record);
    const scope = new Scope(isPaddingName);
    const visible: string[] = [];
    const rest = members.filter((member) => {
      if (!scope.claimExactly(member.field.name)) return true;
      member.identifier = member.field.name;
      visible.push(member.identifier);
      return false;
    });
    for (const member of rest) {
      const { field } = member;
      const isAnonymous = "isAnonymous" in field && field.isAnonymous && field.name === "" && depth < DEEPEST;
      const inner = isAnonymous ? unnamedRecord(field.type) : undefined;
      const innerNames = inner && this.settle(inner, depth + 1).visible;
      if (innerNames?.every((name) => !scope.has(name))) {
        for (const name of innerNames) visible.push(scope.claim(name));
      } else {
        const automatic = automaticName(
          member.bitOffset,
          member.bitSize,
          "index" in field ? field.index : undefined,
        );
        member.identifier = scope.claim(toIdentifier(field.name) || automatic);
        visible.push(member.identifier);
      }
    }
    this.known.set(record, { members, visible });
    return { members, visible };
  }
}
