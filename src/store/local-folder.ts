// A folder of a project that git ignores, and that the project can do without. So a read-only project or a full
// disk is no error here. If a link stands in the folder's place, it could lead anywhere, and is not followed.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readRegularBytes, replaceFile } from "../support/files.ts";
import type { Shelf } from "./store.ts";

export class LocalFolder implements Shelf {
  constructor(private readonly folder: string) {}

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

  write(name: string, content: string | Uint8Array): void {
    this.#ifUsable(() => {
      mkdirSync(this.folder, { recursive: true });
      if (!existsSync(this.pathOf(".gitignore"))) replaceFile(this.pathOf(".gitignore"), "*\n");
      replaceFile(this.pathOf(name), content);
    });
  }

  remove(name: string): void {
    this.#ifUsable(() => rmSync(this.pathOf(name)));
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
