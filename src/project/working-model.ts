// The working copy of a binary's model, which also takes in analyses.
import type { Binary } from "../../generated/typescript/project-model.ts";
import { WorkingCopy } from "../store/working-copy.ts";
import { changedSince, type Entity, replaceContent } from "../tree/index.ts";
import { Repository } from "./history/repository.ts";
import type { Version } from "./history/version.ts";
import type { ProjectStore } from "./store/file-store.ts";

export class WorkingModel extends WorkingCopy<Binary, Version> {
  declare protected readonly repository: Repository;

  constructor(store: ProjectStore, version: Version, model?: Binary) {
    super(new Repository(store), version, model);
  }

  /** Stores the analysis of a draft. */
  commitAnalysis(...analysis: Parameters<Repository["commitAnalysis"]>): void {
    this.become(this.repository.commitAnalysis(...analysis), true);
  }

  protected override suspectsSince(revision: number): readonly Entity[] | undefined {
    const { fields, entities, removed, attributes } = changedSince(this.model, revision);
    if (fields.length > 0 || removed.length > 0) return undefined;
    if ([...attributes].every((name) => name === "Name" || name === "Comment")) return [];
    // Nothing refers to a function or a variable, so a change to one can break only itself.
    return entities.every(({ $struct }) => ["Function", "GlobalVariable"].includes($struct.name))
      ? entities
      : undefined;
  }

  protected override takeRecordOf({ history }: Version): void {
    replaceContent(this.model.history, history);
  }
}
