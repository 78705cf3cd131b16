/** The runtime under every generated model. It imports nothing from Node. */
export type { Data, DataObject, DataScalar, Descriptor } from "./descriptor.ts";
export { Entity, Root } from "./entity.ts";
export { KeyedList } from "./keyed-list.ts";
export { Layer, type Migration, type Mixin, mix } from "./layer.ts";
export { findAt, pathOf } from "./paths.ts";
export { formatProblem, ModelError, type Problem } from "./problems.ts";
export { Schema } from "./schema.ts";
export type { Report } from "./verify.ts";

/** `Iterable`, under a name that no struct of a schema can hide. */
export type Many<T> = Iterable<T>;

/** A class of the layer below, seen as making the objects of this one. */
export interface ClassOf<Instance, Init> {
  new (init?: Init): Instance;
  fromYaml(text: string, file?: string): Instance;
  fromData(data: unknown): Instance;
}

/** The second parameter of a mixin's `getArtifact`. */
export type OptionsOf<Method extends (...parameters: never) => unknown> = Parameters<Method>[1];
