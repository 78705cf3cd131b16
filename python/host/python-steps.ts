/** Steps written in Python, for a schedule of TypeScript's. */
import { resolve } from "node:path";
import { createEngine, type Engine } from "../../src/project/protocol/engine.ts";
import { structNamesOf } from "../../src/project/protocol/handles.ts";
import { PythonError } from "../../src/project/protocol/messages.ts";
import type { StepDescription } from "../../src/project/protocol/schedule-methods.ts";
import type { Step } from "../../src/steps/index.ts";
import { readText } from "../../src/support/files.ts";
import type { Root } from "../../src/tree/index.ts";
import { type Interpreter, startInterpreter } from "./interpreter.ts";

export interface PythonStep extends Step<Root> {
  /** The name of the step that this one asks to follow. */
  readonly after?: string;
}

/** One interpreter serves all the files that a thread loads. */
let started: Promise<Engine> | undefined;

async function start(): Promise<Engine> {
  const engine = createEngine((request) => python.answer(request));
  const python: Interpreter = await startInterpreter({ engine: engine.answer });
  return engine;
}

function blaming<Result>(culprit: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof PythonError ? new PythonError(`${culprit}: ${error.message}`) : error;
  }
}

/**
 * Runs a Python file, and gives its steps: its list `steps`, or else one of each `Step` class that it
 * defines. They run on a generated model of any schema. What Python raises becomes an `InputError`.
 */
export async function loadPythonSteps(file: string): Promise<PythonStep[]> {
  const source = readText(file);
  started ??= start();
  const { callPython, handles } = await started;
  const described = blaming(`cannot load ${file}`, () =>
    callPython<(StepDescription & { id: number })[]>("load_steps", { file: resolve(file), source }),
  );
  return described.map(({ id, ...step }) => ({
    ...step,
    run: (model) =>
      blaming(`step "${step.name}" failed`, () =>
        callPython<boolean>("run_loaded_step", {
          step: id,
          structs: structNamesOf(model),
          opened: handles.open(model),
        }),
      ),
  }));
}
