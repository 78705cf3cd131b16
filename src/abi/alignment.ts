// How gcc aligns types under the System V ABIs, and where that puts members. Positions are in bits.

import type {
  Binary,
  PrimitiveType,
  StructDefinition,
  Type,
  TypeDefinition,
  UnionDefinition,
} from "../../generated/typescript/model.ts";
import { alignUp, isPowerOfTwo } from "../support/numbers.ts";
import { type DataModel, dataModelOf } from "./data-model.ts";

type RecordDefinition = StructDefinition | UnionDefinition;

export const LARGEST_ALIGNMENT = 2 ** 28;
/** The widest value that compilers align so that one instruction can move it atomically. */
export const WIDEST_ATOMIC = 16;

/** The start of an ordinary member, when the previous one ends at `end`. */
export function placeField(end: number, alignment: number): number {
  return alignUp(end, alignment * 8);
}

/** The start of a bit-field that is not packed: it spans no more aligned units than its declared type does. */
export function placeBitField(end: number, bitSize: number, size: number, alignment: number): number {
  const unit = alignment * 8;
  return alignUp((end % unit) + bitSize, unit) <= size * 8 ? end : alignUp(end, unit);
}

/** The alignment, inside a struct, of an integer, a pointer or a float of this size. */
export function scalarAlignment(size: number, dataModel: DataModel): number {
  return size === 16 && dataModel.isScalarLimitLoose
    ? size
    : Math.min(size & -size, dataModel.scalarAlignmentLimit);
}

/** What to assume of bytes that code accesses together, where no type is known. Wider moves need no alignment. */
export function likelyAlignment(size: number, wordSize: number): number {
  return Math.min(size & -size || 1, wordSize);
}

export function vectorAlignment(size: number, { vectorAlignmentLimit }: DataModel): number {
  return Math.min(size, vectorAlignmentLimit, LARGEST_ALIGNMENT);
}

/** The alignment of the `_Atomic` form of a type that has this size and alignment. */
export function atomicAlignment(
  size: number,
  alignment: number,
  { atomicAlignmentLimit }: DataModel,
): number {
  return size <= WIDEST_ATOMIC && isPowerOfTwo(size)
    ? Math.max(alignment, Math.min(size, atomicAlignmentLimit))
    : alignment;
}

/**
 * The alignment of a type in bytes: what it has as a member of a struct. To ask about many types of a model
 * that does not change meanwhile, keep an `Alignments`.
 */
export function alignmentOf(type: Type | TypeDefinition | undefined, model: Binary): number {
  return new Alignments(dataModelOf(model)).of(type);
}

/** It keeps what it has read, does not recurse through definitions, and ends on a cyclic model. */
export class Alignments {
  private readonly known = new Map<TypeDefinition, number>();

  /** `settle` may change a definition's `alignment` before it is read. It comes after that of its parts. */
  constructor(
    readonly dataModel: DataModel,
    private readonly settle?: (definition: TypeDefinition) => void,
  ) {}

  of(type: Type | TypeDefinition | undefined): number {
    if (type === undefined) return 1;
    if ("id" in type) return this.known.get(type) ?? this.measure(type);
    const alignment = this.withoutAtomic(type);
    return type.isAtomic && !namesTypedefOf(type, ({ isAtomic }) => isAtomic)
      ? atomicAlignment(Number(type.byteSize()), alignment, this.dataModel)
      : alignment;
  }

  /** What a record's members give it: their strictest alignment, or 1 if it has to be packed. */
  implied(record: RecordDefinition): number {
    let strictest = 1;
    for (const field of membersOf(record)) {
      const element = innermostElement(field.type);
      // Code moves 16 bytes at any address, so a recovered integer of that size says nothing of alignment.
      if (record.origin === "Inferred" && element && isWideInteger(element)) continue;
      const alignment = this.of(field.type);
      if ("offset" in field && Number(field.offset) % alignment !== 0) return 1;
      if ("bitOffset" in field) {
        const [start, size] = [Number(field.bitOffset), Number(field.type?.byteSize())];
        if (alignment <= size && placeBitField(start, field.bitSize, size, alignment) !== start) return 1;
      }
      strictest = Math.max(strictest, alignment);
    }
    return Number(record.byteSize()) % strictest === 0 ? strictest : 1;
  }

  /** To be called when a definition has changed. */
  forget(definition: TypeDefinition): void {
    this.known.delete(definition);
  }

  private withoutAtomic(type: Type): number {
    switch (type.kind) {
      case "PrimitiveType":
        return primitiveAlignment(type, this.dataModel);
      case "PointerType":
        return scalarAlignment(type.pointerSize, this.dataModel);
      case "DefinedType":
        return this.of(type.definition);
      case "ArrayType": {
        if (type.isVector) return vectorAlignment(Number(type.byteSize()), this.dataModel);
        // gcc lays an array out before it qualifies the elements, and strips a typedef to get at its qualifiers.
        const element = innermostElement(type);
        const bare = element && namesTypedefOf(element, isQualified) ? element.resolved() : element;
        // On 32-bit x86, atomic elements escape the limit of 4 bytes.
        const isUnlimited =
          this.dataModel.isScalarLimitLoose && followsTypedefsTo(type, ({ isAtomic }) => isAtomic);
        const scalar = isUnlimited ? element?.resolved() : undefined;
        if (scalar?.kind === "PrimitiveType")
          return primitiveAlignment(scalar, { ...this.dataModel, scalarAlignmentLimit: LARGEST_ALIGNMENT });
        return bare === undefined || "id" in bare ? this.of(bare) : this.withoutAtomic(bare);
      }
    }
  }

  private measure(root: TypeDefinition): number {
    const pending = [{ definition: root, isOpen: false }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { definition, isOpen } = next;
      if (isOpen) {
        this.settle?.(definition);
        this.known.set(definition, this.fromParts(definition));
      } else if (!this.known.has(definition)) {
        // Only an invalid model can observe this.
        this.known.set(definition, 1);
        pending.push({ definition, isOpen: true });
        for (const part of partsOf(definition).map(innermostElement))
          if (part?.kind === "DefinedType" && part.definition)
            pending.push({ definition: part.definition, isOpen: false });
      }
    }
    return this.of(root);
  }

  private fromParts(definition: TypeDefinition): number {
    switch (definition.kind) {
      case "CABIFunctionDefinition":
        return 1;
      case "EnumDefinition":
        return this.of(definition.underlyingType);
      case "TypedefDefinition":
        return definition.alignment || this.of(definition.underlyingType);
      default: {
        const { alignment } = definition;
        return alignment > 0 && Number(definition.byteSize()) % alignment === 0
          ? alignment
          : this.implied(definition);
      }
    }
  }
}

function primitiveAlignment({ primitiveKind, size }: PrimitiveType, dataModel: DataModel): number {
  if (primitiveKind === "Complex") return scalarAlignment(size / 2, dataModel);
  const isMereBytes = size > 8 && /^(Generic|Number|PointerOrNumber)$/.test(primitiveKind);
  return size === 0 || isMereBytes ? 1 : scalarAlignment(size, dataModel);
}

function isWideInteger(type: Type): boolean {
  return type.kind === "PrimitiveType" && type.size === 16 && /^(Signed|Unsigned)$/.test(type.primitiveKind);
}

function membersOf(record: RecordDefinition) {
  return record.kind === "StructDefinition" ? [...record.fields, ...record.bitFields] : [...record.fields];
}

function partsOf(definition: TypeDefinition): (Type | undefined)[] {
  if (definition.kind === "CABIFunctionDefinition") return [];
  return "underlyingType" in definition
    ? [definition.underlyingType]
    : membersOf(definition).map(({ type }) => type);
}

/** A type without its arrays. A vector is no array here. */
export function innermostElement(outermost: Type | undefined): Type | undefined {
  let type = outermost;
  while (type?.kind === "ArrayType" && !type.isVector) type = type.elementType;
  return type;
}

function isQualified({ isConst, isVolatile, isAtomic }: Type): boolean {
  return isConst || isVolatile || isAtomic;
}

/** Whether the element of a type passes `test`, or something that it names through typedefs does. */
export function followsTypedefsTo(type: Type, test: (type: Type) => boolean): boolean {
  const element = innermostElement(type);
  return element !== undefined && (test(element) || namesTypedefOf(element, test));
}

/** Whether a chain of typedefs and arrays leads from it to a type that passes `test`. */
function namesTypedefOf(use: Type, test: (type: Type) => boolean): boolean {
  const seen = new Set<Type>();
  let type: Type | undefined = use;
  while (type?.kind === "DefinedType" && type.definition?.kind === "TypedefDefinition" && !seen.has(type)) {
    seen.add(type);
    type = innermostElement(type.definition.underlyingType);
    if (type && test(type)) return true;
  }
  return false;
}
