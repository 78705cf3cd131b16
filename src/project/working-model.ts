// The model that a project hands out, and its ties to the stored one. Objects in it keep their identity
// through commits, reverts and analyses.
import { Binary } from "../../generated/typescript/project-model.ts";
import { InputError } from "../support/errors.ts";
import {
  type Changes,
  carryComments,
  changedSince,
  type Entity,
  formatProblem,
  locateProblems,
  ModelError,
  merge,
  replaceContent,
  revisionOf,
} from "../tree/index.ts";
import type { Store, Stored } from "./store/store.ts";

/** Another writer changed the same attributes. Nothing was stored, and the model keeps our changes. */
export class ConflictError extends InputError {
  override name = "ConflictError";
}

/** The entities that changes can have broken; nothing if that could be any. */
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
  /** The stored text that the model derives from, and the model's revision when it last equalled that. */
  #base: { text: string; revision: number };
  #verifiedRevision: number | undefined;

  /** A model that comes with its text has been verified. */
  constructor(
    private readonly store: Store,
    text: string,
    model?: Binary,
  ) {
    this.model = model ?? this.#parse(text);
    this.#base = { text, revision: revisionOf(this.model) };
    if (model || store.isVerified(text)) this.#verifiedRevision = this.#base.revision;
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
      const isAsStored = revision === this.#base.revision;
      throw new ModelError(
        isAsStored ? locateProblems(model, problems, this.#base.text, this.store.modelPath) : problems,
      );
    }
    this.#verifiedRevision = revision;
  }

  commit(): void {
    this.verify();
    if (revisionOf(this.model) !== this.#base.revision) this.#write(this.model, this.#base.text);
  }

  revert(): void {
    const text = this.store.readModel() ?? this.#base.text;
    if (text === this.#base.text && revisionOf(this.model) === this.#base.revision) return;
    this.#become(this.#parse(text), text);
  }

  /** Whether the model is just what that text says. */
  equals(text: string | undefined): boolean {
    return revisionOf(this.model) === this.#base.revision && text === this.#base.text;
  }

  /** The model with whatever others have stored since we read it, when that is `stored`. */
  mergedWith(stored: string | undefined): Binary {
    return this.#merge(this.#base.text, this.model, stored);
  }

  /** Stores the result of an analysis that began when the stored model was `started`. */
  commitAnalysis(
    analysed: Binary,
    started: string | undefined,
    analysis: NonNullable<Stored["analysis"]>,
  ): void {
    this.#write(analysed, started ?? this.#base.text, analysis);
    this.#verifiedRevision = revisionOf(this.model);
  }

  #write(ours: Binary, base: string, analysis?: Stored["analysis"]): void {
    let merged = ours;
    let text = "";
    this.store.update((stored) => {
      merged = this.#merge(base, ours, stored);
      const yaml = merged === ours ? analysis?.history.analysed : undefined;
      text = carryComments(merged, analysis && stored === undefined ? [] : [stored ?? base], yaml);
      return { model: text, analysis };
    });
    this.#become(merged, text);
  }

  #merge(base: string, ours: Binary, stored: string | undefined): Binary {
    if (stored === undefined || stored === base) return ours;
    const { merged, conflicts } = merge(this.#parse(base), ours, this.#parse(stored), {
      atomicPolymorphic: true,
    });
    if (conflicts.length === 0) return merged;
    const list = conflicts.map((conflict) => `\n  ${formatProblem(conflict)}`).join("");
    throw new ConflictError(
      `${this.store.modelPath} was changed by another writer, so nothing was stored:${list}`,
    );
  }

  #become(model: Binary, text: string): void {
    if (model !== this.model) replaceContent(this.model, model);
    this.#base = { text, revision: revisionOf(this.model) };
  }

  #parse(text: string): Binary {
    return Binary.fromYaml(text, this.store.modelPath);
  }
}
