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

/** What long walks have found in a model since it last changed. Without it, a deep chain takes quadratic time. */
interface Findings {
  readonly clock: number;
  readonly ends: Map<AnyType, ResolvedType | undefined>;
  readonly sizes: Map<ResolvedType | undefined, bigint>;
}

const findingsByTree = new WeakMap<object, Findings>();

/** Nothing for a type outside any model, whose changes are not counted. */
function findingsFor({ $tree: tree }: Type | TypeDefinition): Findings | undefined {
  if (tree === undefined) return undefined;
  if (findingsByTree.get(tree)?.clock !== tree.clock)
    findingsByTree.set(tree, { clock: tree.clock, ends: new Map(), sizes: new Map() });
  return findingsByTree.get(tree);
}

function resolve(start: AnyType): ResolvedType | undefined {
  let type = start;
  for (let length = 0; type?.kind === "DefinedType" || type?.kind === "TypedefDefinition"; length++) {
    if (length > SHORT_CHAIN) return resolveLong(type);
    type = type.kind === "DefinedType" ? type.definition : type.underlyingType;
  }
  return type;
}

function resolveLong(start: Type | TypeDefinition): ResolvedType | undefined {
  const ends = findingsFor(start)?.ends;
  const seen = new Set<AnyType>();
  let type: AnyType = start;
  while (type?.kind === "DefinedType" || type?.kind === "TypedefDefinition") {
    if (seen.has(type) || ends?.has(type)) type = ends?.get(type);
    else {
      seen.add(type);
      type = type.kind === "DefinedType" ? type.definition : type.underlyingType;
    }
  }
  if (staysInModel(seen, start)) for (const link of seen) ends?.set(link, type);
  return type;
}

function staysInModel(types: Iterable<AnyType>, { $tree }: Type | TypeDefinition): boolean {
  return [...types].every((type) => type === undefined || type.$tree === $tree);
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
      const known = sizes.size > SHORT_CHAIN ? findingsFor(root)?.sizes.get(type) : undefined;
      sizes.set(type, known ?? 0n);
      if (known !== undefined) continue;
      const parts = sizedParts(type).map(resolve);
      pending.push({ type, parts });
      for (const part of parts) if (part) pending.push({ type: part });
    }
  }
  const kept = sizes.size > SHORT_CHAIN && staysInModel(sizes.keys(), root) ? findingsFor(root) : undefined;
  if (kept) for (const [type, size] of sizes) kept.sizes.set(type, size);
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
