// What a path that a user gives stands for.
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../support/errors.ts";
import { onFile } from "../support/files.ts";
import { FileStore, MODEL_FILE } from "./store/file-store.ts";

const SAMPLE_BYTES = 512;

/** Every executable format has a zero byte in its header, and no YAML has one. */
function looksLikeModel(path: string): boolean {
  if (/\.ya?ml$/i.test(path)) return true;
  const sample = Buffer.alloc(SAMPLE_BYTES);
  const descriptor = openSync(path, "r");
  try {
    const start = sample.subarray(0, readSync(descriptor, sample));
    return start.length > 0 && !start.includes(0) && !start.subarray(0, 2).equals(Buffer.from("#!"));
  } finally {
    closeSync(descriptor);
  }
}

/** The store of a project's folder or a model file; nothing for any other file, which is taken as a binary. */
export function storeAt(path: string, isRaw = false): FileStore | undefined {
  return onFile("read", path, () => {
    const stats = statSync(path);
    if (!stats.isDirectory())
      return stats.isFile() && !isRaw && looksLikeModel(path) ? new FileStore(path) : undefined;
    if (existsSync(join(path, MODEL_FILE))) return new FileStore(join(path, MODEL_FILE));
    throw new InputError(`${path} is not a project: it has no ${MODEL_FILE}`);
  });
}

/** The folder of a binary's project, unless the user names one. */
export const defaultFolder = (binary: string): string => `${basename(binary)}.osteon`;
