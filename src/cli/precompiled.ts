// Parsing and compiling the engine is a sixth of a small binary's run. V8 can store that work for a script,
// though not for a module, and only for one version of Node: so it is kept beside the script, on first use.
import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { writeAtomically } from "../support/files.ts";
import { packagePath } from "../support/package-path.ts";
import type * as Program from "./program.ts";

const SCRIPT = packagePath("dist", "precompiled.js");
const BYTECODE = packagePath("dist", `${process.version}-${process.platform}-${process.arch}.bytecode`);

function storeBytecode(source: string): void {
  try {
    accessSync(packagePath("dist"), constants.W_OK);
    // V8 would compile each function at its first call, and so leave out those of other commands.
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename: SCRIPT });
    setFlagsFromString("--lazy");
    writeAtomically(BYTECODE, script.createCachedData());
  } catch {
    // A read-only installation or a full disk costs only time.
  }
}

export function loadPrecompiled(): typeof Program {
  const source = readFileSync(SCRIPT, "utf8");
  const cachedData = existsSync(BYTECODE) ? readFileSync(BYTECODE) : void storeBytecode(source);
  const start = new Script(source, { filename: SCRIPT, cachedData }).runInThisContext();
  return start(createRequire(SCRIPT), SCRIPT);
}
