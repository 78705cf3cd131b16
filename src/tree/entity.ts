/** The classes that generated ones extend. */

import { didYouMean } from "../support/suggest.ts";
import { apply } from "./apply.ts";
import { assign, initialise, wrongValue } from "./assign.ts";
import { DataWriter, isWritten } from "./data-writer.ts";
import type { DataObject } from "./descriptor.ts";
import { type Diff, type DiffOptions, diff } from "./diff.ts";
import { Comparer } from "./equality.ts";
import { KeyedList } from "./keyed-list.ts";
import { KeyedMap } from "./keyed-map.ts";
import { load } from "./load.ts";
import { type Element, type FieldValue, fieldValue, layerOf, TreeNode } from "./node.ts";
import { claim, copy, settle } from "./ownership.ts";
import { existingPlaceOf, isRootPath, valueAt } from "./paths.ts";
import type { Problem } from "./problems.ts";
import { referenceText, targetOf } from "./references.ts";
import type { Scalar } from "./scalars.ts";
import { type Field, isMap, type ListField, type StructField } from "./schema.ts";
import { verify } from "./verify.ts";
import { buildFromYaml } from "./yaml-builder.ts";
import { parseYaml } from "./yaml-reader.ts";
import { writeYaml } from "./yaml-writer.ts";

type Class<Instance> = new () => Instance;

function makePart(owner: Entity, field: Field): FieldValue {
  const part =
    field.shape === "embedded"
      ? claim(owner, field, layerOf(owner).create(field.struct))
      : new KeyedList<Element, Scalar[]>(owner, field as ListField);
  owner.$values[field.index] = part;
  return part;
}

/** An object of any struct. */
export class Entity extends TreeNode {
  constructor(init?: object) {
    super();
    if (init === undefined) return;
    const struct = this.$struct;
    for (const property in init) {
      const field = struct.byProperty.get(property);
      const value = (init as Record<string, unknown>)[property];
      if (field === undefined) {
        const hint = didYouMean(property, struct.byProperty.keys());
        throw wrongValue(this, undefined, `there is no field "${property}"${hint}`);
      }
      if (value !== undefined) initialise(this, field, value);
    }
  }

  $set(index: number, value: unknown): void {
    const field = this.$struct.fields[index] as Field;
    if (field.isRequired && (value === undefined || value === null))
      throw wrongValue(this, field, "it is required");
    assign(this, field, value);
  }

  $part(index: number): unknown {
    return this.$values[index] ?? makePart(this, this.$struct.fields[index] as Field);
  }

  $target(index: number): unknown {
    const held = this.$values[index];
    if (typeof held === "object" && (held as TreeNode).$tree === this.$tree) return held;
    return targetOf(this, this.$struct.fields[index] as StructField);
  }

  $shown(index: number): unknown {
    const field = this.$struct.fields[index] as Field;
    if (isMap(field)) return new KeyedMap(this, field);
    const value = fieldValue(this, field);
    const show = field.entryValue ? (entry: Element) => (entry as TreeNode).$target(0) : field.scalar?.show;
    if (field.shape === "positional" && show) return Object.freeze((value as Scalar[]).map(show));
    const given = value ?? (field.isRequired ? field.scalar?.zero : undefined);
    return show && given !== undefined ? show(given as Scalar) : given;
  }

  toYaml(): string {
    return writeYaml(this);
  }

  /** Its plain data, which has the shape of its file and survives JSON exactly. */
  toData(): DataObject {
    return new DataWriter().object(this);
  }

  toJSON(): DataObject {
    return this.toData();
  }

  /** A deep copy with no owner. References in the copy of a whole model point within the copy. */
  clone(): this {
    return settle(copy(this, layerOf(this))) as this;
  }

  /** Whether the two have the same content. References are compared by their paths. */
  equals(other: Entity | undefined): boolean {
    return new Comparer().elements(this, other);
  }

  /** What `console.log` shows: the fields that are set, and references by their paths. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    const shown = new { [this.$struct.name]: class {} }[this.$struct.name]() as Record<string, unknown>;
    for (const field of this.$struct.fields)
      if (!field.isKind && isWritten(this, field))
        shown[field.property] =
          field.shape === "reference" ? referenceText(this, field) : this.$shown(field.index);
    return shown;
  }
}

/** Reads YAML text, which messages call `file`. A root of an older version is migrated. */
export function fromYaml<Instance extends Entity>(
  entityClass: Class<Instance>,
  text: string,
  file?: string,
): Instance {
  const { prototype } = entityClass;
  return (buildFromYaml(prototype, text) ??
    load(prototype, parseYaml(text, file, prototype.$struct))) as Instance;
}

/** Reads plain data. A root of an older version is migrated. */
export function fromData<Instance extends Entity>(entityClass: Class<Instance>, data: unknown): Instance {
  return load(entityClass.prototype, { data }) as Instance;
}

/** An object of a schema's root struct: a whole model. */
export class Root extends Entity {
  /** The object, list or value at a path. A path that leads nowhere is an error. */
  get(path: string): unknown {
    return isRootPath(path) ? this : valueAt(existingPlaceOf(this, path));
  }

  /** The changes that turn this model into `other`. */
  diff(other: Root, options?: DiffOptions): Diff {
    return diff(this, other, options);
  }

  /** Makes every change, in place; or, if any does not fit, throws and makes none. */
  apply(changes: Diff): void {
    apply(this, changes);
  }

  /** Every problem of the model, or of the given objects in it; none if it is sound. */
  verify(entities?: readonly Entity[]): Problem[] {
    return verify(this, entities);
  }
}
