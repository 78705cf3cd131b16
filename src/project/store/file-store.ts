// A project on disk. An analysis replaces four files at once: it stages each as `<name>.next`, the model
// first, and renaming the model is the moment of commit. After a crash, a staged model means that nothing
// was committed; without one, the other staged files are the current ones.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { onFile, readText, stageFile, writeAtomically } from "../../support/files.ts";
import { CacheFile, digest } from "../cache/cache-file.ts";
import { withLock } from "./lock.ts";
import { type BinarySource, formatSource, readSource } from "./source.ts";
import type { Store, Stored } from "./store.ts";

export const MODEL_FILE = "model.yml";
const ANALYSED_FILE = "analysed.yml";
const EDITS_FILE = "edits.json";
const SOURCE_FILE = "source.json";
const COMPANIONS = [ANALYSED_FILE, EDITS_FILE, SOURCE_FILE];

const staged = (path: string): string => `${path}.next`;
const readIfPresent = (path: string): string | undefined => (existsSync(path) ? readText(path) : undefined);

export class FileStore implements Store {
  readonly folder: string;
  /** A model file of any other name stands alone, even in a project's folder. */
  readonly #hasCompanions: boolean;
  readonly #verified: CacheFile<string>;

  constructor(readonly modelPath: string) {
    this.folder = dirname(modelPath);
    this.#hasCompanions = basename(modelPath) === MODEL_FILE;
    this.#verified = new CacheFile(this.folder, "verified");
  }

  readModel(): string | undefined {
    return readIfPresent(this.modelPath);
  }

  readSource(): BinarySource | undefined {
    if (!this.#hasCompanions) return undefined;
    const settled = join(this.folder, SOURCE_FILE);
    const file = [settled, staged(settled)].find(existsSync);
    return file === undefined ? undefined : readSource(file, this.folder);
  }

  readAll(): ReturnType<Store["readAll"]> {
    if (!existsSync(this.modelPath)) return { model: undefined, history: undefined };
    return this.#locked(() => {
      const analysed = readIfPresent(join(this.folder, ANALYSED_FILE));
      const edits = readIfPresent(join(this.folder, EDITS_FILE));
      const model = this.readModel();
      if (analysed === undefined || edits === undefined) return { model, history: undefined };
      // The two are often equal, and large: then only one is kept.
      return { model, history: { analysed: analysed === model ? model : analysed, edits } };
    });
  }

  isVerified(model: string): boolean {
    return this.#verified.read() === digest(model);
  }

  update(change: (model: string | undefined) => Stored): void {
    this.#locked(() => {
      const { model, analysis } = change(this.readModel());
      if (analysis) this.#replaceAll(model, analysis);
      else writeAtomically(this.modelPath, model);
      if (this.#companions().some(existsSync)) this.#verified.write(digest(model));
    });
  }

  #replaceAll(model: string, { history, source }: NonNullable<Stored["analysis"]>): void {
    const contents = [history.analysed, history.edits, formatSource(source, this.folder)];
    try {
      stageFile(staged(this.modelPath), this.modelPath, model);
      for (const [index, path] of this.#companions().entries())
        stageFile(staged(path), path, contents[index]);
      renameSync(staged(this.modelPath), this.modelPath);
    } finally {
      this.#settle();
    }
  }

  #companions(): string[] {
    return this.#hasCompanions ? COMPANIONS.map((name) => join(this.folder, name)) : [];
  }

  #locked<Result>(action: () => Result): Result {
    return onFile("write", this.modelPath, () => {
      mkdirSync(this.folder, { recursive: true });
      return withLock(this.modelPath, () => {
        this.#settle();
        return action();
      });
    });
  }

  /** Finishes or undoes a staged write. It can itself be interrupted at any point. */
  #settle(): void {
    if (!this.#hasCompanions) return;
    const wasCommitted = !existsSync(staged(this.modelPath));
    for (const path of this.#companions().filter((each) => existsSync(staged(each))))
      if (wasCommitted) renameSync(staged(path), path);
      else rmSync(staged(path));
    rmSync(staged(this.modelPath), { force: true });
  }
}
