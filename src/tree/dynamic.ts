/** Classes made from a descriptor alone, for schemas whose generated code is not at hand. */
import type { Descriptor, MigrationScript } from "./descriptor.ts";
import { Entity, fromData, fromYaml, Root } from "./entity.ts";
import { Layer, type Migration, type NodeClass } from "./layer.ts";
import { Schema } from "./schema.ts";

export interface RootClass<Model extends Root = Root> {
  new (): Model;
  fromYaml(text: string, file?: string): Model;
  fromData(data: unknown): Model;
}

/** The class of a schema's root. Its objects have no properties for their fields: use paths and plain data. */
export function rootClassOf(descriptor: Descriptor): RootClass {
  const schema = new Schema(descriptor);
  class Model extends Root {
    static fromYaml(text: string, file?: string): Model {
      return fromYaml(Model, text, file);
    }

    static fromData(data: unknown): Model {
      return fromData(Model, data);
    }
  }
  const classes: Record<string, NodeClass> = {};
  for (const { name, isAbstract } of schema.structs)
    if (!isAbstract) classes[name] = name === descriptor.root ? Model : class extends Entity {};
  Layer.base(
    schema,
    classes,
    descriptor.migrations?.map((script) => [script.to, migrationOf(script)] as const),
  );
  return Model;
}

/** The script runs only when an old file needs it. */
function migrationOf({ script, export: name }: MigrationScript): Migration {
  return (data) => {
    const exports: Record<string, Migration> = {};
    new Function("exports", script)(exports);
    exports[name](data);
  };
}
