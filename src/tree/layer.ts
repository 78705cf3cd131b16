import { present } from "../support/errors.ts";
import type { DataObject } from "./descriptor.ts";
import { Entity } from "./entity.ts";
import type { TreeNode } from "./node.ts";
import type { Schema, Struct } from "./schema.ts";

export type NodeClass = new () => TreeNode;

/** Turns the plain data of one version into the next, in place. Scalars from a file arrive as text. */
export type Migration = (data: DataObject) => void;

/** The members that a mixin adds. */
export type Mixin<Factory extends () => object> = ReturnType<Factory>;

/**
 * Adds a mixin's methods and accessors to a class. A mixin is a function because function declarations
 * exist before their module has run: its file and the generated one can import each other.
 */
export function mix(target: { readonly prototype: object }, mixin: () => object): void {
  const members = Object.getOwnPropertyDescriptors(mixin());
  for (const [name, member] of Object.entries(members))
    Object.defineProperty(target.prototype, name, { ...member, enumerable: false });
}

/** One class for each concrete struct of a schema. */
export class Layer {
  readonly schema: Schema;
  /** The layer that this one extends; nothing for the base layer. */
  readonly below: Layer | undefined;
  /** By the version that each produces. */
  readonly migrations: ReadonlyMap<number, Migration>;
  private readonly classes: (NodeClass | undefined)[];
  /** The classes that differ from those of the layer below. */
  private readonly overrides: (NodeClass | undefined)[];

  private constructor(schema: Schema, migrations: ReadonlyMap<number, Migration>, below: Layer | undefined) {
    this.schema = schema;
    this.below = below;
    this.migrations = migrations;
    this.classes = [...schema.structs, ...schema.entries].map((struct) => below?.classes[struct.index]);
    this.overrides = this.classes.map(() => undefined);
  }

  static base(
    schema: Schema,
    classes: Record<string, NodeClass>,
    migrations: Iterable<readonly [number, Migration]> = [],
  ): Layer {
    const layer = new Layer(schema, new Map(migrations), undefined);
    for (const [name, nodeClass] of Object.entries(classes)) layer.define(schema.struct(name), nodeClass);
    for (const struct of schema.entries) layer.define(struct, class extends Entity {});
    return layer;
  }

  /** A layer in which some structs, the root among them, have subclasses of this layer's classes. */
  extend(subclasses: Record<string, NodeClass>): Layer {
    const layer = new Layer(this.schema, this.migrations, this);
    for (const [name, subclass] of Object.entries(subclasses)) {
      const struct = this.schema.struct(name);
      layer.define(struct, subclass);
      layer.overrides[struct.index] = subclass;
    }
    return layer;
  }

  private define(struct: Struct, nodeClass: NodeClass): void {
    this.classes[struct.index] = nodeClass;
    Object.defineProperties(nodeClass.prototype, { $struct: { value: struct }, $layer: { value: this } });
  }

  create(struct: Struct): TreeNode {
    return new (present(this.classes[struct.index]))();
  }

  /** Gives an object of the layer below the methods of this one. It keeps its identity. */
  adopt(node: TreeNode): void {
    const subclass = this.overrides[node.$struct.index];
    if (subclass !== undefined && node.$layer !== this) Object.setPrototypeOf(node, subclass.prototype);
  }
}
