/**
 * The two JSON forms that every binding shares: the descriptor, which says what a schema holds, and the
 * plain data of a model.
 */

export const INTEGER_TYPES = [
  "int8_t",
  "int16_t",
  "int32_t",
  "int64_t",
  "int128_t",
  "uint8_t",
  "uint16_t",
  "uint32_t",
  "uint64_t",
  "uint128_t",
] as const;

export interface Descriptor {
  readonly version: number;
  readonly root: string;
  readonly scalars: readonly ScalarDescriptor[];
  readonly enums: readonly EnumDescriptor[];
  /** Parents come before their children. */
  readonly structs: readonly StructDescriptor[];
  /** For bindings that cannot import the migrations themselves. */
  readonly migrations?: readonly MigrationScript[];
  /** Likewise, if a mixin adds rules to `verify`. */
  readonly classes?: ClassesScript;
}

/** A named kind of string. */
export interface ScalarDescriptor {
  readonly name: string;
  readonly format?: "address";
}

export interface EnumDescriptor {
  readonly name: string;
  /** In sort order, starting with `Invalid`. */
  readonly members: readonly string[];
  /** The number of each member after `Invalid`, if the schema gives them. */
  readonly values?: readonly number[];
}

export interface StructDescriptor {
  readonly name: string;
  readonly parent?: string;
  readonly abstract?: true;
  /** The names of the key's fields, in field order. Children take their parent's. */
  readonly key?: readonly string[];
  /** Its own fields, which follow its parent's. */
  readonly fields: readonly FieldDescriptor[];
}

/** What narrows a scalar type. The bounds are in plain-data form. */
export interface Constraints {
  readonly minimum?: DataScalar;
  readonly maximum?: DataScalar;
  /** As the schema spells it. */
  readonly pattern?: string;
  /** `pattern`, spelled so that JavaScript (with the flag `u`) and Python (with `re.ASCII`) agree on it. */
  readonly regex?: string;
}

export interface FieldDescriptor extends Constraints {
  /** As files spell it. */
  readonly name: string;
  /** As TypeScript spells it. */
  readonly property: string;
  /** A built-in type or a definition: the field's own, its elements' or its target's. */
  readonly type: string;
  readonly shape?: "keyed" | "positional" | "reference";
  readonly default?: DataScalar;
  readonly guid?: true;
  readonly const?: true;
  readonly bookkeeping?: true;
  readonly optional?: true;
  readonly required?: true;
  /** Why, or nothing but that it is. */
  readonly deprecated?: string;
  /**
   * The fields of the hidden struct that the list's elements are: `Key` and `Value` for a map, which is
   * keyed, and `Value` alone for a list of references, which is positional.
   */
  readonly entry?: readonly FieldDescriptor[];
}

/** A migration as a self-contained CommonJS module. */
export interface MigrationScript {
  readonly to: number;
  readonly export: string;
  readonly script: string;
}

/** The generated TypeScript classes with their mixins. The first module exports the class `root`. */
export interface ClassesScript {
  readonly root: string;
  readonly modules: readonly ModuleScript[];
}

/** A CommonJS module. */
export interface ModuleScript {
  readonly script: string;
  /** The other modules' positions, by the names under which it requires them. */
  readonly imports: Readonly<Record<string, number>>;
}

/**
 * A model's plain data has the shape of its file, and survives JSON exactly:
 * - a struct is an object under the schema's field names, with its key and `Kind` always present and
 *   other fields left out when at their default; the root starts with `Version`;
 * - a list is an array, in key order if it is keyed;
 * - a map is an object, whose keys are text; in a diff, one of its entries is `{ Key, Value }`;
 * - bytes are base64;
 * - free-form data is itself, with `{ "$number": text }` for a number that JSON would spoil;
 * - a reference is a path, as in `/TypeDefinitions/4-StructDefinition`;
 * - an integer beyond ±(2^53 - 1) is a decimal string, and a float that JSON lacks is `".inf"`,
 *   `"-.inf"`, `".nan"` or `"-0.0"`.
 *
 * Readers also take any scalar as the text that a file could hold, and `null` for an absent field.
 */
export type Data = DataScalar | null | Data[] | DataObject;
export type DataScalar = string | number | boolean;
export interface DataObject {
  [field: string]: Data;
}
