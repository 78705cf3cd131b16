// The artifacts that were last asked for, kept until a part of the model that they read changes.
import type { Binary } from "../../../generated/typescript/model.ts";
import { changedSince, pathOf, Root, revisionOf } from "../../tree/index.ts";
import type { Product } from "../artifacts/producer.ts";
import type { ArtifactEntry } from "../artifacts/table.ts";

const MOST_KEPT = 32;

const isOfTypes = (path: string): boolean => path.startsWith("/TypeDefinitions/");

function changedOnlyTypes(model: Binary, revision: number): boolean {
  const { fields, entities, removed } = changedSince(model, revision);
  return (
    fields.length === 0 && removed.every(isOfTypes) && entities.every((entity) => isOfTypes(pathOf(entity)))
  );
}

export class ArtifactMemo {
  /** The most recently used comes last. */
  readonly #kept = new Map<string, { made: Product | Root; revision: number }>();

  /** `key` says what the artifact is of, and how. The caller gets a copy of whatever it could change. */
  get(model: Binary, entry: ArtifactEntry, key: string, make: () => Product | Root): Product | Root {
    const revision = revisionOf(model);
    const kept = this.#kept.get(key);
    const isGood =
      kept && (kept.revision === revision || (entry.ignoresTypes && changedOnlyTypes(model, kept.revision)));
    const made = isGood ? kept.made : make();
    this.#kept.delete(key);
    this.#kept.set(key, { made, revision });
    const [oldest] = this.#kept.keys();
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(oldest);
    return made instanceof Root ? made.clone() : { text: made.text, data: structuredClone(made.data) };
  }
}
