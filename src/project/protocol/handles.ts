import { present } from "../../support/errors.ts";
import type { Root } from "../../tree/index.ts";
import { describeOpened, type Opened } from "./mirror.ts";

/** The models that Python holds, by number. */
export class Handles {
  readonly #held = new Map<number, { model: Root; onRelease?: () => void }>();
  #next = 1;

  /** Hands a model to Python, under a new number. */
  open(model: Root, onRelease?: () => void): Opened {
    const handle = this.#next++;
    this.#held.set(handle, { model, onRelease });
    return describeOpened(model, handle);
  }

  model(handle: number): Root {
    return present(this.#held.get(handle), `the model ${handle}`).model;
  }

  release(handle: number): void {
    this.#held.get(handle)?.onRelease?.();
    this.#held.delete(handle);
  }
}

/** Names a model in a request. */
export interface Handle {
  readonly handle: number;
}

/** By these, Python finds its own classes for a model that it is handed. */
export const structNamesOf = (model: Root): string[] => model.$struct.schema.structs.map(({ name }) => name);
