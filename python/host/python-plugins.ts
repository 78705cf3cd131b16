/** Plug-ins written in Python, for TypeScript to run. */
import { resolve } from "node:path";
import type { Plugin } from "../../src/project/plugins/plugin.ts";
import { createEngine, type Engine } from "../../src/project/protocol/engine.ts";
import { borrow, type Lent } from "../../src/project/protocol/lent-plugins.ts";
import { blaming } from "../../src/project/protocol/messages.ts";
import { readText } from "../../src/support/files.ts";
import { type Interpreter, startInterpreter } from "./interpreter.ts";
import { pythonPath } from "./paths.ts";

/** One interpreter serves all the files that a thread loads. */
let started: Promise<Engine> | undefined;

async function start(): Promise<Engine> {
  const engine = createEngine((request) => python.answer(request));
  const python: Interpreter = await startInterpreter({ engine: engine.answer });
  return engine;
}

/** Runs a Python file. Its steps work on a generated model of any schema. What Python raises becomes an `InputError`. */
export async function loadPythonPlugins(file: string): Promise<Plugin[]> {
  const source = readText(file);
  started ??= start();
  const { callPython, handles } = await started;
  const lent = blaming(`cannot load ${file}`, () =>
    callPython<Lent[]>("load_file", { file: pythonPath(resolve(file)), source }),
  );
  return lent.map((plugin) => borrow(plugin, handles, callPython));
}
