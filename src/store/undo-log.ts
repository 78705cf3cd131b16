// What each commit changed, so that it can be taken back. It stays on this machine, out of version control.
import { InputError } from "../support/errors.ts";
import { type Change, Diff, ModelError, overlay, type Root } from "../tree/index.ts";
import type { ModelVersion } from "./model-version.ts";
import type { Shelf } from "./store.ts";

export interface Commit {
  readonly author?: string;
  readonly changes: readonly Change[];
}

/** Which commits to undo: the last one, unless `all` is set; and only an `author`'s, if one is given. */
export interface Selection {
  readonly author?: string;
  readonly all?: boolean;
}

/** One change of the stored model. */
export interface Revision extends Commit {
  /** False for an analysis that only followed from edits. It is undone together with the edit before it. */
  readonly isEdit: boolean;
  /** The changes of what the repository itself records in the model. */
  readonly record: readonly Change[];
}

export type Direction = "undo" | "redo";

type Shelved = [name: string, revision: Revision];

const MOST_REVISIONS = 1000;
const NUMBER_DIGITS = 9;

const inverse = (changes: readonly Change[]): readonly Change[] => new Diff(changes).invert().changes;

export class UndoLog {
  constructor(private readonly shelf: Shelf) {}

  get isEmpty(): boolean {
    return this.#names("undo").length === 0;
  }

  /** A new edit ends what could be redone. */
  add(revision: Revision): void {
    if (revision.changes.length + revision.record.length === 0) return;
    if (revision.isEdit) for (const name of this.#names("redo")) this.shelf.remove(name);
    else if (this.isEmpty) return;
    this.#push("undo", revision);
    for (const name of this.#names("undo").slice(0, -MOST_REVISIONS)) this.shelf.remove(name);
  }

  /**
   * The stored model with the last edit undone, or redone. Changes that other tools have made since then stay,
   * and one in the same place is an error. Call `settle` once the result is stored.
   */
  move<Model extends Root>(
    direction: Direction,
    stored: ModelVersion<Model>,
    { author, all = false }: Selection = {},
  ): { model: Model; settle: () => void } {
    const moved: Shelved[] = [];
    for (const { edit, revisions } of this.#edits(direction)) {
      if (author !== undefined && edit.author !== author) continue;
      moved.push(...revisions);
      if (!all) break;
    }
    if (moved.length === 0)
      throw new InputError(`there is nothing ${author === undefined ? "" : `by ${author} `}to ${direction}`);
    const model = stored.parse();
    try {
      for (const [, { changes, record }] of moved) {
        model.apply(new Diff(direction === "undo" ? inverse(changes) : changes));
        for (const change of direction === "undo" ? inverse(record) : record) overlay(model, change);
      }
      const problems = model.verify();
      if (problems.length > 0) throw new ModelError(problems);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const [{ path, message }] = error.problems;
      throw new InputError(`cannot ${direction}, since ${stored.file} has changed at ${path}: ${message}`);
    }
    const settle = (): void => {
      for (const [name, revision] of moved) {
        this.#push(direction === "undo" ? "redo" : "undo", revision);
        this.shelf.remove(name);
      }
    };
    return { model, settle };
  }

  commits(direction: Direction, count: number): Commit[] {
    const found: Commit[] = [];
    for (const { edit } of this.#edits(direction)) {
      if (found.length >= count) break;
      found.push({ author: edit.author, changes: edit.changes });
    }
    return found;
  }

  /** Each edit with the analyses after it, in the order in which they are to be undone or redone. */
  *#edits(direction: Direction): Generator<{ edit: Revision; revisions: Shelved[] }> {
    const revisions: Shelved[] = [];
    for (const name of this.#names(direction).reverse()) {
      const revision = this.#read(name);
      if (direction === "redo" && revision.isEdit && revisions.length > 0)
        yield { edit: revisions[0][1], revisions: revisions.splice(0) };
      revisions.push([name, revision]);
      if (direction === "undo" && revision.isEdit) yield { edit: revision, revisions: revisions.splice(0) };
    }
    if (revisions.at(0)?.[1].isEdit) yield { edit: revisions[0][1], revisions };
  }

  #read(name: string): Revision {
    try {
      const { isEdit, author, changes, record } = JSON.parse(this.shelf.read(name) ?? "");
      const [checked, recorded] = [changes, record].map((data) => Diff.fromData(data).changes);
      const signed = typeof author === "string" ? author : undefined;
      return { isEdit: isEdit === true, author: signed, changes: checked, record: recorded };
    } catch {
      throw new InputError(`${this.shelf.pathOf(name)}: it is damaged; delete it`);
    }
  }

  #push(direction: Direction, { isEdit, author, changes, record }: Revision): void {
    const last = Number.parseInt(
      this.#names(direction)
        .at(-1)
        ?.slice(direction.length + 1) ?? "0",
      10,
    );
    const name = `${direction}-${String(last + 1).padStart(NUMBER_DIGITS, "0")}.json`;
    const data = { isEdit, author, changes: new Diff(changes).toData(), record: new Diff(record).toData() };
    this.shelf.write(name, JSON.stringify(data));
  }

  /** Oldest first. */
  #names(direction: Direction): string[] {
    const pattern = new RegExp(`^${direction}-\\d{${NUMBER_DIGITS}}\\.json$`);
    return this.shelf
      .names()
      .filter((name) => pattern.test(name))
      .sort();
  }
}
