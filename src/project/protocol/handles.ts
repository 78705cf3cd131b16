import { present } from "../../support/errors.ts";
import type { Root } from "../../tree/index.ts";
import { describeOpened, type Opened } from "./mirror.ts";

/** The models that Python holds, by number. */
export class Handles {
  readonly #models = new Map<number, Root>();
  readonly #numbers = new Map<Root, number>();
  #next = 1;

  /** Hands a model to Python. It keeps its number for as long as Python holds it. */
  open(model: Root): Opened {
    const handle = this.#numbers.get(model) ?? this.#next++;
    this.#models.set(handle, model);
    this.#numbers.set(model, handle);
    return describeOpened(model, handle);
  }

  model(handle: number): Root {
    return present(this.#models.get(handle), `the model ${handle}`);
  }

  release(handle: number): void {
    const model = this.#models.get(handle);
    if (model) this.#numbers.delete(model);
    this.#models.delete(handle);
  }
}

/** Names a model in a request. */
export interface Handle {
  readonly handle: number;
}

/** By these, Python finds its own classes for a model that it is handed. */
export const structNamesOf = (model: Root): string[] => model.$struct.schema.structs.map(({ name }) => name);
