// A project on disk. To replace several files at once, it stages each as `<name>.next`, the model first, and
// renaming the model is the moment of commit. After a crash, a staged model means that nothing was committed;
// without one, the other staged files are the current ones. No write follows a link in the folder.
import { existsSync, lstatSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { LocalFolder } from "../../store/local-folder.ts";
import { ModelFile, readIfPresent } from "../../store/model-file.ts";
import { MemoryShelf, type Shelf, type Store, type Stored } from "../../store/store.ts";
import { InputError } from "../../support/errors.ts";
import { readBytes, renamePatiently, replaceFile, stageFile, syncFolder } from "../../support/files.ts";
import { CacheFile, digest } from "../memo/cache-file.ts";
import { type BinarySource, formatSource, isStoredIn, readSource } from "./source.ts";

export type ProjectStore = Store<BinarySource>;

/** The texts of the two files in which Osteon 0.1.0 kept a project's edits. */
export interface SeparateRecord {
  readonly analysed: string;
  readonly edits: string;
}

export const ANALYSED_FILE = "analysed.yml";
export const EDITS_FILE = "edits.json";
export const MODEL_FILE = "model.yml";
const SOURCE_FILE = "source.json";
const KEPT_BINARY = "binary";
const HISTORY_FOLDER = "history";

const staged = (path: string): string => `${path}.next`;
const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export class FileStore extends ModelFile<BinarySource> {
  /** A model file of any other name stands alone, even in a project's folder. */
  readonly #canBeProject: boolean;
  readonly #verified: CacheFile<string>;
  readonly #unstored = new MemoryShelf();

  constructor(modelPath: string) {
    super(modelPath);
    this.#canBeProject = basename(modelPath) === MODEL_FILE;
    this.#verified = new CacheFile(this.folder, "verified");
  }

  /** Nothing is put beside a model file that stands alone. */
  get shelf(): Shelf {
    return this.#isProject() ? new LocalFolder(this.#beside(HISTORY_FOLDER)) : this.#unstored;
  }

  get keptBinaryPath(): string {
    return join(this.#beside(HISTORY_FOLDER), KEPT_BINARY);
  }

  /** Keeps a copy of the analysed file, for when a new build has overwritten it. The file may be private, so the copy is. */
  keepBinary(path: string): void {
    const [folder, bytes] = [new LocalFolder(this.#beside(HISTORY_FOLDER)), readBytes(path)];
    if (!folder.readBytes(KEPT_BINARY)?.equals(bytes)) folder.write(KEPT_BINARY, bytes, 0o600);
  }

  readSource(): BinarySource | undefined {
    if (!this.#canBeProject) return undefined;
    const file = [this.#beside(SOURCE_FILE), staged(this.#beside(SOURCE_FILE))].find(existsSync);
    return file === undefined ? undefined : readSource(file, this.folder);
  }

  /** For an analysis that writes the source anew, and so must get by without a damaged one. */
  readLibraries(): readonly string[] {
    try {
      return this.readSource()?.libraries ?? [];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  }

  readSeparateRecord(): SeparateRecord | undefined {
    if (!this.#canBeProject) return undefined;
    const [analysed, edits] = [ANALYSED_FILE, EDITS_FILE].map((name) => readIfPresent(this.#beside(name)));
    return analysed === undefined || edits === undefined ? undefined : { analysed, edits };
  }

  removeSeparateRecord(): void {
    if (this.#isProject())
      for (const name of [EDITS_FILE, ANALYSED_FILE]) rmSync(this.#beside(name), { force: true });
  }

  override isVerified(model: string): boolean {
    return this.#verified.read() === digest(model);
  }

  protected override write(stored: Stored<BinarySource>): void {
    const { model, beside: source } = stored;
    if (source && !isStoredIn(this.#beside(SOURCE_FILE), source, this.folder))
      this.#replaceBoth(model, source);
    else if (this.#canBeProject) replaceFile(this.modelPath, model);
    else super.write(stored);
    if (!this.#isProject()) return;
    syncFolder(this.folder);
    this.#verified.write(digest(model));
  }

  protected override locked<Result>(action: () => Result): Result {
    return super.locked(() => {
      this.#settle();
      return action();
    });
  }

  #beside(name: string): string {
    return join(this.folder, name);
  }

  #isProject(): boolean {
    return this.#canBeProject && existsSync(this.#beside(SOURCE_FILE));
  }

  #replaceBoth(model: string, source: BinarySource): void {
    const sourcePath = this.#beside(SOURCE_FILE);
    try {
      stageFile(staged(this.modelPath), this.modelPath, model);
      syncFolder(this.folder);
      stageFile(staged(sourcePath), sourcePath, formatSource(source, this.folder));
      syncFolder(this.folder);
      renamePatiently(staged(this.modelPath), this.modelPath);
    } finally {
      this.#settle();
    }
  }

  /** Finishes or undoes a staged write, also one of Osteon 0.1.0's. It can itself be interrupted at any point. */
  #settle(): void {
    if (!this.#canBeProject) return;
    const wasCommitted = !isPresent(staged(this.modelPath));
    const paths = [SOURCE_FILE, ANALYSED_FILE, EDITS_FILE].map((name) => this.#beside(name));
    for (const path of paths.filter((each) => isPresent(staged(each)))) {
      syncFolder(this.folder);
      if (wasCommitted && lstatSync(staged(path)).isFile()) renamePatiently(staged(path), path);
      else rmSync(staged(path));
    }
    if (wasCommitted) return;
    syncFolder(this.folder);
    rmSync(staged(this.modelPath));
  }
}
