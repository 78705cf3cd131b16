// Short ways to build types, and the numbering of definitions.
import {
  ArrayType,
  type Binary,
  type CABIFunctionDefinition,
  DefinedType,
  PointerType,
  type PrimitiveKind,
  PrimitiveType,
  type Type,
  type TypeDefinition,
} from "../../generated/typescript/model.ts";

export function primitive(primitiveKind: PrimitiveKind, size: number): PrimitiveType {
  return new PrimitiveType({ primitiveKind, size });
}

export function pointerTo(pointeeType: Type, pointerSize: number): PointerType {
  return new PointerType({ pointeeType, pointerSize });
}

/** A count of 0 makes a flexible array. */
export function arrayOf(elementType: Type, count: bigint | number): ArrayType {
  return new ArrayType({ elementType, elementCount: BigInt(count) });
}

export function vectorOf(elementType: Type, count: bigint | number): ArrayType {
  return new ArrayType({ elementType, elementCount: BigInt(count), isVector: true });
}

export function definedAs(definition: TypeDefinition): DefinedType {
  return new DefinedType({ definition });
}

/** What is left of a type without its pointers and arrays. */
export function innermost(outermost: Type | undefined): Exclude<Type, PointerType | ArrayType> | undefined {
  let type = outermost;
  while (type?.kind === "PointerType" || type?.kind === "ArrayType")
    type = type.kind === "PointerType" ? type.pointeeType : type.elementType;
  return type;
}

/** The definition that a type holds by value, perhaps in an array. */
export function definitionUnder(outermost: Type | undefined): TypeDefinition | undefined {
  let type = outermost;
  while (type?.kind === "ArrayType") type = type.elementType;
  return type?.kind === "DefinedType" ? type.definition : undefined;
}

/** The function type of a function or an import, through typedefs. A function type stands for itself. */
export function prototypeOf(
  owner: { readonly prototype?: Type | undefined } | CABIFunctionDefinition | undefined,
): CABIFunctionDefinition | undefined {
  const definition = owner === undefined || "kind" in owner ? owner : owner.prototype?.resolved();
  return definition?.kind === "CABIFunctionDefinition" ? definition : undefined;
}

const FNV_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/**
 * A free ID that depends only on `anchor`, so that a type keeps its ID, and with it the user's edits,
 * from one analysis to the next. Add the definition to the model before asking for another.
 */
export function stableId(model: Binary, anchor: string): bigint {
  let hash = FNV_BASIS;
  for (let index = 0; index < anchor.length; index++)
    hash = Math.imul(hash ^ anchor.charCodeAt(index), FNV_PRIME);
  let id = BigInt(hash >>> 0);
  while (model.definition(id)) id++;
  return id;
}
