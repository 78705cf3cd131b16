/** Starts pyodide as a Python that shares this process's files, environment and engine. */
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { PyodideAPI, PyodideConfig } from "pyodide";
import type { Exchange } from "../../src/project/protocol/messages.ts";
import { packagePath } from "../../src/support/package-path.ts";
import type { Internals } from "./emscripten.ts";
import { umask, useHostFiles } from "./host-files.ts";
import { hostPath, pythonPath } from "./paths.ts";
import { SnapshotCache } from "./snapshot-cache.ts";

const PYODIDE = join(createRequire(import.meta.url).resolve("pyodide/package.json"), "..");
const STANDARD_LIBRARY = join(PYODIDE, "python_stdlib.zip");
/** The two halves of the `osteon` package: the written and the generated. */
const IMPORT_ROOTS = [packagePath("python"), packagePath("generated", "python")];
const SOURCE_FOLDERS = [...IMPORT_ROOTS.map((root) => join(root, "osteon")), packagePath("mixins")];

const IMPORT_HOST = `
import sys
sys.dont_write_bytecode = True
sys.path[:1] = ${JSON.stringify(IMPORT_ROOTS.map((root) => pythonPath(root)))}
import osteon._host
`;

export interface InterpreterOptions {
  /** Answers Python's requests. */
  readonly engine: Exchange;
  /** Shared memory in which another thread stores a signal's number, and notifies. */
  readonly signal?: Int32Array;
  /** Gives the number of bytes read, or nothing if a signal came first. */
  readonly readInput?: (into: Uint8Array) => number | undefined;
}

/** The entry points of python/osteon/_host/. */
export interface Interpreter {
  /** Acts as `python` does on these arguments, and gives its exit code; negative for a signal. */
  run(commandLine: readonly string[]): number;
  readonly answer: Exchange;
}

/** Emscripten's number for EINTR. */
const INTERRUPTED = 27;

async function load(config: PyodideConfig, readInput?: InterpreterOptions["readInput"]): Promise<PyodideAPI> {
  const { loadPyodide } = await import("pyodide");
  const { PYTHONHASHSEED } = process.env;
  const pyodide = await loadPyodide({
    ...config,
    indexURL: PYODIDE,
    env: { PYTHONINSPECT: "", ...(PYTHONHASHSEED ? { PYTHONHASHSEED } : {}) },
  });
  const { FS, _api } = pyodide as unknown as Internals;
  const interrupted = (): never => {
    throw new FS.ErrnoError(INTERRUPTED);
  };
  useHostFiles(FS, {
    standardLibrary: STANDARD_LIBRARY,
    readInput: readInput && ((into) => readInput(into) ?? interrupted()),
  });
  // These would swap standard error for a device in memory while an exception is put into words.
  Object.assign(_api, { capture_stderr: () => {}, restore_stderr: () => "" });
  return pyodide;
}

function pythonSources(): string[] {
  return SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".py"))
      .sort()
      .map((name) => join(folder, name)),
  );
}

async function loadWithHost(readInput: InterpreterOptions["readInput"]): Promise<PyodideAPI> {
  const { PYTHONHASHSEED, TZ } = process.env;
  const cache = new SnapshotCache(
    [join(PYODIDE, "pyodide.asm.wasm"), STANDARD_LIBRARY, ...pythonSources()],
    // An image holds the time zone, and the way in which Python calls C, which depends on the version of V8.
    JSON.stringify([IMPORT_HOST, PYTHONHASHSEED, TZ, new Date().getTimezoneOffset(), process.versions.v8]),
  );
  let [image] = await Promise.all([cache.read(), import("pyodide")]);
  if (!image) {
    const keep = cache.isWritable();
    const fresh = await load({ _makeSnapshot: keep }, readInput);
    fresh.runPython(IMPORT_HOST);
    if (!keep) return fresh;
    fresh.runPython("osteon._host.preload()");
    image = fresh.makeMemorySnapshot();
    await cache.write(image);
  }
  return load({ _loadSnapshot: image }, readInput);
}

/** Runs a shell command, and gives its wait status. */
function system(command: string, cwd: string, environment: string): number {
  const { status, signal } = spawnSync(command, {
    shell: true,
    stdio: "inherit",
    cwd: hostPath(cwd),
    env: JSON.parse(environment),
  });
  return signal ? constants.signals[signal] : (status ?? 127) << 8;
}

export async function startInterpreter(options: InterpreterOptions): Promise<Interpreter> {
  const { engine, readInput, signal = new Int32Array(new SharedArrayBuffer(4)) } = options;
  // With such calls inlined, V8 aborts the process on a stack overflow.
  setFlagsFromString("--no-turbo-inline-js-wasm-calls");
  const pyodide = await loadWithHost(readInput);
  const host = pyodide.pyimport("osteon._host");
  host.start({
    environment: JSON.stringify(process.env),
    import_paths: JSON.stringify(process.env.PYTHONPATH?.split(delimiter) ?? []),
    host_path: hostPath,
    python_path: process.platform === "win32" ? pythonPath : undefined,
    engine,
    system,
    umask,
    wait: (milliseconds: number) => void Atomics.wait(signal, 0, 0, milliseconds),
  });
  // Python reads the signal and then clears it, which would lose one that arrives in between.
  const pendingSignal = Object.defineProperty({}, 0, {
    get: () => Atomics.exchange(signal, 0, 0),
    set: () => {},
  });
  pyodide.setInterruptBuffer(pendingSignal as Int32Array);
  function run(commandLine: readonly string[]): number {
    try {
      return host.run(JSON.stringify(commandLine));
    } catch (error) {
      // `os._exit` unwinds the whole interpreter.
      const { status } = error as { status?: number };
      if (status === undefined) throw error;
      return status;
    }
  }
  return { run, answer: (text) => host.answer(text) };
}
