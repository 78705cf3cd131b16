/** The body of a struct or a union. */

import { BitField, StructField, type Type, UnionField } from "../../../generated/typescript/model.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import { inheritUserData } from "../../../mixins/base/user-data.ts";
import { followsTypedefsTo, scalarAlignment } from "../../abi/alignment.ts";
import { present } from "../../support/errors.ts";
import {
  automaticName,
  isPaddingName,
  type NamedMember,
  type RecordDefinition,
  unnamedRecord,
} from "../names/members.ts";
import {
  askedAlignments,
  checkTransparency,
  declaredAlignment,
  isAlignment,
  refuseUnsupported,
} from "./attributes.ts";
import { evaluate } from "./constants.ts";
import { mergeComment } from "./editor.ts";
import type { DeclarationReader } from "./reader.ts";
import { layOut, type Unplaced } from "./record-layout.ts";
import { childOf, DeclarationError, declaratorsOf, type SyntaxNode } from "./syntax.ts";
import { type Declarator, nameIn, readDeclaration } from "./type-reader.ts";

interface Written extends Declarator {
  readonly comment: string | undefined;
  readonly bitSize: number | undefined;
}

interface Placed extends Written {
  readonly bitOffset: number;
}

function readMembers(
  reader: DeclarationReader,
  body: SyntaxNode,
  old: readonly NamedMember[],
  anchor: string,
): Written[] {
  const { source } = reader;
  const byName = new Map(old.map((member) => [member.identifier, member]));
  const anonymous = old.filter(({ identifier }) => identifier === "");
  const seen = new Set<string>();
  return body.children.flatMap((declaration, position) => {
    const first = nameIn(declaratorsOf(declaration)[0]);
    const counterpart = first === undefined ? anonymous.shift() : byName.get(source.textOf(first));
    const setting = { anchor: `${anchor} ${position}`, previous: definitionUnder(counterpart?.field.type) };
    return readDeclaration(reader, declaration, setting).flatMap((declared) => {
      const { node, name, type, width } = declared;
      if (name === "" && width === undefined && unnamedRecord(type) === undefined) {
        if (childOf(childOf(declaration, "type") ?? declaration, "body") !== undefined) return [];
        throw new DeclarationError(declaration, "a field needs a name");
      }
      if (name !== "" && seen.has(name))
        throw new DeclarationError(node, `the field "${name}" is declared twice`);
      seen.add(name);
      reader.requireComplete(type, node, `the field "${name}"`);
      return {
        ...declared,
        comment: source.commentOf(declaration),
        bitSize: width && readWidth(reader, declared, width),
      };
    });
  });
}

function readWidth(reader: DeclarationReader, { name, type }: Declarator, width: SyntaxNode): number {
  const bits = Number(evaluate(width, reader).value);
  const room = Number(type.byteSize()) * 8;
  if (type.isAtomic) throw new DeclarationError(width, "a bit-field cannot be atomic");
  if (reader.integerKind(type) === undefined)
    throw new DeclarationError(width, "a bit-field needs an integer type");
  if (bits < (name === "" ? 0 : 1) || bits > room)
    throw new DeclarationError(width, `a bit-field of this type has 1 to ${room} bits, not ${bits}`);
  return bits;
}

/** Fills `record`, unless it is just like `previous`, which the result tells. The two may be one object. */
export function readRecord(
  reader: DeclarationReader,
  node: SyntaxNode,
  record: RecordDefinition,
  previous: RecordDefinition | undefined,
  anchor: string,
): boolean {
  const { source, editor } = reader;
  const old = previous === undefined || previous.isIncomplete ? [] : reader.table.names.members(previous);
  reader.open.add(record);
  let members: Written[];
  try {
    members = readMembers(reader, present(childOf(node, "body")), old, anchor);
  } finally {
    reader.open.delete(record);
  }
  const { dataModel } = reader;
  const notes = source.takeTypeNotes(node);
  const pragmas = source.pragmasAt(node.end);
  refuseUnsupported(reader, [...notes, ...pragmas.byteOrder]);
  checkTransparency(reader, members[0]?.type, notes);
  const isMicrosoft =
    (notes.findLast(({ name }) => /^(ms|gcc)_struct$/.test(name))?.name ??
      pragmas.style ??
      dataModel.recordStyle) === "ms_struct";
  if (isMicrosoft && dataModel.pointerSize === 4 && members.some(({ type }) => type.byteSize() >= 8n))
    throw new DeclarationError(
      node,
      "on a 32-bit machine, ms_struct is supported only with members of under 8 bytes",
    );
  const unplaced = members.map(
    ({ name, type, notes: own, bitSize, specifier }): Unplaced => ({
      size: Number(type.byteSize()),
      alignment: declaredAlignment(reader, type, specifier),
      askedAlignment: Math.max(0, ...askedAlignments(reader, own)),
      wordAlignment: scalarAlignment(Number(type.byteSize()), dataModel),
      isPacked: [...notes, ...own].some((note) => note.name === "packed"),
      bitSize,
      isNamed: name !== "",
    }),
  );
  const { bitOffsets, size, alignment } = layOut(unplaced, {
    isUnion: record.kind === "UnionDefinition",
    askedAlignment: askedAlignments(reader, notes).at(-1) ?? 0,
    blockSize: scalarAlignment(16, dataModel),
    packing: pragmas.packing,
    isMicrosoft,
    unnamedBitFieldsAlign: dataModel.unnamedBitFieldsAlign,
  });
  if (size > 2 ** 48) throw new DeclarationError(node, "the type is larger than the limit of 2^48 bytes");
  // 32-bit gcc may treat such a record as one `long long`, which it aligns to 4 bytes.
  const isUnsure = ({ type }: Written): boolean =>
    followsTypedefsTo(
      type,
      (each) =>
        each.isAtomic || (record.kind === "UnionDefinition" && each.kind === "ArrayType" && each.isVector),
    );
  if (
    dataModel.isScalarLimitLoose &&
    size === 8 &&
    alignment === 8 &&
    !notes.some(isAlignment) &&
    members.some(isUnsure)
  )
    throw new DeclarationError(
      node,
      "gcc and clang may align this type differently on 32-bit x86; state its alignment",
    );
  const placed = members
    .map((member, position) => ({ ...member, bitOffset: bitOffsets[position] }))
    .filter(({ name, bitSize }) => !isPaddingName(name) && (name !== "" || bitSize === undefined));

  const isSameShape =
    previous !== undefined &&
    !previous.isIncomplete &&
    Number(previous.byteSize()) === size &&
    matches(reader, placed, old);
  if (isSameShape && alignment === reader.alignments.of(previous)) return true;
  const fields = makeFields(reader, placed, old, record.kind === "UnionDefinition", anchor);
  editor.set(record, "isIncomplete", false);
  editor.set(
    record,
    "fields",
    fields.filter((field) => !(field instanceof BitField)),
  );
  if (record.kind === "StructDefinition")
    editor.set(
      record,
      "bitFields",
      fields.filter((field) => field instanceof BitField),
    );
  const isImplied =
    record.kind === "UnionDefinition" &&
    placed.some(({ type, bitSize }) => bitSize === undefined && Number(type.byteSize()) === size) &&
    placed.every(({ type }) => Number(type.byteSize()) <= size);
  editor.set(record, "size", isImplied ? 0n : BigInt(size));
  const isAsked = unplaced.some((member) => member.askedAlignment > member.alignment);
  editor.set(record, "alignment", isAsked || alignment !== reader.alignments.implied(record) ? alignment : 0);
  reader.alignments.forget(record);
  return false;
}

function matches(
  { editor }: DeclarationReader,
  placed: readonly Placed[],
  old: readonly NamedMember[],
): boolean {
  return (
    placed.length === old.length &&
    placed.every(({ name, type, bitOffset, bitSize = 0, comment }, position) => {
      const { identifier, field, ...member } = old[position];
      const isSamePlace = member.bitOffset === bitOffset && member.bitSize === bitSize;
      return (
        identifier === name &&
        isSamePlace &&
        editor.isSame(type, field.type) &&
        mergeComment(field.comment, comment) === field.comment
      );
    })
  );
}

function makeFields(
  reader: DeclarationReader,
  placed: readonly Placed[],
  old: readonly NamedMember[],
  isUnion: boolean,
  anchor: string,
): NamedMember["field"][] {
  const byName = new Map(old.map((member) => [member.identifier, member]));
  const byPlace = new Map(old.map((member, index) => [isUnion ? index : member.bitOffset, member]));
  const written = new Set(placed.map(({ name }) => name));
  return placed.flatMap((member, index) => {
    const { name: identifier, bitOffset, bitSize = 0 } = member;
    const namesake = identifier === "" ? undefined : byName.get(identifier)?.field;
    const before = namesake ?? byPlace.get(isUnion ? index : bitOffset)?.field;
    const isAutomatic = identifier === automaticName(bitOffset, bitSize, isUnion ? index : undefined);
    // `field_8` goes on meaning a field that has since got a name, unless the text gives that to another.
    const kept = isAutomatic && before && !written.has(before.name) ? before.name : "";
    const name = namesake?.name || (isAutomatic ? kept : identifier);
    const type: Type = reader.editor.adopt(member.type, before?.type, `${anchor} ${identifier}`).clone();
    const common = { name, type, comment: mergeComment(before?.comment ?? "", member.comment) };
    const isAnonymous = identifier === "";
    if (isUnion) return inheritUserData(new UnionField({ ...common, index, bitSize, isAnonymous }), before);
    if (bitSize > 0)
      return inheritUserData(new BitField({ ...common, bitOffset: BigInt(bitOffset), bitSize }), before);
    if (placed[index + 1]?.bitOffset === bitOffset) {
      reader.warn(
        member.node,
        `"${identifier}" takes no room and shares its offset with the next field, so it is left out`,
      );
      return [];
    }
    const isBaseClass = namesake instanceof StructField && namesake.isBaseClass;
    const offset = BigInt(bitOffset / 8);
    return inheritUserData(new StructField({ ...common, offset, isAnonymous, isBaseClass }), before);
  });
}
