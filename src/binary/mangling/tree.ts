// What a C++ symbol says, in a form that the Itanium and Microsoft manglings share.

export type PartKind =
  | "identifier"
  | "constructor"
  | "destructor"
  | "operator"
  | "conversion"
  /** A lambda's class, an unnamed type, or a thing of the compiler's such as `` `vftable' ``. */
  | "generated";

/** One step of a qualified name, as `vector<int>` is of `std::vector<int>::size`. */
export interface NamePart {
  readonly kind: PartKind;
  /** As in `size`, `~vector`, `operator new` or `(anonymous namespace)`. */
  readonly identifier: string;
  readonly templateArguments?: readonly CxxType[];
  /** The type that a conversion gives, the parameters of a lambda, or a scope that has no identifier. */
  readonly detail?: CxxType;
  /** Set if this step is a function, and the next is local to it. */
  readonly signature?: FunctionType;
}

/** From the outermost scope inwards. It is never empty. */
export type QualifiedName = readonly NamePart[];

export interface NamedType {
  readonly kind: "named";
  readonly name: QualifiedName;
  /** Only Microsoft's mangling says. */
  readonly tag?: "class" | "struct" | "union" | "enum";
}

export interface FunctionType {
  readonly kind: "function";
  /** Itanium's mangling leaves it out of a function's own symbol, unless that is a template's. */
  readonly result?: CxxType;
  readonly parameters: readonly CxxType[];
  readonly isVariadic: boolean;
  /** Those of `this`, as in ` const &`. */
  readonly qualifiers: string;
}

/** A type, or any other argument of a template. */
export type CxxType =
  | NamedType
  | FunctionType
  /** `name` is as in `unsigned long`. */
  | { readonly kind: "builtin"; readonly name: string }
  | { readonly kind: "pointer"; readonly sign: "*" | "&" | "&&"; readonly target: CxxType }
  /** `qualifiers` is as in ` const volatile`. */
  | { readonly kind: "qualified"; readonly qualifiers: string; readonly target: CxxType }
  | { readonly kind: "array"; readonly length: CxxType; readonly target: CxxType }
  | { readonly kind: "member-pointer"; readonly owner: CxxType; readonly target: CxxType }
  | { readonly kind: "pack"; readonly items: readonly CxxType[] }
  /** An expression or a value, which is only ever printed. */
  | { readonly kind: "text"; readonly pieces: readonly (string | CxxType)[] }
  /** A template's parameter, and a pattern that is repeated for a pack. No finished tree has either. */
  | { readonly kind: "parameter"; readonly index: number }
  | { readonly kind: "expansion"; readonly target: CxxType };

/** A function or a variable. */
export interface CxxEntity {
  readonly kind: "entity";
  readonly name: QualifiedName;
  /** Absent for a variable. */
  readonly signature?: FunctionType;
  /** A variable's, in Microsoft's mangling. */
  readonly type?: CxxType;
  /** Which of its versions a constructor or destructor is. */
  readonly variant?: "complete" | "base" | "deleting";
  /**
   * Whether a function has a `this`. Itanium's mangling does not tell a method from a static one, nor a class from
   * a namespace, so there it is often absent.
   */
  readonly hasThis?: boolean;
  /** Only Microsoft's mangling says. */
  readonly isVirtual?: boolean;
}

export type CxxSymbol =
  | CxxEntity
  /** What the compiler makes for a type. `base` is the subobject that the table serves, if it is for one. */
  | {
      readonly kind: "table";
      readonly role: "vtable" | "construction vtable" | "VTT" | "vbtable" | "typeinfo" | "typeinfo name";
      readonly type: CxxType;
      readonly base?: CxxType;
    }
  /** What it makes for a function or a variable: `role` is as in `virtual thunk to` or `guard variable for`. */
  | { readonly kind: "derived"; readonly role: string; readonly target: CxxSymbol };

export const builtin = (name: string): CxxType => ({ kind: "builtin", name });
export const text = (...pieces: (string | CxxType)[]): CxxType => ({ kind: "text", pieces });
export const named = (name: QualifiedName): NamedType => ({ kind: "named", name });
export const part = (identifier: string, kind: PartKind = "identifier"): NamePart => ({ kind, identifier });
export const lastPart = (name: QualifiedName): NamePart => name[name.length - 1];

export function unqualified(type: CxxType): CxxType {
  return type.kind === "qualified" ? unqualified(type.target) : type;
}
