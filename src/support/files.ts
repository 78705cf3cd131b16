// Reading and writing users' files, with errors that name the file and the cause.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  lstatSync,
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
import { sleep } from "./sleep.ts";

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

function withOpen<Result>(descriptor: number, action: (descriptor: number) => Result): Result {
  try {
    return action(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** For a file that a stranger chose: a pipe would block for ever, and a device may have no end. */
export function readRegularBytes(path: string): Buffer {
  return onFile("read", path, () =>
    withOpen(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), (descriptor) => {
      const status = fstatSync(descriptor);
      if (status.isFile() || status.isDirectory()) return readFileSync(descriptor);
      throw new InputError(`cannot read ${path}: it is a pipe or a device, not a file`);
    }),
  );
}

/** The text of a UTF-8 file, without its byte-order mark. */
export function readText(path: string, read = readBytes): string {
  return onFile("read", path, () => new TextDecoder("utf-8", { fatal: true }).decode(read(path)));
}

export const readStandardInput = (): string => readText("standard input", () => readFileSync(0));

export const readRegularText = (path: string): string => readText(path, readRegularBytes);

/**
 * Writes `staged` through to the disk, with the permissions of the file that it will replace, or else `mode`.
 * Whatever had that name goes first, so a link there is not followed.
 */
export function stageFile(
  staged: string,
  replaces: string,
  content: string | Uint8Array,
  mode?: number,
): void {
  const replaced = lstatSync(replaces, { throwIfNoEntry: false });
  rmSync(staged, { force: true });
  withOpen(openSync(staged, "wx", replaced?.isFile() ? replaced.mode & 0o777 : mode), (descriptor) => {
    writeFileSync(descriptor, content);
    fsyncSync(descriptor);
  });
}

const BUSY_CODES = new Set<string | undefined>(["EPERM", "EACCES", "EBUSY"]);
/** The waits double, to about four seconds in all. */
const LONGEST_WAIT_MILLISECONDS = 2048;

/** Windows refuses to replace a file that a reader, an indexer or a virus scanner has open, so this tries again. */
export function renamePatiently(from: string, to: string): void {
  for (let wait = 1; ; wait *= 2) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      const isBusy = process.platform === "win32" && BUSY_CODES.has((error as NodeJS.ErrnoException).code);
      if (!isBusy || wait > LONGEST_WAIT_MILLISECONDS) throw error;
      sleep(wait);
    }
  }
}

/** Makes the renames so far in a folder reach the disk before any later one does. */
export function syncFolder(folder: string): void {
  // Windows cannot open a folder, and keeps its changes in order.
  if (process.platform !== "win32") withOpen(openSync(folder, "r"), fsyncSync);
}

/**
 * Puts a file at `path`, so that a crash or a full disk leaves the old content or the new, whole. A link, a
 * pipe or a device there is itself replaced, and never written through.
 */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  onFile("write", path, () => stageAndRename(path, content, mode));
}

function stageAndRename(path: string, content: string | Uint8Array, mode?: number): void {
  const staged = `${path}.${randomUUID()}.tmp`;
  try {
    stageFile(staged, path, content, mode);
    renamePatiently(staged, path);
  } finally {
    rmSync(staged, { force: true });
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

/** As `replaceFile`, for a path that the user gave: a link is followed, and a pipe or a device is written to. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  onFile("write", path, () => {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeToStream(path, content);
    else stageAndRename(existsSync(path) ? realpathSync(path) : path, content);
  });
}

/** Whether two paths lead to one file or folder that exists. */
export function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}
