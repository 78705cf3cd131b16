// Parsing and compiling the engine is a sixth of a small binary's run. V8 can store that work for a script,
// though not for a module, and only for one version of Node: so it is kept beside the script, on first use.
import { createRequire } from "node:module";
import type * as Program from "./program.ts";

// An `import` of a built-in module loads all its lazy parts, which takes longer than the rest of this file.
const require = createRequire(import.meta.url);
const { accessSync, constants, existsSync, readFileSync }: typeof import("node:fs") = require("node:fs");
const { dirname, join }: typeof import("node:path") = require("node:path");
const { Script }: typeof import("node:vm") = require("node:vm");

const SCRIPT = require.resolve("./precompiled.js");
const BYTECODE = join(dirname(SCRIPT), `${process.version}-${process.platform}-${process.arch}.bytecode`);

async function storeBytecode(source: string): Promise<void> {
  try {
    accessSync(dirname(BYTECODE), constants.W_OK);
    const { setFlagsFromString } = await import("node:v8");
    const { writeAtomically } = await import("../support/files.ts");
    // V8 would compile each function at its first call, and so leave out those of other commands.
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename: SCRIPT });
    setFlagsFromString("--lazy");
    writeAtomically(BYTECODE, script.createCachedData());
  } catch {
    // A read-only installation or a full disk costs only time.
  }
}

export async function loadPrecompiled(): Promise<typeof Program> {
  const source = readFileSync(SCRIPT, "utf8");
  const cachedData = existsSync(BYTECODE) ? readFileSync(BYTECODE) : undefined;
  if (cachedData === undefined) await storeBytecode(source);
  return new Script(source, { filename: SCRIPT, cachedData }).runInThisContext()(require, SCRIPT);
}
