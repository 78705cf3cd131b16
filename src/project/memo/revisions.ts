import type { Binary } from "../../../generated/typescript/model.ts";
import { relabelledSince } from "../../c/names/relabelled.ts";
import { changedSince, pathOf, revisionOf } from "../../tree/index.ts";

/**
 * Broad parts of a model: its type definitions; all the rest; and the `structure`, which is all but the names
 * and comments of both. Its history is in none.
 */
export type Aspect = "types" | "rest" | "structure";

const isOfTypes = (path: string): boolean => path.startsWith("/TypeDefinitions/");

/** When each aspect of a model was last seen to change. */
export class Revisions {
  readonly #changedAt: Record<Aspect, number> = { types: 0, rest: 0, structure: 0 };
  #seen: number;

  constructor(private readonly model: Binary) {
    this.#seen = revisionOf(model);
  }

  of(aspect: Aspect): number {
    const now = revisionOf(this.model);
    if (now !== this.#seen) {
      const { fields, entities, removed } = changedSince(this.model, this.#seen);
      const paths = [...fields.filter((path) => path !== "/History"), ...removed, ...entities.map(pathOf)];
      if (paths.some(isOfTypes)) this.#changedAt.types = now;
      if (!paths.every(isOfTypes)) this.#changedAt.rest = now;
      if (relabelledSince(this.model, this.#seen) === undefined) this.#changedAt.structure = now;
      this.#seen = now;
    }
    return this.#changedAt[aspect];
  }
}
