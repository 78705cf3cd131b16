// The project of a file that holds a model and nothing else.
import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { onFile, readRegularText } from "../support/files.ts";
import { carryComments, merge, type Root, type RootClass } from "../tree/index.ts";
import { renames } from "../tree/renames.ts";
import { migratedSource } from "../tree/yaml-comments.ts";
import { LocalFolder } from "./local-folder.ts";
import { ModelFile } from "./model-file.ts";
import { ModelProject } from "./model-project.ts";
import { type Merged, ModelRepository } from "./model-repository.ts";
import { ModelVersion } from "./model-version.ts";
import type { Revision } from "./undo-log.ts";
import { WorkingCopy } from "./working-copy.ts";

class PlainFile extends ModelFile {
  readonly shelf = new LocalFolder(join(this.folder, `.${basename(this.modelPath)}.history`), this.modelPath);
}

class PlainRepository<Model extends Root> extends ModelRepository<Model, ModelVersion<Model>> {
  constructor(
    private readonly rootClass: RootClass<Model>,
    file: string,
  ) {
    super(new PlainFile(file));
  }

  bodyOf(model: Model): string {
    return model.toYaml();
  }

  protected versionOf(text: string): ModelVersion<Model> {
    return new ModelVersion(this.rootClass, text, this.store.modelPath);
  }

  protected edited(from: ModelVersion<Model>, body: string) {
    const revision: Revision = { isEdit: true, changes: from.changesTo(body), record: [] };
    return { version: this.versionOf(body), revision };
  }

  protected merged(...sides: ModelVersion<Model>[]): Merged<Model, ModelVersion<Model>> {
    const [base, ours, theirs] = sides.map((side) => side.parse());
    const { merged: model, conflicts } = merge(base, ours, theirs);
    return { ...this.edited(sides[2], model.toYaml()), model, conflicts };
  }

  protected moved(_stored: ModelVersion<Model>, model: Model): ModelVersion<Model> {
    return this.versionOf(model.toYaml());
  }

  /** They follow their elements through a migration, and then through changes of keys. */
  protected withCommentsOf(version: ModelVersion<Model>, earlier: string): ModelVersion<Model> {
    if (!earlier.includes("#")) return version;
    const [blank, stored] = [new this.rootClass(), this.versionOf(earlier)];
    const { body } = stored;
    const text = body === earlier ? earlier : carryComments(blank, [migratedSource(blank, earlier)], body);
    const moved = renames(...this.versionOf(body).excerpts(version.text));
    return this.versionOf(carryComments(blank, [{ text, moved }], version.text));
  }
}

/**
 * Opens a YAML file as a model of `rootClass`, which may be of either layer. An older version is migrated, and
 * the file stays as it is until an edit is committed.
 */
export function openProject<Model extends Root>(
  rootClass: RootClass<Model>,
  path: string,
): ModelProject<Model> {
  // Writers that come by different links must share one lock and one history.
  const file = onFile("read", path, () => realpathSync(path));
  const version = new ModelVersion(rootClass, readRegularText(file), file);
  return new ModelProject(new WorkingCopy(new PlainRepository(rootClass, file), version));
}
