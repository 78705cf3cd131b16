/** The main thread of `osteon run`. Python and the engine block their thread, so this one owns Ctrl-C. */
import { Worker } from "node:worker_threads";
import { packagePath } from "../../src/support/package-path.ts";
import { Terminal } from "./terminal.ts";

export interface ScriptJob {
  readonly commandLine: readonly string[];
  readonly terminal: SharedArrayBuffer;
}

/** A request for input, or the script's exit code. */
export type ScriptEvent = "input" | number;

/** How long Python has to notice Ctrl-C. It cannot while the engine or one C function is at work. */
const GRACE_MILLISECONDS = 500;
const STACK_MEGABYTES = 64;

/** Ends the process as the signal would have, which is how a shell knows to stop its loop. */
function dieOfInterrupt(): void {
  process.removeAllListeners("SIGINT");
  process.kill(process.pid, "SIGINT");
}

/** Does what `python` does with these arguments, and ends the process with its exit code. */
export function runScript(commandLine: readonly string[]): Promise<never> {
  const terminal = new Terminal();
  const worker = new Worker(packagePath("dist", "script.js"), {
    workerData: { commandLine, terminal: terminal.memory } satisfies ScriptJob,
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
    // Otherwise Node opens its own streams, which makes a shared pipe non-blocking for everyone.
    stdout: true,
    stderr: true,
  });
  worker.stdout.on("data", (chunk) => process.stdout.write(chunk));
  worker.stderr.on("data", (chunk) => process.stderr.write(chunk));
  const dieIfUnnoticed = () => terminal.hasPendingSignal && dieOfInterrupt();
  process.on("SIGINT", () => {
    dieIfUnnoticed();
    terminal.interrupt();
    setTimeout(dieIfUnnoticed, GRACE_MILLISECONDS);
  });
  return new Promise((_, reject) => {
    worker.on("error", reject);
    worker.on("message", (event: ScriptEvent) => {
      if (event === "input") terminal.supplyInput().catch(reject);
      else if (event < 0) dieOfInterrupt();
      else process.exit(event);
    });
  });
}
