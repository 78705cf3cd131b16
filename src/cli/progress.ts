import { isatty } from "node:tty";
import { runInNewContext } from "node:vm";
import type { Progress } from "../project/index.ts";
import { showStatus } from "./output.ts";

const BAR_WIDTH = 24;
/** Work that ends sooner shows no bar, and a bar is redrawn no more often. */
const QUIET_MILLISECONDS = 300;
const REDRAW_MILLISECONDS = 80;
const INTERRUPTED = 130;

const canDraw = (): boolean => isatty(2) && process.env.TERM !== "dumb";

/** Draws a bar on standard error, if that is a terminal. */
export function progressBar(): ((progress: Progress) => void) | undefined {
  if (!canDraw()) return undefined;
  let nextDraw = performance.now() + QUIET_MILLISECONDS;
  process.once("exit", () => showStatus(""));
  return ({ task, done, total }) => {
    if (performance.now() < nextDraw) return;
    nextDraw = performance.now() + REDRAW_MILLISECONDS;
    const filled = "#".repeat(Math.floor((BAR_WIDTH * done) / total));
    showStatus(`[${filled.padEnd(BAR_WIDTH, ".")}] ${done}/${total} ${task}`);
  };
}

/**
 * Runs work that may draw a bar, so that Ctrl-C removes the bar before it kills the process. A signal
 * handler would wait for the work to end; `breakOnSigint` stops it from another thread, and runs no more of
 * it than a kill would.
 */
export function interruptibly<Result>(work: () => Result): Result {
  if (!canDraw()) return work();
  try {
    return runInNewContext("work()", { work }, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED")
      throw error;
    showStatus("");
    // A shell leaves its loop only if the command died of the signal.
    process.removeAllListeners("SIGINT").kill(process.pid, "SIGINT");
    return process.exit(INTERRUPTED);
  }
}
