/** The private parts of pyodide that the host uses. They are the reason why its version is pinned. */

export interface FileNode {
  readonly id: number;
  readonly mode: number;
  readonly path: string;
  readonly node_ops: object;
}

export interface Stream {
  readonly node: FileNode;
  readonly path: string;
  readonly flags: number;
  readonly position: number;
  readonly seekable: boolean;
  readonly stream_ops: object;
  readonly tty: object | undefined;
  /** The host's descriptor. */
  readonly nfd: number;
}

export interface FileSystem {
  readonly ErrnoError: new (errno: number) => object;
  readonly filesystems: { readonly NODEFS: NodeFileSystem };
  currentPath: string;
  /** Takes the lowest free descriptor, unless one is given. */
  createStream(stream: Stream, descriptor?: number): Stream & { shared: { refcount: number } };
}

export interface NodeFileSystem {
  readonly stream_ops: object;
  /** Runs `action`, and turns Node's errors into Emscripten's. */
  tryFSOperation<Result>(action: () => Result): Result;
  flagsForNode(flags: number): number;
}

export interface Internals {
  readonly FS: FileSystem;
  readonly _api: { capture_stderr(): void; restore_stderr(): string };
}
