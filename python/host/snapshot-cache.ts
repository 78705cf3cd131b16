/**
 * Keeps an image of a started interpreter in the user's cache folder. The cache only saves time: when it
 * is missing, stale, damaged or cannot be written, Python starts the slow way.
 */
import { createHash, subtle } from "node:crypto";
import { accessSync, constants, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../src/support/errors.ts";
import { writeAtomically } from "../../src/support/files.ts";
import { userCachePath } from "../../src/support/user-cache.ts";

const DIGEST = "SHA-256";
const DIGEST_BYTES = 32;
const KEPT_SNAPSHOTS = 4;

/** Identifies files by place, size and time, as Python's own bytecode cache does. */
function fingerprint(paths: readonly string[], setting: string): string {
  const hash = createHash("sha256").update(setting);
  for (const path of paths) {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    hash.update(`\0${path}\0${size}\0${mtimeMs}\0${ctimeMs}`);
  }
  return hash.digest("hex").slice(0, 32);
}

const digestOf = async (image: Uint8Array) => Buffer.from(await subtle.digest(DIGEST, image));

export class SnapshotCache {
  readonly #folder = userCachePath("python");
  readonly #file: string;

  /** `sources` are the files that the image is made from, and `setting` all else that it depends on. */
  constructor(sources: readonly string[], setting: string) {
    this.#file = join(this.#folder, `${fingerprint(sources, setting)}.snapshot`);
  }

  /** The stored image, if it is whole. */
  async read(): Promise<Uint8Array | undefined> {
    const stored = await readFile(this.#file).catch(() => undefined);
    if (!stored) return undefined;
    const image = stored.subarray(DIGEST_BYTES);
    return (await digestOf(image)).equals(stored.subarray(0, DIGEST_BYTES)) ? image : undefined;
  }

  /** Whether making an image is worth the time. */
  isWritable(): boolean {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      accessSync(this.#folder, constants.W_OK);
      return true;
    } catch {
      return false;
    }
  }

  async write(image: Uint8Array): Promise<void> {
    try {
      writeAtomically(this.#file, Buffer.concat([await digestOf(image), image]));
      this.#dropOldest();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }

  #dropOldest(): void {
    const age = (path: string) => -(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const paths = readdirSync(this.#folder).map((name) => join(this.#folder, name));
    for (const path of paths.sort((a, b) => age(a) - age(b)).slice(KEPT_SNAPSHOTS))
      rmSync(path, { force: true });
  }
}
