/** The runtime under every generated model. It imports nothing from Node. */
export type { Data, DataObject, DataScalar, Descriptor } from "./descriptor.ts";
export { type Change, Diff, type DiffOptions } from "./diff.ts";
export { type RootClass, rootClassOf } from "./dynamic.ts";
export { Entity, fromData, fromYaml, Root } from "./entity.ts";
export { Extension } from "./extension.ts";
export { dataAt, yamlAt } from "./extract.ts";
export type { FreeForm } from "./free-form.ts";
export { type Changes, changedSince, revisionOf } from "./journal.ts";
export { KeyedList } from "./keyed-list.ts";
export { KeyedMap, type Pairs } from "./keyed-map.ts";
export { Layer, type Migration, type Mixin, mix } from "./layer.ts";
export { type Conflict, type MergeOptions, type MergeResult, merge } from "./merge.ts";
export { overlay } from "./overlay.ts";
export { findAt, pathOf } from "./paths.ts";
export { formatProblem, ModelError, type Problem } from "./problems.ts";
export { replaceAt, replaceContent } from "./replace.ts";
export { Schema } from "./schema.ts";
export { problemsBeyond, type Report } from "./verify.ts";
export { carryComments } from "./yaml-comments.ts";
export { locateProblems } from "./yaml-outline.ts";

/** `Iterable`, under a name that no struct of a schema can hide. */
export type Many<T> = Iterable<T>;

/** `Uint8Array`, likewise. */
export type Bytes = Uint8Array;

/** A class of the layer below, seen as making the objects of this one. */
export type ClassOf<Instance, Init> = new (init?: Init) => Instance;

/** The second parameter of a mixin's `getArtifact`. */
export type OptionsOf<Method extends (...parameters: never) => unknown> = Parameters<Method>[1];
