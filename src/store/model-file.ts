import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { onFile, readRegularText, writeAtomically } from "../support/files.ts";
import { withLock } from "./lock.ts";
import type { Shelf, Store, Stored } from "./store.ts";

export const readIfPresent = (path: string): string | undefined =>
  existsSync(path) ? readRegularText(path) : undefined;

/** A model on disk. Writers take turns, and each replaces the file in one step. */
export abstract class ModelFile<Beside = never> implements Store<Beside> {
  readonly folder: string;
  abstract readonly shelf: Shelf;

  constructor(readonly modelPath: string) {
    this.folder = dirname(modelPath);
  }

  readModel(): string | undefined {
    return readIfPresent(this.modelPath);
  }

  /** The rules may have changed since the file was written. */
  isVerified(_model: string): boolean {
    return false;
  }

  inspect<Result>(action: (model: string | undefined) => Result): Result {
    return existsSync(this.modelPath) ? this.locked(() => action(this.readModel())) : action(undefined);
  }

  update(change: (model: string | undefined) => Stored<Beside>): void {
    this.locked(() => {
      const stored = change(this.readModel());
      this.write(stored);
      stored.afterwards();
    });
  }

  protected write({ model }: Stored<Beside>): void {
    writeAtomically(this.modelPath, model);
  }

  protected locked<Result>(action: () => Result): Result {
    return onFile("write", this.modelPath, () => {
      mkdirSync(this.folder, { recursive: true });
      return withLock(this.modelPath, action);
    });
  }
}
