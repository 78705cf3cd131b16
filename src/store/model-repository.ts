// Commits to a store. Each takes in what other writers have stored, and can be undone. A subclass says how a
// model becomes a version, and how versions merge.
import { InputError, present } from "../support/errors.ts";
import { type Conflict, formatProblem, type Root } from "../tree/index.ts";
import type { ModelVersion } from "./model-version.ts";
import type { Store } from "./store.ts";
import { type Commit, type Direction, type Revision, type Selection, UndoLog } from "./undo-log.ts";

/** Another writer changed the same attributes. Nothing was stored, and the model keeps our changes. */
export class ConflictError extends InputError {
  override name = "ConflictError";
}

export interface Committed<Model, Version> {
  readonly version: Version;
  /** Its model, if that has more than our changes. */
  readonly model?: Model;
}

export interface Merged<Model, Version> extends Required<Committed<Model, Version>> {
  readonly conflicts: readonly Conflict[];
  /** What undoing it takes back, if that is other than our changes as we made them. */
  readonly revision?: Revision;
}

/** The stored model with changes that are not stored yet. */
export interface Draft<Model, Version> extends Committed<Model, Version> {
  /** The text that was stored when it was made. */
  readonly stored: string | undefined;
  /** That text as a version. */
  readonly start: Version;
  readonly revision?: Revision;
}

/** A model that was read as `base`. `body` is its text, if it has changed. */
export interface Working<Version> {
  readonly base: Version;
  readonly body: string | undefined;
  readonly author?: string;
}

export abstract class ModelRepository<
  Model extends Root,
  Version extends ModelVersion<Model>,
  Beside = never,
> {
  constructor(protected readonly store: Store<Beside>) {}

  /** A model's text, without what the repository itself records in it. */
  abstract bodyOf(model: Model): string;
  protected abstract versionOf(text: string): Version;
  protected abstract edited(
    from: Version,
    body: string,
    author?: string,
  ): { version: Version; revision: Revision };
  protected abstract merged(base: Version, ours: Version, theirs: Version): Merged<Model, Version>;
  /** The version of a model that an undo or a redo made of `stored`. */
  protected abstract moved(stored: Version, model: Model): Version;
  protected abstract withCommentsOf(version: Version, earlier: string): Version;

  /** A stored version, with anything that an earlier format kept beside it. */
  protected upgraded(found: Version): Version {
    return found;
  }

  /** Runs once `version` has taken the place of `start`, while other writers still wait. */
  protected tidyUp(_version: Version, _start: Version | undefined): void {}

  isVerified({ text }: Version): boolean {
    return this.store.isVerified(text);
  }

  /** The stored version, which is `known` itself if that is still stored, or nothing is. */
  read(known: Version): Version {
    const text = this.store.readModel() ?? known.text;
    return text === known.text ? known : this.versionOf(text);
  }

  /** Nothing if no model is stored or given. */
  draft(working?: Working<Version>): Draft<Model, Version> | undefined {
    return this.store.inspect((stored) => {
      const base = working?.base ?? (stored === undefined ? undefined : this.versionOf(stored));
      return base && this.#draft(stored, { base, body: working?.body });
    });
  }

  commit(base: Version, edited: Model, author?: string): Committed<Model, Version> {
    const body = this.bodyOf(edited);
    return this.update((stored) => {
      const { revision, ...draft } = this.#draft(stored, { base, body, author });
      return { ...draft, afterwards: (log) => revision && log.add({ ...revision, author }) };
    }, base.text);
  }

  /** The commits that can be undone, or redone, with the next first. */
  commits(direction: Direction, count: number): Commit[] {
    return this.store.inspect(() => new UndoLog(this.store.shelf).commits(direction, count));
  }

  move(direction: Direction, selection?: Selection): Committed<Model, Version> {
    return this.update((text) => {
      const stored = this.versionOf(text ?? "");
      const { model, settle } = new UndoLog(this.store.shelf).move(direction, stored, selection);
      return { version: this.moved(stored, model), model, afterwards: settle };
    });
  }

  /** Throws a `ConflictError` if the sides disagree. */
  protected merge(base: Version, ours: Version, theirs: Version): Merged<Model, Version> {
    const merged = this.merged(base, ours, theirs);
    if (merged.conflicts.length === 0) return merged;
    const list = merged.conflicts.map((conflict) => `\n  ${formatProblem(conflict)}`).join("");
    throw new ConflictError(`${base.file} was changed by another writer, so nothing was stored:${list}`);
  }

  /** Stores what `change` gives, with the comments of the file that it replaces, or else those of `lastText`. */
  protected update(
    change: (
      stored: string | undefined,
    ) => Committed<Model, Version> & { start?: Version; beside?: Beside; afterwards(log: UndoLog): void },
    lastText = "",
  ): Committed<Model, Version> {
    let committed: Committed<Model, Version> | undefined;
    this.store.update((stored) => {
      const { version, model, start, beside, afterwards } = change(stored);
      committed = { version: this.withCommentsOf(version, stored ?? lastText), model };
      const finish = (): void => {
        this.tidyUp(version, start);
        afterwards(new UndoLog(this.store.shelf));
      };
      return { model: committed.version.text, beside, afterwards: finish };
    });
    return present(committed);
  }

  #draft(stored: string | undefined, { base, body, author }: Working<Version>): Draft<Model, Version> {
    const isAlone = stored === undefined || stored === base.text;
    const start = this.upgraded(isAlone ? base : this.versionOf(stored));
    if (body === undefined) return { stored, start, version: start };
    const ours = this.edited(isAlone ? start : base, body, author);
    return { stored, start, ...ours, ...(!isAlone && this.merge(base, ours.version, start)) };
  }
}
