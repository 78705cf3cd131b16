// The server's end of an analysis in the background.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Progress } from "../../project/index.ts";
import { packagePath } from "../../support/package-path.ts";
import type { Setup } from "./messages.ts";

export interface Analysis {
  /** With the reason, if it failed. */
  readonly ended: Promise<string | undefined>;
  cancel(): void;
}

export function startAnalysis(setup: Setup, onProgress: (progress: Progress) => void): Analysis {
  const script = packagePath("dist", "workbench-analysis.js");
  const child = spawn(process.execPath, [...process.execArgv, script, JSON.stringify(setup)], {
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  let failure: string | undefined;
  createInterface(child.stdio[3] as Readable).on("line", (line) => {
    const message: Progress | string = JSON.parse(line);
    if (typeof message === "string") failure = message;
    else onProgress(message);
  });
  const ended = new Promise<string | undefined>((resolve) => {
    child.on("error", ({ message }) => resolve(message));
    child.on("close", (code, signal) =>
      resolve(
        code === 0 || child.killed
          ? undefined
          : (failure ?? `the analysis ended with ${signal ?? `status ${code}`}`),
      ),
    );
  });
  return { ended, cancel: () => child.kill("SIGKILL") };
}
