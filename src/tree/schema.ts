/** A descriptor linked into the objects that the runtime consults. */

import { present } from "../support/errors.ts";
import { constrained } from "./constraints.ts";
import type { Descriptor, FieldDescriptor, StructDescriptor } from "./descriptor.ts";
import type { FieldValue } from "./node.ts";
import { BUILT_IN_SCALARS, enumType, FREE_FORM, namedScalar, type ScalarType } from "./scalars.ts";
import { yamlString } from "./yaml-scalars.ts";

interface FieldBase {
  readonly name: string;
  readonly property: string;
  /** Its key as YAML spells it, with the colon. */
  readonly label: string;
  /** Its place in an object's `$values`, the same in every struct that inherits it. */
  readonly index: number;
  readonly isKey: boolean;
  readonly isConst: boolean;
  /** Whether it is the `Kind` of a hierarchy. */
  readonly isKind: boolean;
  /** Whether it may hold nothing, which a diff spells by leaving a side out. */
  readonly isOptional: boolean;
  /** Whether a model in which it is unset or empty is incomplete. */
  readonly isRequired: boolean;
  /** Whether it matters to it which scalars of a file were quoted. */
  readonly readsLiterals: boolean;
  /** What its text must match, as the schema spells it. */
  readonly pattern: string | undefined;
  /** For a map or a list of references, the field of each hidden element that holds the value. */
  readonly entryValue: Field | undefined;
}

export interface ScalarField extends FieldBase {
  readonly shape: "scalar";
  readonly scalar: ScalarType;
  readonly struct: undefined;
}

/** An optional struct is polymorphic too, with one kind. */
export interface StructField extends FieldBase {
  readonly shape: "embedded" | "polymorphic" | "reference";
  readonly scalar: undefined;
  readonly struct: Struct;
}

export type ListField = FieldBase & { readonly shape: "keyed" | "positional" } & (
    | { readonly scalar: ScalarType; readonly struct: undefined }
    | { readonly scalar: undefined; readonly struct: Struct }
  );

export type Field = ScalarField | StructField | ListField;

/** The places of the fields in the entry of a map. */
export const [ENTRY_KEY, ENTRY_VALUE] = [0, 1];

export const isMap = (field: Field): boolean => field.entryValue !== undefined && field.shape === "keyed";

export const isReferenceList = (field: Field): boolean =>
  field.entryValue !== undefined && field.shape === "positional";

const NO_ELEMENTS: readonly never[] = Object.freeze([]);

export class Struct {
  readonly schema: Schema;
  readonly name: string;
  readonly index: number;
  readonly isAbstract: boolean;
  /** The concrete structs that a value of this type can be, by name. */
  readonly concrete = new Map<string, Struct>();
  /** Inherited fields, then its own. */
  readonly fields: Field[] = [];
  /** The fields that count in comparisons, diffs and merges: all but bookkeeping. */
  readonly content: Field[] = [];
  readonly byName = new Map<string, Field>();
  readonly byProperty = new Map<string, Field>();
  readonly key: ScalarField[] = [];
  /** The fields that can own other objects. */
  readonly owning: Field[] = [];
  readonly references: StructField[] = [];
  readonly required: Field[] = [];
  /** Whether it is the hidden element of a map or of a list of references. Paths pass over its `Value`. */
  isEntry = false;
  /** What a new object's `$values` start as. Keyed lists and embedded structs are made on first use. */
  readonly defaults: FieldValue[] = [];
  /** The part of the key that alone identifies an element. */
  guid: ScalarField | undefined;
  /** The text field called `Name`. */
  nameField: ScalarField | undefined;
  /** Whether a reference can point at it or at something inside it. */
  holdsTargets = false;

  constructor(schema: Schema, descriptor: StructDescriptor, index: number) {
    this.schema = schema;
    this.name = descriptor.name;
    this.index = index;
    this.isAbstract = descriptor.abstract === true;
  }

  /** Whether an object of the concrete struct `other` can stand where this one is expected. */
  admits(other: Struct): boolean {
    return other === this || this.concrete.get(other.name) === other;
  }
}

export class Schema {
  readonly descriptor: Descriptor;
  readonly structs: readonly Struct[];
  /** The hidden structs, whose indices follow those of `structs`. */
  readonly entries: Struct[] = [];
  readonly root: Struct;
  /** The names of the fields in or under which it matters which scalars of a file were quoted. */
  readonly literalFields = new Set<string>();
  private readonly entryStructs = new Map<FieldDescriptor, Struct>();
  private readonly structsByName: ReadonlyMap<string, Struct>;
  private readonly scalars = new Map(BUILT_IN_SCALARS);

  constructor(descriptor: Descriptor) {
    this.descriptor = descriptor;
    for (const { name } of descriptor.structs) this.scalars.delete(name);
    for (const scalar of descriptor.scalars) this.scalars.set(scalar.name, namedScalar(scalar));
    for (const each of descriptor.enums) this.scalars.set(each.name, enumType(each));
    this.structs = descriptor.structs.map((struct, index) => new Struct(this, struct, index));
    this.structsByName = new Map(this.structs.map((struct) => [struct.name, struct]));
    this.root = this.struct(descriptor.root);

    const lineages = new Map<string | undefined, StructDescriptor[]>();
    for (const struct of descriptor.structs) {
      const lineage = [...(lineages.get(struct.parent) ?? []), struct];
      lineages.set(struct.name, lineage);
      this.link(this.struct(struct.name), lineage);
    }
    this.markTargetHolders();
  }

  struct(name: string): Struct {
    return present(this.structsByName.get(name), `the struct ${name}`);
  }

  private link(struct: Struct, lineage: readonly StructDescriptor[]): void {
    if (struct.isEntry) struct.concrete.set(struct.name, struct);
    else if (!struct.isAbstract)
      for (const { name } of lineage) this.struct(name).concrete.set(struct.name, struct);
    const key = lineage[0]?.key ?? [];
    for (const descriptor of lineage.flatMap(({ fields }) => fields)) {
      const isKind = descriptor.name === "Kind" && lineage[0]?.abstract === true;
      const field = this.field(
        struct,
        descriptor,
        struct.fields.length,
        key.includes(descriptor.name),
        isKind,
      );
      struct.fields.push(field);
      if (!descriptor.bookkeeping) struct.content.push(field);
      struct.byName.set(field.name, field);
      struct.byProperty.set(field.property, field);
      struct.defaults.push(isKind ? struct.name : defaultOf(field, descriptor));
      if (field.isRequired) struct.required.push(field);
      if (!struct.isEntry && holdsLiterals(field)) this.literalFields.add(field.name);
      if (field.shape === "scalar") {
        if (field.isKey) struct.key.push(field);
        if (field.isKey && descriptor.guid) struct.guid = field;
        if (field.name === "Name" && field.scalar.isText && !field.scalar.show) struct.nameField = field;
      } else if (field.shape === "reference") struct.references.push(field);
      else if (field.struct) struct.owning.push(field);
    }
  }

  private field(
    owner: Struct,
    descriptor: FieldDescriptor,
    index: number,
    isKey: boolean,
    isKind: boolean,
  ): Field {
    const { name, property } = descriptor;
    const entry = descriptor.entry && this.entryStruct(owner, descriptor, descriptor.entry);
    const type = entry ? undefined : this.scalars.get(descriptor.type);
    const scalar = type && constrained(type, descriptor);
    const struct = entry ?? (scalar ? undefined : this.struct(descriptor.type));
    const mayBeAbsent = struct?.isAbstract || descriptor.optional === true;
    const shape = descriptor.shape ?? (!struct ? "scalar" : mayBeAbsent ? "polymorphic" : "embedded");
    const isRequired = descriptor.required === true;
    return {
      shape,
      name,
      property,
      label: `${yamlString(name)}:`,
      index,
      isKey,
      isConst: isKind || descriptor.const === true,
      isKind,
      isOptional:
        shape === "polymorphic" ||
        (shape === "scalar" && !isKey && (mayBeAbsent || isRequired || scalar === FREE_FORM)),
      isRequired,
      readsLiterals: scalar === FREE_FORM || (scalar?.isText === true && descriptor.optional === true),
      pattern: descriptor.pattern,
      entryValue: entry?.fields.at(-1),
      scalar,
      struct,
    } as Field;
  }

  /** Children share it with the parent from which they inherit the field. */
  private entryStruct(owner: Struct, field: FieldDescriptor, fields: readonly FieldDescriptor[]): Struct {
    let struct = this.entryStructs.get(field);
    if (struct === undefined) {
      const descriptor = { name: `${owner.name}.${field.name}`, key: ["Key"], fields };
      struct = new Struct(this, descriptor, this.structs.length + this.entries.length);
      struct.isEntry = true;
      this.entries.push(struct);
      this.entryStructs.set(field, struct);
      this.link(struct, [descriptor]);
    }
    return struct;
  }

  private markTargetHolders(): void {
    const structs = [...this.structs, ...this.entries];
    const owners = new Map<Struct, Struct[]>(structs.map((struct) => [struct, []]));
    const holders = new Set<Struct>();
    for (const struct of structs)
      for (const field of struct.fields)
        for (const held of field.struct?.concrete.values() ?? [])
          if (field.shape === "reference") holders.add(held);
          else owners.get(held)?.push(struct);
    for (const holder of holders) {
      holder.holdsTargets = true;
      for (const owner of owners.get(holder) ?? []) holders.add(owner);
    }
  }
}

function holdsLiterals({ readsLiterals, entryValue }: Field): boolean {
  return readsLiterals || (entryValue !== undefined && holdsLiterals(entryValue));
}

function defaultOf(field: Field, descriptor: FieldDescriptor): FieldValue {
  if (field.isOptional) return field.scalar === FREE_FORM ? FREE_FORM.zero : undefined;
  if (field.shape === "scalar") return field.scalar.read(descriptor.default) ?? field.scalar.zero;
  return field.shape === "positional" ? NO_ELEMENTS : undefined;
}
