/** The classes that generated ones extend. */
import { DataWriter } from "./data-writer.ts";
import type { DataObject } from "./descriptor.ts";
import { Comparer } from "./equality.ts";
import { load } from "./load.ts";
import { layerOf, TreeNode } from "./node.ts";
import { copy, settle } from "./ownership.ts";
import { existingPlaceOf, isRootPath, valueAt } from "./paths.ts";
import type { Problem } from "./problems.ts";
import { verify } from "./verify.ts";
import { parseYaml } from "./yaml-reader.ts";
import { writeYaml } from "./yaml-writer.ts";

type Class<Instance> = new () => Instance;

/** An object of any struct. */
export class Entity extends TreeNode {
  /** Reads YAML text, which messages call `file`. A root of an older version is migrated. */
  static fromYaml<Instance extends Entity>(this: Class<Instance>, text: string, file?: string): Instance {
    return loadAs(this, parseYaml(text, file));
  }

  /** Reads plain data. A root of an older version is migrated. */
  static fromData<Instance extends Entity>(this: Class<Instance>, data: unknown): Instance {
    return loadAs(this, { data });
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

  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return Object.defineProperty(this.toData(), Symbol.toStringTag, { value: this.$struct.name });
  }
}

function loadAs<Instance extends Entity>(
  entityClass: Class<Instance>,
  source: Parameters<typeof load>[2],
): Instance {
  const { $layer, $struct } = entityClass.prototype as Entity;
  return load($layer, $struct, source) as Instance;
}

/** An object of a schema's root struct: a whole model. */
export class Root extends Entity {
  /** The object, list or value at a path. A path that leads nowhere is an error. */
  get(path: string): unknown {
    return isRootPath(path) ? this : valueAt(existingPlaceOf(this, path));
  }

  /** Every problem of the model, or of the given objects in it; none if it is sound. */
  verify(entities?: readonly Entity[]): Problem[] {
    return verify(this, entities);
  }
}
