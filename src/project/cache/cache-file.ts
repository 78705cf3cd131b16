// A file of a project's cache/. One that is missing, damaged or from another build of Osteon reads as
// absent, and one that cannot be written is done without.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { writeAtomically } from "../../support/files.ts";
import { packagePath } from "../../support/package-path.ts";

export const digest = (content: string | Uint8Array): string =>
  createHash("sha1").update(content).digest("base64");

/** The entry point imports the bundles by names that hold their hashes, so it changes when any of them does. */
const buildStamp = (): string => digest(readFileSync(packagePath("dist", "project.js"), "utf8"));

const headerOf = (body: Uint8Array): Buffer => Buffer.from(`${buildStamp()} ${digest(body)}\n`);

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
      const bytes = readFileSync(join(this.folder, this.name));
      const body = bytes.subarray(bytes.indexOf("\n") + 1);
      return bytes.subarray(0, -body.length).equals(headerOf(body)) ? deserialize(body) : undefined;
    } catch {
      return undefined;
    }
  }

  write(content: Content): void {
    const body = serialize(content);
    try {
      const ignore = join(this.folder, ".gitignore");
      mkdirSync(this.folder, { recursive: true });
      if (!existsSync(ignore)) writeAtomically(ignore, "*\n");
      writeAtomically(join(this.folder, this.name), Buffer.concat([headerOf(body), body]));
    } catch {
      // A read-only project or a full disk costs only time.
    }
  }
}
