// A file of a project's cache/. One that is missing, damaged, or not written by this user with this build of
// Osteon reads as absent, and one that cannot be written is done without.
import { createHash, createHmac, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { LocalFolder } from "../../store/local-folder.ts";
import { packagePath } from "../../support/package-path.ts";
import { userCachePath } from "../../support/user-cache.ts";

const SECRET_BYTES = 32;

export const digest = (content: string | Uint8Array): string =>
  createHash("sha1").update(content).digest("base64");

/** The entry point imports the bundles by names that hold their hashes, so it changes when any of them does. */
const buildStamp = (): string => digest(readFileSync(packagePath("dist", "project.js"), "utf8"));

/** Kept outside every project, so that whoever made a project cannot sign a cache for it. */
function userSecret(): Buffer {
  const path = userCachePath("cache-secret");
  const stored = existsSync(path) ? readFileSync(path) : undefined;
  if (stored?.length === SECRET_BYTES) return stored;
  const secret = randomBytes(SECRET_BYTES);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, secret, { mode: 0o600 });
  return secret;
}

export class CacheFile<Content> {
  private readonly folder: LocalFolder;

  constructor(
    project: string,
    private readonly name: string,
  ) {
    this.folder = new LocalFolder(join(project, "cache"));
  }

  read(): Content | undefined {
    const bytes = this.folder.readBytes(this.name);
    if (bytes === undefined) return undefined;
    const body = bytes.subarray(bytes.indexOf("\n") + 1);
    return this.headerOf(body)?.equals(bytes.subarray(0, -body.length)) ? deserialize(body) : undefined;
  }

  write(content: Content): void {
    const body = serialize(content);
    const header = this.headerOf(body);
    if (header) this.folder.write(this.name, Buffer.concat([header, body]));
  }

  /** Nothing for a user who cannot store a secret. */
  private headerOf(body: Uint8Array): Buffer | undefined {
    try {
      const signature = createHmac("sha256", userSecret())
        .update(`${buildStamp()} ${this.name}\n`)
        .update(body);
      return Buffer.from(`${signature.digest("base64")}\n`);
    } catch {
      return undefined;
    }
  }
}
