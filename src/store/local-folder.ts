// A folder of a project that git ignores, and that the project can do without. So a read-only project or a full
// disk is no error here. If a link stands in the folder's place, it could lead anywhere, and is not followed.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { readRegularBytes, replaceFile } from "../support/files.ts";
import type { Shelf } from "./store.ts";

export class LocalFolder implements Shelf {
  /** What it holds comes from the file `source`, so it is closed to those who may not read that. */
  constructor(
    private readonly folder: string,
    private readonly source?: string,
  ) {}

  names(): string[] {
    return this.#ifUsable(() => readdirSync(this.folder)) ?? [];
  }

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  read(name: string): string | undefined {
    return this.readBytes(name)?.toString();
  }

  readBytes(name: string): Buffer | undefined {
    return this.#ifUsable(() => readRegularBytes(this.pathOf(name)));
  }

  write(name: string, content: string | Uint8Array, mode?: number): void {
    this.#ifUsable(() => {
      mkdirSync(this.folder, { recursive: true, mode: this.#mode() });
      if (!existsSync(this.pathOf(".gitignore"))) replaceFile(this.pathOf(".gitignore"), "*\n");
      replaceFile(this.pathOf(name), content, mode);
    });
  }

  remove(name: string): void {
    this.#ifUsable(() => rmSync(this.pathOf(name)));
  }

  #mode(): number {
    const mode =
      (this.source === undefined ? undefined : statSync(this.source, { throwIfNoEntry: false })?.mode) ??
      0o444;
    return 0o700 | (mode & 0o040 ? 0o070 : 0) | (mode & 0o004 ? 0o007 : 0);
  }

  #ifUsable<Result>(action: () => Result): Result | undefined {
    try {
      return lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() === false
        ? undefined
        : action();
    } catch {
      return undefined;
    }
  }
}
