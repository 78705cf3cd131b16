// A file of a project's cache/. One that is missing, damaged or from another build of Osteon reads as
// absent, and one that cannot be written is done without.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../support/files.ts";
import { packagePath } from "../../support/package-path.ts";

export const digest = (text: string): string => createHash("sha1").update(text).digest("base64");

/** The entry point imports the bundles by names that hold their hashes, so it changes when any of them does. */
const buildStamp = (): string => digest(readFileSync(packagePath("dist", "project.js"), "utf8"));

export class CacheFile<Content> {
  private readonly folder: string;

  constructor(
    project: string,
    private readonly name: string,
  ) {
    this.folder = join(project, "cache");
  }

  read(): Content | undefined {
    try {
      const text = readFileSync(join(this.folder, this.name), "utf8");
      const json = text.slice(text.indexOf("\n") + 1);
      return text.startsWith(this.#header(json)) ? JSON.parse(json) : undefined;
    } catch {
      return undefined;
    }
  }

  write(content: Content): void {
    const json = JSON.stringify(content);
    try {
      const ignore = join(this.folder, ".gitignore");
      mkdirSync(this.folder, { recursive: true });
      if (!existsSync(ignore)) writeAtomically(ignore, "*\n");
      writeAtomically(join(this.folder, this.name), this.#header(json) + json);
    } catch {
      // A read-only project or a full disk costs only time.
    }
  }

  #header(json: string): string {
    return `${buildStamp()} ${digest(json)}\n`;
  }
}
