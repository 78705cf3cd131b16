/**
 * The resolved schema: checked, linked, and with every name settled. Back ends read nothing else, and
 * never escape or invent a name themselves.
 */
import type { Constraints, DataScalar, Descriptor } from "../src/tree/descriptor.ts";

/** One name as files, TypeScript and Python spell it. */
export interface Names {
  readonly wire: string;
  readonly ts: string;
  readonly python: string;
}

export interface ResolvedSchema {
  readonly version: number;
  readonly root: ResolvedStruct;
  readonly scalars: readonly ResolvedScalar[];
  readonly enums: readonly ResolvedEnum[];
  /** Parents come before their children; otherwise in schema order. */
  readonly structs: readonly ResolvedStruct[];
  /** Present if it says `extends: osteon`. Its root is then made up. */
  readonly extension?: ResolvedExtension | undefined;
}

export interface ResolvedExtension {
  /** What the keys of its fields in `Metadata` start with. */
  readonly name: string;
  readonly osteon: ResolvedSchema;
  /** For each of Osteon's structs that it extends, its own struct with the added fields. */
  readonly holders: ReadonlyMap<ResolvedStruct, ResolvedStruct>;
}

/** A schema with what its manifest adds: the input of a back end. */
export interface ResolvedModel extends ResolvedSchema {
  /** What a binding hands to the engine, migrations included. */
  readonly descriptor: Descriptor;
  readonly base: ResolvedLayer;
  /** Absent unless the manifest has that layer. */
  readonly project: ResolvedLayer | undefined;
  readonly migrations: readonly ResolvedMigration[];
}

export type ResolvedType = BuiltInType | ResolvedScalar | ResolvedEnum | ResolvedStruct;

export type BuiltInType =
  | { readonly kind: "bool" | "string" | "float" | "bytes" | "any"; readonly name: string }
  | { readonly kind: "integer"; readonly name: string; readonly bits: number; readonly signed: boolean };

interface Definition {
  readonly names: Names;
  /** Raw text, possibly empty or of several lines. Each back end makes it safe for its own comments. */
  readonly doc: string;
  /** Present if it is deprecated: the reason, which may be empty. */
  readonly deprecated?: string | undefined;
}

/** A named kind of string: declared with `type: scalar`, or given with `--external`. */
export interface ResolvedScalar extends Definition {
  readonly kind: "scalar";
  readonly format: "address" | undefined;
  readonly pattern?: Constraints | undefined;
}

export interface ResolvedEnum extends Definition {
  readonly kind: "enum";
  /** In sort order, starting with `Invalid`. A hierarchy's `Kind` enum lists its concrete structs. */
  readonly members: readonly (Definition & { readonly value?: number | undefined })[];
}

export interface ResolvedStruct extends Definition {
  readonly kind: "struct";
  /** Only abstract structs have children, which may be abstract in turn. */
  readonly abstract: boolean;
  readonly parent: ResolvedStruct | undefined;
  /** The concrete structs that a value of this type can be: itself alone unless it is abstract. */
  readonly concrete: readonly ResolvedStruct[];
  readonly ownFields: readonly ResolvedField[];
  /** Inherited fields, then its own. The root's `Version` is not a field: only files and data hold it. */
  readonly fields: readonly ResolvedField[];
  /** In field order, inherited or not; empty if it has no key. */
  readonly key: readonly ResolvedField[];
}

/** What a field holds, or what a map has as its keys or its values. */
export interface Typing {
  /**
   * - `scalar`: a built-in type, a named scalar or an enum;
   * - `kind`: the `Kind` of a hierarchy, which is the concrete struct's wire name and cannot be set;
   * - `embedded`: a concrete struct, always present;
   * - `polymorphic`: an abstract or optional struct, or nothing;
   * - `reference`: a struct that lives elsewhere in the model, or nothing;
   * - `keyed`: a list of unique scalars or keyed structs, in key order;
   * - `positional`: any other list of values;
   * - `references`: a positional list of references;
   * - `map`: values by their keys, in key order.
   */
  readonly shape:
    | "scalar"
    | "kind"
    | "embedded"
    | "polymorphic"
    | "reference"
    | "keyed"
    | "positional"
    | "references"
    | "map";
  /** The field's own type, its elements', its values' or its target's. */
  readonly type: ResolvedType;
  /** Those of a scalar, or of each in a list. */
  readonly constraints: Constraints;
  /** For the shape `map`. */
  readonly entry: { readonly key: Typing; readonly value: Typing } | undefined;
}

export interface ResolvedField extends Definition, Typing {
  /** A scalar or a concrete struct that may be unset. */
  readonly isOptional: boolean;
  /** A file must give it, either as the schema says or because no default would be valid. */
  isRequired: boolean;
  /** For the shape `scalar`, in plain-data form: the declared default, or else the type's zero. */
  readonly default: DataScalar | undefined;
  /** An integer in the key that alone identifies an element of its list. */
  readonly isGuid: boolean;
  /** Given at construction and never assigned. */
  readonly isConst: boolean;
  /** Stored with the model, but left out of comparisons, diffs and merges. */
  readonly isBookkeeping: boolean;
}

export interface ResolvedLayer {
  /** In manifest order. A struct may have several, and its children inherit them. */
  readonly mixins: readonly ResolvedMixin[];
  /** Empty in the base layer. */
  readonly accessors: readonly ResolvedAccessor[];
}

export interface ResolvedMixin {
  readonly struct: ResolvedStruct;
  readonly language: "typescript" | "python";
  /** An absolute path. */
  readonly file: string;
  readonly export: string;
}

/** A method that calls the struct's `getArtifact` or `get_artifact` with `names.wire`. */
export interface ResolvedAccessor extends Definition {
  readonly struct: ResolvedStruct;
}

export interface ResolvedMigration {
  /** The version that it produces, from the one before. */
  readonly to: number;
  /** An absolute path. */
  readonly file: string;
  readonly export: string;
}

/** What a back end returns. Writing and checking for drift are both users of this. */
export interface GeneratedFile {
  /** An absolute path. */
  readonly path: string;
  readonly text: string;
}
