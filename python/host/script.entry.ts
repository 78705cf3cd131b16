/** The thread of `osteon run` on which the script and the engine run. */
import { parentPort, workerData } from "node:worker_threads";
import { createEngine } from "../../src/project/protocol/engine.ts";
import { type Interpreter, startInterpreter } from "./interpreter.ts";
import type { ScriptEvent, ScriptJob } from "./run-script.ts";
import { Terminal } from "./terminal.ts";

const job: ScriptJob = workerData;
const terminal = new Terminal(job.terminal);
const report = (event: ScriptEvent) => parentPort?.postMessage(event);

const python: Interpreter = await startInterpreter({
  engine: createEngine((text) => python.answer(text)).answer,
  signal: terminal.signal,
  readInput: (into) => terminal.readInput(into, () => report("input")),
});
report(python.run(job.commandLine));
