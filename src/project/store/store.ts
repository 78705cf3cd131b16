import type { BinarySource } from "./source.ts";

/** What an analysis leaves beside the model, so that the next one can tell the user's edits from its own. */
export interface History {
  /** The model as the last analysis made it. */
  readonly analysed: string;
  /** The user's edits that were already in it. */
  readonly edits: string;
}

/** A model as text; an analysis stores its history and its source with it. */
export interface Stored {
  readonly model: string;
  readonly analysis?: { readonly history: History; readonly source: BinarySource };
}

/** Where a project's committed state lives. */
export interface Store {
  /** What messages call the model. */
  readonly modelPath: string;
  /** The committed model, if there is one yet. */
  readModel(): string | undefined;
  /** The committed model and its history, both from one moment. */
  readAll(): { model: string | undefined; history: History | undefined };
  /** Whether this text is known to verify, as all that `update` stores does. */
  isVerified(model: string): boolean;
  /** Replaces the state, all at once, with what `change` makes of the model that is stored just then. */
  update(change: (model: string | undefined) => Stored): void;
}

/** The store of a binary that was opened with no folder. */
export class MemoryStore implements Store {
  #model: string | undefined;
  #history: History | undefined;

  constructor(readonly modelPath: string) {}

  readModel(): string | undefined {
    return this.#model;
  }

  readAll(): ReturnType<Store["readAll"]> {
    return { model: this.#model, history: this.#history };
  }

  isVerified(model: string): boolean {
    return model === this.#model;
  }

  update(change: (model: string | undefined) => Stored): void {
    const { model, analysis } = change(this.#model);
    this.#model = model;
    this.#history = analysis?.history ?? this.#history;
  }
}
