/** A descriptor linked into the objects that the runtime consults. */
import { present } from "../support/errors.ts";
import type { Descriptor, FieldDescriptor, StructDescriptor } from "./descriptor.ts";
import type { FieldValue } from "./node.ts";
import { BUILT_IN_SCALARS, enumType, namedScalar, type ScalarType } from "./scalars.ts";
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
}

export interface ScalarField extends FieldBase {
  readonly shape: "scalar";
  readonly scalar: ScalarType;
  readonly struct: undefined;
}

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
  readonly root: Struct;
  private readonly structsByName: ReadonlyMap<string, Struct>;
  private readonly scalars = new Map(BUILT_IN_SCALARS);

  constructor(descriptor: Descriptor) {
    this.descriptor = descriptor;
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
    if (!struct.isAbstract)
      for (const { name } of lineage) this.struct(name).concrete.set(struct.name, struct);
    const key = lineage[0]?.key ?? [];
    for (const descriptor of lineage.flatMap(({ fields }) => fields)) {
      const isKind = descriptor.name === "Kind" && lineage[0]?.abstract === true;
      const field = this.field(descriptor, struct.fields.length, key.includes(descriptor.name), isKind);
      struct.fields.push(field);
      if (!descriptor.bookkeeping) struct.content.push(field);
      struct.byName.set(field.name, field);
      struct.byProperty.set(field.property, field);
      struct.defaults.push(isKind ? struct.name : defaultOf(field, descriptor));
      if (field.shape === "scalar") {
        if (field.isKey) struct.key.push(field);
        if (field.isKey && descriptor.guid) struct.guid = field;
        if (field.name === "Name" && field.scalar.isText) struct.nameField = field;
      } else if (field.shape === "reference") struct.references.push(field);
      else if (field.struct) struct.owning.push(field);
    }
  }

  private field(descriptor: FieldDescriptor, index: number, isKey: boolean, isKind: boolean): Field {
    const { name, property } = descriptor;
    const scalar = this.scalars.get(descriptor.type);
    const struct = scalar ? undefined : this.struct(descriptor.type);
    const shape = descriptor.shape ?? (!struct ? "scalar" : struct.isAbstract ? "polymorphic" : "embedded");
    const isConst = isKind || descriptor.const === true;
    const label = `${yamlString(name)}:`;
    return { shape, name, property, label, index, isKey, isConst, isKind, scalar, struct } as Field;
  }

  private markTargetHolders(): void {
    const owners = new Map<Struct, Struct[]>(this.structs.map((struct) => [struct, []]));
    const holders = new Set<Struct>();
    for (const struct of this.structs)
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

function defaultOf(field: Field, descriptor: FieldDescriptor): FieldValue {
  if (field.shape === "scalar") return field.scalar.read(descriptor.default) ?? field.scalar.zero;
  return field.shape === "positional" ? NO_ELEMENTS : undefined;
}
