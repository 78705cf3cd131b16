// Types as plain data: what import works on before any model object exists, and what data/ stores.
import type { ABI, PrimitiveKind } from "../../../generated/typescript/model.ts";

/**
 * The qualifiers, pointers and arrays around a type, outermost first, then a primitive or `@` for a
 * definition: `*8 const Char:1`, `[4] @`, `<4> Float:4` for a vector. As text, it compares and stores cheaply.
 */
export type TypeChain = string;

export const DEFINED: TypeChain = "@";
export const VOID: TypeChain = "Void:0";
export const NO_DEFINITION = -1;

/** Pointers, arrays and qualifiers on one type, and dimensions of one array. What lies deeper reads as `void`. */
export const MAX_LAYERS = 32;
export const MAX_SPELLING_LENGTH = 256;

export interface TypeUse {
  spelling: TypeChain;
  /** The index of the shape that `@` stands for. */
  definition: number;
}

export interface DebugMember extends TypeUse {
  name: string;
  bitOffset: number;
  /** 0 unless it is a bit-field. */
  bitSize: number;
  isBase: boolean;
}

export type ShapeKind = "struct" | "union" | "enum" | "typedef" | "prototype" | "variable";

export interface TypeShape {
  readonly kind: ShapeKind;
  readonly name: string;
  /** For a type without a name, the typedef that stands in for one. */
  readonly alias: string;
  /** In bytes. A typedef has its own once it is settled. */
  size: number;
  /** As the debug info states it, or 0. */
  readonly alignment: number;
  /** Whether that is only what the source asked for, as clang gives it, so that members may raise it. */
  readonly isAlignmentAsked: boolean;
  /** Whether it comes from C in a version of DWARF that has no `_Atomic`. */
  readonly mayHideAtomic: boolean;
  readonly isIncomplete: boolean;
  readonly isVariadic: boolean;
  /** A prototype's calling convention, unless that is the platform's. */
  readonly abi: ABI | undefined;
  /**
   * How calls pass a record. One from `c` goes as it is. A class goes by `value`, which drops an empty one; by
   * `reference`; or by value unless one of its `members` goes by reference. Its language may leave that
   * `unspecified`, and its debug info may leave it `open`.
   */
  passing: "c" | "value" | "reference" | "members" | "unspecified" | "open";
  /** A record's fields; a prototype's result, then its arguments; for other kinds, the one underlying type. */
  members: DebugMember[];
  /** An enum's names, with their values in decimal. */
  readonly enumerators: readonly (readonly [name: string, value: string])[];
}

export function newTypeShape(kind: ShapeKind, fields: Partial<TypeShape>): TypeShape {
  return {
    kind,
    name: fields.name ?? "",
    alias: fields.alias ?? "",
    size: fields.size ?? 0,
    alignment: fields.alignment ?? 0,
    isAlignmentAsked: fields.isAlignmentAsked ?? false,
    mayHideAtomic: fields.mayHideAtomic ?? false,
    isIncomplete: fields.isIncomplete ?? false,
    isVariadic: fields.isVariadic ?? false,
    abi: fields.abi,
    passing: fields.passing ?? "members",
    members: fields.members ?? [],
    enumerators: fields.enumerators ?? [],
  };
}

export function memberOf(use: TypeUse, name = "", bitOffset = 0, bitSize = 0, isBase = false): DebugMember {
  return { spelling: use.spelling, definition: use.definition, name, bitOffset, bitSize, isBase };
}

export function isRecord({ kind }: TypeShape): boolean {
  return kind === "struct" || kind === "union";
}

/** A use of no definition. */
export function plain(spelling: TypeChain): TypeUse {
  return { spelling, definition: NO_DEFINITION };
}

export function spellPrimitive(kind: PrimitiveKind, size: number): TypeChain {
  return `${kind}:${size}`;
}

export function spellPointer(size: number, pointee: TypeChain): TypeChain {
  return `*${size} ${pointee}`;
}

export function spellArray(count: number, element: TypeChain): TypeChain {
  return `[${count}] ${element}`;
}

export function spellVector(count: number, lane: TypeChain): TypeChain {
  return `<${count}> ${lane}`;
}

export function spellBytes(count: number): TypeChain {
  return spellArray(count, spellPrimitive("Unsigned", 1));
}

const QUALIFIERS = ["const", "volatile", "atomic"] as const;

/** As in C, an array's qualifier is its elements'. */
export function spellQualified(qualifier: (typeof QUALIFIERS)[number], inner: TypeChain): TypeChain {
  const [whole, arrays, ...had] = /^((?:\[\d+\] )*)(const )?(volatile )?(atomic )?/.exec(inner) ?? [""];
  const words = QUALIFIERS.map((each, position) => (had[position] || each === qualifier ? `${each} ` : ""));
  return arrays + words.join("") + inner.slice(whole.length);
}

export function withoutQualifiers(spelling: TypeChain): TypeChain {
  return spelling.replace(/^(const )?(volatile )?(atomic )?/, "");
}

export function hasPointer(spelling: TypeChain): boolean {
  return spelling.includes("*");
}

export interface TypeLayer {
  readonly kind: "pointer" | "array" | "vector" | "defined" | PrimitiveKind;
  /** An array's or a vector's count, or the size of a pointer or a primitive. */
  readonly size: number;
  readonly isConst: boolean;
  readonly isVolatile: boolean;
  readonly isAtomic: boolean;
}

/** The layers of spellings, outermost first. Each spelling is parsed once. */
export class Layers {
  private readonly parsed = new Map<TypeChain, readonly TypeLayer[]>();

  of(spelling: TypeChain): readonly TypeLayer[] {
    const known = this.parsed.get(spelling);
    if (known) return known;
    const layers = [...spelling.matchAll(/(const )?(volatile )?(atomic )?(\*|\[|<|@|\w+):?(\d*)/g)].map(
      ([, isConst, isVolatile, isAtomic, word, size]): TypeLayer => ({
        kind: LAYER_KINDS[word] ?? (word as PrimitiveKind),
        size: Number(size),
        isConst: isConst !== undefined,
        isVolatile: isVolatile !== undefined,
        isAtomic: isAtomic !== undefined,
      }),
    );
    this.parsed.set(spelling, layers);
    return layers;
  }
}

const LAYER_KINDS: Readonly<Record<string, TypeLayer["kind"] | undefined>> = {
  "*": "pointer",
  "[": "array",
  "<": "vector",
  [DEFINED]: "defined",
};
