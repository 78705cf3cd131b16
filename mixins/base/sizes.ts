// Sizes of types, and looking through typedefs. Neither recurses, and both end on a cyclic model.
import type {
  ArrayType,
  CABIFunctionDefinition,
  EnumDefinition,
  PointerType,
  PrimitiveType,
  StructDefinition,
  Type,
  TypeDefinition,
  UnionDefinition,
} from "../../generated/typescript/model.ts";

/** What a type stands for once references and typedefs are looked through. */
export type ResolvedType =
  | PrimitiveType
  | PointerType
  | ArrayType
  | StructDefinition
  | UnionDefinition
  | EnumDefinition
  | CABIFunctionDefinition;

type AnyType = Type | TypeDefinition | undefined;

/** Chains this long are rare enough that only they pay for cycle detection. */
const SHORT_CHAIN = 32;

function resolve(start: AnyType): ResolvedType | undefined {
  let seen: Set<AnyType> | undefined;
  let type = start;
  for (let length = 0; type?.kind === "DefinedType" || type?.kind === "TypedefDefinition"; length++) {
    if (length > SHORT_CHAIN) {
      seen ??= new Set();
      if (seen.has(type)) return undefined;
      seen.add(type);
    }
    type = type.kind === "DefinedType" ? type.definition : type.underlyingType;
  }
  return type;
}

/** The types that are part of a value of `type`, as opposed to pointed at by it. */
function sizedParts(type: ResolvedType): AnyType[] {
  switch (type.kind) {
    case "ArrayType":
      return [type.elementType];
    case "EnumDefinition":
      return [type.underlyingType];
    case "UnionDefinition":
      // A stated size counts for the bit-fields, whose declared types a packed union need not have room for.
      return type.fields.map((field) => (field.bitSize > 0 && type.size > 0n ? undefined : field.type));
    default:
      return [];
  }
}

function largest(union: UnionDefinition, sizes: readonly bigint[]): bigint {
  return sizes.reduce((most, size) => (size > most ? size : most), union.size);
}

function sizeFromParts(type: ResolvedType, parts: readonly bigint[]): bigint {
  switch (type.kind) {
    case "PrimitiveType":
      return BigInt(type.size);
    case "PointerType":
      return BigInt(type.pointerSize);
    case "StructDefinition":
      return type.size;
    case "CABIFunctionDefinition":
      return 0n;
    case "ArrayType":
      return type.elementCount * parts[0];
    case "EnumDefinition":
      return parts[0];
    case "UnionDefinition":
      return largest(type, parts);
  }
}

function byteSize(start: AnyType): bigint {
  const root = resolve(start);
  if (!root) return 0n;
  if (root.kind !== "ArrayType" && root.kind !== "UnionDefinition" && root.kind !== "EnumDefinition")
    return sizeFromParts(root, []);

  // A type that is still being sized counts as 0, which only an invalid model can observe.
  const sizes = new Map<ResolvedType | undefined, bigint>([[undefined, 0n]]);
  const pending: { type: ResolvedType; parts?: (ResolvedType | undefined)[] }[] = [{ type: root }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { type } = next;
    if (next.parts) {
      const partSizes = next.parts.map((part) => sizes.get(part) ?? 0n);
      sizes.set(type, sizeFromParts(type, partSizes));
    } else if (!sizes.has(type)) {
      sizes.set(type, 0n);
      const parts = sizedParts(type).map(resolve);
      pending.push({ type, parts });
      for (const part of parts) if (part) pending.push({ type: part });
    }
  }
  return sizes.get(root) ?? 0n;
}

export function sizeMixin() {
  return {
    /** The size in bytes; 0 for `void`, prototypes, incomplete types and flexible arrays. */
    byteSize(): bigint {
      return byteSize(this);
    },
    /** What this stands for, looking through references and typedefs; nothing if a reference dangles. */
    resolved(): ResolvedType | undefined {
      return resolve(this);
    },
  } satisfies ThisType<Type | TypeDefinition>;
}
