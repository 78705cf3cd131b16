/** Steps written in Python, for a schedule of TypeScript's. */
import { resolve } from "node:path";
import { createEngine, type Engine } from "../../src/project/protocol/engine.ts";
import { borrowStep, type LentStep, type PythonStep } from "../../src/project/protocol/lent-steps.ts";
import { blaming } from "../../src/project/protocol/messages.ts";
import { readText } from "../../src/support/files.ts";
import { type Interpreter, startInterpreter } from "./interpreter.ts";

/** One interpreter serves all the files that a thread loads. */
let started: Promise<Engine> | undefined;

async function start(): Promise<Engine> {
  const engine = createEngine((request) => python.answer(request));
  const python: Interpreter = await startInterpreter({ engine: engine.answer });
  return engine;
}

/**
 * Runs a Python file, and gives its steps: its list `steps`, or else one of each `Step` class that it
 * defines. They run on a generated model of any schema. What Python raises becomes an `InputError`.
 */
export async function loadPythonSteps(file: string): Promise<PythonStep[]> {
  const source = readText(file);
  started ??= start();
  const { callPython, handles } = await started;
  const lent = blaming(`cannot load ${file}`, () =>
    callPython<LentStep[]>("load_steps", { file: resolve(file), source }),
  );
  return lent.map((step) => borrowStep(step, handles, callPython));
}
