import { isatty } from "node:tty";
import type { Progress } from "../project/index.ts";
import { showStatus } from "./output.ts";

const BAR_WIDTH = 24;
/** Work that ends sooner shows no bar, and a bar is redrawn no more often. */
const QUIET_MILLISECONDS = 300;
const REDRAW_MILLISECONDS = 80;

/** Draws a bar on standard error, if that is a terminal. */
export function progressBar(): ((progress: Progress) => void) | undefined {
  if (!isatty(2) || process.env.TERM === "dumb") return undefined;
  let nextDraw = performance.now() + QUIET_MILLISECONDS;
  process.once("exit", () => showStatus(""));
  return ({ task, done, total }) => {
    if (performance.now() < nextDraw) return;
    nextDraw = performance.now() + REDRAW_MILLISECONDS;
    const filled = "#".repeat(Math.floor((BAR_WIDTH * done) / total));
    showStatus(`[${filled.padEnd(BAR_WIDTH, ".")}] ${done}/${total} ${task}`);
  };
}
