// The model that a project hands out, and its ties to the stored one. Objects in it keep their identity
// through commits and reverts.
import { InputError } from "../support/errors.ts";
import {
  type Entity,
  locateProblems,
  ModelError,
  type Root,
  replaceContent,
  revisionOf,
} from "../tree/index.ts";
import type { Committed, Draft, ModelRepository } from "./model-repository.ts";
import type { ModelVersion } from "./model-version.ts";
import type { Commit, Direction, Selection } from "./undo-log.ts";

export class WorkingCopy<Model extends Root, Version extends ModelVersion<Model> = ModelVersion<Model>> {
  readonly model: Model;
  /** The stored version that the model derives from, and the model's revision when it last equalled that. */
  #base: { version: Version; revision: number };
  #verifiedRevision: number | undefined;

  /** A model that comes with its version has been verified. */
  constructor(
    protected readonly repository: ModelRepository<Model, Version, unknown>,
    version: Version,
    model?: Model,
  ) {
    this.model = model ?? version.parse();
    this.#base = { version, revision: revisionOf(this.model) };
    if (model || repository.isVerified(version)) this.#verifiedRevision = this.#base.revision;
  }

  /** Throws a `ModelError` with every problem. */
  verify(): void {
    const { model } = this;
    const revision = revisionOf(model);
    if (revision === this.#verifiedRevision) return;
    const suspects =
      this.#verifiedRevision === undefined ? undefined : this.suspectsSince(this.#verifiedRevision);
    const problems = suspects?.length === 0 ? [] : model.verify(suspects);
    if (problems.length > 0) {
      const { text, file } = this.#base.version;
      throw new ModelError(this.#isChanged() ? problems : locateProblems(model, problems, text, file));
    }
    this.#verifiedRevision = revision;
  }

  commit(author?: string): void {
    this.verify();
    if (!this.#isChanged()) return;
    const committed = this.repository.commit(this.#base.version, this.model, author);
    this.become(committed, committed.model === undefined);
  }

  revert(): void {
    const version = this.repository.read(this.#base.version);
    if (version !== this.#base.version || this.#isChanged())
      this.become({ version, model: version.parse() }, false);
  }

  /** Undoes or redoes the last edit that was stored. */
  move(direction: Direction, selection?: Selection): void {
    if (this.#isChanged() && !this.model.equals(this.#base.version.parse()))
      throw new InputError(
        `cannot ${direction} while there are changes to commit; commit or revert them first`,
      );
    this.become(this.repository.move(direction, selection), true);
  }

  commits(direction: Direction, count: number): Commit[] {
    return this.repository.commits(direction, count);
  }

  /** What a commit would store. */
  draft(): Draft<Model, Version> | undefined {
    const body = this.#isChanged() ? this.repository.bodyOf(this.model) : undefined;
    return this.repository.draft({ base: this.#base.version, body });
  }

  /** The entities to verify after the changes since a revision. Undefined stands for the whole model. */
  protected suspectsSince(_revision: number): readonly Entity[] | undefined {
    return undefined;
  }

  /** Puts into the model what the repository itself records in a version. */
  protected takeRecordOf(_version: Version): void {}

  protected become({ version, model }: Committed<Model, Version>, isVerified: boolean): void {
    if (model !== undefined && model !== this.model) replaceContent(this.model, model);
    this.takeRecordOf(version);
    this.#base = { version, revision: revisionOf(this.model) };
    if (isVerified) this.#verifiedRevision = this.#base.revision;
  }

  #isChanged(): boolean {
    return revisionOf(this.model) !== this.#base.revision;
  }
}
