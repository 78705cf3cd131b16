// The truth about a binary's parameters, from a model that was imported from its debug info.
import type { Binary, StructDefinition, Type, UnionDefinition } from "../../generated/typescript/model.ts";
import type { ResolvedType } from "../../mixins/base/sizes.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { INTEGER_REGISTERS } from "./claims.ts";
import type { TrueField, Truth } from "./score.ts";

function isRecord(type: ResolvedType | undefined): boolean {
  return type?.kind === "StructDefinition" || type?.kind === "UnionDefinition";
}

function isNumber(type: ResolvedType | undefined): boolean {
  return type?.kind === "EnumDefinition" || (type?.kind === "PrimitiveType" && type.size > 0);
}

/** Each compilation unit may have its own copy of a type. */
export function keyOfRecord(type: StructDefinition | UnionDefinition): string {
  return `${type.name || type.id}:${type.byteSize()}`;
}

export function fieldsOf(type: ResolvedType | undefined, offset: number, arrays: TrueField[3]): TrueField[] {
  const inner = (part: Type | undefined, start: bigint): TrueField[] =>
    fieldsOf(part?.resolved(), offset + Number(start), arrays);
  const bits = (start: number, size: number): TrueField => [
    offset + Math.floor(start / 8),
    Math.ceil(((start % 8) + size) / 8),
    "bits",
    arrays,
  ];
  if (type === undefined) return [];
  switch (type.kind) {
    case "StructDefinition":
      return [
        ...type.fields.flatMap((field) => inner(field.type, field.offset)),
        ...type.bitFields.map(({ bitOffset, bitSize }) => bits(Number(bitOffset), bitSize)),
      ];
    case "UnionDefinition":
      return type.fields.flatMap((field) =>
        field.bitSize > 0 ? [bits(0, field.bitSize)] : inner(field.type, 0n),
      );
    case "ArrayType": {
      const [stride, count] = [Number(type.elementType?.byteSize() ?? 0), Number(type.elementCount)];
      return stride === 0
        ? []
        : fieldsOf(type.elementType?.resolved(), offset, [...arrays, [stride, count > 1 ? count : 0]]);
    }
    default:
      return [[offset, Number(type.byteSize()), type.kind === "PointerType" ? "pointer" : "scalar", arrays]];
  }
}

/** `symbols` names the functions. A name with a dot is a compiler's clone, whose parameters are not the source's. */
export function truthOf(model: Binary, symbols: ReadonlyMap<number, string>): Truth {
  const structs: Record<string, TrueField[]> = {};
  const classify = (type: ResolvedType | undefined): string | false | null => {
    const pointee = type?.kind === "PointerType" ? type.pointeeType?.resolved() : type;
    if (isNumber(pointee)) return false;
    if (pointee?.kind !== "StructDefinition" || pointee.size === 0n) return null;
    const key = keyOfRecord(pointee);
    structs[key] ??= fieldsOf(pointee, 0, []);
    return structs[key].length > 0 ? key : null;
  };
  const functions = model.functions.flatMap((fn) => {
    const [entry, prototype] = [fromMetaAddress(fn.entry), fn.prototype?.resolved()];
    const isSource = symbols.get(entry)?.includes(".") === false;
    if (
      !isSource ||
      prototype?.kind !== "CABIFunctionDefinition" ||
      prototype.origin !== "DebugInfo" ||
      prototype.isVariadic
    )
      return [];
    const types = prototype.arguments.map(({ type }) => type?.resolved());
    if (types.some(isRecord) || isRecord(prototype.returnType?.resolved())) return [];
    const integers = types.filter((type) => type?.kind !== "PrimitiveType" || type.primitiveKind !== "Float");
    return { entry, parameters: integers.slice(0, INTEGER_REGISTERS).map(classify) };
  });
  return { functions, structs };
}
