/**
 * C types, with sizes and offsets in bytes as numbers. Primitives, pointers, arrays and qualified types
 * are interned; the model's definitions come from a `TypeTable`, once each.
 */
import type { CallingConvention } from "../../abi/calling-convention.ts";

/** A type as it is spelled. Its `resolved` says what it is. */
export type CType = ResolvedType | TypedefType | QualifiedType;

export type ResolvedType =
  VoidType | IntegerType | FloatType | PointerType | ArrayType | RecordType | EnumType | FunctionType;

/** What the types made from a type are interned in. */
abstract class Derivable {
  lastPointer: PointerType | undefined;
  derived: Map<string, CType> | undefined;
}

class VoidType extends Derivable {
  readonly kind = "void";
  readonly resolved: VoidType = this;
  readonly size = 0;
}

export class IntegerType extends Derivable {
  readonly kind = "integer";
  readonly resolved: IntegerType = this;
  constructor(
    readonly size: number,
    readonly signed: boolean,
    readonly name: string,
  ) {
    super();
  }
}

/** A real or complex floating-point type. */
export class FloatType extends Derivable {
  readonly kind = "float";
  readonly resolved: FloatType = this;
  constructor(
    readonly size: number,
    readonly name: string,
  ) {
    super();
  }
}

export class PointerType extends Derivable {
  readonly kind = "pointer";
  readonly resolved: PointerType = this;
  constructor(
    readonly size: number,
    readonly pointee: CType,
    /** The size of a pointer in the data model. One of another size is an integer to C. */
    readonly nativeSize: number,
  ) {
    super();
  }
}

export class ArrayType extends Derivable {
  readonly kind = "array";
  readonly resolved: ArrayType = this;
  readonly size: number;
  /** A `count` of 0 makes a flexible array. */
  constructor(
    readonly element: CType,
    readonly count: number,
  ) {
    super();
    this.size = element.size * count;
  }
}

export interface RecordField {
  /** Empty for an anonymous member, whose fields count as the parent's. */
  readonly name: string;
  readonly type: CType;
  /** For a bit-field, the byte that holds its first bit. */
  readonly offset: number;
  /** The distance in bits from the start of the record. */
  readonly bitOffset: number;
  /** 0 unless it is a bit-field. */
  readonly bitSize: number;
  readonly comment: string;
  /** Its path in the model. */
  readonly identity: string;
  /** Whether an analysis chose its type, so that an array in it may really run on into the next fields. */
  readonly isGuess?: boolean;
}

/** How C refers to one of the model's definitions. */
export interface TypeName {
  /** Empty where a typedef name stands for the type. */
  readonly keyword: "struct" | "union" | "enum" | "";
  readonly identifier: string;
  /** The definition's path in the model. */
  readonly identity: string;
}

/** A struct or a union. An incomplete one has size 0 and no fields. */
export class RecordType extends Derivable {
  readonly kind = "record";
  readonly resolved: RecordType = this;
  private loadedFields: readonly RecordField[] | undefined;
  private foundFlat: boolean | undefined;
  constructor(
    readonly size: number,
    readonly name: TypeName,
    readonly isUnion: boolean,
    private readonly loadFields: () => readonly RecordField[],
    /** Whether it is only declared. An empty struct has the size 0 too. */
    readonly isIncomplete = false,
  ) {
    super();
  }

  /** In order of offset; a union's in order of declaration. */
  get fields(): readonly RecordField[] {
    this.loadedFields ??= this.loadFields();
    return this.loadedFields;
  }

  /** Whether no field is a bit-field or a record. */
  get isFlat(): boolean {
    this.foundFlat ??= this.fields.every(
      ({ bitSize, type }) => bitSize === 0 && type.resolved.kind !== "record",
    );
    return this.foundFlat;
  }
}

/**
 * A GNU vector. To function bodies it is a struct without fields: it is copied, passed and returned whole,
 * and its lanes are reached through its address. It needs no declaration, as its name spells it out.
 */
export class VectorType extends RecordType {
  constructor(
    readonly lane: IntegerType | FloatType,
    readonly count: number,
  ) {
    const identifier = `${lane.name} __attribute__((vector_size(${lane.size * count})))`;
    super(lane.size * count, { keyword: "", identifier, identity: "" }, false, () => []);
  }
}

export class EnumType extends Derivable {
  readonly kind = "enum";
  readonly resolved: EnumType = this;
  readonly size: number;
  readonly signed: boolean;
  private loadedConstants: ReadonlyMap<bigint, string> | undefined;
  /** `underlying` is the type that C compilers choose: signed only if a constant is negative. */
  constructor(
    readonly underlying: IntegerType,
    readonly name: TypeName,
    private readonly loadConstants: () => ReadonlyMap<bigint, string>,
  ) {
    super();
    this.size = underlying.size;
    this.signed = underlying.signed;
  }

  get constants(): ReadonlyMap<bigint, string> {
    this.loadedConstants ??= this.loadConstants();
    return this.loadedConstants;
  }
}

export class FunctionType extends Derivable {
  readonly kind = "function";
  readonly resolved: FunctionType = this;
  readonly size = 0;
  /** Variadic with no parameters is spelled `(ANY_ARGUMENTS)`. */
  constructor(
    readonly result: CType,
    readonly parameters: readonly CType[],
    readonly isVariadic: boolean,
    /** Absent for the platform's own. C has no words for an `unknown` one. */
    readonly convention?: CallingConvention | "unknown",
  ) {
    super();
  }
}

export class TypedefType extends Derivable {
  readonly kind = "typedef";
  readonly resolved: ResolvedType;
  readonly size: number;
  constructor(
    readonly name: TypeName,
    readonly base: CType,
  ) {
    super();
    this.resolved = base.resolved;
    this.size = base.size;
  }
}

export const CONST = 1;
export const VOLATILE = 2;
/** Only a table for headers gives it. */
export const ATOMIC = 4;

class QualifiedType extends Derivable {
  readonly kind = "qualified";
  readonly resolved: ResolvedType;
  readonly size: number;
  constructor(
    readonly qualifiers: number,
    readonly base: CType,
  ) {
    super();
    this.resolved = base.resolved;
    this.size = base.size;
  }
}

export const VOID = new VoidType();
/** Holds 0 or 1: converting any other value to it is outside the tree's meaning. */
export const BOOL = new IntegerType(1, false, "bool");
export const CHAR = new IntegerType(1, true, "char");
const UNSIGNED_CHAR = new IntegerType(1, false, "char");
export const I8 = new IntegerType(1, true, "int8_t");
export const U8 = new IntegerType(1, false, "uint8_t");
export const I16 = new IntegerType(2, true, "int16_t");
export const U16 = new IntegerType(2, false, "uint16_t");
export const I32 = new IntegerType(4, true, "int");
export const U32 = new IntegerType(4, false, "uint32_t");
export const I64 = new IntegerType(8, true, "int64_t");
export const U64 = new IntegerType(8, false, "uint64_t");
export const I128 = new IntegerType(16, true, "int128_t");
export const U128 = new IntegerType(16, false, "uint128_t");
export const FLOAT = new FloatType(4, "float");
export const DOUBLE = new FloatType(8, "double");
export const LONG_DOUBLE = new FloatType(16, "long double");

const SIGNED = [I8, I16, I32, I64, I128];
const UNSIGNED = [U8, U16, U32, U64, U128];

/** Plain `char`, which is `CHAR` only where it is signed. */
export function charOf({ isCharSigned }: { readonly isCharSigned: boolean }): IntegerType {
  return isCharSigned ? CHAR : UNSIGNED_CHAR;
}

export function isChar({ resolved }: CType): boolean {
  return resolved === CHAR || resolved === UNSIGNED_CHAR;
}

/** The integer type of 1, 2, 4, 8 or 16 bytes. */
export function integerType(size: number, signed: boolean): IntegerType {
  const type = (signed ? SIGNED : UNSIGNED)[31 - Math.clz32(size)];
  if (type?.size !== size) throw new Error(`C has no integer of ${size} bytes`);
  return type;
}

function derive<T extends CType>(from: CType, key: string, make: () => T): T {
  from.derived ??= new Map();
  let type = from.derived.get(key);
  if (type === undefined) {
    type = make();
    from.derived.set(key, type);
  }
  return type as T;
}

export function pointerTo(pointee: CType, nativeSize: number, size = nativeSize): PointerType {
  const last = pointee.lastPointer;
  if (last?.size === size && last.nativeSize === nativeSize) return last;
  pointee.lastPointer = derive(
    pointee,
    `*${size}/${nativeSize}`,
    () => new PointerType(size, pointee, nativeSize),
  );
  return pointee.lastPointer;
}

export function arrayOf(element: CType, count: number): ArrayType {
  return derive(element, `[${count}`, () => new ArrayType(element, count));
}

export function vectorOf(lane: IntegerType | FloatType, count: number): VectorType {
  return derive(lane, `<${count}`, () => new VectorType(lane, count));
}

/** Adds qualifiers. As in C, they go to the elements of an array. */
export function qualified(type: CType, qualifiers: number): CType {
  if (qualifiers === 0 || type.resolved.kind === "function") return type;
  if (type.kind === "array") return arrayOf(qualified(type.element, qualifiers), type.count);
  if (type.kind === "qualified") return qualified(type.base, qualifiers | type.qualifiers);
  return derive(type, `q${qualifiers}`, () => new QualifiedType(qualifiers, type));
}

/** The qualifiers of the type itself, through typedefs. */
export function qualifiersOf(type: CType): number {
  let qualifiers = 0;
  for (let layer = type; layer.kind === "qualified" || layer.kind === "typedef"; layer = layer.base)
    if (layer.kind === "qualified") qualifiers |= layer.qualifiers;
  return qualifiers;
}

/** The type for a variable that holds such a value. Typedef names stay unless they hide a qualifier. */
export function unqualified(type: CType): CType {
  let layer = type;
  while ((layer.kind === "qualified" || layer.kind === "typedef") && qualifiersOf(layer) !== 0)
    layer = layer.base;
  return layer;
}

/** The type of an element of an array type, with the qualifiers that a typedef of the array carries. */
export function elementOf(type: CType): CType | undefined {
  const array = type.resolved;
  return array.kind === "array" ? qualified(array.element, qualifiersOf(type)) : undefined;
}

export function pointeeOf(type: CType): CType | undefined {
  const pointer = type.resolved;
  return pointer.kind === "pointer" ? pointer.pointee : undefined;
}

/** Integers and enums. */
export function isInteger(type: CType): boolean {
  const { kind } = type.resolved;
  return kind === "integer" || kind === "enum";
}

export function isSigned(type: CType): boolean {
  const { resolved } = type;
  return (resolved.kind === "integer" || resolved.kind === "enum") && resolved.signed;
}

export function isPointer(type: CType): boolean {
  return type.resolved.kind === "pointer";
}

export function isNativePointer({ resolved }: CType): boolean {
  return resolved.kind === "pointer" && resolved.size === resolved.nativeSize;
}

/** What can be tested for zero: integers, enums and pointers. */
export function isScalar(type: CType): boolean {
  return isInteger(type) || isPointer(type);
}

export function isFloat(type: CType): boolean {
  return type.resolved.kind === "float";
}

/** What can be assigned, passed and returned: everything but void, functions and arrays. */
export function isValueType(type: CType): boolean {
  const { kind } = type.resolved;
  return kind !== "void" && kind !== "function" && kind !== "array";
}

/** Whether C takes them for one type, their own qualifiers aside. */
export function sameType(first: CType, second: CType): boolean {
  const a = first.resolved;
  const b = second.resolved;
  if (a === b) return true;
  if (a.kind === "pointer")
    return b.kind === "pointer" && a.size === b.size && sameQualifiedType(a.pointee, b.pointee);
  if (a.kind === "array")
    return b.kind === "array" && a.count === b.count && sameQualifiedType(a.element, b.element);
  return (
    a.kind === "function" &&
    b.kind === "function" &&
    a.isVariadic === b.isVariadic &&
    a.convention === b.convention &&
    a.parameters.length === b.parameters.length &&
    sameType(a.result, b.result) &&
    a.parameters.every((parameter, position) => sameType(parameter, b.parameters[position]))
  );
}

function sameQualifiedType(a: CType, b: CType): boolean {
  return qualifiersOf(a) === qualifiersOf(b) && sameType(a, b);
}
