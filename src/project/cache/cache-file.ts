// A file of a project's cache/. One that is missing, damaged, or not written by this user with this build of
// Osteon reads as absent, and one that cannot be written is done without.
import { createHash, createHmac, randomBytes } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { readRegularBytes, replaceFile } from "../../support/files.ts";
import { packagePath } from "../../support/package-path.ts";

const SECRET_BYTES = 32;

export const digest = (content: string | Uint8Array): string =>
  createHash("sha1").update(content).digest("base64");

/** The entry point imports the bundles by names that hold their hashes, so it changes when any of them does. */
const buildStamp = (): string => digest(readFileSync(packagePath("dist", "project.js"), "utf8"));

/** Kept outside every project, so that whoever made a project cannot sign a cache for it. */
function userSecret(): Buffer {
  const path = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "osteon", "cache-secret");
  const stored = existsSync(path) ? readFileSync(path) : undefined;
  if (stored?.length === SECRET_BYTES) return stored;
  const secret = randomBytes(SECRET_BYTES);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, secret, { mode: 0o600 });
  return secret;
}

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
      const bytes = readRegularBytes(join(this.folder, this.name));
      const body = bytes.subarray(bytes.indexOf("\n") + 1);
      return bytes.subarray(0, -body.length).equals(this.headerOf(body)) ? deserialize(body) : undefined;
    } catch {
      return undefined;
    }
  }

  write(content: Content): void {
    const body = serialize(content);
    try {
      const found = lstatSync(this.folder, { throwIfNoEntry: false });
      if (found === undefined) mkdirSync(this.folder, { recursive: true });
      // A link could lead anywhere.
      else if (!found.isDirectory()) return;
      const ignore = join(this.folder, ".gitignore");
      if (!existsSync(ignore)) replaceFile(ignore, "*\n");
      replaceFile(join(this.folder, this.name), Buffer.concat([this.headerOf(body), body]));
    } catch {
      // A read-only project or a full disk costs only time.
    }
  }

  private headerOf(body: Uint8Array): Buffer {
    const signature = createHmac("sha256", userSecret())
      .update(`${buildStamp()} ${this.name}\n`)
      .update(body);
    return Buffer.from(`${signature.digest("base64")}\n`);
  }
}
