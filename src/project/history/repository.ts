// Commits to a store. Each records its edits in the model, takes in what other writers have stored, and can be undone.
import type { Binary } from "../../../generated/typescript/project-model.ts";
import { InputError, present } from "../../support/errors.ts";
import { formatProblem } from "../../tree/index.ts";
import type { BinarySource } from "../store/source.ts";
import { ANALYSED_FILE, type Store, type Stored } from "../store/store.ts";
import { mergeVersions } from "./merge-versions.ts";
import { type Direction, type Revision, revisionBetween, UndoLog } from "./undo-log.ts";
import { upgrade } from "./upgrade.ts";
import { Version } from "./version.ts";

/** Another writer changed the same attributes. Nothing was stored, and the model keeps our changes. */
export class ConflictError extends InputError {
  override name = "ConflictError";
}

/** The stored model with changes that are not stored yet. */
export interface Draft {
  /** The text that was stored when it was made. */
  readonly stored: string | undefined;
  /** That text with the record of its edits. */
  readonly start: Version;
  readonly version: Version;
  /** Its model, if that has more than the changes: what another writer stored meanwhile. */
  readonly model?: Binary;
  readonly revision?: Revision;
  /** The last analysis, if it is to move from beside the model to the shelf. */
  readonly analysed?: Version;
}

/** A finished analysis. */
export interface Analysed {
  readonly model: Binary;
  readonly version: Version;
  readonly source: BinarySource;
  /** The draft's version once the edits of other tools were on record. */
  readonly input: Version | undefined;
  /** Whether the user's steps had a hand in it. */
  readonly hasSteps: boolean;
}

/** A model that was read as `base`. `body` is its text, if it has changed. */
interface Working {
  readonly base: Version;
  readonly body: string | undefined;
}

interface Committed {
  readonly version: Version;
  readonly model?: Binary;
}

export class Repository {
  constructor(private readonly store: Store) {}

  /** The stored version, which is `known` itself if that is still stored, or nothing is. */
  read(known: Version): Version {
    const text = this.store.readModel() ?? known.text;
    return text === known.text ? known : new Version(text, known.file);
  }

  /** Nothing if no model is stored or given. */
  draft(working?: Working): Draft | undefined {
    return this.store.inspect((stored) => {
      const base =
        working?.base ?? (stored === undefined ? undefined : new Version(stored, this.store.modelPath));
      return base && this.#draft(stored, { base, body: working?.body });
    });
  }

  /** The model as an analysis left it, if this machine still has that. */
  analysisBehind({ version, analysed }: Draft): Version | undefined {
    const text = analysed?.text ?? this.store.shelf.read(ANALYSED_FILE);
    const found = new Version(text ?? "", this.store.shelf.pathOf(ANALYSED_FILE));
    return found.isIntact() && found.history.checksum === version.history.analysis ? found : undefined;
  }

  commit(base: Version, body: string): Committed {
    return this.#store((stored) => {
      const { version, model, revision, analysed } = this.#draft(stored, { base, body });
      const afterwards = (log: UndoLog): void => {
        if (analysed) this.store.shelf.write(ANALYSED_FILE, analysed.text);
        if (revision) log.add(revision);
      };
      return { version, model, afterwards };
    }, base.text);
  }

  commitAnalysis(draft: Draft | undefined, analysed: Analysed): Committed {
    const { input, hasSteps, source } = analysed;
    return this.#store((stored) => {
      const isAlone = stored === undefined || stored === draft?.stored;
      const start = draft?.start ?? analysed.version;
      const { version, model } = isAlone
        ? analysed
        : this.#merge(start, analysed.version, new Version(stored, start.file));
      const afterwards = (log: UndoLog): void => {
        this.store.shelf.write(ANALYSED_FILE, analysed.version.text);
        if (draft?.revision) log.add(draft.revision);
        if (input === undefined || (log.isEmpty && !hasSteps)) return;
        const [before, after] = input.excerpts(analysed.version.body);
        const { changes } = before.diff(after, { atomicPolymorphic: true });
        const isEdit = hasSteps && changes.length > 0;
        log.add(revisionBetween(input.history, analysed.version.history, changes, isEdit));
      };
      return { version, model, source, afterwards };
    });
  }

  move(direction: Direction): Committed {
    return this.#store((stored) => {
      const { version, model, settle } = new UndoLog(this.store.shelf).move(
        direction,
        new Version(stored ?? "", this.store.modelPath),
      );
      return { version, model, afterwards: settle };
    });
  }

  #draft(stored: string | undefined, { base, body }: Working): Draft {
    const isAlone = stored === undefined || stored === base.text;
    const found = isAlone ? base : new Version(stored, base.file);
    const separate = found.hasRecord ? undefined : this.store.readSeparateRecord();
    const { current: start, analysed } = separate
      ? upgrade(found, separate)
      : { current: found, analysed: undefined };
    if (body === undefined) return { stored, start, version: start, analysed };

    const from = isAlone ? start : base;
    const edits = from.edits();
    const [before, after] = from.excerpts(body);
    const changes = edits.record(before, after);
    const ours = from.hasRecord
      ? Version.of(from.file, body, edits, from.coverage, from.history.analysis)
      : new Version(body, from.file);
    const revision = revisionBetween(from.history, ours.history, changes, true);
    return {
      stored,
      start,
      revision,
      analysed,
      ...(isAlone ? { version: ours } : this.#merge(base, ours, start)),
    };
  }

  #merge(base: Version, ours: Version, theirs: Version): Required<Committed> {
    const { model, version, conflicts } = mergeVersions(base, ours, theirs);
    if (conflicts.length === 0) return { model, version };
    const list = conflicts.map((conflict) => `\n  ${formatProblem(conflict)}`).join("");
    throw new ConflictError(`${base.file} was changed by another writer, so nothing was stored:${list}`);
  }

  /** Stores what `change` gives, with the comments of the file that it replaces, or else those of `lastText`. */
  #store(
    change: (
      stored: string | undefined,
    ) => Committed & { source?: BinarySource; afterwards(log: UndoLog): void },
    lastText = "",
  ): Committed {
    let committed: Committed | undefined;
    this.store.update((stored): Stored => {
      const { version, model, source, afterwards } = change(stored);
      committed = { version: version.withCommentsOf([stored ?? lastText]), model };
      return {
        model: committed.version.text,
        hasRecord: version.hasRecord,
        source,
        afterwards: () => afterwards(new UndoLog(this.store.shelf)),
      };
    });
    return present(committed);
  }
}
