import type {
  BitField,
  CABIFunctionDefinition,
  EnumDefinition,
  StructDefinition,
  TypeDefinition,
  UnionDefinition,
  UnionField,
} from "../../../generated/typescript/model.ts";
import { isPowerOfTwo } from "../../../src/support/numbers.ts";
import type { Report } from "../../../src/tree/index.ts";
import type { Member } from "../struct.ts";
import { anything, checkType, complete, integer, passable, requireType } from "./type-rules.ts";

function checkBitField(field: BitField | UnionField, report: Report): void {
  requireType(field, "Type", field.type, integer, report);
  const room = Number(field.type?.byteSize() ?? 0n) * 8;
  if (field.bitSize === 0 || (room > 0 && field.bitSize > room))
    report(field, `a bit-field of this type has 1 to ${room} bits, not ${field.bitSize}`, "BitSize");
}

function describe({ field, bitOffset, bitSize }: Member): string {
  const span =
    "offset" in field
      ? `bytes ${field.offset} to ${field.offset + bitSize / 8n - 1n}`
      : `bits ${bitOffset} to ${bitOffset + bitSize - 1n}`;
  return `${field.name === "" ? "the field" : `"${field.name}"`} (${span})`;
}

function checkStruct(struct: StructDefinition, report: Report): void {
  for (const field of struct.fields) requireType(field, "Type", field.type, complete, report);
  for (const field of struct.bitFields) checkBitField(field, report);

  let furthest: Member | undefined;
  let furthestEnd = 0n;
  for (const member of struct.members()) {
    const { field, bitOffset, bitSize } = member;
    const end = bitOffset + bitSize;
    // Later fields may reuse a base class's tail padding, and its virtual bases lie elsewhere.
    const isBase = "isBaseClass" in field && field.isBaseClass;
    if ((isBase ? bitOffset : end) > struct.size * 8n)
      report(field, `${describe(member)} does not fit in the struct's ${struct.size} bytes`);
    if (furthest && bitSize > 0n && bitOffset < furthestEnd)
      report(field, `${describe(member)} overlaps ${describe(furthest)}`);
    if (!isBase && end > furthestEnd) {
      furthest = member;
      furthestEnd = end;
    }
  }
}

function checkUnion(union: UnionDefinition, report: Report): void {
  for (const field of union.fields)
    if (field.bitSize > 0) checkBitField(field, report);
    else requireType(field, "Type", field.type, complete, report);
}

function checkRecord(record: StructDefinition | UnionDefinition, report: Report): void {
  if (record.isIncomplete && (record.size > 0n || record.fields.length > 0))
    report(record, "an incomplete type has no size and no fields", "IsIncomplete");
  if (record.kind === "StructDefinition") checkStruct(record, report);
  else checkUnion(record, report);
}

function checkEnum(definition: EnumDefinition, report: Report): void {
  requireType(definition, "UnderlyingType", definition.underlyingType, integer, report);
  const underlying = definition.underlyingType?.resolved();
  if (underlying?.kind !== "PrimitiveType") return;
  const bits = underlying.size * 8;
  const { primitiveKind } = underlying;
  for (const entry of definition.entries) {
    const fitsSigned = primitiveKind !== "Unsigned" && BigInt.asIntN(bits, entry.value) === entry.value;
    const fitsUnsigned = primitiveKind !== "Signed" && BigInt.asUintN(bits, entry.value) === entry.value;
    if (!fitsSigned && !fitsUnsigned)
      report(entry, `${entry.value} does not fit in a ${primitiveKind} of ${underlying.size} bytes`);
  }
}

function checkPrototype(prototype: CABIFunctionDefinition, report: Report): void {
  const returned = prototype.returnType?.resolved();
  const returnsVoid = returned?.kind === "PrimitiveType" && returned.primitiveKind === "Void";
  checkType(prototype.returnType, returnsVoid ? anything : passable, report);
  let expected = 0;
  for (const argument of prototype.arguments) {
    if (argument.index !== expected) report(argument, `argument ${expected} is missing before this one`);
    expected = argument.index + 1;
    requireType(argument, "Type", argument.type, passable, report);
  }
}

export function checkDefinition(definition: TypeDefinition, report: Report): void {
  if ("alignment" in definition && definition.alignment > 0 && !isPowerOfTwo(definition.alignment))
    report(definition, `an alignment is a power of two, not ${definition.alignment}`, "Alignment");
  if (definition.kind === "EnumDefinition") checkEnum(definition, report);
  else if (definition.kind === "CABIFunctionDefinition") checkPrototype(definition, report);
  else if (definition.kind === "TypedefDefinition")
    requireType(definition, "UnderlyingType", definition.underlyingType, anything, report);
  else checkRecord(definition, report);
}
