/** The IR's types. They are interned, so `===` compares them. */

export enum TypeKind {
  Void,
  Bool,
  Integer,
  Float,
  Pointer,
  Array,
  Function,
  /** One of the model's type definitions, named by its ID. */
  Defined,
  /** The several results of a call or an intrinsic. Only `result` reads one. */
  Tuple,
}

/** What is known of how an integer is used. Operations carry their own signedness and ignore this. */
export type IntegerKind = "generic" | "pointer-or-number" | "number" | "unsigned" | "signed";

export const INTEGER_PREFIXES: Readonly<Record<IntegerKind, string>> = {
  generic: "i",
  "pointer-or-number": "pn",
  number: "n",
  unsigned: "u",
  signed: "s",
};

export const MAX_INTEGER_SIZE = 16;

export class IRType {
  /** Small and dense, for tables and hashes. Never printed, since it depends on the order of creation. */
  readonly id: number;
  /** The width in bits: 1 for `bool`. */
  readonly bits: number;

  private constructor(
    readonly kind: TypeKind,
    /** The spelling in the text form, which identifies the type. */
    readonly name: string,
    /** In bytes; 0 for void, functions and tuples. */
    readonly size: number,
    /** The pointee; the element; the result and then the parameters; or a tuple's members. */
    readonly parts: readonly IRType[],
  ) {
    this.id = IRType.#interned.size;
    this.bits = kind === TypeKind.Bool ? 1 : size * 8;
  }

  static readonly #interned = new Map<string, IRType>();

  static intern(kind: TypeKind, name: string, size: number, parts: readonly IRType[] = []): IRType {
    let type = IRType.#interned.get(name);
    if (!type) {
      type = new IRType(kind, name, size, parts);
      IRType.#interned.set(name, type);
    }
    return type;
  }

  get isInteger(): boolean {
    return this.kind === TypeKind.Integer;
  }

  get isFloat(): boolean {
    return this.kind === TypeKind.Float;
  }

  /** Whether it describes storage: anything but void, functions and tuples. */
  get isObject(): boolean {
    return this.kind !== TypeKind.Void && this.kind !== TypeKind.Function && this.kind !== TypeKind.Tuple;
  }

  /** Whether it can be loaded, stored, passed and returned: the object types that are not arrays. */
  get isValue(): boolean {
    return this.isObject && this.kind !== TypeKind.Array;
  }
}

export function integerOfKind(size: number, kind: IntegerKind): IRType {
  return IRType.intern(TypeKind.Integer, `${INTEGER_PREFIXES[kind]}${size * 8}`, size);
}

export const VOID = IRType.intern(TypeKind.Void, "void", 0);
export const BOOL = IRType.intern(TypeKind.Bool, "bool", 1);
export const F32 = IRType.intern(TypeKind.Float, "f32", 4);
export const F64 = IRType.intern(TypeKind.Float, "f64", 8);
/** The 80-bit extended format. Loads and stores touch 10 bytes. */
export const F80 = IRType.intern(TypeKind.Float, "f80", 10);

const GENERIC_INTEGERS = Array.from({ length: MAX_INTEGER_SIZE }, (_, index) =>
  integerOfKind(index + 1, "generic"),
);

/** The generic integer of 1 to 16 bytes. */
export function integerType(size: number): IRType {
  return GENERIC_INTEGERS[size - 1];
}

export const I8 = integerType(1);
export const I16 = integerType(2);
export const I32 = integerType(4);
/** Also the type of addresses. */
export const I64 = integerType(8);
export const I128 = integerType(16);

export function pointerType(pointee: IRType, size: number): IRType {
  return IRType.intern(TypeKind.Pointer, `ptr${size * 8}<${pointee.name}>`, size, [pointee]);
}

export function arrayType(element: IRType, count: number): IRType {
  return IRType.intern(TypeKind.Array, `array<${element.name}, ${count}>`, element.size * count, [element]);
}

export function functionType(result: IRType, parameters: readonly IRType[]): IRType {
  const parts = [result, ...parameters];
  return IRType.intern(TypeKind.Function, `fn<${namesOf(parts)}>`, 0, parts);
}

/** A definition of the model. The IR holds only its ID and size. */
export function definedType(id: bigint, size: number): IRType {
  return IRType.intern(TypeKind.Defined, `def<${id}, ${size}>`, size);
}

/** The type of an instruction with these results: void for none, the type itself for one, else a tuple. */
export function resultsType(results: readonly IRType[]): IRType {
  if (results.length <= 1) return results[0] ?? VOID;
  return IRType.intern(TypeKind.Tuple, `tuple<${namesOf(results)}>`, 0, [...results]);
}

/** The inverse of `resultsType`. */
export function resultTypes(type: IRType): readonly IRType[] {
  if (type === VOID) return [];
  return type.kind === TypeKind.Tuple ? type.parts : [type];
}

function namesOf(types: readonly IRType[]): string {
  return types.map((type) => type.name).join(", ");
}
