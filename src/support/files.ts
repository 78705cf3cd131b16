// Reading and writing users' files, with errors that name the file and the cause.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { getSystemErrorMap } from "node:util";
import { InputError } from "./errors.ts";

/** Runs `action`, and turns what the operating system or the decoder refuses into an `InputError`. */
export function onFile<Result>(verb: "read" | "write", path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const { errno, code } = error as NodeJS.ErrnoException;
    const cause =
      REFUSALS.get(code) ?? (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]);
    throw cause ? new InputError(`cannot ${verb} ${path}: ${cause}`) : error;
  }
}

const REFUSALS = new Map<string | undefined, string>([
  ["EISDIR", "it is a folder"],
  ["ERR_ENCODING_INVALID_ENCODED_DATA", "it is not UTF-8 text; save it as UTF-8"],
  ["ERR_FS_FILE_TOO_LARGE", "it is over the limit of 2 GiB"],
  ["ERR_STRING_TOO_LONG", "it is over the limit of 512 MiB for text"],
]);

export function readBytes(path: string): Buffer {
  return onFile("read", path, () => readFileSync(path));
}

/** The text of a UTF-8 file, without its byte-order mark. */
export function readText(path: string): string {
  return onFile("read", path, () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
}

/** Writes `staged` through to the disk, with the permissions of the file that it will replace. */
export function stageFile(staged: string, replaces: string, content: string | Uint8Array): void {
  const descriptor = openSync(staged, "w", statSync(replaces, { throwIfNoEntry: false })?.mode);
  try {
    writeFileSync(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function writeToStream(path: string, content: string | Uint8Array): void {
  try {
    writeFileSync(path, content);
  } catch (error) {
    // A reader that has seen enough, as `head` has, is not an error.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

/** Replaces a file so that a crash or a full disk leaves the old content or the new, whole. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  onFile("write", path, () => {
    // A device or a pipe cannot be replaced, only written to.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) return writeToStream(path, content);
    const target = existsSync(path) ? realpathSync(path) : path;
    const staged = `${target}.${randomUUID()}.tmp`;
    try {
      stageFile(staged, target, content);
      renameSync(staged, target);
    } finally {
      rmSync(staged, { force: true });
    }
  });
}
