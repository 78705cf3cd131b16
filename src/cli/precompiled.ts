// Parsing and compiling the engine is a sixth of a small binary's run. V8 can store that work for a script,
// though not for a module, and only for one version of Node: so it is kept beside the script, on first use.
import { createRequire } from "node:module";
import type { Script } from "node:vm";
import type * as Program from "./program.ts";

// An `import` of a built-in module loads all its lazy parts, which takes longer than the rest of this file.
const require = createRequire(import.meta.url);
const { accessSync, chmodSync, constants, readFileSync }: typeof import("node:fs") = require("node:fs");

const DIGEST_BYTES = 20;

/** V8 checks only the length of the source, and crashes on damaged bytecode: so a digest of both comes first. */
function digestOf(source: Buffer, bytecode: Buffer): Buffer {
  const { createHash }: typeof import("node:crypto") = require("node:crypto");
  return createHash("sha1").update(source).update(bytecode).digest();
}

function readBytecode(path: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(path);
    const bytecode = stored.subarray(DIGEST_BYTES);
    return digestOf(source, bytecode).equals(stored.subarray(0, DIGEST_BYTES)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

async function storeBytecode(path: string, source: Buffer, compile: () => Script): Promise<void> {
  try {
    accessSync(new URL(".", import.meta.url), constants.W_OK);
    const { setFlagsFromString } = await import("node:v8");
    const { writeAtomically } = await import("../support/files.ts");
    // V8 would compile each function at its first call, and so leave out those of other commands.
    setFlagsFromString("--no-lazy");
    const script = compile();
    setFlagsFromString("--lazy");
    const bytecode = script.createCachedData();
    writeAtomically(path, Buffer.concat([digestOf(source, bytecode), bytecode]));
    chmodSync(path, 0o644);
  } catch {
    // A read-only installation or a full disk costs only time.
  }
}

export async function loadPrecompiled(): Promise<typeof Program> {
  const { cachedDataVersionTag }: typeof import("node:v8") = require("node:v8");
  const { Script }: typeof import("node:vm") = require("node:vm");
  const filename = require.resolve("./precompiled.js");
  // The tag stands for V8's version and flags, and the processor's features.
  const path = `${filename}-${process.version}-${cachedDataVersionTag()}.bytecode`;
  const source = readFileSync(filename);
  const cachedData = readBytecode(path, source);
  const compile = (): Script => new Script(source.toString(), { filename, cachedData });
  if (cachedData === undefined) await storeBytecode(path, source, compile);
  return compile().runInThisContext()(require, filename);
}
