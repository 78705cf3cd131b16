// A process that analyses the project, and writes its progress as lines of JSON. A project survives the death of
// any writer, so to kill it is to cancel it.
import { writeSync } from "node:fs";
import { type Progress, Project } from "../../project/index.ts";
import { loadPlugins } from "../../project/plugins/load.ts";
import { messageOf } from "../../support/errors.ts";
import type { Setup } from "./messages.ts";

const REPORT_MILLISECONDS = 100;
/** Plug-ins may print to the first two. */
const REPORTS = 3;

const { project, binary, options, plugins }: Setup = JSON.parse(process.argv[2]);
let last = { task: "", time: 0 };

function report(message: Progress | string): void {
  try {
    writeSync(REPORTS, `${JSON.stringify(message)}\n`);
  } catch (error) {
    // The server is gone.
    if ((error as NodeJS.ErrnoException).code === "EPIPE") process.exit(1);
  }
}

function progress(state: Progress): void {
  if (state.task === last.task && performance.now() < last.time + REPORT_MILLISECONDS) return;
  last = { task: state.task, time: performance.now() };
  report(state);
}

try {
  const output = binary === undefined ? undefined : project;
  Project.analyzeSync(binary ?? project, {
    ...options,
    output,
    plugins: await loadPlugins(plugins),
    progress,
  });
  process.exit(0);
} catch (error) {
  report(messageOf(error));
  process.exit(1);
}
