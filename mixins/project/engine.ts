// How a project's model reaches the project that it belongs to, without importing it.
import { InputError } from "../../src/support/errors.ts";
import type { Entity } from "../../src/tree/index.ts";
import type { Artifact, ArtifactOptions } from "./artifact.ts";
import type { Questions } from "./questions.ts";

export interface Engine {
  /** An entity may also be a name, an address or a path. With none, the artifact covers the whole binary. */
  artifactOf(
    name: string,
    entities: readonly (Entity | string | number | bigint)[],
    options?: ArtifactOptions,
  ): Artifact;
  readonly questions: Questions;
  commit(): void;
  revert(): void;
}

const engines = new WeakMap<object, Engine>();

export function attachEngine(model: Entity, engine: Engine): void {
  engines.set(model, engine);
}

export const hasEngine = (model: Entity): boolean => engines.has(model);

export function engineOf(entity: Entity): Engine {
  const engine = entity.$tree && engines.get(entity.$tree.root);
  if (engine) return engine;
  throw new InputError(`this ${entity.$struct.name} is not part of an open project's model`);
}
