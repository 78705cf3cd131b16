/** Named texts that stay on this machine. A project can do without them, so a write may fail quietly. */
export interface Shelf {
  names(): string[];
  /** What messages call one. */
  pathOf(name: string): string;
  read(name: string): string | undefined;
  write(name: string, text: string): void;
  remove(name: string): void;
}

/** A new state of a project. */
export interface Stored<Beside> {
  readonly model: string;
  /** What else is stored with it, in the same step. */
  readonly beside?: Beside;
  /** Runs once it is stored, while other writers still wait. */
  readonly afterwards: () => void;
}

/** Where a project's committed state lives. */
export interface Store<Beside> {
  /** What messages call the model. */
  readonly modelPath: string;
  readonly shelf: Shelf;
  /** The committed model, if there is one yet. */
  readModel(): string | undefined;
  /** Whether this text is known to verify, as all that `update` stores does. */
  isVerified(model: string): boolean;
  /** Runs `action` on the committed model while no writer is at work. */
  inspect<Result>(action: (model: string | undefined) => Result): Result;
  /** Replaces the state, all at once, with what `change` makes of the model that is stored just then. */
  update(change: (model: string | undefined) => Stored<Beside>): void;
}

export class MemoryShelf implements Shelf {
  readonly #texts = new Map<string, string>();

  names(): string[] {
    return [...this.#texts.keys()];
  }

  pathOf(name: string): string {
    return name;
  }

  read(name: string): string | undefined {
    return this.#texts.get(name);
  }

  write(name: string, text: string): void {
    this.#texts.set(name, text);
  }

  remove(name: string): void {
    this.#texts.delete(name);
  }
}

/** The store of a project that has no file. */
export class MemoryStore implements Store<unknown> {
  readonly shelf = new MemoryShelf();
  #model: string | undefined;

  constructor(readonly modelPath: string) {}

  readModel(): string | undefined {
    return this.#model;
  }

  isVerified(model: string): boolean {
    return model === this.#model;
  }

  inspect<Result>(action: (model: string | undefined) => Result): Result {
    return action(this.#model);
  }

  update(change: (model: string | undefined) => Stored<unknown>): void {
    const { model, afterwards } = change(this.#model);
    this.#model = model;
    afterwards();
  }
}
