// The model that a project hands out, and its ties to the stored one. Objects in it keep their identity
// through commits, reverts and analyses.
import type { Binary } from "../../generated/typescript/project-model.ts";
import { InputError } from "../support/errors.ts";
import {
  type Changes,
  changedSince,
  type Entity,
  locateProblems,
  ModelError,
  replaceContent,
  revisionOf,
} from "../tree/index.ts";
import { type Draft, Repository } from "./history/repository.ts";
import type { Direction } from "./history/undo-log.ts";
import { bodyOf, type Version } from "./history/version.ts";
import type { Store } from "./store/store.ts";

/** The entities to verify after some changes. Undefined stands for the whole model. */
function suspectsOf({ fields, entities, removed, attributes }: Changes): readonly Entity[] | undefined {
  if (fields.length > 0 || removed.length > 0) return undefined;
  if ([...attributes].every((name) => name === "Name" || name === "Comment")) return [];
  // Nothing refers to a function or a variable, so a change to one can break only itself.
  return entities.every(({ $struct }) => ["Function", "GlobalVariable"].includes($struct.name))
    ? entities
    : undefined;
}

export class WorkingModel {
  readonly model: Binary;
  readonly #repository: Repository;
  /** The stored version that the model derives from, and the model's revision when it last equalled that. */
  #base: { version: Version; revision: number };
  #verifiedRevision: number | undefined;

  /** A model that comes with its version has been verified. */
  constructor(store: Store, version: Version, model?: Binary) {
    this.model = model ?? version.parse();
    this.#repository = new Repository(store);
    this.#base = { version, revision: revisionOf(this.model) };
    if (model || store.isVerified(version.text)) this.#verifiedRevision = this.#base.revision;
  }

  /** Throws a `ModelError` with every problem. */
  verify(): void {
    const { model } = this;
    const revision = revisionOf(model);
    if (revision === this.#verifiedRevision) return;
    const suspects =
      this.#verifiedRevision === undefined
        ? undefined
        : suspectsOf(changedSince(model, this.#verifiedRevision));
    const problems = suspects?.length === 0 ? [] : model.verify(suspects);
    if (problems.length > 0) {
      const { text, file } = this.#base.version;
      throw new ModelError(this.#isChanged() ? problems : locateProblems(model, problems, text, file));
    }
    this.#verifiedRevision = revision;
  }

  commit(): void {
    this.verify();
    if (!this.#isChanged()) return;
    const { version, model } = this.#repository.commit(this.#base.version, bodyOf(this.model));
    this.#become(version, model);
    if (model === undefined) this.#verifiedRevision = this.#base.revision;
  }

  revert(): void {
    const version = this.#repository.read(this.#base.version);
    if (version !== this.#base.version || this.#isChanged()) this.#become(version, version.parse());
  }

  /** Undoes or redoes the last edit that was stored. */
  move(direction: Direction): void {
    if (this.#isChanged() && !this.model.equals(this.#base.version.parse()))
      throw new InputError(
        `cannot ${direction} while there are changes to commit; commit or revert them first`,
      );
    const { version, model } = this.#repository.move(direction);
    this.#become(version, model);
    this.#verifiedRevision = this.#base.revision;
  }

  /** What a commit would store. */
  draft(): Draft | undefined {
    return this.#repository.draft({
      base: this.#base.version,
      body: this.#isChanged() ? bodyOf(this.model) : undefined,
    });
  }

  /** Stores the analysis of a draft. */
  commitAnalysis(...analysis: Parameters<Repository["commitAnalysis"]>): void {
    const { version, model } = this.#repository.commitAnalysis(...analysis);
    this.#become(version, model);
    this.#verifiedRevision = this.#base.revision;
  }

  #isChanged(): boolean {
    return revisionOf(this.model) !== this.#base.revision;
  }

  /** With no `model`, only the record differs. */
  #become(version: Version, model: Binary | undefined): void {
    if (model !== undefined && model !== this.model) replaceContent(this.model, model);
    replaceContent(this.model.history, version.history);
    this.#base = { version, revision: revisionOf(this.model) };
  }
}
