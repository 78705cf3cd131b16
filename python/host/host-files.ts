/**
 * Gives Python the host's files. Each path goes to the operating system as it is, so that links, devices,
 * pipes and other processes' changes behave as they do in CPython. Emscripten's own NODEFS caches every
 * name, resolves links itself and knows only plain files.
 */
import * as fs from "node:fs";
import { posix } from "node:path";
import { isatty } from "node:tty";
import { renamePatiently } from "../../src/support/files.ts";
import { sleep } from "../../src/support/sleep.ts";
import type { FileNode, FileSystem, Stream } from "./emscripten.ts";
import { hostPath, pythonPath } from "./paths.ts";

/** Where pyodide believes its standard library to be. */
const STANDARD_LIBRARY = /^\/lib\/python\d+\.zip/;
const STANDARD_INPUT = 0;
/** Emscripten's numbers, which are not the host's. */
const [WRITE_ONLY, DIRECTORY_ONLY, NOT_A_DIRECTORY] = [1, 0o200000, 54];

export interface HostFileOptions {
  /** The host's path of `python_stdlib.zip`. */
  readonly standardLibrary: string;
  /** Replaces the blocking read of standard input. */
  readonly readInput?: (into: Uint8Array) => number;
}

/** A descriptor that we inherit may be non-blocking, and Python expects it to block. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      sleep(1);
    }
  }
}

let creationMask = process.umask();

/** A thread cannot change the mask of the process, so this one comes on top of it. Gives the former one. */
export function umask(mask: number): number {
  const former = creationMask;
  creationMask = mask & 0o777;
  return former;
}

interface Attributes {
  readonly mode?: number;
  readonly size?: number;
  readonly atime?: number | null;
  readonly mtime?: number | null;
}

function setAttributes(node: FileNode, { mode, size, atime, mtime }: Attributes): void {
  const path = hostPath(node.path);
  if (mode !== undefined) fs.chmodSync(path, mode);
  if (size !== undefined) fs.truncateSync(path, size);
  if (typeof (atime ?? mtime) !== "number") return;
  const current = fs.statSync(path);
  fs.utimesSync(path, new Date(atime ?? current.atimeMs), new Date(mtime ?? current.mtimeMs));
}

export function useHostFiles(system: FileSystem, { standardLibrary, readInput }: HostFileOptions): void {
  const { NODEFS } = system.filesystems;
  // Python's working directory is its own: a thread cannot change that of the process.
  const onHost = (given: string): string => {
    const path = pythonPath(given);
    return hostPath(
      /^[^/]/.test(path)
        ? `${system.currentPath}/${path}`
        : path.replace(STANDARD_LIBRARY, () => pythonPath(standardLibrary)),
    );
  };
  const translating = (operations: Record<string, (...parameters: never[]) => unknown>) =>
    Object.fromEntries(
      Object.entries(operations).map(([name, operation]) => [
        name,
        (...parameters: never[]) => NODEFS.tryFSOperation(() => operation(...parameters)),
      ]),
    );

  const nodeOperations = translating({ setattr: setAttributes });
  const nodeOf = (path: string, { ino, mode }: fs.Stats): FileNode => ({
    id: ino,
    mode,
    path,
    node_ops: nodeOperations,
  });
  const stat = (path: string, keepLink = false) => (keepLink ? fs.lstatSync : fs.statSync)(onHost(path));

  const streamOperations = {
    ...NODEFS.stream_ops,
    ...translating({
      getattr: ({ nfd }: Stream) => fs.fstatSync(nfd),
      fsync: ({ nfd }: Stream) => fs.fsyncSync(nfd),
      read: ({ nfd, seekable }: Stream, heap: Int8Array, at: number, length: number, position: number) =>
        nfd === STANDARD_INPUT && readInput
          ? readInput(new Uint8Array(heap.buffer, at, length))
          : whenReady(() => fs.readSync(nfd, heap, at, length, seekable ? position : null)),
      write: ({ nfd, seekable }: Stream, heap: Int8Array, at: number, length: number, position: number) =>
        whenReady(() => fs.writeSync(nfd, heap, at, length, seekable ? position : null)),
    }),
  };

  /** A standard stream keeps its number, and never seeks: its position belongs to whoever opened it. */
  function adopt(nfd: number, path: string, flags: number, isStandard = false): Stream {
    const status = fs.fstatSync(nfd);
    const stream = system.createStream(
      {
        node: nodeOf(path, status),
        path,
        flags,
        nfd,
        position: 0,
        seekable: !isStandard && (status.isFile() || status.isDirectory()),
        stream_ops: streamOperations,
        tty: isatty(nfd) ? { ops: {} } : undefined,
      },
      isStandard ? nfd : undefined,
    );
    // The engine writes to the standard streams too, so Python's closing them leaves them open.
    stream.shared.refcount = isStandard ? 2 : 1;
    return stream;
  }

  function requireDirectory(path: string): void {
    if (!stat(path).isDirectory()) throw new system.ErrnoError(NOT_A_DIRECTORY);
  }

  Object.assign(
    system,
    translating({
      stat,
      statfs: (path: string) => fs.statfsSync(onHost(path)),
      mkdir: (path: string, mode: number) => fs.mkdirSync(onHost(path), mode & ~creationMask),
      rmdir: (path: string) => fs.rmdirSync(onHost(path)),
      readdir: (path: string) => fs.readdirSync(onHost(path)),
      readlink: (path: string) => pythonPath(fs.readlinkSync(onHost(path))),
      unlink: (path: string) => fs.unlinkSync(onHost(path)),
      rename: (from: string, to: string) => renamePatiently(onHost(from), onHost(to)),
      symlink: (target: string, path: string) => fs.symlinkSync(hostPath(target), onHost(path)),
      lookupNode: ({ path }: FileNode, name: string) =>
        nodeOf(`${path}/${name}`, stat(`${path}/${name}`, true)),
      lookupPath(given: string, options?: { follow?: boolean; parent?: boolean }) {
        const path = pythonPath(onHost(options?.parent ? posix.dirname(pythonPath(given)) : given));
        return { path, node: nodeOf(path, stat(path, !options?.follow)) };
      },
      chdir(path: string) {
        requireDirectory(path);
        system.currentPath = pythonPath(fs.realpathSync.native(onHost(path)));
      },
      open(path: string, flags: number, mode: number) {
        if (flags & DIRECTORY_ONLY) requireDirectory(path);
        return adopt(
          fs.openSync(onHost(path), NODEFS.flagsForNode(flags), mode & ~creationMask),
          path,
          flags,
        );
      },
    }),
  );
  system.currentPath = pythonPath(process.cwd());
  adopt(STANDARD_INPUT, "/dev/stdin", 0, true);
  adopt(1, "/dev/stdout", WRITE_ONLY, true);
  adopt(2, "/dev/stderr", WRITE_ONLY, true);
}
