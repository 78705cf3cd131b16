// The commits of a binary's project. Each records its edits in the model, and an analysis is one too.
import type { History } from "../../../generated/typescript/model.ts";
import type { Binary } from "../../../generated/typescript/project-model.ts";
import {
  type Committed,
  type Merged,
  type Draft as ModelDraft,
  ModelRepository,
} from "../../store/model-repository.ts";
import type { Revision, UndoLog } from "../../store/undo-log.ts";
import { type Change, diff } from "../../tree/diff.ts";
import { rewriteYaml } from "../../tree/yaml-writer.ts";
import { ANALYSED_FILE, FileStore } from "../store/file-store.ts";
import type { BinarySource } from "../store/source.ts";
import { mergeVersions } from "./merge-versions.ts";
import { upgrade } from "./upgrade.ts";
import { UserEdits } from "./user-edits.ts";
import { bodyOf, haveSameStructure, Version } from "./version.ts";

export type Draft = ModelDraft<Binary, Version>;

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

/** For a version that was upgraded, its last analysis, which is to move from beside the model to the shelf. */
const separateAnalyses = new WeakMap<Version, Version>();

function revisionBetween(
  before: History,
  after: History,
  changes: readonly Change[],
  isEdit: boolean,
): Revision {
  const record = diff(before, after).changes.filter(({ path }) => !path.endsWith("Checksum"));
  return { isEdit, changes, record };
}

export class Repository extends ModelRepository<Binary, Version, BinarySource> {
  /** The model as an analysis left it, if this machine still has that. */
  analysisBehind({ version, start }: Draft): Version | undefined {
    const text = separateAnalyses.get(start)?.text ?? this.store.shelf.read(ANALYSED_FILE);
    const found = new Version(text ?? "", this.store.shelf.pathOf(ANALYSED_FILE));
    return found.isIntact() && found.history.checksum === version.history.analysis ? found : undefined;
  }

  commitAnalysis(draft: Draft | undefined, analysed: Analysed): Committed<Binary, Version> {
    const { input, hasSteps, source } = analysed;
    return this.update((stored) => {
      const isAlone = stored === undefined || stored === draft?.stored;
      const { version, model } = isAlone
        ? analysed
        : this.merge(draft?.start ?? analysed.version, analysed.version, this.versionOf(stored));
      const afterwards = (log: UndoLog): void => {
        this.store.shelf.write(ANALYSED_FILE, analysed.version.text);
        if (this.store instanceof FileStore) this.store.keepBinary(source.binary);
        if (draft?.revision) log.add(draft.revision);
        if (input === undefined || (log.isEmpty && !hasSteps)) return;
        const changes = input.changesTo(analysed.version.body);
        const isEdit = hasSteps && changes.length > 0;
        log.add(revisionBetween(input.history, analysed.version.history, changes, isEdit));
      };
      return { version, model, beside: source, afterwards };
    });
  }

  bodyOf(model: Binary): string {
    return bodyOf(model, rewriteYaml(model));
  }

  protected versionOf(text: string): Version {
    return new Version(text, this.store.modelPath);
  }

  protected edited(from: Version, body: string, author?: string): { version: Version; revision: Revision } {
    const edits = from.edits();
    const excerpts = from.excerpts(body);
    const alike = haveSameStructure(...excerpts) ? from : undefined;
    const changes = edits.recordBy(author, ...excerpts);
    const version = from.hasRecord
      ? Version.of(from.file, body, edits, from.coverage, from.history.analysis, alike)
      : new Version(body, from.file);
    return { version, revision: revisionBetween(from.history, version.history, changes, true) };
  }

  protected merged(base: Version, ours: Version, theirs: Version): Merged<Binary, Version> {
    return mergeVersions(base, ours, theirs);
  }

  protected moved({ file, coverage }: Version, model: Binary): Version {
    const { analysis, edits } = model.history;
    return Version.of(file, bodyOf(model), UserEdits.fromStored(edits), coverage, analysis);
  }

  protected withCommentsOf(version: Version, earlier: string): Version {
    return version.withCommentsOf([earlier]);
  }

  protected override upgraded(found: Version): Version {
    const separate = !found.hasRecord && this.store instanceof FileStore && this.store.readSeparateRecord();
    if (!separate) return found;
    const { current, analysed } = upgrade(found, separate);
    separateAnalyses.set(current, analysed);
    return current;
  }

  protected override tidyUp(version: Version, start: Version | undefined): void {
    if (version.hasRecord && this.store instanceof FileStore) this.store.removeSeparateRecord();
    const analysed = start && separateAnalyses.get(start);
    if (analysed) this.store.shelf.write(ANALYSED_FILE, analysed.text);
  }
}
