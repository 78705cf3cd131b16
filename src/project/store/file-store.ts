// A project on disk. To replace several files at once, it stages each as `<name>.next`, the model first, and
// renaming the model is the moment of commit. After a crash, a staged model means that nothing was committed;
// without one, the other staged files are the current ones. No write follows a link in the folder.
import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  onFile,
  readRegularText,
  replaceFile,
  stageFile,
  syncFolder,
  writeAtomically,
} from "../../support/files.ts";
import { CacheFile, digest } from "../memo/cache-file.ts";
import { LocalFolder } from "./local-folder.ts";
import { withLock } from "./lock.ts";
import { type BinarySource, formatSource, isStoredIn, readSource } from "./source.ts";
import {
  ANALYSED_FILE,
  EDITS_FILE,
  MemoryShelf,
  type SeparateRecord,
  type Shelf,
  type Store,
  type Stored,
} from "./store.ts";

export const MODEL_FILE = "model.yml";
const SOURCE_FILE = "source.json";
const HISTORY_FOLDER = "history";

const staged = (path: string): string => `${path}.next`;
const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const readIfPresent = (path: string): string | undefined =>
  existsSync(path) ? readRegularText(path) : undefined;

export class FileStore implements Store {
  readonly folder: string;
  /** A model file of any other name stands alone, even in a project's folder. */
  readonly #canBeProject: boolean;
  readonly #verified: CacheFile<string>;
  readonly #unstored = new MemoryShelf();

  constructor(readonly modelPath: string) {
    this.folder = dirname(modelPath);
    this.#canBeProject = basename(modelPath) === MODEL_FILE;
    this.#verified = new CacheFile(this.folder, "verified");
  }

  /** Nothing is put beside a model file that stands alone. */
  get shelf(): Shelf {
    return this.#isProject() ? new LocalFolder(this.#beside(HISTORY_FOLDER)) : this.#unstored;
  }

  readModel(): string | undefined {
    return readIfPresent(this.modelPath);
  }

  readSource(): BinarySource | undefined {
    if (!this.#canBeProject) return undefined;
    const file = [this.#beside(SOURCE_FILE), staged(this.#beside(SOURCE_FILE))].find(existsSync);
    return file === undefined ? undefined : readSource(file, this.folder);
  }

  readSeparateRecord(): SeparateRecord | undefined {
    if (!this.#canBeProject) return undefined;
    const [analysed, edits] = [ANALYSED_FILE, EDITS_FILE].map((name) => readIfPresent(this.#beside(name)));
    return analysed === undefined || edits === undefined ? undefined : { analysed, edits };
  }

  isVerified(model: string): boolean {
    return this.#verified.read() === digest(model);
  }

  inspect<Result>(action: (model: string | undefined) => Result): Result {
    return existsSync(this.modelPath) ? this.#locked(() => action(this.readModel())) : action(undefined);
  }

  update(change: (model: string | undefined) => Stored): void {
    this.#locked(() => {
      const { model, hasRecord, source, afterwards } = change(this.readModel());
      if (source && !isStoredIn(this.#beside(SOURCE_FILE), source, this.folder))
        this.#replaceBoth(model, source);
      else (this.#canBeProject ? replaceFile : writeAtomically)(this.modelPath, model);
      if (this.#isProject()) {
        syncFolder(this.folder);
        if (hasRecord)
          for (const name of [EDITS_FILE, ANALYSED_FILE]) rmSync(this.#beside(name), { force: true });
        this.#verified.write(digest(model));
      }
      afterwards();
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
      renameSync(staged(this.modelPath), this.modelPath);
    } finally {
      this.#settle();
    }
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

  /** Finishes or undoes a staged write, also one of Osteon 0.1.0's. It can itself be interrupted at any point. */
  #settle(): void {
    if (!this.#canBeProject) return;
    const wasCommitted = !isPresent(staged(this.modelPath));
    const paths = [SOURCE_FILE, ANALYSED_FILE, EDITS_FILE].map((name) => this.#beside(name));
    for (const path of paths.filter((each) => isPresent(staged(each)))) {
      syncFolder(this.folder);
      if (wasCommitted && lstatSync(staged(path)).isFile()) renameSync(staged(path), path);
      else rmSync(staged(path));
    }
    if (wasCommitted) return;
    syncFolder(this.folder);
    rmSync(staged(this.modelPath));
  }
}
