import { InputError } from "../support/errors.ts";
import type { Entity, Root } from "../tree/index.ts";
import type { Commit, Direction, Selection } from "./undo-log.ts";
import type { WorkingCopy } from "./working-copy.ts";

type Stored<Model extends Root> = Pick<
  WorkingCopy<Model>,
  "model" | "commit" | "revert" | "move" | "commits"
>;

const projects = new WeakMap<object, ModelProject<Root>>();

/** A model of any schema, tied to where it is stored. Every call is synchronous. */
export class ModelProject<Model extends Root> {
  /** Edit it freely: artifacts follow at once, and `commit` stores it. */
  readonly model: Model;
  readonly #working: Stored<Model>;

  constructor(working: Stored<Model>) {
    this.model = working.model;
    this.#working = working;
    projects.set(this.model, this);
  }

  /**
   * Verifies the model and stores it, all or nothing. What others have stored meanwhile is merged in; if
   * they changed the same attribute, this throws a `ConflictError`. An `author` is recorded with the changes.
   */
  commit({ author }: { author?: string } = {}): void {
    this.#working.commit(author || undefined);
  }

  /** Goes back to the stored model. */
  revert(): void {
    this.#working.revert();
  }

  /**
   * Takes back the last commit, by any process, with any analyses that came after it. It stores the result.
   * With an `author`, it is the last of theirs, or `all` of them, and others' later commits stay.
   */
  undo(selection?: Selection): void {
    this.#working.move("undo", selection);
  }

  /** The commits that `undo`, or `redo`, would go through, with the next first. */
  commits(direction: Direction = "undo", count = Infinity): Commit[] {
    return this.#working.commits(direction, count);
  }

  /** Makes again what `undo` took back, unless there has been another edit since. */
  redo(): void {
    this.#working.move("redo");
  }
}

/** The open project whose model holds an object. */
export function projectOf(entity: Entity): ModelProject<Root> {
  const project = entity.$tree && projects.get(entity.$tree.root);
  if (project) return project;
  throw new InputError(`this ${entity.$struct.name} is not part of an open project's model`);
}
