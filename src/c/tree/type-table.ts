/** The C types of a model, made on demand. Like `Names`, a table keeps what it read: after an edit, ask `currentTable`. */

import type {
  Binary,
  CABIFunctionDefinition,
  EnumDefinition,
  Type,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { Alignments, WIDEST_ATOMIC } from "../../abi/alignment.ts";
import { conventionNamed } from "../../abi/conventions.ts";
import { type DataModel, dataModelOf } from "../../abi/data-model.ts";
import { InputError } from "../../support/errors.ts";
import { isPowerOfTwo } from "../../support/numbers.ts";
import { Names } from "../names/index.ts";
import type { RecordDefinition } from "../names/members.ts";
import { primitiveType } from "./primitives.ts";
import {
  ATOMIC,
  arrayOf,
  BOOL,
  CONST,
  type CType,
  EnumType,
  FunctionType,
  integerType,
  pointerTo,
  qualified,
  type RecordField,
  RecordType,
  TypedefType,
  U8,
  VOID,
  VOLATILE,
  vectorOf,
} from "./types.ts";

/** How many pointers, arrays, typedefs and prototypes may lie between a type and a struct or a primitive. */
const DEEPEST = 500;
/** A prototype with no name is spelled out at each use, so nested ones can double the text at each level. */
const MOST_SPELLED_PARTS = 100_000;

/**
 * The qualifiers that a header gives a type. It leaves `_Atomic` off a struct or union where clang would
 * pad that to a power of two, as gcc does not, or would refuse it for being incomplete; and off a vector
 * that has no typedef, where it would go to the lanes.
 */
export function spelledQualifiers(type: Type | undefined, isPointee = false): number {
  if (type === undefined) return 0;
  const isAtomic = type.isAtomic && isPortablyAtomic(type, isPointee);
  return (type.isConst ? CONST : 0) | (type.isVolatile ? VOLATILE : 0) | (isAtomic ? ATOMIC : 0);
}

function isPortablyAtomic(type: Type, isPointee: boolean): boolean {
  const size = Number(type.byteSize());
  if (type.kind === "ArrayType") return false;
  if (isPointee && "isIncomplete" in (type.resolved() ?? {})) return false;
  return isPowerOfTwo(size) || size > WIDEST_ATOMIC;
}

export class TypeTable {
  readonly dataModel: DataModel;
  readonly alignments: Alignments;
  private readonly types = new Map<TypeDefinition, CType>();
  private readonly definitions = new Map<CType, TypeDefinition>();
  private readonly spelledParts = new Map<CType, number>();

  /**
   * Function bodies spell each atomic operation out, and `_Atomic` would add others. So only a table that
   * `keepsAtomic`, for a header, has that qualifier. Sizes, offsets and alignments are the same in both.
   */
  constructor(
    readonly model: Binary,
    private readonly keepsAtomic = false,
    readonly names = new Names(model),
  ) {
    this.dataModel = dataModelOf(model);
    this.alignments = new Alignments(this.dataModel);
  }

  /** An absent type is `void`. */
  of(type: Type | undefined, depth = 0, isPointee = false): CType {
    if (type === undefined) return VOID;
    if (depth > DEEPEST)
      throw new InputError(`the model has a type that is nested more than ${DEEPEST} levels deep`);
    return qualified(
      this.unqualified(type, depth + 1),
      spelledQualifiers(type, isPointee) & (this.keepsAtomic ? ~0 : ~ATOMIC),
    );
  }

  defined(definition: TypeDefinition, depth = 0): CType {
    let type = this.types.get(definition);
    if (type === undefined) {
      type = this.make(definition, depth);
      this.types.set(definition, type);
      if (!this.definitions.has(type) && !this.names.isBuiltIn(definition))
        this.definitions.set(type, definition);
    }
    return type;
  }

  /** The definition that a record, enum, typedef or function type was made from. */
  definitionOf(type: CType): TypeDefinition | undefined {
    return this.definitions.get(type);
  }

  private unqualified(type: Type, depth: number): CType {
    switch (type.kind) {
      case "PrimitiveType":
        return primitiveType(type, this.dataModel);
      case "PointerType":
        return pointerTo(
          this.of(type.pointeeType, depth, true),
          this.dataModel.pointerSize,
          type.pointerSize,
        );
      case "ArrayType": {
        const [element, count] = [this.of(type.elementType, depth), Number(type.elementCount)];
        if (!type.isVector) return arrayOf(element, count);
        const { resolved } = element;
        if (resolved.kind === "float" || (resolved.kind === "integer" && resolved !== BOOL))
          return vectorOf(resolved, count);
        return resolved.kind === "enum"
          ? vectorOf(resolved.underlying, count)
          : vectorOf(U8, element.size * count);
      }
      case "DefinedType":
        return type.definition === undefined ? VOID : this.defined(type.definition, depth);
    }
  }

  private make(definition: TypeDefinition, depth: number): CType {
    switch (definition.kind) {
      case "StructDefinition":
      case "UnionDefinition": {
        const isUnion = definition.kind === "UnionDefinition";
        const name = this.names.type(definition);
        return new RecordType(
          Number(definition.byteSize()),
          name,
          isUnion,
          () => this.fields(definition),
          definition.isIncomplete,
        );
      }
      case "EnumDefinition":
        return this.enumeration(definition, depth);
      case "CABIFunctionDefinition": {
        const type = this.prototype(definition, depth);
        return definition.name === "" ? type : new TypedefType(this.names.type(definition), type);
      }
      case "TypedefDefinition": {
        const base = this.of(definition.underlyingType, depth);
        if (this.names.isBuiltIn(definition)) return base.resolved;
        const owned = this.definitions.get(base);
        if (owned !== undefined && this.names.owner(owned) === definition) return base;
        return new TypedefType(this.names.type(definition), base);
      }
    }
  }

  private prototype(definition: CABIFunctionDefinition, depth: number): FunctionType {
    const parameters = definition.arguments.map((argument) => this.of(argument.type, depth));
    const type = new FunctionType(
      this.of(definition.returnType, depth),
      parameters,
      definition.isVariadic,
      this.conventionOf(definition),
    );
    const parts = parameters.reduce((sum, each) => sum + this.partsOf(each), this.partsOf(type.result));
    if (parts > MOST_SPELLED_PARTS)
      throw new InputError(
        `type ${definition.id} is too long to spell in C; give the prototypes in it names`,
      );
    this.spelledParts.set(type, parts);
    return type;
  }

  private conventionOf({ abi }: CABIFunctionDefinition): FunctionType["convention"] {
    if (abi === this.model.defaultAbi || abi === "Invalid" || this.model.defaultAbi === "Invalid")
      return undefined;
    return conventionNamed(abi) ?? "unknown";
  }

  private partsOf(type: CType): number {
    if (type.kind === "pointer") return this.partsOf(type.pointee);
    if (type.kind === "array") return this.partsOf(type.element);
    if (type.kind === "qualified") return this.partsOf(type.base);
    return 1 + (type.kind === "function" ? (this.spelledParts.get(type) ?? 0) : 0);
  }

  private enumeration(definition: EnumDefinition, depth: number): CType {
    const name = this.names.type(definition);
    const underlying = this.of(definition.underlyingType, depth);
    const least = definition.entries.at(0);
    if (least === undefined) return new TypedefType(name, underlying);
    return new EnumType(
      integerType(underlying.size, least.value < 0n),
      name,
      () =>
        new Map(definition.entries.map((entry) => [entry.value, this.names.constants(definition, entry)[0]])),
    );
  }

  private fields(record: RecordDefinition): RecordField[] {
    return this.names.members(record).map(({ field, identifier, bitOffset, bitSize, path }) => ({
      name: identifier,
      type: this.of(field.type),
      offset: Math.floor(bitOffset / 8),
      bitOffset,
      bitSize,
      comment: field.comment,
      identity: path,
      isGuess: record.origin === "Inferred",
    }));
  }
}
